"""Take lme4's random terms, such as (x | g) and (x || g), out of a right side."""

from collections.abc import Iterator
from dataclasses import replace

from statreg._formula.nodes import Chain, Group, Node, Number, Unary, error_at
from statreg._formula.printing import deparse


def without_random_terms(right: Node) -> tuple[Node, tuple[Chain, ...]]:
    """Return the rest, and what stands within the parentheses of each random term."""
    if _is_bar(right) or not _has_bar(right):
        return right, ()
    rest: list[tuple[str, Node]] = []
    bars: dict[Chain, None] = {}
    for sign, part in _summands(right, "+"):
        bar = _bar_in(part)
        _refuse_bars_in([part] if bar is None else bar.operands)
        if bar is None:
            rest.append((sign, part))
        elif len(bar.operands) > 2:
            raise error_at(bar.span, "A random term has one bar, as in (x | g).")
        elif sign == "+":
            bars[bar] = None
        elif bar in bars:
            del bars[bar]
        else:
            before = ", ".join(f"({deparse(other)})" for other in bars) or "none"
            raise error_at(part.span, f"This is not among the random terms before it: {before}.")
    if not rest or rest[0][0] == "-":
        rest.insert(0, ("+", Number(1, span=right.span)))
    signs, parts = zip(*rest, strict=True)
    return Chain(parts, signs[1:], span=right.span) if signs[1:] else parts[0], tuple(bars)


def _is_bar(node: Node) -> bool:
    return isinstance(node, Chain) and node.operators[0] in ("|", "||")


def _has_bar(node: Node) -> bool:
    """A bar inside a function, as in I(a | b), is the logical 'or'."""
    is_algebra = isinstance(node, Chain | Group | Unary)
    return _is_bar(node) or (is_algebra and any(map(_has_bar, node.children)))


def _bar_in(node: Node) -> Chain | None:
    inner = node
    while isinstance(inner, Group):
        inner = inner.inner
    return replace(inner, span=node.span) if isinstance(inner, Chain) and _is_bar(inner) else None


def _summands(node: Node, sign: str) -> Iterator[tuple[str, Node]]:
    if sign == "+" and isinstance(node, Chain) and node.operators[0] in ("+", "-"):
        for operator, operand in zip(("+", *node.operators), node.operands, strict=True):
            yield from _summands(operand, operator)
    elif sign == "+" and isinstance(node, Group) and _has_bar(node) and _bar_in(node) is None:
        yield from _summands(node.inner, sign)
    else:
        yield sign, node


def _refuse_bars_in(nodes: list[Node] | tuple[Node, ...]) -> None:
    for node in filter(_has_bar, nodes):
        raise error_at(
            node.span,
            "A random term stands alone, joined by +. For a slope that differs between groups, "
            "write x + (x | g); for a logical 'or', I(a | b).",
        )
