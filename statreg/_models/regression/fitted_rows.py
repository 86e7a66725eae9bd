"""What a solution implies for each training row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreg._arrays import Floats
from statreg._lstsq import Solution
from statreg._models.regression.families import Family
from statreg._models.regression.observations import Observations


@dataclass(frozen=True)
class FittedRows:
    """Least squares' values for the rows of one part, computed when first asked for."""

    family: Family
    solution: Solution
    part: Observations

    @cached_property
    def eta(self) -> Floats:
        eta, offset = self.solution.predict(self.part.design), self.part.frame.offset
        return eta if offset is None else eta + offset

    @cached_property
    def mu(self) -> Floats:
        return self.family.link.inverse(self.eta)

    @cached_property
    def response_residuals(self) -> Floats:
        if not self.solution.residual_norm:
            # An exact fit leaves rounding alone, except in rows without weight.
            return np.where(self.part.weights_or_ones > 0, 0.0, self.part.response - self.mu)
        return self.part.response - self.mu

    @cached_property
    def working_residuals(self) -> Floats:
        return self.response_residuals

    @cached_property
    def working_weights(self) -> Floats | None:
        """The weights of the last solve; None where all are 1."""
        return self.part.weights

    @property
    def pearson_residuals(self) -> Floats:
        variance = self.family.variance(self.mu)
        return self.response_residuals * np.sqrt(self.part.weights_or_ones / variance)

    @property
    def deviance_residuals(self) -> Floats:
        if self.family.is_normal:
            return self.pearson_residuals
        deviance = self.family.unit_deviance(self.part.response, self.mu)
        size = np.sqrt(np.maximum(0, self.part.weights_or_ones * deviance))
        return np.copysign(size, self.response_residuals)
