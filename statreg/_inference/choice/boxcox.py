"""Box and Cox's profile likelihood of the power to which a response is raised."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial
from operator import add
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._contract.estimates import check_level, critical_value
from statreg._design import Labels, ModelFrame
from statreg._document import apa
from statreg._document.blocks import Numbers, Paragraph, Table, labelled_numbers
from statreg._document.figures import COLOURS, finish, panel, wrap_labels
from statreg._document.result import TableResult
from statreg._document.rounding import fixed
from statreg._errors import DataError, StatregError, counted
from statreg._formula import updated_text
from statreg._inference.choice.scope import Refitter
from statreg._inference.choice.submodels import require_likelihood
from statreg._inference.remarks import flaw_remarks
from statreg._progress import Progress
from statreg._stored import without_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POWERS = np.arange(-20, 21) / 10
_CLOSE = 1e-6
# The familiar ones, the likeliest to be wanted first. The dot is the response.
_LADDER = {1: ".", 0: "log(.)", 0.5: "sqrt(.)", -1: "1/.", 2: ".^2", -0.5: "1/sqrt(.)", -2: "1/.^2"}


class BoxCox(TableResult):
    """The profile of a response's power, made by `boxcox`."""

    def __init__(self, fit: Parametric, level: float, progress: bool | None) -> None:
        check_level(level)
        self._level, self._response, self._schema = level, fit.schema.response, fit.schema
        with Progress("Profiling the power", None, progress) as bar:
            profile = _Profile(fit, bar)
            heights = np.array(list(map(profile, _POWERS.tolist())))
            peak = _peak(profile, float(_POWERS[heights.argmax()]))
            self._cut = profile(peak) - float(critical_value(level, math.inf)) ** 2 / 2
            low, high = (_limit(profile, peak, self._cut, side) for side in (-1, 1))
        self._heights = pd.Series(profile.known).sort_index()
        self._best = pd.Series({"estimate": peak, "conf_low": low, "conf_high": high})
        frame = pd.DataFrame({"log_likelihood": heights}, pd.Index(_POWERS, name="power"))
        sentences = " ".join([*self._sentences(fit), *flaw_remarks(fit)])
        super().__init__(frame, [self._table(fit, frame), Paragraph(sentences)], about=[fit])

    @property
    def best(self) -> pd.Series:
        """The likeliest power: estimate, conf_low, conf_high. A limit beyond -2 or 2 is NaN."""
        return self._best.copy()

    def plot(self, *, labels: Mapping[str, str] | None = None, ax: Axes | None = None) -> Figure:
        """Draw the profile, with the interval.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).boxcox().plot().savefig("boxcox.png")
        """
        ax = panel(ax, 5.6, 3.8)
        ax.plot(self._heights.index, self._heights, color=COLOURS[0])
        ax.axhline(self._cut, color="0.5", linewidth=0.8, linestyle=":")
        peak, *limits = self._best
        ax.axvspan(*np.where(np.isnan(limits), _POWERS[[0, -1]], limits), color="0.92", zorder=0)
        ax.plot(peak, self._heights.loc[peak], "o", color=COLOURS[0], markersize=5)
        name = Labels.of(self._schema, labels).variable(self._response)
        ax.set(xlabel=f"Power of {name} (0 is the log)", ylabel="Log-likelihood")
        ax.set_title(f"Box-Cox profile, with the {100 * self._level:g}% interval", fontsize=10)
        wrap_labels(ax)
        return finish(ax)

    def _phrase(self, row: pd.Series) -> str:
        if row.name != self._frame["log_likelihood"].idxmax():
            return ""
        estimate, low, high = self._best
        if math.isnan(low + high):
            return f"λ = {apa.number(estimate)}"
        return apa.estimate_clause("λ =", estimate, low, high, level=self._level)

    def _table(self, fit: Parametric, frame: pd.DataFrame) -> Table:
        powers = sorted(_LADDER)
        heights = frame["log_likelihood"].loc[powers]
        return Table(
            ("Response", "Power", "Log-likelihood"),
            tuple((_spelt(fit, p), f"{p:g}", fixed(heights.loc[p], 2)) for p in powers),
            labelled_numbers(2),
            f"Box-Cox transformation of {fit.schema.response.label}",
            numbers=(Numbers(2, tuple(heights)),),
        )

    def _sentences(self, fit: Parametric) -> Iterator[str]:
        estimate, low, high = self._best
        if abs(estimate) == _POWERS[-1]:
            yield (
                f"The likelihood still rises at the power {estimate:g}, so no usual power is the "
                "best. Look for outliers, or a missing term."
            )
            return
        start = "below -2" if math.isnan(low) else fixed(low, 2)
        end = "above 2" if math.isnan(high) else fixed(high, 2)
        yield (
            f"The likeliest power is {fixed(estimate, 2)}, with a {100 * self._level:g}% interval "
            f"from {start} to {end}."
        )
        inside = [power for power in _LADDER if self._heights.loc[power] >= self._cut]
        if inside[:1] == [1]:
            yield "That includes 1, so the response can stay as it is."
        else:
            power = inside[0] if inside else self._heights.loc[list(_LADDER)].idxmax()
            found = "That includes" if inside else "The likeliest familiar power, outside it, is"
            advice = "the response as it is" if power == 1 else f"the response {_spelt(fit, power)}"
            yield f"{found} {power:g}, which is {advice}."
        if not fit.estimates.errors.is_classical:
            yield "The interval is classical, and does not use the model's standard errors."


