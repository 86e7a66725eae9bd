"""The public methods that need a model to have one linear predictor, or one mean, for each row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from statreg._contract import Parametric
from statreg._design import Labels, Unseen
from statreg._inference import prediction
from statreg._models.model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class OnePredictor(Model):
    _fit: Parametric

    def predict_terms(self, data: Any = None, *, unseen: Unseen = "error") -> pd.DataFrame:
        """Return each term's part of the linear predictor, as R's predict(type = "terms") does.

        A part is measured from that term's mean over the rows used. With the frame's
        ``attrs["constant"]`` and any offset, a row's parts add up to its linear predictor.

        Parameters
        ----------
        data, unseen
            As in `predict`.

        Examples
        --------
        >>> import statreg as sr
        >>> cars = sr.datasets.load("mtcars")
        >>> sr.fit("mpg ~ wt + factor(cyl)", cars).predict_terms(cars.loc["Valiant"]).round(2)
                   wt  factor(cyl)
        Valiant -0.78        -0.67
        """
        from statreg._inference.explanation import term_parts

        return prediction.for_each_row(term_parts, self._fit, data, unseen)

    def plot_terms(self, *, level: float = 0.95, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw each term's part of the linear predictor with its partial residuals, as termplot().

        Where the points bend away from the line, the term needs another shape. Interactions get no
        panel: `plot_effect` draws them.

        Parameters
        ----------
        level : float
            The confidence level.
        labels : dict, optional
            Words for columns; by default those of the data.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ log(hp) + factor(cyl)", sr.datasets.load("mtcars"))
        >>> model.plot_terms(labels={"hp": "Power"}).savefig("terms.png")
        """
        from statreg._inference.plots.terms import plot_terms

        return plot_terms(self._fit, level, labels)


class OneMean(OnePredictor):
    def plot_fit(
        self,
        x: str,
        by: str | None = None,
        *,
        data: Any = None,
        level: float = 0.95,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw the response against one predictor, with the fitted mean and its confidence band.

        The other predictors stay at their training mean or commonest level, as the picture says.
        A response of zeros and ones is drawn as observed rates.

        Parameters
        ----------
        x : str
            A column that the model uses, such as "hp" for the term log(hp).
        by : str, optional
            A column that colours the points. If the model uses it, each group gets its own line.
        data : frame, optional
            Rows to draw in place of the training rows, such as held-out ones.
        level : float
            The confidence level.
        labels : dict, optional
            Words for columns and levels, in place of the data's own labels.
        ax : matplotlib Axes, optional
            Where to draw; by default a new figure.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + hp + factor(am)", sr.datasets.load("mtcars"))
        >>> model.plot_fit("wt", by="am").savefig("fit.png")
        """
        from statreg._inference.plots.fitted_line import plot_fit

        return plot_fit(self._fit, x, by, data, level, Labels.of(self._fit.schema, labels), ax)
