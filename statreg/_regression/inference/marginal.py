"""Marginal means and their pairwise differences, as emmeans gives them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import Numbers
from statreg._document.numbers import format_number
from statreg._document.result import TableResult
from statreg._errors import StatregError, check_choice, counted, listing, suggestion
from statreg._formula import Name
from statreg._lstsq import fold_blocks
from statreg._regression.covariance import check_level
from statreg._regression.inference import tables
from statreg._regression.inference.axes import Axes, Axis, axes_of
from statreg._regression.inference.grid import Cells, cells_of
from statreg._regression.inference.means_table import difference_blocks, mean_blocks
from statreg._regression.inference.multiplicity import Adjustment, adjusted, family_size
from statreg._regression.inference.response_scale import Transformation, transformation_of
from statreg._regression.prediction import Scale
from statreg._regression.record import Fit
from statreg._regression.tidy import TIDY_COLUMNS, wald_columns

Factors = str | Sequence[str]

_MOST_PAIRS = 200_000
_NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?")


@dataclass(frozen=True)
class _Means:
    fit: Fit
    axes: Axes
    compared: list[str]
    by: list[str]
    cells: Cells

    def labels(self, name: str) -> np.ndarray:
        return np.array(self.axes.by_name[name].labels, dtype=object)[self.cells.codes[name]]

    def groups(self) -> list[Ints]:
        """Split the cells by the levels of `by`."""
        rows = np.arange(len(self.cells.offsets))
        changes = np.zeros(len(rows) - 1, dtype=bool)
        for name in self.by:
            changes |= np.diff(self.cells.codes[name]) != 0
        return np.split(rows, np.flatnonzero(changes) + 1)


def means(fit: Fit, factor: Factors, by: Factors | None, level: float, scale: Scale) -> TableResult:
    check_level(level)
    undone = _undone(fit, scale)
    found = _means(fit, factor, by)
    estimates, errors = _estimate(fit, found.cells.combinations, found.cells.offsets)
    index = _index({name: found.labels(name) for name in (*found.by, *found.compared)})
    frame = pd.DataFrame(
        wald_columns(estimates, errors, fit.covariance, level), index, TIDY_COLUMNS
    )
    link = fit.family.link.name
    closing = [
        *_averaging(found),
        *_scale_lines(fit, link, undone),
        f"Confidence level used: {level}",
    ]
    heading, remarks = "emmean", [*_remarks(found, frame)]
    if undone:
        frame, heading = undone.means(frame), undone.heading
        closing.append(f"Intervals are back-transformed from the {undone.name} scale")
        remarks = [*filter(None, [undone.remark]), *remarks]
    numeric = [name for name, axis in found.axes.by_name.items() if _is_number(axis)]
    blocks = mean_blocks(
        heading, frame, len(found.by), numeric, fit.covariance.df, closing, remarks
    )
    return TableResult(frame, blocks)


def pairwise(
    fit: Fit, factor: Factors, by: Factors | None, adjust: Adjustment, level: float, scale: Scale
) -> TableResult:
    check_choice("adjust", adjust, get_args(Adjustment))
    check_level(level)
    undone = _undone(fit, scale)
    ratio = undone.ratio_heading if undone else ""
    if undone and not ratio:
        raise StatregError(
            f"Differences on the {undone.name} scale cannot be carried back to the response: only "
            'those of a log or a logit are ratios. Leave out scale="response".'
        )
    found = _means(fit, factor, by)
    first, second, families = _pairs(found)
    combinations, offsets = found.cells.combinations, found.cells.offsets

    def differences(rows: slice) -> Floats:
        one, other = first[rows], second[rows]
        gaps = combinations[one] - combinations[other], offsets[one] - offsets[other]
        return np.array(_estimate(fit, *gaps))

    width = combinations.shape[1]
    estimates, errors = fold_blocks(len(first), width, 1, differences, lambda *x: np.hstack(x))
    table, counts = wald_columns(estimates, errors, fit.covariance, level), set()
    for family in families:
        rows = family[~np.isnan(estimates[family])]
        table[rows, 3], critical = adjusted(table[rows, 2], fit.covariance, adjust, level)
        table[rows, 4:] = estimates[rows, None] + np.outer(errors[rows], [-critical, critical])
        counts.add(len(rows))
    names = _cell_names(found)
    labels = {name: found.labels(name)[first] for name in found.by}
    index = _index(labels, contrast=names[first] + (" / " if ratio else " - ") + names[second])
    frame = pd.DataFrame(table, index, TIDY_COLUMNS)
    link = (undone or fit.family.link).name.replace("logit", "log odds ratio")
    closing = [*_averaging(found), *_scale_lines(fit, link, undone)]
    closing += _adjustment_lines(adjust, counts - {0})
    if undone:
        frame = undone.ratios(frame)
        closing.append(f"Tests are performed on the {link} scale")
    remarks = _remarks(found, frame)
    blocks = difference_blocks(ratio, frame, len(found.by), fit.covariance.df, closing, remarks)
    return TableResult(frame, blocks)


def _undone(fit: Fit, scale: Scale) -> Transformation | None:
    check_choice("scale", scale, get_args(Scale))
    return transformation_of(fit) if scale == "response" else None


def _means(fit: Fit, factor: Factors, by: Factors | None) -> _Means:
    asked, asked_by = _names("factor", factor), [] if by is None else _names("by", by)
    # A label may be typed without the spaces that R puts in it.
    labels = {label.replace(" ", ""): label for label in fit.schema.predictors}
    asked, asked_by = (
        [n if n in fit.schema.learned.columns else labels.get(n.replace(" ", ""), n) for n in own]
        for own in (asked, asked_by)
    )
    axes = axes_of(fit, {*asked, *asked_by})
    compared, groups = ([_axis_name(axes, name) for name in own] for own in (asked, asked_by))
    if len({*compared, *groups}) < len(compared) + len(groups):
        raise StatregError("A factor is named twice. Name each once, as factor or in by.")
    groups = [name for name in axes.with_parents(groups) if name not in compared]
    compared = [name for name in axes.with_parents(compared) if name not in groups]
    return _Means(fit, axes, compared, groups, cells_of(fit, axes, [*compared, *groups]))


def _names(option: str, given: Factors) -> list[str]:
    names = list(given) if isinstance(given, list | tuple) else [given]
    if not (names or option == "by") or not all(isinstance(name, str) for name in names):
        raise StatregError(f'{option} takes the name of a factor, or a list such as ["a", "b"].')
    return list(map(str, names))


def _axis_name(axes: Axes, name: str) -> str:
    """Take a column's name or a variable's label, such as cyl or factor(cyl)."""
    factors = [own for own, axis in axes.by_name.items() if axis.labels]
    sources = axes.of_variable.get(name, ())
    made = [own for own in factors if Name(name) in axes.by_name[own].node.children]
    for candidates in ([name], sources, made):
        if len(candidates) == 1 and candidates[0] in factors:
            return candidates[0]
    if name in axes.by_name or sources:
        raise StatregError(
            f"{name} is a number in this model, and means are for the levels of a factor. Write "
            f"factor({name}) in the formula, or use predict_interval() at the values you want."
        )
    raise StatregError(
        f"The model has no factor {name!r}.{suggestion(name, factors)} Its factors are: "
        f"{listing(factors) or 'none'}."
    )


def _estimate(fit: Fit, combinations: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """Return estimates and errors, as NaN where the data cannot give them."""
    solution = fit.solution
    estimates, errors = (
        solution.estimate(combinations) + offsets,
        fit.covariance.errors(combinations),
    )
    lost = np.isnan(estimates) | ~solution.is_estimable(solution.shifted(combinations).T)
    return np.where(lost, np.nan, estimates), np.where(lost, np.nan, errors)


def _pairs(found: _Means) -> tuple[Ints, Ints, list[Ints]]:
    """Return the two cells of each difference, and the differences in each family."""
    groups = found.groups()
    counts = [len(group) * (len(group) - 1) // 2 for group in groups]
    if not 0 < sum(counts) <= _MOST_PAIRS:
        raise StatregError(
            f"{listing(found.compared)} gives {sum(counts):,} pairs to compare, and pairwise() "
            f"takes from 1 to {_MOST_PAIRS:,}. Choose another factor, or change by."
        )
    first, second = np.hstack([group[np.array(np.triu_indices(len(group), 1))] for group in groups])
    return first, second, np.split(np.arange(len(first)), np.cumsum(counts)[:-1])


def _cell_names(found: _Means) -> np.ndarray:
    """As in emmeans, numbers get their factor's name, and a name with an operator parentheses."""
    pieces = []
    for name in found.compared:
        is_numeric = all(map(_NUMBER.fullmatch, found.axes.by_name[name].labels))
        pieces.append(name * is_numeric + found.labels(name))
    names = map(" ".join, zip(*pieces, strict=True))
    return np.array([f"({n})" if re.search("[-+*/]", n) else n for n in names], dtype=object)


