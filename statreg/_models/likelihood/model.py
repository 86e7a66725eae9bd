"""The public methods that the models of classes and of times share."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design import ModelFrame, Unseen
from statreg._inference import prediction
from statreg._models.checkable import Checkable
from statreg._models.classifier import Classifier
from statreg._models.likelihood.classes import ClassFit
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.parametric import ParametricModel
from statreg._models.robust import Robust


class LikelihoodModel(ParametricModel, Robust, Checkable):
    _fit: LikelihoodFit
    _usual_intervals = "wald"

    def _profile_limits(self, level: float) -> Floats:
        from statreg._models.likelihood.profile import profile_limits

        return profile_limits(self._fit, level)


class ClassModel(LikelihoodModel, Classifier):
    _fit: ClassFit

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return self._fit.deviance

    @property
    def fitted(self) -> pd.Series:
        """The likeliest class of each row used, by the data's index."""
        return self.predict().rename("fitted")

    def predict(self, data: Any = None, *, unseen: Unseen = "error") -> pd.Series:
        """Predict each row's likeliest class, which is missing where a predictor is.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used. A Dask frame gives a lazy Dask Series.
        unseen : {"error", "missing"}
            Refuse a level that the model was not fitted on, or give its rows NaN, with a warning.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.multinom("Species ~ Sepal.Width", sr.datasets.load("iris"))
        >>> model.predict({"Sepal.Width": [2.2, 3.8]}).tolist()
        ['versicolor', 'setosa']
        """
        return prediction.for_each_row(_classes, self._fit, data, unseen)


def _classes(fit: ClassFit, frame: ModelFrame) -> pd.Series:
    codes = np.nan_to_num(fit.predict(frame), nan=-1).astype(np.intp)
    return pd.Series(fit.classes.of(codes), frame.index, name=fit.schema.response.label)
