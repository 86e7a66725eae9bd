"""What lme4's random terms stand for.

(x | a/b)    is (x | b:a) + (x | a)
(x || g)     is (1 | g) + (0 + x | g)
"""

from collections.abc import Iterator
from dataclasses import dataclass

from statreg._formula import (
    Chain,
    Formula,
    Node,
    deparse,
    error_at,
    expand,
    parse_formula,
    without_random_terms,
)
from statreg._stored import stored


@stored
@dataclass(frozen=True)
class RandomTerm:
    effects: str  # the right side of a formula, such as "1 + x"
    grouping: tuple[Node, ...]  # the variables whose combinations are the groups

    @property
    def group(self) -> str:
        return ":".join(map(operand, self.grouping))

    def __str__(self) -> str:
        return f"({self.effects} | {self.group})"


def fixed_part(formula: Formula) -> str:
    """Spell the formula without its random terms."""
    _, right = parse_formula(formula.text)
    return f"{formula.response} ~ {deparse(without_random_terms(right)[0])}"


def random_terms(formula: Formula) -> list[RandomTerm]:
    if not formula.random:
        raise error_at(
            parse_formula(formula.text)[1].span,
            "The formula has no random term. Name the groups, as in + (1 | subject), or use fit() "
            "or glm() for a model without them.",
        )
    terms: dict[tuple[str, frozenset[Node]], RandomTerm] = {}
    for bar in formula.random:
        for term in _terms(bar):
            if terms.setdefault((term.effects, frozenset(term.grouping)), term) is not term:
                raise error_at(bar.span, f"The formula has {term} twice. Leave one out.")
    return list(terms.values())


def operand(node: Node) -> str:
    return f"({deparse(node)})" if isinstance(node, Chain) else deparse(node)


def _terms(bar: Chain) -> Iterator[RandomTerm]:
    effects, groups = bar.operands
    varying, grouping = (expand(f"`(response)` ~ {deparse(side)}", ()) for side in bar.operands)
    if not grouping.terms:
        raise error_at(groups.span, "The groups stand after the bar, as in (1 | subject).")
    if not (varying.terms or varying.intercept):
        raise error_at(effects.span, "Nothing varies here. For an intercept, write (1 | g).")
    pieces = [deparse(effects)]
    if bar.operators == ("||",):
        alone = (":".join(operand(varying.variables[v]) for v in term) for term in varying.terms)
        pieces = ["1"] * varying.intercept + [f"0 + {term}" for term in alone]
    # lme4 names the inner factor first.
    order = -1 if isinstance(groups, Chain) and "/" in groups.operators else 1
    for term in grouping.terms[::order]:
        variables = tuple(grouping.variables[label] for label in term[::order])
        yield from (RandomTerm(piece, variables) for piece in pieces)
