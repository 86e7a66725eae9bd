"""The public class that every model has in common, a tree too.

In all public classes, a method is a docstring and a call into the file that owns the question.
Files that a summary does not need are imported on first use, which keeps start-up short.
"""

from __future__ import annotations

from typing import Any, Self

from statreg._contract import Fitted
from statreg._errors import Note, warn
from statreg._inference import scoring


class Model:
    def __init__(self, fit: Fitted) -> None:
        self._fit = fit

    @property
    def formula(self) -> str:
        """The formula, spelt as R prints it."""
        return self._fit.schema.formula.text

    @property
    def nobs(self) -> int:
        """The number of rows used, without those of weight zero."""
        return self._fit.nobs

    @property
    def notes(self) -> tuple[Note, ...]:
        """What is worth knowing about this fit, in plain words."""
        return self._fit.notes

    def score(self, data: Any) -> float:
        """Return R² on the rows of `data` that can be scored, without weights.

        For events and classes it is the accuracy, and for a tree's rates the share of deviance
        explained.

        Examples
        --------
        >>> import statreg as sr
        >>> cars = sr.datasets.load("mtcars")
        >>> round(sr.fit("mpg ~ wt", cars.iloc[::2]).score(cars.iloc[1::2]), 3)
        0.682
        """
        return scoring.score(self._fit, data)

    def _successor(self, fit: Fitted) -> Self:
        """Wrap a refit, and warn of what this model has not warned of already."""
        warn(note for note in fit.notes if note not in self.notes)
        return type(self)(fit)
