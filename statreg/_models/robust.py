"""The public method of every model that offers robust standard errors."""

from dataclasses import replace
from typing import Any, Self

from statreg._contract import Errors, Parametric
from statreg._contract.options import Vcov
from statreg._models.model import Model


class Robust(Model):
    _fit: Parametric

    def with_vcov(
        self, vcov: Vcov | None = None, *, cluster: Any = None, lags: int | None = None
    ) -> Self:
        """Return the model with another kind of standard error, chosen as in `fit`.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
        >>> float(model.with_vcov("HC3").tidy().std_error["wt"].round(4))
        0.7381
        """
        options = replace(self._fit.options, errors=Errors.of(vcov, cluster is not None, lags))
        refit = self._fit.refit(self._fit.request.with_clusters(cluster), options)
        if self._fit.path:
            refit = replace(refit, remarks=self._fit.remarks, path=self._fit.path)
        return self._successor(refit)
