"""Harrell's concordance, with the survival package's treatment of ties, in n log n steps.

A pair of rows counts where one has its event while the other is at risk in the same stratum. A row
that is censored at the time of an event outlives it, and two events at one time are no pair.
"""

from typing import Any, NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints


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
    ranks = _ranks(risks)
    # One whole number orders rows by stratum and time, with events before other moments.
    clock = 2 * _ranks(times if entries is None else np.append(times, entries)) + 1
    stride = int(clock.max(initial=0)) + 2
    first = np.zeros(count, int) if strata is None else _ranks(strata) * stride
    exits, last = first + clock[:count] + ~ends, first + stride - 1
    starts = first if entries is None else first + clock[count:] + 1

    # For each event, those at risk; and for each row, the events while it was at risk.
    later = exits[ends] + 1, last[ends] + 1, ranks[ends]
    at_risk = _weights_by_rank(exits, ranks, weights, *later)
    if entries is not None:
        at_risk -= _weights_by_rank(starts, ranks, weights, *later)
    outlived = _weights_by_rank(exits[ends], ranks[ends], weights[ends], starts, exits, ranks)

    concordant, tied, discordant = np.maximum(at_risk @ weights[ends], 0).tolist()
    pairs = concordant + tied + discordant
    if not pairs > 1e-14 * weights.sum() ** 2:
        return Concordance(0.0, 0.0, 0.0, np.nan, np.full(count, np.nan))
    value = (concordant + tied / 2) / pairs
    own = outlived[::-1]
    own[:, ends] += at_risk
    slopes = np.array([1 - value, 0.5 - value, -value]) @ own / pairs
    return Concordance(concordant, discordant, tied, value, weights * slopes)


def _ranks(values: Any) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _weights_by_rank(
    keys: Ints, ranks: Ints, weights: Floats, starts: Ints, stops: Ints, asked: Ints
) -> Floats:
    """Sum the weights of rows with start <= key < stop, whose rank is below, at and above `asked`.

    This is a wavelet matrix. For each bit of the ranks, from the highest, the rows are stably
    split by that bit, and each range follows the rows that agree with its own rank so far.
    """
    order = np.argsort(keys, kind="stable")
    keys, ranks, weights = keys[order], ranks[order], weights[order]
    low, high = np.searchsorted(keys, starts), np.searchsorted(keys, np.maximum(starts, stops))
    total, below = _sums(weights, low, high), np.zeros(len(asked))
    for bit in reversed(range(int(max(ranks.max(initial=0), asked.max(initial=0))).bit_length())):
        is_clear, is_set = (ranks >> bit) & 1 == 0, (asked >> bit) & 1 == 1
        below += is_set * _sums(weights * is_clear, low, high)
        clear = np.append(0, np.cumsum(is_clear))
        low, high = (np.where(is_set, clear[-1] + at - clear[at], clear[at]) for at in (low, high))
        order = np.append(np.flatnonzero(is_clear), np.flatnonzero(~is_clear))
        ranks, weights = ranks[order], weights[order]
    equal = _sums(weights, low, high)
    return np.array([below, equal, total - below - equal])


def _sums(values: Floats, low: Ints, high: Ints) -> Floats:
    running = np.append(0.0, np.cumsum(values))
    return np.asarray(running[high] - running[low])
