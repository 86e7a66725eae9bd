"""Robust covariances: the middle of the sandwich, in the orthonormal basis of the design.

A row's score is its whitened design row times its weight and residual, over the residual scale.
Rows without weight count as absent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Errors, Parametric
from statreg._design import Grouping
from statreg._errors import DataError
from statreg._lstsq import Design, fold_blocks, self_products
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._parts import Parts

Correction = Literal["own", "fewest", "none"]  # the G in the factor G / (G - 1) for clusters

_FULL_LEVERAGE = 1 - 1e-10


def robust_covariance(
    fit: Regression,
    df: float,
    cluster_factor: float = 1.0,
    rows: Parts[FittedRows] | None = None,
    by_fewest: bool = False,
) -> Covariance:
    """Give a classical fit the errors of its options. `df` is for the tests, unless clustered.

    `rows` may stand in for the fit's own, with another design and solution.
    `by_fewest` corrects both ways of clustering by the smaller number of clusters, as fixest does.
    """
    scale, nobs = fit.scale if fit.scale > 0 else 1.0, fit.nobs
    errors, middle = middle_of(
        fit, rows or fit.fitted_parts(), scale, "fewest" if by_fewest else "own"
    )
    if errors.kind == "cluster":
        middle, df = middle * cluster_factor, min(size for _, size in errors.clusters) - 1
    elif errors.kind == "HC1":
        middle *= nobs / max(1, fit.df_residual)
    solution = fit.solution if rows is None else rows.sample.solution
    return Covariance(errors, df, solution, scale if fit.df_residual else np.nan, middle)


def middle_of(
    fit: Parametric, rows: Parts[FittedRows], scale: float, correction: Correction
) -> tuple[Errors, Floats]:
    """Return the errors as the rows settle them, and the middle without HC1's factor."""
    errors, nobs, names = fit.options.errors, fit.nobs, fit.request.clusters
    scored = rows.map(partial(_Scored.of, scale))
    if errors.kind == "cluster":
        middle, counts = _clustered(scored, names, correction)
        sizes = tuple(zip(map(_shown, names), counts, strict=True))
        return Errors("cluster", clusters=sizes), middle
    if errors.kind == "HAC":
        lags = int(4 * (nobs / 100) ** (2 / 9) if errors.lags is None else errors.lags)
        if lags >= nobs:
            raise DataError(f"lags={lags} is too many for {nobs} rows. Give fewer lags than rows.")
        stretch = scored.reduce(partial(_autocovariances, lags), partial(_join, lags))
        return Errors("HAC", lags), stretch.total
    return errors, scored.reduce(partial(_unequal_variances, errors.kind, nobs), np.add)


def _shown(name: str) -> str:
    return "the labels given" if name.startswith("(cluster") else name


@dataclass(frozen=True)
class _Scored:
    fitted: FittedRows
    multipliers: Floats

    @staticmethod
    def of(scale: float, fitted: FittedRows) -> "_Scored":
        residuals, weights = fitted.working_residuals / scale, fitted.working_weights
        return _Scored(fitted, residuals if weights is None else residuals * weights)

    def whitened(self, rows: slice) -> Floats:
        solution = self.fitted.solution
        return solution.whiten(self.regressors.block(rows, solution.shift))

    @property
    def regressors(self) -> Design:
        return self.fitted.solution.regressors(self.fitted.part.design)


def _unequal_variances(kind: str, nobs: int, scored: _Scored) -> Floats:
    design, weights = scored.fitted.part.design, scored.fitted.working_weights

    def products(rows: slice) -> Floats:
        scores, multipliers = scored.whitened(rows), scored.multipliers[rows]
        if kind in ("HC2", "HC3", "HC4"):
            hat = np.einsum("ij,ij->j", scores, scores) * (1 if weights is None else weights[rows])
            power = {"HC2": 0.5, "HC3": 1}.get(kind) or np.minimum(4, nobs * hat / len(scores)) / 2
            multipliers = multipliers / np.where(hat < _FULL_LEVERAGE, 1 - hat, np.nan) ** power
        scores *= multipliers
        return self_products(scores)

    return fold_blocks(design.rows, design.width, design.threads, products, np.add)


