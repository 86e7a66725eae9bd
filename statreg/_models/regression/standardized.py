"""The same model in columns on which statsmodels loses no digits.

Its solver drops what is small beside the largest column, and its sandwich squares the condition
number. Neither is a fault in statreg's figures, so neither may count as a difference.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg

from statreg._arrays import Floats, norm
from statreg._lstsq import Solution
from statreg._models.regression.record import Regression
from statreg._models.regression.statsmodels_fit import Inputs

COLLINEAR = 100.0  # the condition number from which the columns are made orthogonal too


@dataclass(frozen=True)
class Standardized:
    """The design is ((X - means) / sizes) @ inverse(triangle), and the response is in `unit`s."""

    inputs: Inputs
    means: Floats
    sizes: Floats
    triangle: Floats
    condition: float  # of the triangle
    unit: float

    @staticmethod
    def of(fit: Regression, inputs: Inputs, unit: float = 1.0) -> "Standardized":
        design, shares = inputs.design.to_numpy(), inputs.weights_or_ones
        shares = shares / shares.sum()
        means = shares @ design * fit.layout.intercept
        means[0] = 0.0
        design, roots = design - means, np.sqrt(shares)[:, None]
        sizes = norm((design * roots).T)
        design /= sizes
        triangle = np.triu(np.linalg.qr(design * roots, mode="r"))
        if (condition := float(np.linalg.cond(triangle))) > COLLINEAR:
            design = linalg.solve_triangular(triangle, design.T, trans="T").T
        else:
            triangle, condition = np.eye(len(sizes)), 1.0
        frame = pd.DataFrame(design, inputs.design.index, copy=False)
        inputs = replace(inputs, design=frame, response=inputs.response / unit)
        return Standardized(inputs, means, sizes, triangle, condition, unit)

    def combinations(self) -> tuple[Floats, Floats]:
        """Return rows of length 1 and factors: X's coefficients are factors * (rows @ these)."""
        rows = np.eye(len(self.sizes))
        rows[0] -= self.means / self.sizes * self.sizes[0]
        rows = linalg.solve_triangular(self.triangle, rows.T, trans="T").T
        lengths = norm(rows)
        return rows / lengths[:, None], lengths / self.sizes * self.unit

    def coefficients_of(self, solution: Solution, kept: np.ndarray) -> Floats:
        coef = solution.shifted_coef[kept]
        coef[0] += (self.means - solution.shift[kept]) @ coef
        return np.asarray(self.triangle @ (coef * self.sizes))
