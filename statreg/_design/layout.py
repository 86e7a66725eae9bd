"""Which design columns each term gets, and their names.

A factor in a term is coded by contrasts if the rest of that term is empty or lies within an
earlier term, and by a dummy for every level otherwise. So `a + a:b` gives a2, a1:b2, a2:b2: in
a:b, b leaves a, which came earlier, but a leaves b, which did not.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from statreg._design.contrasts import SCHEMES, Coding, all_dummies, coding_of
from statreg._design.levels import MAX_COLUMNS, check_coefficient_count
from statreg._design.schema import Schema, Variable
from statreg._design.values import Contrast
from statreg._errors import DataError, StatregError, check_choice, listing, suggestion
from statreg._formula import Formula, Term, term_label
from statreg._stored import stored

INTERCEPT = "(Intercept)"


@stored
@dataclass(frozen=True)
class TermColumns:
    term: Term
    codings: tuple[Coding | None, ...]  # for each variable; None for numbers
    suffixes: tuple[tuple[str, ...], ...]  # for each variable, the levels or columns that it gives
    columns: range

    @property
    def label(self) -> str:
        return term_label(self.term)


@stored
@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    intercept: bool
    terms: tuple[TermColumns, ...]
    contrasts: Mapping[str, Contrast]  # for each factor

    @staticmethod
    def of_term(own: TermColumns) -> "Layout":
        """Lay out one term's columns alone."""
        width = len(own.columns)
        return Layout(("",) * width, False, (replace(own, columns=range(width)),), {})

    def columns_of(self, terms: Iterable[Term]) -> frozenset[int]:
        wanted = set(terms)
        return frozenset(at for own in self.terms if own.term in wanted for at in own.columns)


def lay_out(schema: Schema, contrasts: Mapping[str, str] | None, row_count: int) -> Layout:
    formula, variables = schema.formula, schema.predictors
    chosen = _choose_contrasts(schema, {} if contrasts is None else contrasts)
    _refuse_too_wide(schema, row_count)
    contrasted = {n: coding_of(c, variables[n].levels, n) for n, c in chosen.items()}
    names = [INTERCEPT] * formula.intercept
    terms: list[TermColumns] = []
    earlier: set[frozenset[str]] = {frozenset()}
    needs_constant = not formula.intercept
    for term in formula.terms:
        codings: list[Coding | None] = []
        for label in term:
            if label not in contrasted:
                codings.append(None)
            elif needs_constant or not _is_covered(frozenset(term) - {label}, earlier):
                codings.append(all_dummies(variables[label].levels))
                needs_constant = False
            else:
                codings.append(contrasted[label])
        suffixes = tuple(map(_suffixes, map(variables.__getitem__, term), codings))
        parts = [[label + end for end in own] for label, own in zip(term, suffixes, strict=True)]
        columns = range(len(names), len(names) + math.prod(map(len, parts)))
        if columns.stop > MAX_COLUMNS:
            raise _too_wide(term)
        # The first variable's columns vary fastest.
        names += [":".join(pieces[::-1]) for pieces in itertools.product(*parts[::-1])]
        terms.append(TermColumns(term, tuple(codings), suffixes, columns))
        earlier.add(frozenset(term))
    return Layout(tuple(names), formula.intercept, tuple(terms), chosen)


def _is_covered(rest: frozenset[str], earlier: set[frozenset[str]]) -> bool:
    return rest in earlier or any(rest <= term for term in earlier)


def _suffixes(variable: Variable, coding: Coding | None) -> tuple[str, ...]:
    if len(variable.columns) > 1:
        numbered = tuple(str(number + 1) for number in range(len(variable.columns)))
        return variable.columns if any(variable.columns) else numbered
    return ("",) if coding is None else coding.names


def _choose_contrasts(schema: Schema, asked: Mapping[str, str]) -> dict[str, Contrast]:
    factors = {label: variable for label, variable in schema.predictors.items() if variable.levels}
    chosen = {
        label: variable.contrast or Contrast("poly" if variable.ordered else "treatment")
        for label, variable in factors.items()
    }
    if not isinstance(asked, Mapping):
        raise StatregError('contrasts takes a dict, such as contrasts={"group": "sum"}.')
    for name, scheme in asked.items():
        check_choice(f"contrasts[{name!r}]", scheme, SCHEMES)
        by_column = [n for n, v in factors.items() if v.sources == (name,)]
        matches = [name] if name in factors else by_column
        if not matches:
            raise StatregError(
                f"contrasts names {name!r}, which is not a factor of this model."
                f"{suggestion(str(name), factors)} Its factors are: {listing(factors) or 'none'}."
            )
        chosen |= dict.fromkeys(matches, Contrast(scheme))
    return chosen


def _refuse_too_wide(schema: Schema, row_count: int) -> None:
    """Refuse from counts alone, before any column is named."""
    for label, variable in schema.predictors.items():
        check_coefficient_count(label, len(variable.levels), row_count)
    widths = {n: max(1, len(v.levels) - 1, len(v.columns)) for n, v in schema.predictors.items()}
    check_columns(schema.formula, widths.__getitem__)


def check_columns(formula: Formula, least_width_of: Callable[[str], int]) -> None:
    least = 0
    for term in formula.terms:
        least += math.prod(map(least_width_of, term))
        if least > MAX_COLUMNS:
            raise _too_wide(term)


def _too_wide(term: Term) -> DataError:
    return DataError(
        f"With {term_label(term)}, the model has more than {MAX_COLUMNS:,} coefficients, which is "
        "the limit. Leave out interactions, or merge levels."
    )
