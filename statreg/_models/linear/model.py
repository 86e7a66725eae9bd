"""The public class of a linear model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from statreg._arrays import Floats
from statreg._design import Unseen
from statreg._inference import prediction
from statreg._models.linear.record import LinearFit
from statreg._models.regression.model import RegressionModel

if TYPE_CHECKING:
    from statreg._inference.choice.boxcox import BoxCox


class LinearModel(RegressionModel):
    """A least-squares fit, made by `fit`, with any effects and instruments. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
    >>> round(model.r_squared, 4)
    0.7528
    """

    _fit: LinearFit
    _usual_residuals = "response"

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._fit.scale

    @property
    def r_squared(self) -> float:
        """The share of variation explained. As in R, it is uncentred without an intercept."""
        return self._fit.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R² adjusted for the number of coefficients."""
        return self._fit.adj_r_squared

    def predict(self, data: Any = None, *, unseen: Unseen = "error") -> pd.Series:
        """Predict each row of `data`, as NaN where a predictor is missing.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used. A Dask frame gives a lazy Dask Series.
        unseen : {"error", "missing"}
            Refuse a level that the model was not fitted on, or give its rows NaN, with a warning.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).predict({"wt": [3.0, None]}).round(2)
        0    21.25
        1      NaN
        Name: mpg, dtype: float64
        """
        return prediction.for_each_row(prediction.predictions, self._fit, data, unseen)

    def first_stage(self) -> dict[str, LinearModel]:
        """Return the regression of each endogenous column on the controls and instruments.

        Each has the model's rows, weights, absorbed effects and kind of standard error.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt | hp ~ carb", sr.datasets.load("mtcars"))
        >>> model.first_stage()["hp"].formula
        'hp ~ wt + carb'
        """
        return {name: LinearModel(fit) for name, fit in self._fit.first_stages().items()}

    def boxcox(self, *, level: float = 0.95, progress: bool | None = None) -> BoxCox:
        """Find the power of a positive response that suits the model best, as MASS::boxcox does.

        Parameters
        ----------
        level : float
            The confidence level of the power's interval.
        progress : bool, optional
            Force the progress bar on or off.

        Returns
        -------
        result
            By power, from -2 to 2 where 0 is the log: log_likelihood. Its `best` holds the
            estimate, conf_low and conf_high, and `plot()` draws the profile.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt + hp", sr.datasets.load("mtcars")).boxcox().inline()
        'λ = -0.12, 95% CI -0.68 to 0.47'
        """
        from statreg._inference.choice.boxcox import BoxCox

        self._fit.require_plain("The Box-Cox likelihood")
        return BoxCox(self._fit, level, progress)

    def _profile_limits(self, level: float) -> Floats:
        """The profile of least squares is exactly Wald's parabola."""
        return self._fit.classical.coefficients().limits(level)
