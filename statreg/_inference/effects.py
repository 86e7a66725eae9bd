"""Average slopes, differences and ratios by variable, as marginaleffects gives them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from statreg._contract import Fitted, Parametric
from statreg._contract.estimates import check_level
from statreg._design import Distribution, Numbers, Variable
from statreg._design.values import parse_numbers
from statreg._document.blocks import Block
from statreg._document.inline import Phrase
from statreg._document.result import ReaderTable, TableResult
from statreg._errors import StatregError, check_choice, counted, listing
from statreg._formula import Name
from statreg._inference.averages import Quantities, estimated
from statreg._inference.effects_for_reader import Effect, Listed, effects_table
from statreg._inference.means_table import estimate_blocks, setting_text
from statreg._inference.phrases import estimate_phrase
from statreg._inference.prediction import Scale
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.response_scale import as_ratios, response_transformation
from statreg._inference.settings import (
    At,
    Names,
    chosen_values,
    column_of,
    crossed,
    level_order,
    names_of,
    no_predictor,
    spelt,
)
from statreg._inference.tidy import TIDY_COLUMNS, tidy_frame
from statreg._inference.what_if import Averages, Prediction, Question, Slope, averaged

_SLOPE = "dY/dX"
_UNITS = {"date": "day", "duration": "day", "datetime": "second"}
_PREDICTED = {  # where it is not the response itself: what changes, and what is divided
    "event": ("probability", "probabilities"),
    "class": ("probability", "probabilities"),
    "time": ("the hazard, relative to a row with mean numbers and reference levels", "hazards"),
}


class _Effect(NamedTuple):
    """The answer to one of a list of questions, against the answer to another unless a slope."""

    variable: str
    contrast: str
    question: int
    reference: int | None = None
    levels: tuple[str, ...] = ()  # of the two questions


class Effects(TableResult):
    """A result that `compare` can show as a column."""

    def __init__(
        self,
        frame: pd.DataFrame,
        blocks: Iterable[Block],
        phrase: Phrase,
        table: ReaderTable,
        listed: Listed,
    ) -> None:
        super().__init__(frame, blocks, phrase, for_reader=table)
        self._listed = listed

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the table, and not the model with its rows."""
        state = {name: own for name, own in self.__getstate__().items() if name != "_listed"}
        return TableResult, (self._frame, ()), state


def effects(
    fit: Parametric,
    variables: Names | None,
    by: Names | None,
    at: At | None,
    scale: Scale,
    ratio: bool,
    level: float,
) -> TableResult:
    check_level(level)
    _check_scale(fit, scale, ratio)
    names, chosen = _variables(fit, variables), chosen_values(fit, at)
    by = _by_columns(fit, by, chosen)
    questions: list[Question] = []
    wanted = [own for name in names for own in _effects_of(fit, name, ratio, questions)]
    grid = crossed(chosen)
    asked = [replace(q, settings={**point, **q.settings}) for q in questions for point in grid]
    averages = averaged(fit, asked, by, scale == "link")
    found = _compared(averages.found, wanted, len(grid), ratio)
    labels = _labels(fit, wanted, chosen, by, averages)
    combinations = estimated(fit, found)
    figures = tidy_frame(combinations, level)
    figures = as_ratios(figures) if ratio else figures
    reasons = _why_blank(fit, labels["variable"], found, figures, bool(chosen), ratio)
    figures.loc[reasons != ""] = np.nan
    remarks = [
        *_meaning(fit, wanted, chosen),
        *(
            f"nonEst marks an effect of {listing(own.unique())} where {reason}."
            for reason, own in labels["variable"].groupby(reasons, sort=False)
            if reason
        ),
        *filter(None, [fit.facts.effects_remark]),
        *error_remarks(fit),
        *flaw_remarks(fit),
    ]
    closing = [*_scale_lines(fit, scale, ratio), f"Confidence level used: {level}"]
    heading, df = "ratio" if ratio else "estimate", fit.estimates.df
    blocks = estimate_blocks("Average effects", labels, heading, figures, df, closing, remarks)
    phrase = partial(estimate_phrase, "ratio" if ratio else "average effect =", level, df)
    blank = np.where(reasons == "", 0, np.nan)
    listed = Listed(
        fit,
        tuple(_listed(fit, wanted, labels, [*by, *chosen])),
        combinations._replace(estimates=combinations.estimates + blank),
        ratio,
        _changes(fit, scale, ratio),
    )
    table = partial(effects_table, listed, level)
    return Effects(pd.concat([labels, figures], axis=1), blocks, phrase, table, listed)