@dataclass(frozen=True)
class _Stretch:
    """Bartlett-weighted products within consecutive rows, and the scores at both ends."""

    total: Floats
    head: Floats
    tail: Floats


def _autocovariances(lags: int, scored: _Scored) -> _Stretch:
    part = scored.fitted.part

    def stretch(rows: slice) -> _Stretch:
        scores = scored.whitened(rows) * scored.multipliers[rows]
        scores = scores if part.weights is None else scores[:, part.weights[rows] > 0]
        earlier = scores / 2
        for lag in range(1, min(lags + 1, scores.shape[1])):
            earlier[:, lag:] += (1 - lag / (lags + 1)) * scores[:, :-lag]
        half = scores @ earlier.T
        return _Stretch(half + half.T, scores[:, :lags], _last(scores, lags))

    design = part.design
    join: Callable[[_Stretch, _Stretch], _Stretch] = partial(_join, lags)
    return fold_blocks(design.rows, design.width, design.threads, stretch, join)


def _join(lags: int, first: _Stretch, second: _Stretch) -> _Stretch:
    distances = np.arange(first.tail.shape[1], 0, -1)[:, None] + np.arange(second.head.shape[1])
    across = first.tail @ np.maximum(0, 1 - distances / (lags + 1)) @ second.head.T
    return _Stretch(
        first.total + second.total + across + across.T,
        np.hstack([first.head, second.head])[:, :lags],
        _last(np.hstack([first.tail, second.tail]), lags),
    )


def _last(scores: Floats, count: int) -> Floats:
    return scores[:, max(0, scores.shape[1] - count) :].copy()


def _clustered(
    scored: Parts[_Scored], names: tuple[str, ...], correction: Correction
) -> tuple[Floats, tuple[int, ...]]:
    """Two ways: add each grouping's sum and subtract that of their cells (Cameron et al. 2011)."""
    solution = scored.sample.fitted.solution
    ways = [(0,)] if len(names) == 1 else [(0,), (1,), (0, 1)]
    products, counts = [], []
    for way in ways:
        sums = scored.reduce(partial(_cluster_sums, way), _add_by_label)
        count = len(sums)
        if count < 2:
            raise DataError(
                f"All rows are in one cluster of {_shown(names[way[0]])}. Clustered errors need "
                "many; choose a finer grouping."
            )
        scores = solution.whiten(sums.to_numpy().T)
        products.append((-1) ** (len(way) + 1) * (scores @ scores.T))
        counts.append(count)
    sizes = np.full(len(ways), min(counts)) if correction == "fewest" else np.array(counts)
    middle = np.tensordot(sizes / (sizes - (correction != "none")), products, axes=1)
    return middle, tuple(counts[: len(names)])


def _cluster_sums(way: tuple[int, ...], scored: _Scored) -> pd.DataFrame:
    part = scored.fitted.part
    groupings = [part.frame.clusters[position] for position in way]
    codes, labels = _cells(groupings)
    shift = scored.fitted.solution.shift
    sums = scored.regressors.group_sums(shift, scored.multipliers, codes, len(labels))
    present = np.bincount(codes[part.counted], minlength=len(labels)) > 0
    frame = pd.DataFrame(sums.T, index=labels, copy=False)
    return frame if present.all() else frame[present]


def _cells(groupings: list[Grouping]) -> tuple[Ints, pd.Index]:
    if len(groupings) == 1:
        return groupings[0].codes, pd.Index(np.asarray(groupings[0].labels))
    one, other = groupings
    codes, cells = pd.factorize(one.codes * len(other.labels) + other.codes)
    levels = [np.asarray(one.labels), np.asarray(other.labels)]
    return codes, pd.MultiIndex(
        levels, np.divmod(cells, max(1, len(other.labels))), verify_integrity=False
    )


def _add_by_label(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    if one.empty or other.empty:
        return other if one.empty else one
    return pd.concat([one, other]).groupby(level=list(range(one.index.nlevels)), sort=False).sum()
