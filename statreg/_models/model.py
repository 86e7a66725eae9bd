"""The public class that every model has in common, a tree too.

In all public classes, a method is a docstring and a call into the file that owns the question.
Files that a summary does not need are imported on first use, which keeps start-up short.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from statreg._contract import Fitted
from statreg._errors import Note, warn
from statreg._inference import scoring

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Model:
    def __init__(self, fit: Fitted) -> None:
        self._fit = fit

    @property
    def formula(self) -> str:
        """The formula, spelt as R prints it."""
        return self._fit.schema.formula.text

    @property
    def nobs(self) -> int:
        """The number of rows used, without those of weight zero.

        As in R, whole weights count rows in `polr` and `multinom`.
        """
        return self._fit.cases

    @property
    def notes(self) -> tuple[Note, ...]:
        """What is worth knowing about this fit, in plain words."""
        return self._fit.notes

    def score(self, data: Any) -> float:
        """Return R² on the rows of `data` that can be scored, without weights.

        For a binomial model or a model of classes it is the accuracy, for survival times the
        concordance, and for a tree of rates the share of deviance explained.

        R² is measured about the mean of the rows that are scored.

        Examples
        --------
        >>> import statreg as sr
        >>> cars = sr.datasets.load("mtcars")
        >>> round(sr.fit("mpg ~ wt", cars.iloc[::2]).score(cars.iloc[1::2]), 3)
        0.682
        """
        return scoring.score(self._fit, data)

    def plot_effect(
        self,
        x: str,
        by: str | None = None,
        *,
        reference: Any = None,
        level: float = 0.95,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw how the prediction depends on one predictor.

        A number gets the average prediction where all rows are given each of its values, which
        for a tree is called partial dependence. A factor of a regression gets its marginal means.
        Observed rates stand beside those of a response with two values.

        Parameters
        ----------
        x : str
            A column that the model uses.
        by : str, optional
            Another, with a line for each level, or for a number's 10th, 50th and 90th percentile.
        reference : optional
            A value of x. Draws the ratio against it: of odds, rates or hazards where the model
            has such ratios, and otherwise of the average predictions.
        level : float
            The confidence level.
        labels : dict, optional
            Words for the columns' names.
        ax : matplotlib Axes, optional
            Where to draw; by default a new figure.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.glm("am ~ wt", sr.datasets.load("mtcars"), family="binomial")
        >>> model.plot_effect("wt", reference=3).savefig("odds.png")
        """
        from statreg._inference.plots.effect import plot_effect

        return plot_effect(self._fit, x, by, reference, level, labels, ax)

    def update(
        self,
        formula: str | None = None,
        *,
        data: Any = None,
        subset: Any = None,
        weights: Any = None,
    ) -> Self:
        """Fit the same model again, with another formula or on other rows. All options stay.

        Parameters
        ----------
        formula : str, optional
            Each `.` stands for that side of the present formula. As in R, the rows are those that
            the new formula can use.
        data : frame, optional
            Levels, knots and the like are learned anew from it.
        subset, weights : str or array, optional
            As in `fit`, in place of the present ones.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + hp", sr.datasets.load("mtcars"))
        >>> model.update(". ~ . - hp + qsec").formula
        'mpg ~ wt + qsec'
        >>> model.update(subset="am == 1").nobs
        13
        """
        from statreg._inference import refit

        return self._successor(refit.update(self._fit, formula, data, subset, weights))

    def _successor(self, fit: Fitted) -> Self:
        """Wrap a refit, and warn of what this model has not warned of already."""
        warn(note for note in fit.notes if note not in self.notes)
        return type(self)(fit)
