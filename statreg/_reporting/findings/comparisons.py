"""Every number that a sentence holds: averages of the model's predictions, and their contrasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._contract.links import IDENTITY
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._errors import StatregError
from statreg._formula import logarithm
from statreg._inference.averages import Quantities, estimated, summed
from statreg._inference.grid import Settings, frame_at
from statreg._inference.response_scale import response_transformation
from statreg._inference.tidy import tidy_frame
from statreg._inference.what_if import Prediction, averaged


class Contrast(NamedTuple):
    """A difference or a ratio, with its 95% interval. NaN where the data cannot tell."""

    estimate: float
    low: float
    high: float


UNKNOWN = Contrast(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Measure:
    """How a model's predictions are compared."""

    fit: Parametric
    quantity: Quantity  # what is predicted
    ratio: str  # its name; "" where predictions are subtracted
    log_unit: float | None = None  # of a response that is a logarithm: ln of its base
    classes: tuple[str, ...] = ()  # in a reader's words

    @staticmethod
    def of(fit: Parametric, labels: Labels, has_interactions: bool) -> "Measure":
        response, undone = fit.schema.response, response_transformation(fit)
        is_logged = undone and undone.ratio_heading and logarithm(response.node)
        if undone and is_logged and fit.link is IDENTITY:
            quantity = Quantity.of(labels, undone.of)
            return Measure(fit, quantity, "ratio of geometric means", undone.unit)
        # An average of log odds can point the other way than the average probability does.
        by_probability = fit.outcomes or (fit.facts.outcome == "event" and has_interactions)
        ratio = "" if by_probability else fit.facts.ratio
        classes = tuple(labels.level(response, outcome) for outcome in fit.outcomes)
        return Measure(fit, Quantity.of(labels, response.node), ratio, None, classes)

    @property
    def is_probability(self) -> bool:
        return self.fit.facts.outcome == "event" or bool(self.fit.outcomes)

    @property
    def is_rate(self) -> bool:
        fit = self.fit
        return fit.facts.outcome == "count" and bool(fit.schema.offsets and self.ratio)

    @property
    def has_level(self) -> bool:
        """A relative risk can be compared, but says nothing by itself."""
        return self.fit.facts.outcome != "time"

    @property
    def null(self) -> float:
        return 1.0 if self.ratio else 0.0

    def contrasts(self, settings: Sequence[Settings], interacts: bool) -> list[Contrast]:
        """Set each setting against the first. Unless it interacts, any one row may do for all."""
        fit = self.fit
        if fit.outcomes:
            return [UNKNOWN] * (len(settings) - 1)
        is_linear = bool(self.ratio) or fit.link is IDENTITY
        found = self._averages(settings, is_linear, on_rows=interacts or not is_linear)
        if found is None:
            return [UNKNOWN] * (len(settings) - 1)
        changes = found.take(slice(1, None)).minus(found.take(slice(1)))
        table = tidy_frame(estimated(fit, changes), 0.95)
        figures = table[["estimate", "conf_low", "conf_high"]].to_numpy()
        figures = np.where(changes.gradients.any(axis=-1), figures, np.nan)  # no change, by design
        with np.errstate(over="ignore"):
            shown = np.exp(figures * (self.log_unit or 1)) if self.ratio else figures
        return [Contrast(*row) for row in shown.tolist()]

    def predictions(self, settings: Sequence[Settings]) -> Floats:
        """Average over the rows used, by setting and outcome. NaN where that cannot be done."""
        shape = len(settings), len(self.fit.outcomes) or 1
        found = self._averages(settings, False, on_rows=True) if self.has_level else None
        if found is None:
            return np.full(shape, np.nan)
        values = estimated(self.fit, found).estimates.reshape(shape)
        with np.errstate(over="ignore"):
            return values if self.log_unit is None else np.exp(values * self.log_unit)

    def _averages(
        self, settings: Sequence[Settings], on_link: bool, *, on_rows: bool
    ) -> Quantities | None:
        fit = self.fit
        try:
            if on_rows:
                found = averaged(fit, list(map(Prediction, settings)), on_link=on_link).found
                return Quantities(found.values[:, :, 0], found.gradients[:, :, 0])
            with np.errstate(all="ignore"):
                rows = ([(frame_at(fit, own), np.ones(1))] for own in settings)
                each = [summed(fit, row, np.zeros(1, int), 1, on_link).take(0) for row in rows]
        except StatregError:  # a model without its rows, or a variable made from row positions
            return None
        return Quantities(*map(np.array, zip(*each, strict=True)))
