"""The five quantiles of the residuals that open a summary."""

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats
from statreg._parts import InMemory
from statreg._regression.estimates import Fitted
from statreg._regression.record import Fit

_POINTS = 2_001
_QUARTERS = np.linspace(0, 1, 5)


@dataclass(frozen=True)
class _Sketch:
    """Sorted values, each standing for `counts` rows. The ends are exact."""

    values: Floats
    counts: Floats

    def quantiles(self, shares: Floats) -> Floats:
        ranks = np.cumsum(self.counts) - self.counts / 2
        wanted = ranks[0] + shares * (ranks[-1] - ranks[0])
        return np.asarray(np.interp(wanted, ranks, self.values))

    def thinned(self) -> "_Sketch":
        if len(self.values) <= _POINTS:
            return self
        counts = np.full(_POINTS, self.counts.sum() / (_POINTS - 1))
        counts[[0, -1]] /= 2
        return _Sketch(self.quantiles(np.linspace(0, 1, _POINTS)), counts)


def residual_quantiles(fit: Fit) -> tuple[Floats, bool]:
    """Return the quantiles of the weighted residuals, and whether the middle three are exact."""
    if isinstance(fit.parts, InMemory):
        return _sorted(fit.fitted_parts().sample).quantiles(_QUARTERS), True
    sketch = fit.fitted_parts().reduce(_sketch, _merge)
    return sketch.quantiles(_QUARTERS), fit.row_counts.kept <= _POINTS


def _sorted(fitted: Fitted) -> _Sketch:
    values = np.sort(fitted.pearson_residuals)
    return _Sketch(values, np.ones(len(values)))


def _sketch(fitted: Fitted) -> _Sketch:
    return _sorted(fitted).thinned()


def _merge(one: _Sketch, other: _Sketch) -> _Sketch:
    values = np.concatenate([one.values, other.values])
    order = values.argsort()
    return _Sketch(values[order], np.concatenate([one.counts, other.counts])[order]).thinned()
