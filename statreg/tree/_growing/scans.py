"""Two ways to have each node's rows in a numeric predictor's order, and ceilings on its gain.

While the rows fit the processor's cache, every lane is kept sorted, and is scanned for its ceiling.
On more rows each step of such a scan would wait for memory. There, large nodes get their ceilings
from tallies of bins, read in data order, and only a lane that is searched is dealt out to them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.kernels import bins, cuts, lanes
from statreg.tree._growing.kernels.bins import COUNT, Codes
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import (
    ANOVA,
    GINI,
    SCAN,
    Criterion,
    Records,
    Response,
    Rows,
)

_BINS = 255  # of equal size; missing values have one more
_ROWS_IN_CACHE = 1 << 18
_ROWS_AT_ONCE = 1 << 15
_MOST_NODES_DEALT = 127  # their children are still numbered by a byte
_MOST_CLASSES_BINNED = 16


class Data(NamedTuple):
    """The training data, which all threads share and none changes."""

    x: Floats
    order: Rows
    predictors: Records
    response: Response
    criterion: Criterion
    class_loss: Floats  # true class by predicted, adjusted for the priors
    unit_mass: bool  # every row weighs 1, and no prior or loss alters that
    zero_weights: bool
    engine: Engine
    has_ties: Bools  # by predictor: two rows share a value
    bins: Codes | None = None  # by numeric predictor and row, for `DealtScans`

    @property
    def has_ceilings(self) -> bool:
        return self.unit_mass and self.criterion.method in (ANOVA, GINI)


def with_bins(data: Data) -> Data:
    """Add each row's bins, if the data is large enough to gain by them."""
    count, size = data.order.shape
    few_classes = len(data.criterion.class_mass) <= _MOST_CLASSES_BINNED
    if size <= _ROWS_IN_CACHE or count == 1 or not (data.has_ceilings and few_classes):
        return data
    codes = np.empty((count - 1, size), np.uint8)
    by_rank = np.repeat(np.arange(_BINS, dtype=np.uint8), size // _BINS + 1)[:size]
    for lane, variable in enumerate(np.flatnonzero(data.predictors["lane"])):
        codes[lane][data.order[1 + lane]] = by_rank
        if data.predictors["incomplete"][variable]:
            codes[lane][np.isnan(data.x[variable])] = _BINS
    return data._replace(bins=codes)


def worth_dealing(data: Data, nodes: Records) -> bool:
    """Dealing a lane reads all the rows, however few the nodes hold."""
    is_much = 8 * nodes["n"].sum() > data.order.shape[1]
    return data.bins is not None and len(nodes) <= _MOST_NODES_DEALT and bool(is_much)


class Scans(Protocol):
    """The scans of some nodes. Arrays are by node and predictor."""

    def ceilings(self) -> Floats:
        """Bound each gain from above: 0 for a factor, and infinite where no bound is known."""

    def each(self, wanted: Bools) -> Iterator[tuple[Rows, Records, Ints]]:
        """Yield lanes, all the scans, and the positions of the wanted ones that are ready there."""


class KeptScans:
    def __init__(self, data: Data, order: Rows, nodes: Records, sizes: Ints) -> None:
        self._data, self._order, self._nodes = data, order, nodes
        self._scans = _list_scans(data, nodes, sizes)
        has_gaps = data.predictors["incomplete"] & (self._scans["lane"] > 0)
        if has_gaps.any():
            scans, wanted = self._scans.ravel(), np.flatnonzero(has_gaps)
            data.engine(lanes.drop_missing)(data.x, order, scans, wanted)

    def ceilings(self) -> Floats:
        data, order, scans = self._data, self._order, self._scans
        method, class_mass, least = data.criterion
        can_cut = (scans["lane"] > 0) & (scans["size"] >= 2 * least)
        ceilings = np.where(can_cut, np.inf, 0.0)
        if not (data.has_ceilings and can_cut.any()):
            return ceilings
        if method == ANOVA:
            y, centred = data.response.y, np.empty(len(data.response.y), np.float32)
            bound = data.engine(cuts.bound_by_means)
            bound(y, least, order, self._nodes, scans, centred, ceilings)
        else:
            slot, pair = data.response.slot, np.empty((2, len(class_mass)))
            flat = scans.ravel(), pair, ceilings.ravel()
            data.engine(cuts.bound_by_gini)(slot, least, order, *flat)
        return ceilings

    def each(self, wanted: Bools) -> Iterator[tuple[Rows, Records, Ints]]:
        if wanted.any():
            yield self._order, self._scans.ravel(), np.flatnonzero(wanted)


class DealtScans:
    """`order` has lane 0, and one more that the predictors use in turn."""

    def __init__(self, data: Data, order: Rows, nodes: Records) -> None:
        self._data, self._order, self._nodes = data, order, nodes
        self._owner = np.full(data.order.shape[1], len(nodes), np.uint8)
        data.engine(lanes.settle)(order[0], nodes, np.arange(len(nodes)), self._owner)

    def ceilings(self) -> Floats:
        data, nodes = self._data, self._nodes
        assert data.bins is not None
        is_anova, width = data.criterion.method == ANOVA, len(data.criterion.class_mass) + 2
        tallies = np.zeros((len(data.bins), len(nodes) + 1, _BINS + 1, width))
        centres, tally = np.append(nodes["value"] * is_anova, 0.0), data.engine(bins.tally_bins)
        for start in range(0, len(self._owner), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            owner, slot = self._owner[rows], data.response.slot[rows]
            centred = data.response.y[rows] - centres.take(owner)
            squares = centred * centred
            for codes, own in zip(data.bins, tallies, strict=True):
                tally(owner, codes[rows], slot, centred, squares, own)
        ceilings = np.zeros((len(nodes), len(data.predictors)))
        for node in range(len(nodes)):
            gains = _bound_by_bins(tallies[:, node, :_BINS], data.criterion.minbucket)
            risk = nodes["risk"][node] if is_anova else 1.0
            ceilings[node, data.predictors["lane"] > 0] = gains / risk
        return ceilings

    def each(self, wanted: Bools) -> Iterator[tuple[Rows, Records, Ints]]:
        data = self._data
        scans = _list_scans(data, self._nodes, self._nodes["n"])
        scans["lane"], flat = 1, scans.ravel()
        for variable in np.flatnonzero(wanted.any(axis=0)):
            self.deal(data.predictors["lane"][variable], self._order[1])
            ready = np.flatnonzero(wanted[:, variable]) * wanted.shape[1] + variable
            if data.predictors["incomplete"][variable]:
                data.engine(lanes.drop_missing)(data.x, self._order, flat, ready)
            yield self._order, flat, ready

    def deal(self, lane: int, target: Rows) -> None:
        """Write a lane of the whole data to the nodes' stretches of the target."""
        places = np.append(self._nodes["start"], len(target) - 1).astype(np.uint32)
        rows, batch = self._data.order[lane], np.empty(4096, np.uint8)
        self._data.engine(lanes.deal_out)(rows, self._owner, places, batch, target)


def _list_scans(data: Data, nodes: Records, sizes: Ints) -> Records:
    predictors = data.predictors
    scans = np.empty((len(nodes), len(predictors)), SCAN)
    scans["variable"], scans["lane"] = np.arange(len(predictors)), predictors["lane"]
    scans["start"], scans["size"] = nodes["start"][:, None], sizes[:, None]
    scans["ties"] = data.has_ties
    return scans


def _bound_by_bins(tallies: Floats, least: int) -> Floats:
    """Bound each predictor's gain, from its bins' sums, sums of squares and counts.

    Take a row's y, or its class as a vector of 0s and a 1, less the mean of all n rows. A cut above
    k rows whose sum is s gains |s|² n / (k (n - k)). Inside a bin of m rows, s lies between its
    values at the bin's ends, give or take half of sqrt(m * squares). And no side gains more than
    its own sum of squares, which is the better bound near the ends.
    """
    counts, sums, squares = tallies[..., COUNT], tallies[..., :-2], tallies[..., -2]
    size, slack = counts.sum(axis=1, keepdims=True), 1e-9 * squares.sum(axis=1)
    mean = sums.sum(axis=1, keepdims=True) / np.maximum(1, size[..., None])
    centred = sums - counts[..., None] * mean
    squares = np.maximum(0.0, squares - (mean * (sums + centred)).sum(axis=2))
    running = centred.cumsum(axis=1)
    ends = np.linalg.norm(running, axis=2) + np.linalg.norm(running - centred, axis=2)
    largest = (ends + np.sqrt(counts * squares)) / 2
    last = np.minimum(counts.cumsum(axis=1), size - least)
    first = np.maximum(counts.cumsum(axis=1) - counts, least)
    below = squares.cumsum(axis=1)
    above = below[:, -1:] - below + squares
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = largest**2 / np.minimum(first * (size - first), last * (size - last))
        bounds = size * np.minimum(inside, np.minimum(below / (size - last), above / first))
    gains: Floats = np.where(first <= last, bounds + slack[:, None], 0.0).max(axis=1)
    return gains