def _index(labels: dict[str, np.ndarray], contrast: np.ndarray | None = None) -> pd.Index:
    columns = [*labels.items(), *([] if contrast is None else [("contrast", contrast)])]
    names, arrays = zip(*columns, strict=True)
    if len(columns) == 1:
        return pd.Index(arrays[0], name=names[0])
    return pd.MultiIndex.from_arrays(arrays, names=names)


def _averaging(found: _Means) -> Iterator[str]:
    others = [a for n, a in found.axes.by_name.items() if n not in found.cells.codes]
    if averaged := [axis.name for axis in others if len(axis.labels) > 1]:
        yield f"Results are averaged over the levels of: {', '.join(averaged)}"


def _scale_lines(fit: Fit, link: str, undone: Transformation | None) -> Iterator[str]:
    """Name the link, or else a function around the response, that the results have not left."""
    response, has_link = fit.schema.response, fit.family.link.name != "identity"
    is_wrapped = not isinstance(response.node, Name) and fit.family.base != "binomial"
    if has_link and not undone:
        yield f"Results are given on the {link} (not the response) scale."
    elif is_wrapped and (has_link or not undone):
        yield f"Results are given on the scale of {response.label}."


def _adjustment_lines(adjust: Adjustment, counts: set[int]) -> list[str]:
    count = max(counts, default=0)
    if adjust == "none" or count < 2:
        return []
    family = counted(count, "test")
    if adjust == "tukey":
        family = f"comparing a family of {family_size(count):.4g} estimates"
    if len(counts) > 1:
        family = "varying family sizes"
    return [f"P value adjustment: {adjust} method for {family}"]


