"""The public class of a generalized linear model."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import pandas as pd

from statreg._arrays import Floats
from statreg._design import Unseen, r_numbers
from statreg._document.blocks import Block
from statreg._errors import check_choice
from statreg._inference import prediction
from statreg._models.classifier import Classifier
from statreg._models.glm import summary
from statreg._models.glm.record import GlmFit
from statreg._models.regression.model import RegressionModel

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion

_R_TOL = 1e-11


class GeneralizedLinearModel(RegressionModel, Classifier):
    """A generalized linear model, made by `glm`. It never changes.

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
        """The deviance with only the intercept, if there is one, and the offset."""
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

    def to_statsmodels(self) -> Any:
        from statreg._models.glm.statsmodels_fit import to_statsmodels

        return to_statsmodels(self._fit)

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        fit, remarks = self._fit, []
        if fit.options.tol != _R_TOL or fit.solution.rescued.any():
            remarks = ["# glm() has no tol of its own, so it may find other columns aliased."]
        options = {"family": summary.family_in_r(fit)}
        if (start := fit.iterations.start) is not None:
            options["start"] = r_numbers(start.coef)
        return to_r(fit, "glm", options, *remarks)

    def _call(self) -> str:
        return summary.call_text(self._fit)

    def _profile_limits(self, level: float) -> Floats:
        from statreg._models.glm.profile import profile_limits

        if not self._fit.scale > 0:
            return self._fit.classical.coefficients().limits(level)
        return profile_limits(self._fit, level)

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.summary_blocks(self._fit)

    def _second_opinion(self) -> Opinion:
        from statreg._models.glm.crosscheck import second_opinion

        return second_opinion(self._fit)
