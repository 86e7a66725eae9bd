"""Models side by side, coefficient by coefficient."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract import Parameter
from statreg._design import INTERCEPT, Labels
from statreg._document.blocks import Numbers, Span, Table, cell_text, labelled_numbers
from statreg._document.reader_numbers import as_given
from statreg._document.result import TableResult
from statreg._errors import StatregError, counted, listing, suggestion
from statreg._inference.effects import Effects
from statreg._inference.effects_for_reader import effect_notes
from statreg._inference.remarks import flaw_remarks
from statreg._inference.tidy import tidy
from statreg._inference.words import error_words, ratio_name, response_words
from statreg._reporting.tables.arguments import (
    check_digits,
    named_models,
    omitted,
    parametric_fit,
    powers_of,
)
from statreg._reporting.tables.coefficient_rows import CellStyle, coefficient_rows, reference_note
from statreg._reporting.tables.columns import Shown
from statreg._reporting.tables.footer import (
    Entry,
    absorbed_factors,
    comparability_notes,
    effect_rows,
    factor_terms,
    statistic_rows,
)
from statreg._reporting.tables.footnotes import instrument_notes, left_out, strata_notes

_STARS = {"*": 0.05, "**": 0.01, "***": 0.001}

Row = tuple[str, Sequence[Entry]]


def compare(
    *models: Any,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    omit: str | Sequence[str] = (),
    intervals: bool = False,
    exponentiate: bool | Sequence[bool] = False,
    digits: int | None = None,
    stars: bool | Mapping[str, float] = True,
    statistics: Sequence[str] | None = None,
    rows: Mapping[str, Sequence[object]] | None = None,
) -> TableResult:
    """Set regression models side by side, as in a paper.

    Parameters
    ----------
    *models : models
        Models with coefficients, or a dict of them by name, such as `fit_each` returns.
        The result of a model's ``effects()`` gives a column of marginal effects.
    names : list of str, optional
        The column headings. By default (1), (2), and so on.
    labels : dict, optional
        Words for columns or coefficients, which carry over to their interactions. They add to the
        data's ``attrs["labels"]``. Coefficients that get the same words share a row.
    omit : str or list of str
        Coefficients to leave out. A term such as ``"factor(cyl)"`` stands for all of its own,
        and a whole factor folds into one row of "Yes".
    intervals : bool
        Show 95% Wald intervals in place of standard errors.
    exponentiate : bool or list of bool
        Show exp(estimate), as for odds ratios or rate ratios. A list decides for each model.
    digits : int, optional
        Decimals. By default 3, and more for a coefficient that would show under two digits.
        R² keeps at least 2.
    stars : bool or dict
        Marks by p-value, such as ``{"*": 0.1, "**": 0.05}``. By default 0.05, 0.01 and 0.001.
    statistics : list of str, optional
        The figures under the coefficients, by their names in ``glance()``, such as ``"nobs"``.
    rows : dict, optional
        Further rows, with a cell for each model, such as ``{"Controls": ["No", "Yes"]}``.

    Returns
    -------
    result
        Its ``to_frame()`` stacks the models' ``tidy()`` tables, indexed by model and term.
        Beside a ratio, its ``std_error`` is that of the logarithm.

    Notes
    -----
    A level that two models set against different references, or code by different contrasts, gets a
    row for each.

    Examples
    --------
    >>> import statreg as sr
    >>> cars = sr.datasets.load("mtcars")
    >>> small, large = sr.fit("mpg ~ wt", cars), sr.fit("mpg ~ wt + hp", cars)
    >>> print(sr.compare(small, large, labels={"wt": "Weight"}, omit="(Intercept)"))
    -------------------------------------------
                            (1)         (2)
    -------------------------------------------
    Weight                -5.344***   -3.878***
                          (0.559)     (0.633)
    hp                                -0.032**
                                      (0.009)
    -------------------------------------------
    Observations          32          32
    R²                     0.753       0.827
    ...
    """
    headings, given = named_models("compare", models, names)
    effects = [own._listed if isinstance(own, Effects) else None for own in given]
    fits = [
        listed.fit if listed else parametric_fit("compare", own)
        for own, listed in zip(given, effects, strict=True)
    ]
    check_digits(digits)
    style = CellStyle(intervals, digits, _checked_stars(stars))
    powers, hidden = powers_of(exponentiate, len(fits)), omitted(fits, omit)
    if any(
        own and power and not own.are_ratios for own, power in zip(effects, powers, strict=True)
    ):
        raise StatregError(
            "exponentiate is for coefficients. For ratios, give effects(ratio=True)."
        )
    shown = [
        Shown(name, fit, Labels.of(fit.schema, labels), own.are_ratios if own else power, left, own)
        for name, fit, power, left, own in zip(headings, fits, powers, hidden, effects, strict=True)
    ]
    frame = _frame(shown, labels or {})
    chosen = [statistics] if isinstance(statistics, str) else statistics
    table = partial(_table, shown, style, list(_added(rows, len(fits))), chosen, dict(labels or {}))
    return TableResult(frame, [table({})], for_reader=table)


def _table(
    models: Sequence[Shown],
    style: CellStyle,
    added: Sequence[Row],
    chosen: Sequence[str] | None,
    own_labels: Mapping[str, str],
    given: Mapping[str, str],
) -> Table:
    shown = [model.relabelled(given, own_labels) for model in models]
    fits, effects = [model.fit for model in shown], [model.effects for model in shown]
    body = list(coefficient_rows(shown, style))
    footer = [*_groups(shown), *added, *_footer(shown, chosen, style.digits)]
    everything = [*body, *footer]
    spans = list(_response_spans(shown))
    notes = [f"Dependent variable: {spans.pop().text}."] if len(spans) == 1 else []
    notes += [
        *instrument_notes(shown),
        *strata_notes(shown),
        *effect_notes(list(filter(None, effects))),
        *_key(shown, style),
    ]
    notes += [*reference_note(shown), *left_out(shown)]
    if chosen is None or "first_stage_f" in chosen:
        notes += _first_stage_note(shown)
    if any(cell.text == "NA" for _, cells in body for cell in cells):
        notes.append("NA: cannot be estimated.")
    numbers = [
        Numbers(at + 1, tuple(cells[at].number for _, cells in everything))
        for at in range(len(fits))
    ]
    return Table(
        ("", *(model.name for model in shown)),
        tuple((words, *(cell.text for cell in cells)) for words, cells in everything),
        labelled_numbers(len(fits)),
        footnotes=(" ".join(notes), *comparability_notes(fits, chosen), *flaw_remarks(*fits)),
        rules_above=(len(body),) * bool(footer),
        spans=tuple(spans),
        numbers=() if style.intervals else tuple(numbers),  # two in a cell: the frame has them
    )


def _checked_stars(stars: bool | Mapping[str, float]) -> list[tuple[str, float]]:
    """Return the marks with their bounds, the loosest first."""
    marks = (_STARS if stars else {}) if isinstance(stars, bool) else stars
    if not isinstance(marks, Mapping) or not all(
        isinstance(mark, str) and isinstance(bound, Real) and 0 < float(bound) <= 1
        for mark, bound in marks.items()
    ):
        raise StatregError('stars takes True, False, or p-values by mark, such as {"*": 0.05}.')
    return sorted(marks.items(), key=lambda item: -item[1])


def _frame(models: Sequence[Shown], labels: Mapping[str, str]) -> pd.DataFrame:
    """Stack the tidy tables. Only labels given for coefficients rename their rows."""
    parameters = [
        parameter for model in models for parameter in model.fit.parameters[model.fit.shown]
    ]
    known = {name for p in parameters for name in (p.name, *p.parts, *p.term)}
    known |= {name for model in models for name in model.labels.columns}
    if labels and not any(str(name).startswith((*known, INTERCEPT)) for name in labels):
        name = next(iter(labels))
        raise StatregError(
            f"labels names {name!r}, which is no column or coefficient of these models."
            f"{suggestion(str(name), sorted(known))} They have {listing(sorted(known), 12)}."
        )
    # wt:hp and hp:wt are one coefficient, spelt as the first model that has it does.
    spellings = {(p.outcome, frozenset(p.parts)): p for p in reversed(parameters)}
    tidies = []
    for model in models:
        if model.effects:
            tidies.append(model.effects.tidy(0.95).iloc[[at for at, _ in model.shown_effects()]])
            continue
        fit, power, hidden = model.fit, model.as_ratios, model.hidden
        names = [
            labels.get(p.name) or _renamed(spellings[p.outcome, frozenset(p.parts)], labels)
            for p in fit.parameters[fit.shown]
        ]
        table = tidy(fit, exponentiate=power).set_axis(list(map(str, names)))
        table = table.loc[[p.name not in hidden for p in fit.parameters[fit.shown]]]
        if not table.index.is_unique:
            raise StatregError(
                f"Two coefficients of {fit.schema.formula.text} are both named "
                f"{table.index[table.index.duplicated()][0]!r}. Give each its own name."
            )
        tidies.append(table)
    return pd.concat(tidies, keys=[model.name for model in models], names=["model", "term"])


def _renamed(parameter: Parameter, labels: Mapping[str, str]) -> str:
    if parameter.name in labels or not any(part in labels for part in parameter.parts):
        return labels.get(parameter.name, parameter.name)
    words = " × ".join(str(labels.get(part, part)) for part in parameter.parts)
    return f"{parameter.outcome}:{words}" if parameter.outcome else words


def _response_spans(models: Sequence[Shown]) -> Iterator[Span]:
    responses = [response_words(model.fit, model.labels) for model in models]
    if responses == [model.name for model in models]:
        return
    for words, run in groupby(range(len(models)), responses.__getitem__):
        places = list(run)
        yield Span(words, places[0] + 1, places[-1] + 1)


def _groups(models: Sequence[Shown]) -> Iterator[Row]:
    """Say which models have each factor that is folded or absorbed."""
    pairs = [(model.fit, model.labels) for model in models]
    absorbed = {own for pair in pairs for own in absorbed_factors(*pair)}
    found = [list(_folded_factors(model, absorbed)) for model in models]
    for words in dict.fromkeys(words for own in found for words in own):
        yield words, [Entry("Yes" if words in own else "No") for own in found]
    for words, marks in effect_rows(pairs):
        yield words, list(map(Entry, marks))


def _folded_factors(model: Shown, absorbed: Collection[frozenset[str]]) -> Iterator[str]:
    shown = {p.term for p in model.fit.parameters if p.name not in model.hidden}
    factors = factor_terms(model.fit, model.labels)
    for own in model.fit.layout.terms:
        variables = [model.fit.schema.predictors[label] for label in own.term]
        has_row = own.term in shown or factors.get(own.term) in absorbed
        if not has_row and any(variable.levels for variable in variables):
            yield " × ".join(map(model.labels.variable, variables))


def _added(rows: Mapping[str, Sequence[object]] | None, count: int) -> Iterator[Row]:
    if not isinstance(rows, Mapping | None):
        raise StatregError('rows takes a dict, such as rows={"Controls": ["No", "Yes"]}.')
    for words, cells in (rows or {}).items():
        if not pd.api.types.is_list_like(cells) or len(cells) != count:
            raise StatregError(
                f"rows[{words!r}] must be a list of {counted(count, 'cell')}, one a model."
            )
        yield cell_text(words), list(map(_entry, cells))


def _entry(cell: object) -> Entry:
    if isinstance(cell, bool | np.bool_):
        return Entry("Yes" if cell else "No")
    if pd.isna(cell) is True:
        return Entry()
    if not isinstance(cell, Real):
        return Entry(cell_text(cell))
    return Entry(as_given([float(cell)])[0], float(cell))


def _footer(
    models: Sequence[Shown], chosen: Sequence[str] | None, digits: int | None
) -> Iterator[Row]:
    """What the models differ in has a row. The note tells of the errors that they share."""
    described = [_description(model) for model in models]

    def text_rows(*names: str) -> Iterator[Row]:
        for name in names:
            texts = [own[name] for own in described]
            if name == "Estimates" and any(model.effects for model in models):
                texts = [text or "coefficients" for text in texts]
            is_telling = name == "Estimates" or (name in ("Model", "Weights") and chosen is None)
            if len(set(texts)) > 1 or (is_telling and texts[0] not in ("", "OLS")):
                yield name, list(map(Entry, texts))

    yield from text_rows("Model", "Estimates")
    yield from statistic_rows([model.fit for model in models], chosen, digits)
    yield from text_rows("Weights", "Std. errors", "Clusters")


def _description(model: Shown) -> dict[str, str]:
    fit = model.fit
    ratios = (ratio_name(fit) or "exponentiated") if model.as_ratios else ""
    return {
        "Model": fit.facts.abbreviation or fit.facts.kind,
        "Estimates": f"marginal {'ratios' if ratios else 'effects'}" if model.effects else ratios,
        "Weights": "" if fit.request.weights is None else "yes",
        "Std. errors": error_words(fit, model.labels, sizes=False),
        "Clusters": ", ".join(f"{count:,}" for _, count in fit.estimates.errors.clusters),
    }


def _first_stage_note(models: Sequence[Shown]) -> Iterator[str]:
    if any(len(m.fit.layout.columns_of(m.fit.schema.formula.endogenous)) > 1 for m in models):
        yield (
            "With several endogenous variables, the first-stage F is the least of Sanderson and "
            "Windmeijer's conditional F statistics."
        )


def _key(models: Sequence[Shown], style: CellStyle) -> Iterator[str]:
    if style.intervals:
        yield "95% Wald intervals in brackets."
    elif any(model.as_ratios for model in models):
        yield "Standard errors in parentheses; a ratio's is on its own scale, by the delta method."
    else:
        yield "Standard errors in parentheses."
    for sizes in (True, False):
        if len(errors := {error_words(m.fit, m.labels, sizes=sizes) for m in models}) == 1:
            yield f"The errors are {errors.pop()}."
            break
    if style.marks:
        yield ", ".join(f"{mark} p < {bound:g}" for mark, bound in style.marks) + "."