def _spelt(fit: Parametric, power: float) -> str:
    return updated_text(fit.schema.formula, f"{_LADDER[power]} ~ 1").split(" ~ ")[0]


class _Profile:
    """Over its geometric mean, the response needs no Jacobian. The constant is that of MASS."""

    def __init__(self, fit: Parametric, bar: Progress) -> None:
        require_likelihood(fit, "boxcox()")
        label = fit.schema.response.label
        if fit.schema.offsets:
            raise StatregError(
                f"An offset is in the units of {label}, which a power would change. Make it a term."
            )
        logs, bad = fit.training.frames.reduce(partial(_log_sums, without_rows(fit)), add).tolist()
        if bad:
            raise DataError(
                f"A power needs a response above zero, and {label} is not in "
                f"{counted(int(bad), 'row')}. Add a constant to it, or for counts use "
                'glm(family="quasipoisson").'
            )
        self.fit, self.bar, self.refit = fit, bar, Refitter.of(fit).plain()
        self.centred = f"(log(.) - ({logs / fit.nobs!r}))"
        self.known: dict[float, float] = {}

    def __call__(self, power: float) -> float:
        if (power := float(power)) not in self.known:
            fit, rows = self.fit, self.fit.nobs
            response = f"expm1({power} * {self.centred}) / ({power})" if power else self.centred
            powered = self.refit(updated_text(fit.schema.formula, f"I({response}) ~ ."))
            if not math.isfinite(height := powered.log_likelihood):
                raise DataError(
                    f"The model fits the power {power:g} of {fit.schema.response.label} exactly, "
                    "so the likelihood has no peak to find."
                )
            self.known[power] = height + rows / 2 * (math.log(2 * math.pi / rows) + 1)
            self.bar.advance()
        return self.known[power]


def _peak(profile: _Profile, near: float) -> float:
    around = np.clip([near - 0.1, near + 0.1], _POWERS[0], _POWERS[-1])
    found = scipy.optimize.minimize_scalar(
        lambda power: -profile(power), bounds=around, options={"xatol": _CLOSE}
    )
    return max(near, float(found.x), key=profile)


def _limit(profile: _Profile, peak: float, cut: float, side: int) -> float:
    """Find where the profile falls to the cut; NaN if that is beyond the powers tried."""
    below = [p for p, height in profile.known.items() if height < cut and side * (p - peak) > 0]
    if not below:
        return math.nan
    outside = min(below, key=lambda power: abs(power - peak))
    return float(scipy.optimize.brentq(lambda p: profile(p) - cut, peak, outside, xtol=_CLOSE))


def _log_sums(fit: Parametric, frame: ModelFrame) -> Floats:
    """Return the sum of the logs, and the count of rows that have none."""
    y = fit.observed(frame).values
    counting = y[frame.counted]
    return np.array([np.log(counting[counting > 0]).sum(), np.count_nonzero(y <= 0)])
