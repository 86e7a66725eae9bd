"""The marginal means that a call asks for, and the sentences that say what they are."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Combinations, Parametric
from statreg._contract.links import IDENTITY
from statreg._design import Distribution, Factor, Numbers
from statreg._design.operators import vector
from statreg._document.numbers import format_number
from statreg._errors import StatregError, check_choice, listing, suggestion
from statreg._formula import Name
from statreg._inference.prediction import Scale
from statreg._inference.reference_grid import Axes, Cells, axes_of, cells_of
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.response_scale import Transformation, transformations
from statreg._inference.settings import At, Names, chosen_values, in_words, names_of, spelt

Weighting = Literal["equal", "proportional"]
NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?")  # as the label of a level


class Asked(NamedTuple):
    """The arguments that means, pairwise and contrast share."""

    factor: Names
    by: Names | None = None
    at: At | None = None
    weights: Weighting = "equal"
    offset: float | None = None


@dataclass(frozen=True)
class Means:
    fit: Parametric
    axes: Axes
    compared: list[str]
    by: list[str]
    cells: Cells

    def labels(self, name: str) -> np.ndarray:
        return np.array(self.axes.by_name[name].labels, dtype=object)[self.cells.codes[name]]

    @property
    def averaged(self) -> list[str]:
        axes = self.axes.by_name.items()
        return [n for n, axis in axes if n not in self.cells.codes and len(axis.labels) > 1]

    def groups(self) -> list[Ints]:
        """Split the cells by the levels of `by`."""
        rows = np.arange(len(self.cells.offsets))
        changes = np.zeros(len(rows) - 1, dtype=bool)
        for name in self.by:
            changes |= np.diff(self.cells.codes[name]) != 0
        return np.split(rows, np.flatnonzero(changes) + 1)

    def estimate(self, combinations: Floats, offsets: Floats) -> Combinations:
        """Give NaN where the data cannot tell."""
        estimates, errors, df = self.fit.estimates.combine(combinations)
        is_known = ~np.isnan(offsets) & self.fit.estimates.estimable(combinations)
        blank = np.where(is_known, 0, np.nan)
        return Combinations(estimates + offsets + blank, errors + blank, df)


def marginal_means(fit: Parametric, asked: Asked) -> Means:
    check_choice("weights", asked.weights, get_args(Weighting))
    named, named_by = (
        [spelt(fit, name) for name in names_of(option, given)]
        for option, given in (("factor", asked.factor), ("by", asked.by))
    )
    chosen, offset = chosen_values(fit, asked.at), _checked_offset(fit, asked.offset)
    axes = axes_of(fit, {*named, *named_by}, chosen, offset, asked.weights == "proportional")
    compared, groups = ([_axis_name(fit, axes, name) for name in own] for own in (named, named_by))
    if len({*compared, *groups}) < len(compared) + len(groups):
        raise StatregError("A factor is named twice. Name each once, as factor or in by.")
    groups = [name for name in axes.with_parents(groups) if name not in compared]
    compared = [name for name in axes.with_parents(compared) if name not in groups]
    means = Means(fit, axes, compared, groups, cells_of(fit, axes, [*compared, *groups]))
    return _by_class(means) if fit.outcomes else means


def _checked_offset(fit: Parametric, offset: object) -> float | None:
    if offset is None:
        return None
    if not fit.schema.offsets:
        raise StatregError("The model has no offset to replace. Leave out offset=.")
    if isinstance(offset, bool) or not (isinstance(offset, Real) and math.isfinite(offset)):
        raise StatregError(
            f"offset={offset!r} is not possible. Give one number on the link's scale: 0 for a rate "
            "per unit of exposure, or math.log(1000) for one per thousand."
        )
    return float(offset)


def _by_class(means: Means) -> Means:
    """Add the class as the last factor of `by`."""
    classes, cells = means.fit.outcomes, means.cells
    name = "outcome_" if "outcome" in means.axes.by_name else "outcome"
    each = np.arange(len(classes))
    axis = Distribution(Factor(each, classes), np.ones_like(each), None, None, True)
    codes = {**cells.codes, name: each.repeat(len(cells.offsets) // len(classes))}
    axes = replace(means.axes, by_name={**means.axes.by_name, name: axis})
    return replace(means, axes=axes, by=[*means.by, name], cells=replace(cells, codes=codes))


def _axis_name(fit: Parametric, axes: Axes, name: str) -> str:
    """Take a column's name or a variable's label, such as cyl or factor(cyl)."""
    factors = [own for own, axis in axes.by_name.items() if axis.labels]
    sources = axes.of_variable.get(name, ())
    variables = fit.schema.predictors.values()
    made = [v.name for v in variables if v.name in factors and Name(name) in v.node.children]
    for candidates in ([name], sources, made):
        if len(candidates) == 1 and candidates[0] in factors:
            return candidates[0]
    if name in axes.by_name or sources:
        raise StatregError(
            f"{name} is a number in this model, and means are for the levels of a factor. Give "
            f"its values, as in at={{{name!r}: [1, 2]}}, or write factor({name}) in the formula."
        )
    raise StatregError(
        f"The model has no factor {name!r}.{suggestion(name, factors)} Its factors are: "
        f"{listing(factors) or 'none'}."
    )


def to_undo(fit: Parametric, scale: Scale) -> list[Transformation]:
    """The means of classes are probabilities already."""
    check_choice("scale", scale, get_args(Scale))
    return transformations(fit) if scale == "response" and not fit.outcomes else []


def index_of(labels: dict[str, np.ndarray], contrast: np.ndarray | None = None) -> pd.Index:
    columns = [*labels.items(), *([] if contrast is None else [("contrast", contrast)])]
    names, arrays = zip(*columns, strict=True)
    if len(columns) == 1:
        return pd.Index(arrays[0], name=names[0])
    return pd.MultiIndex.from_arrays(arrays, names=names)


def closing_lines(means: Means, link: str, undone: list[Transformation]) -> Iterator[str]:
    """Say what was averaged, and name a link or a function that the results have not left."""
    fit = means.fit
    if means.averaged:
        yield f"Results are averaged over the levels of: {', '.join(means.averaged)}"
    if fit.outcomes:
        return
    response, has_link = fit.schema.response, fit.link is not IDENTITY
    is_plain = isinstance(response.node, Name) or fit.facts.outcome == "event"
    if has_link and not undone:
        yield f"Results are given on the {link} (not the response) scale."
    elif not is_plain and len(undone) == has_link:
        yield f"Results are given on the scale of {response.label}."


def is_number(axis: Distribution) -> bool:
    return isinstance(axis.points, Numbers) and axis.points.kind in ("number", "integer")


def remarks(means: Means, frame: pd.DataFrame) -> Iterator[str]:
    fit = means.fit
    yield from setting_remarks(means, str, lambda _, level: level, advice=True)
    if frame["estimate"].isna().any():
        yield (
            "nonEst marks what the data cannot estimate, as where a combination of levels has no "
            "rows."
        )
    yield from filter(None, [fit.facts.means_remark])
    yield from error_remarks(fit)
    yield from flaw_remarks(fit)


def setting_remarks(
    means: Means, word: Callable[[str], str], level: Callable[[str, str], str], *, advice: bool
) -> Iterator[str]:
    """Say where the other predictors stand. `word` names a predictor, and `level` its level."""
    fit, axes = means.fit, means.axes

    def held(name: str) -> str:
        axis = axes.by_name[name]
        if not (is_number(axis) or axis.labels):
            return word(name)
        return f"{word(name)} = {level(name, in_words(vector(axis.points)))}"

    if at_mean := [name for name, axis in axes.by_name.items() if not axis.labels]:
        yield f"Held at the mean: {listing(map(held, at_mean))}."
    if absorbed := listing(map(word, fit.facts.absorbed)):
        yield f"The fixed effects of {absorbed} stand at their weighted average."
    settings = [held(n) for n in axes.chosen if n not in (*means.cells.codes, *means.averaged)]
    if axes.offset is not None:
        settings.append(f"offset = {format_number(axes.offset, 4)}")
    if settings:
        yield f"Held at: {listing(settings)}."
    if axes.weights:
        yield "Levels are weighted in proportion to their rows."
    partners: dict[str, None] = {}
    for term in fit.schema.formula.terms:
        names = [name for label in term for name in axes.of_variable[label]]
        if not set(names).isdisjoint(means.compared):
            partners |= {name: None for name in names if name not in means.cells.codes}
    if partners:
        has_remedy = advice and not partners.keys().isdisjoint(means.averaged)
        yield (
            f"The model has an interaction with {listing(map(word, partners))}, so the differences "
            f"need not be the same throughout.{' Use by= to see each level.' * has_remedy}"
        )
    for name in filter(axes.nests.__contains__, axes.by_name):
        yield f"{word(name)} is nested in {listing(map(word, axes.nests[name].parents))}."
