"""The public class of a generalized linear model."""

from __future__ import annotations

from functools import partial
from typing import Any, get_args

import pandas as pd

from statreg._arrays import Floats
from statreg._design import Unseen
from statreg._errors import check_choice
from statreg._inference import prediction
from statreg._models.classifier import Classifier
from statreg._models.glm.record import GlmFit
from statreg._models.regression.model import RegressionModel


class GeneralizedLinearModel(RegressionModel, Classifier):
    """A generalized linear model, made by `glm`, with any absorbed effects. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.glm("am ~ wt", sr.datasets.load("mtcars"), family="binomial")
    >>> round(model.deviance, 3)
    19.176
    """

    _fit: GlmFit
    _usual_residuals = "deviance"

    @property
    def null_deviance(self) -> float:
        """The deviance with only the offset, and the intercept or the absorbed effects."""
        return self._fit.null_deviance

    @property
    def dispersion(self) -> float:
        """1 for the binomial and Poisson families; otherwise Pearson's estimate."""
        return self._fit.scale**2

    def predict(
        self, data: Any = None, *, scale: prediction.Scale = "response", unseen: Unseen = "error"
    ) -> pd.Series:
        """Predict each row of `data`, as NaN where a predictor is missing.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used. A Dask frame gives a lazy Dask Series.
        scale : {"response", "link"}
            Means, such as probabilities; or the linear predictor, which is R's default.
        unseen : {"error", "missing"}
            Refuse a level that the model was not fitted on, or give its rows NaN, with a warning.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.glm("am ~ wt", sr.datasets.load("mtcars"), family="binomial")
        >>> model.predict({"wt": [2.5, 3.5]}).round(2).tolist()
        [0.88, 0.11]
        """
        check_choice("scale", scale, get_args(prediction.Scale))
        return prediction.for_each_row(
            partial(prediction.predictions, scale=scale), self._fit, data, unseen
        )

    def _profile_limits(self, level: float) -> Floats:
        from statreg._models.glm.profile import profile_limits

        if not self._fit.scale > 0:
            return self._fit.classical.coefficients().limits(level)
        return profile_limits(self._fit, level)
