"""Marginal means and their pairwise differences, as emmeans gives them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Combinations, Parametric
from statreg._contract.estimates import check_level
from statreg._contract.links import IDENTITY
from statreg._design import Distribution, Numbers
from statreg._document.numbers import format_number
from statreg._document.result import TableResult
from statreg._errors import StatregError, check_choice, counted, listing, suggestion
from statreg._formula import Name
from statreg._inference.means_table import difference_blocks, mean_blocks
from statreg._inference.multiplicity import Adjustment, adjusted, family_size
from statreg._inference.prediction import Scale
from statreg._inference.reference_grid import Axes, Cells, axes_of, cells_of
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.response_scale import Transformation, transformation_of
from statreg._inference.tidy import tidy_frame
from statreg._lstsq import fold_blocks

Factors = str | Sequence[str]

_MOST_PAIRS = 200_000
_NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?")


@dataclass(frozen=True)
class _Means:
    fit: Parametric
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


def means(
    fit: Parametric, factor: Factors, by: Factors | None, level: float, scale: Scale
) -> TableResult:
    check_level(level)
    undone = _undone(fit, scale)
    found = _means(fit, factor, by)
    estimated = _estimate(fit, found.cells.combinations, found.cells.offsets)
    index = _index({name: found.labels(name) for name in (*found.by, *found.compared)})
    frame, link = tidy_frame(estimated, level, index), fit.link.name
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
    blocks = mean_blocks(heading, frame, len(found.by), numeric, fit.estimates.df, closing, remarks)
    return TableResult(frame, blocks)


def pairwise(
    fit: Parametric,
    factor: Factors,
    by: Factors | None,
    adjust: Adjustment,
    level: float,
    scale: Scale,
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

    def differences(rows: slice) -> list[Combinations]:
        one, other = first[rows], second[rows]
        return [
            _estimate(fit, combinations[one] - combinations[other], offsets[one] - offsets[other])
        ]

    blocks_of_pairs = fold_blocks(len(first), combinations.shape[1], 1, differences, list.__add__)
    names = _cell_names(found)
    labels = {name: found.labels(name)[first] for name in found.by}
    index = _index(labels, contrast=names[first] + (" / " if ratio else " - ") + names[second])
    frame = pd.concat(tidy_frame(block, level) for block in blocks_of_pairs).set_axis(index)
    frame, counts = _adjusted(frame, families, fit.estimates.df, adjust, level)
    link = (undone or fit.link).name.replace("logit", "log odds ratio")
    closing = [*_averaging(found), *_scale_lines(fit, link, undone)]
    closing += _adjustment_lines(adjust, counts - {0})
    if undone:
        frame = undone.differences(frame)
        closing.append(f"Tests are performed on the {link} scale")
    remarks = _remarks(found, frame)
    blocks = difference_blocks(
        f"Pairwise {'ratios' if ratio else 'differences'}",
        ratio,
        frame,
        len(found.by),
        fit.estimates.df,
        closing,
        remarks,
    )
    return TableResult(frame, blocks)


def _adjusted(
    frame: pd.DataFrame, families: list[Ints], df: float, adjust: Adjustment, level: float
) -> tuple[pd.DataFrame, set[int]]:
    """Allow for the number of estimable differences in each family, and return those numbers."""
    estimates, errors = frame["estimate"].to_numpy(), frame["std_error"].to_numpy()
    dfs = np.broadcast_to(frame.get("df", df), len(frame))
    (p_values, margins), counts = np.full((2, len(frame)), np.nan), set()
    for family in families:
        rows = family[~np.isnan(estimates[family])]
        own = Combinations(estimates[rows], errors[rows], dfs[rows])
        p_values[rows], critical = adjusted(own, adjust, level)
        margins[rows] = critical * own.errors
        counts.add(len(rows))
    limits = {"conf_low": estimates - margins, "conf_high": estimates + margins}
    return frame.assign(p_value=p_values, **limits), counts


def _undone(fit: Parametric, scale: Scale) -> Transformation | None:
    check_choice("scale", scale, get_args(Scale))
    return transformation_of(fit) if scale == "response" else None


def _means(fit: Parametric, factor: Factors, by: Factors | None) -> _Means:
    asked, asked_by = _names("factor", factor), [] if by is None else _names("by", by)
    # A label may be typed without the spaces that R puts in it.
    labels = {label.replace(" ", ""): label for label in fit.schema.predictors}
    asked, asked_by = (
        [n if n in fit.schema.learned.columns else labels.get(n.replace(" ", ""), n) for n in own]
        for own in (asked, asked_by)
    )
    axes = axes_of(fit, {*asked, *asked_by})
    compared, groups = ([_axis_name(fit, axes, name) for name in own] for own in (asked, asked_by))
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
            f"{name} is a number in this model, and means are for the levels of a factor. Write "
            f"factor({name}) in the formula, or use predict_interval() at the values you want."
        )
    raise StatregError(
        f"The model has no factor {name!r}.{suggestion(name, factors)} Its factors are: "
        f"{listing(factors) or 'none'}."
    )


def _estimate(fit: Parametric, combinations: Floats, offsets: Floats) -> Combinations:
    """Give NaN where the data cannot tell."""
    estimates, errors, df = fit.estimates.combine(combinations)
    blank = np.where(np.isnan(offsets) | ~fit.estimates.estimable(combinations), np.nan, 0)
    return Combinations(estimates + offsets + blank, errors + blank, df)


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
        pieces.append((name if is_numeric else "") + found.labels(name))
    names = map(" ".join, zip(*pieces, strict=True))
    return np.array([f"({n})" if re.search("[-+*/]", n) else n for n in names], dtype=object)


def _index(labels: dict[str, np.ndarray], contrast: np.ndarray | None = None) -> pd.Index:
    columns = [*labels.items(), *([] if contrast is None else [("contrast", contrast)])]
    names, arrays = zip(*columns, strict=True)
    if len(columns) == 1:
        return pd.Index(arrays[0], name=names[0])
    return pd.MultiIndex.from_arrays(arrays, names=names)


def _averaging(found: _Means) -> Iterator[str]:
    axes, shown = found.axes.by_name, found.cells.codes
    if averaged := [name for name in axes if name not in shown and len(axes[name].labels) > 1]:
        yield f"Results are averaged over the levels of: {', '.join(averaged)}"


def _scale_lines(fit: Parametric, link: str, undone: Transformation | None) -> Iterator[str]:
    """Name the link, or else a function around the response, that the results have not left."""
    response, has_link = fit.schema.response, fit.link is not IDENTITY
    is_wrapped = not isinstance(response.node, Name) and fit.facts.outcome != "event"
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


def _is_number(axis: Distribution) -> bool:
    return isinstance(axis.points, Numbers) and axis.points.kind in ("number", "integer")


def _held(name: str, axis: Distribution) -> str:
    if _is_number(axis) and isinstance(axis.points, Numbers):
        return f"{name} = {format_number(axis.points.values[0], 4)}"
    return name


def _remarks(found: _Means, frame: pd.DataFrame) -> Iterator[str]:
    fit, axes = found.fit, found.axes
    if held := [_held(name, axis) for name, axis in axes.by_name.items() if not axis.labels]:
        yield f"Held at the mean: {listing(held)}."
    partners: dict[str, None] = {}
    for term in fit.schema.formula.terms:
        names = [name for label in term for name in axes.of_variable[label]]
        if not set(names).isdisjoint(found.compared):
            partners |= {name: None for name in names if name not in found.cells.codes}
    if partners:
        has_levels = any(axes.by_name[name].labels for name in partners)
        remedy = " Use by= to see each level." if has_levels else ""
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
    yield from error_remarks(fit)
    yield from flaw_remarks(fit)
