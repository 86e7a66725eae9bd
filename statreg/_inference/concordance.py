"""Harrell's concordance, with the survival package's treatment of ties, in n log n steps.

A pair of rows counts where one has its event while the other is at risk in the same stratum. A row
that is censored at the time of an event outlives it, and two events at one time are no pair.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints


class Concordance(NamedTuple):
    """The counts are of pairs, each weighted by the product of its rows' weights."""

    concordant: float  # the row with the higher risk ends first
    discordant: float
    tied: float  # in risk, which counts as half
    value: float  # NaN without pairs
    influence: Floats  # each row's weight, times the slope of the value in that weight

    @property
    def std_error(self) -> float:
        """By the infinitesimal jackknife. For clusters, add up `influence` within each first."""
        return float(np.sqrt(self.influence @ self.influence))


def concordance(
    times: Floats,
    events: Any,
    risks: Floats,
    *,
    weights: Floats | None = None,
    strata: Any = None,
    entries: Floats | None = None,
) -> Concordance:
    """`events` is true or 1 where a time ends in one. Nothing may be missing."""
    count, ends = len(times), np.asarray(events) > 0
    weights = np.ones(count) if weights is None else weights
    layers = np.zeros(count, np.intp) if strata is None else _ranks(strata)
    ranks = _ranks(risks) if strata is None else _ranks(layers * count + _ranks(risks))
    own, ended, is_exit = weights, weights * ends, ends
    if entries is not None:  # an entry takes back what the row's exit counts before it
        times, ranks, layers = np.append(times, entries), np.tile(ranks, 2), np.tile(layers, 2)
        own, ended = np.append(weights, -weights), np.append(ended, np.zeros(count))
        is_exit = np.append(ends, np.zeros(count, bool))
    # One whole number orders moments by stratum and time, with events before other moments.
    clock = 2 * pd.factorize(times, sort=True)[0] + ~is_exit
    clock = clock if strata is None else _ranks(layers * 2 * len(times) + clock)
    sums = _pair_sums(layers, ranks, clock, own, ended)

    # For each event, those at risk; and for each row, the events while it was at risk.
    at_risk, outlived = sums[:, 0, :count] * ends, sums[:, 1, :count]
    if entries is not None:
        outlived = outlived - sums[:, 1, count:]
    concordant, tied, pairs = np.maximum(at_risk @ weights, 0).tolist()
    if not pairs > 1e-14 * weights.sum() ** 2:
        return Concordance(0.0, 0.0, 0.0, np.nan, np.full(count, np.nan))
    value = (concordant + tied / 2) / pairs
    slopes = np.array([1, 0.5, -value]) @ (at_risk + outlived) / pairs
    discordant = max(0.0, pairs - concordant - tied)
    return Concordance(concordant, discordant, tied, value, weights * slopes)


def _ranks(values: Any) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _pair_sums(layers: Ints, ranks: Ints, clock: Ints, weights: Floats, ended: Floats) -> Floats:
    """Sum, for each moment, the `weights` of later ones and `ended` of earlier ones.

    The result has three such pairs of rows: of concordant pairs, of tied ones, and of all.
    """
    sums, ticks = np.zeros((3, 2, len(clock))), int(clock.max(initial=0)) + 1
    order = np.argsort(ranks * ticks + clock)
    by_risk = clock[order], weights[order], ended[order]
    places, inversions = _inversions(*by_risk)
    sums[0][:, order[places]] = inversions
    if ranks.max(initial=0) + 1 < len(ranks):
        sums[1][:, order] = _within(ranks[order], *by_risk)
    layer_at = np.zeros(ticks, np.intp)
    layer_at[clock] = layers
    totals = (np.bincount(clock, own, ticks).astype(float) for own in (weights, ended))
    sums[2] = _within(layer_at, np.arange(ticks), *totals).take(clock, axis=1)
    return sums


def _within(groups: Ints, clock: Ints, weights: Floats, ended: Floats) -> Floats:
    """Give `_pair_sums` within groups, for moments that are sorted by group and clock."""
    is_new = np.diff(groups, prepend=-1) != 0
    group_start, group_stop = _runs(is_new)
    start, stop = _runs(is_new | (np.diff(clock, prepend=-1) != 0))
    later, earlier = (np.append(0.0, own.cumsum()) for own in (weights, ended))
    return np.array([later[group_stop] - later[stop], earlier[start] - earlier[group_start]])


def _runs(is_new: Bools) -> tuple[Ints, Ints]:
    edges = np.append(np.flatnonzero(is_new), len(is_new))
    return edges[:-1].repeat(np.diff(edges)), edges[1:].repeat(np.diff(edges))


def _inversions(clock: Ints, weights: Floats, ended: Floats) -> tuple[Ints, Floats]:
    """Sum the `weights` of later moments that stand before, and `ended` of earlier ones after.

    The moments are stably split by each bit of the clock, from the highest, and a pair counts at
    the bit that parts it. The sums come in the last order, with the places that they belong to.
    """
    places, clock = np.arange(len(clock), dtype=np.int32), clock.astype(np.int32)
    later, earlier = np.zeros((2, len(clock)))
    for bit in reversed(range(int(clock.max(initial=0)).bit_length())):
        high, is_late = clock >> (bit + 1), (clock & (1 << bit)) != 0
        edges = np.concatenate([[0], np.flatnonzero(high[1:] != high[:-1]) + 1, [len(clock)]])
        early, late = np.flatnonzero(~is_late), np.flatnonzero(is_late)
        order = np.append(early, late)
        columns: tuple[Any, ...] = (places, clock, weights, ended, later, earlier)
        places, clock, weights, ended, later, earlier = (own.take(order) for own in columns)
        # The k-th early moment, at place p, has p - k late ones before it, and the reverse.
        split, early_edges = len(early), early.searchsorted(edges)
        late_edges = edges - early_edges
        late_sums, early_sums = (
            np.append(0.0, x.cumsum()) for x in (weights[split:], ended[:split])
        )
        later[:split] += late_sums.take(early - np.arange(split))
        later[:split] -= late_sums[late_edges[:-1]].repeat(np.diff(early_edges))
        earlier[split:] += early_sums[early_edges[1:]].repeat(np.diff(late_edges))
        earlier[split:] -= early_sums.take(late - np.arange(len(late)))
    return places, np.array([later, earlier])
