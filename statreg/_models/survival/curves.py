"""The Kaplan-Meier estimate of one group."""

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats
from statreg._contract.estimates import critical_value
from statreg._design import FollowUp
from statreg._models.survival.risk_sets import RiskSets

_CLOSE = 2.0**-26


@dataclass(frozen=True)
class Curve:
    """A step function. Its first time is minus infinity, where survival is 1."""

    times: Floats
    survival: Floats
    log_errors: Floats  # the standard errors of the logarithm of survival
    follow_up: FollowUp
    weights: Floats

    @staticmethod
    def of(follow_up: FollowUp, weights: Floats, *, robust: bool) -> "Curve":
        """Errors are Greenwood's, or if `robust` those of the infinitesimal jackknife."""
        sets = RiskSets.of(follow_up)
        events, at_risk = sets.ended(weights[sets.events]), sets.at_risk(weights)
        # Counting rows tells exactly where nobody is left, as sums of weights do not.
        is_end = sets.at_risk(np.ones(len(weights))) == sets.ended(None)
        left = np.where(is_end, 0.0, at_risk - events)
        at_risk[0] = left[0] = 1.0
        with np.errstate(all="ignore"):
            steps = events / (at_risk * left)
            variances = _jackknife(sets, weights, steps, left) if robust else steps.cumsum()
        survival = (left / at_risk).cumprod()
        errors = np.sqrt(np.where(survival > 0, np.maximum(variances, 0), 0 if robust else np.nan))
        return Curve(sets.times, survival, errors, follow_up, weights)

    def limits(self, level: float) -> tuple[Floats, Floats]:
        """As in R, the interval is symmetric in the logarithm."""
        factor = np.exp(critical_value(level, np.inf) * self.log_errors)
        return self.survival / factor, np.minimum(self.survival * factor, 1)

    def median(self, heights: Floats) -> float:
        """Find where a curve reaches one half. If it rests there, take the middle of that step."""
        reached = np.flatnonzero(heights < 0.5 + _CLOSE)
        if not len(reached):
            return np.nan
        below = np.flatnonzero(heights < 0.5 - _CLOSE)
        return float(self.times[[reached[0], below[0] if len(below) else reached[0]]].mean())

    def step_at(self, times: Floats) -> np.ndarray:
        return self.times.searchsorted(times, "right") - 1

    def at_risk(self, times: Floats) -> Floats:
        start, stop, _ = self.follow_up
        # Rows that start at zero are counted at zero, as those without a start are.
        waiting = 0 if start is None else self._weight_from(np.where(start > 0, start, -1), times)
        return np.maximum(self._weight_from(stop, times) - waiting, 0)

    def _weight_from(self, own: Floats, times: Floats) -> Floats:
        order = np.argsort(own)
        totals = np.append(self.weights[order][::-1].cumsum()[::-1], 0)
        return np.asarray(totals[own[order].searchsorted(times)])


def _jackknife(sets: RiskSets, weights: Floats, steps: Floats, left: Floats) -> Floats:
    """Sum the squares of each row's influence: final once it has left, and growing until then."""
    steps = np.where(left > 0, steps, 0)
    total, squares = steps.cumsum(), weights**2
    before = np.zeros(len(weights)) if sets.first is None else total[sets.first - 1]
    growing = total[sets.last] - before
    final = growing.copy()
    final[sets.events] -= 1 / left[sets.event_sets]
    staying = (
        total**2 * sets.at_risk(squares)
        - 2 * total * sets.at_risk(squares * before)
        + sets.at_risk(squares * before**2)
        - np.bincount(sets.last, squares * growing**2, len(total))
    )
    variances = np.bincount(sets.last, squares * final**2, len(total)).cumsum() + staying
    return np.append(0, variances[1:])
