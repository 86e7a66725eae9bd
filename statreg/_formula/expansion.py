"""From a formula's text to its terms, random terms, absorbed factors and instruments."""

from dataclasses import replace
from functools import lru_cache

from statreg._formula.algebra import formula_of
from statreg._formula.formula import Formula, joined, term_label
from statreg._formula.nodes import (
    Call,
    Chain,
    Name,
    Node,
    Span,
    Unary,
    error_at,
    names_in,
    walk,
)
from statreg._formula.parser import parse_formula
from statreg._formula.printing import deparse
from statreg._formula.random_terms import without_random_terms
from statreg._formula.sections import Sections, absorbed_factors, split


@lru_cache(maxsize=32)  # loops fit one formula again and again
def expand(text: str, columns: tuple[str, ...]) -> Formula:
    """Work out a formula's terms. `columns` are the names that `.` may stand for."""
    left, right = parse_formula(text)
    if left is None:
        raise error_at(Span(text, 0, 1), "The formula has no response. Name it before the ~.")
    sections = split(right)
    factors = absorbed_factors(left, sections)
    named = {name for side in (left, *sections[1:]) if side for name in names_in(side)}
    dot = [Name(name) for name in columns if name not in named]
    fixed, random = without_random_terms(sections.terms)
    formula = formula_of(left, fixed, dot, f"{deparse(left)} ~ {deparse(right)}")
    formula = _with_random_terms(formula, left, random)
    if factors:
        # The absorbed effects hold a constant, so factors are coded as beside an intercept.
        formula = replace(
            formula,
            variables=formula.variables | {deparse(node): node for f in factors for node in f},
            intercept=True,
            absorbed=tuple(tuple(map(deparse, factor)) for factor in factors),
        )
    return _with_instruments(formula, left, sections)


def _with_instruments(formula: Formula, response: Node, sections: Sections) -> Formula:
    if sections.endogenous is None or sections.instruments is None:
        return formula
    roles = dict.fromkeys(map(frozenset, formula.terms), "a control")
    parts = []
    for node, role in (sections.endogenous, "endogenous"), (sections.instruments, "an instrument"):
        fixed, random = without_random_terms(node)
        part = formula_of(response, fixed)
        if random or part.has_dot or part.offsets or not part.intercept or not part.terms:
            raise error_at(node.span, "Name variables here. Offsets, 0 and . go before the |.")
        for term in part.terms:
            if (other := roles.setdefault(frozenset(term), role)) != role:
                raise error_at(
                    node.span,
                    f"{term_label(term)} is both {other} and {role}. Name each term once: the "
                    "controls before the | serve as their own instruments.",
                )
        parts.append(part)
    endogenous, instruments = parts
    return replace(
        formula,
        variables={formula.response: response}
        | endogenous.variables
        | formula.variables
        | instruments.variables,
        terms=tuple(sorted(endogenous.terms + formula.terms, key=len)),
        notes=formula.notes + endogenous.notes + instruments.notes,
        endogenous=endogenous.terms,
        instruments=instruments.terms,
    )


def _with_random_terms(formula: Formula, response: Node, random: tuple[Chain, ...]) -> Formula:
    """Their variables count among the formula's, so that a row that misses one is dropped."""
    variables, notes = formula.variables, formula.notes
    for side in (side for bar in random for side in bar.operands):
        own = formula_of(response, side)
        if own.has_dot or own.offsets:
            raise error_at(side.span, "A random term takes neither . nor an offset. Name columns.")
        variables, notes = variables | own.variables, notes + own.notes
    return replace(formula, variables=variables, notes=notes, random=random)


def updated_text(old: Formula, change: str) -> str:
    """Apply a change such as `. ~ . + x`, in which each `.` stands for that part of `old`.

    A section after | that the change leaves out stays as it was.
    """
    left, right = parse_formula(change)
    old_response = old.variables[old.response]
    new_left = old.response
    if left not in (None, Name(".")):
        assert left is not None
        bare = not isinstance(old_response, Chain | Unary) or isinstance(left, Call)
        new_left = _fill_dots(left, old.response if bare else f"({old.response})")
    present = replace(old, random=()).sections_with(old.terms)
    terms, *others = (
        before if node is None else _fill_dots(node, f"({before or 1})")
        for node, before in zip(split(right), present, strict=True)
    )
    # Random terms stay outside the dot, so that .^2 crosses the others alone.
    kept = "".join(f"({deparse(bar)}) + " for bar in old.random if Name(".") in walk(right))
    new = expand(joined(new_left, kept + terms, *others), ())
    return new.text_with(new.terms)


def _fill_dots(side: Node, filling: str) -> str:
    source, position, end = side.span
    pieces = []
    for node in walk(side):
        if node == Name("."):
            pieces += [source[position : node.span.start], filling]
            position = node.span.end
    return "".join(pieces) + source[position:end]