def _listed(
    fit: Fitted, wanted: list[_Effect], labels: pd.DataFrame, columns: Sequence[str]
) -> Iterator[Effect]:
    each = len(labels) // len(wanted)
    for at, row in enumerate(labels.to_dict("records")):
        own, outcome = wanted[at // each], row["outcome"] if fit.outcomes else ""
        settings = {name: setting_text(row[_heading(fit, name)]) for name in columns}
        remarks = [f"per {unit}"] if (unit := _unit(fit, own.variable)) else []
        if own.contrast == _SLOPE and any(own.variable in v.sources for v in step_variables(fit)):
            remarks.append("between its steps")
        yield Effect(own.variable, own.levels, outcome, settings, tuple(remarks))


def _unit(fit: Fitted, name: str) -> str:
    """Name the unit of a slope in dates or durations."""
    points, is_sloped = fit.profile[name].points, not fit.profile[name].labels
    return _UNITS.get(points.kind, "") if is_sloped and isinstance(points, Numbers) else ""


def _check_scale(fit: Parametric, scale: Scale, ratio: bool) -> None:
    check_choice("scale", scale, get_args(Scale))
    check_choice("ratio", ratio, (False, True))
    if scale == "link" and fit.outcomes:
        raise StatregError('Effects on classes are on their probabilities. Leave out scale="link".')
    if scale == "link" and ratio:
        raise StatregError(
            'ratio=True divides predictions of the response. Leave out scale="link".'
        )
    if ratio and response_transformation(fit):
        raise StatregError(
            f"A ratio of averages of {fit.schema.response.label} says nothing about the response "
            "in its own units. Leave out ratio=True; for log(y), exp() of an effect is a ratio."
        )


def step_variables(fit: Fitted) -> list[Variable]:
    """List the variables that make a few values out of many, such as x > 3 and cut(x, 3)."""
    return [
        variable
        for variable in fit.schema.predictors.values()
        if variable.levels or variable.kind == "factor" or fit.profile[variable.name].labels
        if not all(fit.profile[name].labels for name in variable.sources)
    ]


def _variables(fit: Fitted, given: Names | None) -> list[str]:
    """A column stands for its slope or its levels, and for the steps that are made from it."""
    predictors, steps = fit.term_variables, step_variables(fit)
    smooth = {n for v in (*predictors, *fit.schema.offsets) if v not in steps for n in v.sources}
    if given is None:
        given = [name for variable in predictors for name in variable.sources]
        if not given:
            raise StatregError("The model has no predictor, and so no effects. Add one.")
    found = []
    for name in names_of("variables", given, "a predictor"):
        if (variable := fit.schema.predictors.get(spelt(fit, name))) in steps and variable:
            found.append(variable.name)
        elif (column := column_of(fit, name)) not in fit.schema.predictor_columns:
            raise no_predictor(fit, name)
        elif fit.profile[column].labels:
            found.append(column)
        else:
            found += [column] if column in smooth else []
            found += [variable.name for variable in steps if column in variable.sources]
    return list(dict.fromkeys(found))


def _by_columns(fit: Fitted, by: Names | None, chosen: Mapping[str, Distribution]) -> list[str]:
    names = list(dict.fromkeys(column_of(fit, name) for name in names_of("by", by, "a column")))
    fit.training.frames.sample  # noqa: B018 - a model without its rows says so here
    for name in names:
        if name not in fit.request.sample:
            near = fit.request.sample.hint(name)
            raise StatregError(f"by takes a column of the data, which has no {name!r}.{near}")
        if name in chosen:
            raise StatregError(f"{name} is in both by and at. Leave it out of one.")
    return names


def _effects_of(fit: Parametric, name: str, ratio: bool, asked: list[Question]) -> list[_Effect]:
    """Add to `asked` the questions behind a variable's effects."""
    distribution, first = fit.profile[name], len(asked)
    if labels := distribution.labels:
        order = level_order(fit, name)
        asked += [Prediction({name: distribution.points.take(np.array([at]))}) for at in order]
        against = f"{'/' if ratio else '-'} {labels[order[0]]}"
        # A column with one value keeps a row, which is left blank.
        places = range(1, len(order)) or range(1)
        pairs = {at: (labels[order[at]], labels[order[0]]) for at in places}
        return [
            _Effect(name, f"{own[0]} {against}", first + at, first, own)
            for at, own in pairs.items()
        ]
    if ratio:
        asked += [Prediction({}), Prediction({}, {name: 1.0})]
        return [_Effect(name, "+1", first + 1, first)]
    asked.append(Slope.of(fit, name, [v for v in step_variables(fit) if name in v.sources]))
    return [_Effect(name, _SLOPE, first)]


def _compared(found: Quantities, wanted: list[_Effect], points: int, ratio: bool) -> Quantities:
    """Give the effects in the order of the table: by effect, point of `at`, outcome and group."""
    found, each = found.log() if ratio else found, []
    for effect in wanted:
        own = found.take(effect.question * points + np.arange(points))
        if effect.reference is not None:
            own = own.minus(found.take(effect.reference * points + np.arange(points)))
        each.append(own)
    return Quantities(*map(np.array, zip(*each, strict=True))).flat()


def _labels(
    fit: Fitted,
    wanted: list[_Effect],
    chosen: Mapping[str, Distribution],
    by: Sequence[str],
    averages: Averages,
) -> pd.DataFrame:
    table = pd.DataFrame([own[:2] for own in wanted], columns=["variable", "contrast"])
    heading = partial(_heading, fit)
    parts = [pd.DataFrame({heading(n): _typed(fit, n, own.labels)}) for n, own in chosen.items()]
    if fit.outcomes:
        parts.append(pd.DataFrame({"outcome": fit.outcomes}))
    if by:
        columns = zip(by, zip(*averages.groups, strict=True), strict=True)
        parts.append(pd.DataFrame({heading(n): _typed(fit, n, own) for n, own in columns}))
    for part in parts:
        table = table.merge(part, how="cross")
    return table[list(dict.fromkeys(["variable", "contrast", *map(heading, by), *table]))]


def _heading(fit: Fitted, name: str) -> str:
    taken = {"variable", "contrast", *TIDY_COLUMNS, "df", *(["outcome"] if fit.outcomes else [])}
    return f"{name}_" if name in taken else name


def _typed(fit: Fitted, name: str, labels: Sequence[Any]) -> Any:
    """Give the labels of numbers and logicals as such, so that they equal the data's values."""
    kind = fit.schema.learned.columns.get(name) or fit.request.sample.value(name)
    if getattr(kind, "kind", "") == "logical":
        return [label and label == "TRUE" for label in labels]
    if getattr(kind, "kind", "") not in ("number", "integer"):
        return list(labels)
    numbers = parse_numbers([label or "" for label in labels])
    is_whole = (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(int) if is_whole else numbers


def _changes(fit: Parametric, scale: Scale, ratio: bool) -> str:
    if scale == "link" and fit.link.name != "identity":
        return f"changes on the {fit.link.name} scale"
    if words := _PREDICTED.get(fit.facts.outcome):
        return f"ratios of {words[1]}" if ratio else f"changes in {words[0]}"
    return ""


def _scale_lines(fit: Parametric, scale: Scale, ratio: bool) -> Iterator[str]:
    response = fit.schema.response
    if scale == "link" and fit.link.name != "identity":
        yield f"Results are given on the {fit.link.name} (not the response) scale."
    elif changes := _changes(fit, scale, ratio):
        yield f"Results are {changes}."
    elif fit.facts.outcome != "rate" and not isinstance(response.node, Name):
        yield f"Results are given on the scale of {response.label}."
    if ratio:
        yield "Tests and intervals are from the log scale"


def _meaning(
    fit: Parametric, wanted: list[_Effect], chosen: Mapping[str, Distribution]
) -> Iterator[str]:
    weights = ["weights"] if fit.request.weights is not None else []
    if fit.facts.outcome == "event" and len(fit.schema.response.columns) == 2:
        weights.append("trials")
    rows = f"the {counted(fit.nobs, 'row')} used"
    rows += f", in proportion to their {listing(weights)}" if weights else ""
    rows += f", with {listing(chosen)} set as shown" if chosen else ""
    contrasts = {effect.contrast for effect in wanted}
    sentences = [f"Averaged over {rows}."]
    if _SLOPE in contrasts:
        sentences.append(f"{_SLOPE} is the slope, for each unit of the variable.")
    if "+1" in contrasts:
        sentences.append("+1 compares one unit more of the variable with its own value.")
    for name in dict.fromkeys(effect.variable for effect in wanted):
        if unit := _unit(fit, name):
            sentences.append(f"The unit of {name} is a {unit}.")
    yield " ".join(sentences)
    sloped = {effect.variable for effect in wanted if effect.contrast == _SLOPE}
    for variable in step_variables(fit):
        if shared := [name for name in variable.sources if name in sloped]:
            yield f"The slope of {listing(shared)} leaves out the jumps of {variable.name}."


def _why_blank(
    fit: Fitted,
    names: pd.Series,
    found: Quantities,
    figures: pd.DataFrame,
    has_at: bool,
    ratio: bool,
) -> np.ndarray:
    """Give each effect's reason for being blank, or "" where it has none."""
    is_zero = pd.Series(~found.gradients.any(axis=1) & (found.values == 0))
    value_counts = names.map(lambda name: len(fit.profile[name].labels))
    is_flat = is_zero.groupby(names).transform("all") & (value_counts == 0) & (not has_at)
    reasons = {
        "it has only one value in the rows used": value_counts == 1,
        "the prediction does not move with a small change, as where a number is rounded. Compare "
        "values with means(at=)": is_flat,
        "the model has no value or no slope for some rows, as at the square root of zero or at a "
        f"jump{', or an average is not above zero' if ratio else ''}": ~np.isfinite(found.values),
        "the data cannot estimate it, because a combination of levels has no rows, or because "
        "other predictors determine this one. Use by= or at= to keep to combinations that occur, "
        "or drop the term that is aliased": figures["estimate"].isna(),
    }
    return np.select([np.asarray(rows, bool) for rows in reasons.values()], list(reasons), "")
