"""The public methods of every model that may have classes."""

from typing import Any

import pandas as pd

from statreg._design import Unseen
from statreg._document.result import TableResult
from statreg._errors import StatregError
from statreg._inference import prediction
from statreg._models.model import Model


class Classifier(Model):
    def predict_proba(self, data: Any = None, *, unseen: Unseen = "error") -> pd.DataFrame:
        """Return each row's probabilities, with a column for each class.

        Parameters
        ----------
        data, unseen
            As in `predict`.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.multinom("Species ~ Sepal.Width", sr.datasets.load("iris"))
        >>> model.predict_proba({"Sepal.Width": [3.0]}).round(2)
           setosa  versicolor  virginica
        0    0.21        0.34       0.45
        """
        self._require_classes("predict_proba()")
        return prediction.for_each_row(prediction.probabilities, self._fit, data, unseen)

    def confusion(self, data: Any = None, *, threshold: float | None = None) -> TableResult:
        """Count true against predicted classes, with accuracy, precision and recall.

        A tree that has a loss matrix also gives the cost of its errors.

        Parameters
        ----------
        data : frame, optional
            By default the training rows, with their fitted classes.
        threshold : float, optional
            Predict the second of two classes where its probability is above this. By default the
            model chooses: a regression the likeliest class, and a tree the least costly.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("Species ~ .", sr.datasets.load("iris")).confusion().to_frame()
        predicted   setosa  versicolor  virginica
        true
        setosa          50           0          0
        versicolor       0          49          1
        virginica        0           5         45
        """
        from statreg._inference.confusion import confusion

        self._require_classes("confusion()")
        return confusion(self._fit, data, threshold)

    def _require_classes(self, member: str) -> None:
        if not self._fit.response_classes.labels:
            raise StatregError(
                f"{member} needs a model of classes, and this one ({self._fit.facts.kind}) "
                'predicts numbers. Use predict() and evaluate(), or fit family="binomial".'
            )
