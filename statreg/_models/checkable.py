"""The public method of every model that statsmodels can fit too."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from statreg._contract import Parametric
from statreg._models.model import Model

if TYPE_CHECKING:
    from statreg._models.crosscheck import Crosscheck, Opinion


class Checkable(Model, ABC):
    _fit: Parametric

    @abstractmethod
    def _second_opinion(self) -> Opinion: ...

    def crosscheck(self) -> Crosscheck:
        """Refit the model in statsmodels, and compare the two figure by figure.

        Returns
        -------
        result
            By figure and term: statreg, statsmodels, difference, agrees. Its `agrees` is false
            only for a difference that neither rounding nor a convention explains.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars"), vcov="HC3").crosscheck().agrees
        True
        """
        from statreg._models.crosscheck import crosscheck

        return crosscheck(self._fit, self._second_opinion())