def _is_number(axis: Axis) -> bool:
    return isinstance(axis.points, Numbers) and axis.points.kind in ("number", "integer")


def _held(axis: Axis) -> str:
    if _is_number(axis) and isinstance(axis.points, Numbers):
        return f"{axis.name} = {format_number(axis.points.values[0], 4)}"
    return axis.name


def _remarks(found: _Means, frame: pd.DataFrame) -> Iterator[str]:
    fit, axes = found.fit, found.axes
    if held := [_held(axis) for axis in axes.by_name.values() if not axis.labels]:
        yield f"Held at the mean: {listing(held)}."
    partners: dict[str, None] = {}
    for term in fit.schema.formula.terms:
        names = [name for label in term for name in axes.of_variable[label]]
        if not set(names).isdisjoint(found.compared):
            partners |= {name: None for name in names if name not in found.cells.codes}
    if partners:
        remedy = " Use by= to see each level." * any(axes.by_name[n].labels for n in partners)
        yield (
            f"The model has an interaction with {listing(partners)}, so the differences are not "
            f"the same throughout.{remedy}"
        )
    for name in filter(axes.nests.__contains__, axes.by_name):
        yield f"{name} is nested in {listing(axes.nests[name].parents)}."
    if frame["estimate"].isna().any():
        yield (
            "nonEst marks what the data cannot estimate, as where a combination of levels has no "
            "rows."
        )
    yield from tables.error_remarks(fit.covariance)
    yield from tables.doubts(fit)
