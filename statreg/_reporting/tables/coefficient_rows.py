"""The upper part of `compare`: each coefficient, over its error or its interval."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from statreg._contract import Parameter
from statreg._design import INTERCEPT
from statreg._design.contrasts import Coding, Dummies
from statreg._document.reader_numbers import figure, ratio_figure
from statreg._document.rounding import decimals_for
from statreg._errors import listing
from statreg._inference.tidy import tidy
from statreg._inference.words import parameter_parts, says_yes
from statreg._reporting.tables.columns import Shown
from statreg._reporting.tables.footer import Entry

_DECIMALS = 3
_UNKNOWN = Entry("NA"), Entry()


class CellStyle(NamedTuple):
    intervals: bool
    digits: int | None
    marks: Sequence[tuple[str, float]]  # with their bounds, the loosest first


class _Coefficient(NamedTuple):
    words: str
    key: Hashable  # the same for wt:hp and hp:wt
    basis: str  # what its levels are set against
    is_intercept: bool
    cells: tuple[Entry, Entry]


def coefficient_rows(
    models: Sequence[Shown], style: CellStyle
) -> Iterator[tuple[str, list[Entry]]]:
    """Coefficients that read alike share a row, unless they set a level against different ones."""
    found = [list((_effects if m.effects else _coefficients)(m, style)) for m in models]
    bases: dict[Hashable, set[str]] = {}
    for own in (own for column in found for own in column):
        bases.setdefault(own.key, set()).update([own.basis] if own.basis else [])
    rows: dict[Hashable, tuple[_Coefficient, dict[int, tuple[Entry, Entry]]]] = {}
    for place, column in enumerate(found):
        seen = Counter[Hashable]()
        for own in column:
            basis = own.basis if len(bases[own.key]) > 1 else ""
            seen[own.key] += 1
            first = own._replace(words=f"{own.words} ({basis})" if basis else own.words)
            rows.setdefault((own.key, basis, seen[own.key]), (first, {}))[1][place] = own.cells
    for first, cells in sorted(rows.values(), key=lambda row: not row[0].is_intercept):
        for line, words in enumerate((first.words, "")):
            yield words, [cells[at][line] if at in cells else Entry() for at in range(len(models))]


def _coefficients(model: Shown, style: CellStyle) -> Iterator[_Coefficient]:
    fit = model.fit
    table = tidy(fit, exponentiate=model.as_ratios).itertuples()
    codings = {own.term: own.codings for own in fit.layout.terms}
    for parameter, row, is_arbitrary in zip(
        fit.parameters[fit.shown], table, fit.order_dependent[fit.shown], strict=True
    ):
        if parameter.name in model.hidden:
            continue
        parts = parameter_parts(fit, model.labels, parameter)
        outcome = parameter.outcome and model.labels.level(fit.schema.response, parameter.outcome)
        yield _Coefficient(
            ", ".join(filter(None, (outcome, " × ".join(parts)))),
            (outcome, frozenset(parts)),
            _basis(model, parameter, codings.get(parameter.term, ())),
            parameter.name == INTERCEPT,
            _UNKNOWN if is_arbitrary else _cells(row, model.as_ratios, style),
        )


def _effects(model: Shown, style: CellStyle) -> Iterator[_Coefficient]:
    """An effect reads as the coefficient of its variable does, and so shares that row."""
    assert model.effects is not None
    rows = list(model.effects.tidy(0.95).itertuples())
    for at, own in model.shown_effects():
        yield _Coefficient(
            ", ".join(filter(None, (own.outcome, own.words))),
            (own.outcome, frozenset([own.words])),
            f"versus {own.reference}" if own.reference else "",
            False,
            _cells(rows[at], model.as_ratios, style),
        )


def _basis(model: Shown, parameter: Parameter, codings: Sequence[Coding | None]) -> str:
    pairs = sorted(zip(parameter.term, codings, strict=True), key=lambda pair: pair[0])
    bases = [_against(model, label, coding) for label, coding in pairs if coding]
    if parameter.outcome:
        classes = {own.outcome for own in model.fit.parameters}
        base = next(outcome for outcome in model.fit.outcomes if outcome not in classes)
        bases.append(f"class {model.labels.level(model.fit.schema.response, base)} as base")
    return "; ".join(bases)


def _against(model: Shown, label: str, coding: Coding) -> str:
    variable = model.fit.schema.predictors[label]
    if isinstance(coding, Dummies):
        return f"versus {base}" if (base := _references(model, label, coding)) else "no reference"
    scheme = model.fit.layout.contrasts[label].scheme
    levels = listing((model.labels.level(variable, level) for level in variable.levels), 100)
    name = scheme if isinstance(scheme, str) else str(coding.matrix.T.round(3).tolist())
    return f"{name} contrasts of {levels}"


def _references(model: Shown, label: str, coding: Dummies) -> str:
    variable = model.fit.schema.predictors[label]
    levels = (x for x, at in zip(variable.levels, coding.column_of_level, strict=True) if at < 0)
    return listing(model.labels.level(variable, level) for level in levels)


def reference_note(models: Sequence[Shown]) -> Iterator[str]:
    found: dict[str, dict[str, None]] = {}
    for model in models:
        if model.effects:
            for _, effect in model.shown_effects():
                if effect.names_its_level:
                    found.setdefault(effect.variable, {})[effect.reference] = None
            continue
        shown = {p.term for p in model.fit.parameters if p.name not in model.hidden}
        for own in (own for own in model.fit.layout.terms if own.term in shown):
            for label, coding in zip(own.term, own.codings, strict=True):
                variable = model.fit.schema.predictors[label]
                if not isinstance(coding, Dummies) or says_yes(
                    model.labels, variable, variable.levels
                ):
                    continue
                if base := _references(model, label, coding):
                    found.setdefault(model.labels.variable(variable), {})[base] = None
    named = [f"{' or '.join(bases)} for {words}" for words, bases in found.items()]
    if named:
        yield f"Reference level{'s' * (len(named) > 1)}: {listing(named, 20)}."


def _cells(row: Any, is_ratio: bool, style: CellStyle) -> tuple[Entry, Entry]:
    if math.isnan(estimate := row.estimate):
        return _UNKNOWN
    error = row.std_error * (estimate if is_ratio else 1)
    decimals = _decimals(estimate, error, is_ratio) if style.digits is None else style.digits
    text = ratio_figure if is_ratio and style.digits is None else figure
    mark = next((mark for mark, bound in reversed(style.marks) if row.p_value < bound), "")
    below = Entry(f"({text(error, decimals)})", error)
    if style.intervals:
        below = Entry(f"[{text(row.conf_low, decimals)}, {text(row.conf_high, decimals)}]")
    return Entry(text(estimate, decimals) + mark, estimate), Entry() if math.isnan(error) else below


def _decimals(estimate: float, error: float, is_ratio: bool) -> int:
    """Show two digits of the estimate, or of a ratio's distance from 1, and one of the error."""
    size = min(estimate, abs(estimate - 1) + error) if is_ratio else max(abs(estimate), error)
    usual = _DECIMALS if not error >= 1000 else 0
    return max(usual, decimals_for(size, 2), decimals_for(error, 1) * (error > 1e-9 * size))
