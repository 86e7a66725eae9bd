"""The sections of a right side in fixest's notation.

    y ~ x + w | firm + state^year | price ~ tax
        terms   absorbed            endogenous ~ instruments

Either of the last two may be left out.
"""

from typing import NamedTuple

from statreg._formula.nodes import Call, Chain, Group, Name, Node, Number, error_at
from statreg._formula.printing import deparse


class Sections(NamedTuple):
    terms: Node
    absorbed: Node | None = None
    endogenous: Node | None = None
    instruments: Node | None = None


def split(right: Node) -> Sections:
    before, instruments = (*_operands(right, "~"), None)[:2]
    assert before is not None
    terms, *others = _operands(before, "|")
    endogenous = None if instruments is None else others.pop()
    for extra in (*others[1:], *([] if instruments is None else _operands(instruments, "|")[1:])):
        raise error_at(
            extra.span,
            "The formula has too many parts. They are y ~ controls | absorbed | endogenous ~ "
            "instruments. Join several factors with +, and give clusters as the option cluster.",
        )
    return Sections(terms, others[0] if others else None, endogenous, instruments)


def absorbed_factors(response: Node, sections: Sections) -> list[tuple[Node, ...]]:
    """Return each absorbed factor as the variables whose combinations are its levels."""
    if sections.absorbed is None:
        return []
    if sections.instruments is None:
        _refuse_instrument_list(response, sections.terms, sections.absorbed)
    return list(_sum_of_factors(sections.absorbed).values())


def _sum_of_factors(node: Node) -> dict[frozenset[Node], tuple[Node, ...]]:
    if isinstance(node, Group):
        return _sum_of_factors(node.inner)
    if node in (Number(0), Number(1)):
        return {}
    if not (isinstance(node, Chain) and node.operators[0] in "+-"):
        crossed = tuple(dict.fromkeys(_crossed(node)))
        return {frozenset(crossed): crossed}
    factors = _sum_of_factors(node.operands[0])
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        own = _sum_of_factors(operand)
        if operator == "+":
            factors |= own
        elif own.keys() <= factors.keys():
            factors = {key: factor for key, factor in factors.items() if key not in own}
        else:
            raise error_at(operand.span, "This is not among the absorbed factors before it.")
    return factors


def _crossed(node: Node) -> list[Node]:
    match node:
        case Chain(operators=("^", *_)):
            return [variable for operand in node.operands for variable in _crossed(operand)]
        case Call(function="[", arguments=(factor, slope)):
            remedy = (
                f"statreg absorbs no slopes. Absorb {deparse(factor.value)}, and add "
                f"factor({deparse(factor.value)}):{deparse(slope.value)} before the |."
            )
        case Call(function="offset"):
            remedy = "An offset goes before the |."
        case Name(name=name) if name != ".":
            return [node]
        case Call():
            return [node]
        case _:
            remedy = (
                "After | come the factors to absorb, joined by +, with a^b for the combinations "
                "of two. For instruments, write y ~ controls | endogenous ~ instruments."
            )
    raise error_at(node.span, remedy)


def _refuse_instrument_list(response: Node, terms: Node, after: Node) -> None:
    """AER's ivreg writes y ~ x + w | z + w, with the controls on both sides."""
    left, right = ([deparse(n) for n in _operands(side, "+")] for side in (terms, after))
    controls = [label for label in left if label in right]
    endogenous, instruments = ([n for n in side if n not in controls] for side in (left, right))
    if controls and endogenous and instruments:
        ours = "{} ~ {} | {} ~ {}".format(
            deparse(response), *map(" + ".join, (controls, endogenous, instruments))
        )
        raise error_at(
            after.span,
            f"{controls[0]} stands on both sides of |, as in AER's ivreg(). For instruments, write "
            f"{ours}. To absorb {controls[0]}, take it out before the |.",
        )


def _operands(node: Node, operator: str) -> tuple[Node, ...]:
    is_joined = isinstance(node, Chain) and set(node.operators) == {operator}
    return node.children if is_joined else (node,)
