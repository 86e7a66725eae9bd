"""The public methods that choose the terms of a model with coefficients."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, Self

from statreg._contract import Parametric
from statreg._document.result import TableResult
from statreg._models.model import Model


class Choice(Model):
    _fit: Parametric

    def drop1(self, *, progress: bool | None = None) -> TableResult:
        """Try the model without each term that no interaction contains, as R's drop1() does.

        Least squares gets F tests, and other models likelihood-ratio tests. With robust errors,
        they are Wald tests that use those.

        Returns
        -------
        result
            By term, after "<none>" for the model itself: df, deviance, aic, statistic, p_value;
            for least squares also sum_sq.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt + factor(cyl) + hp", sr.datasets.load("mtcars")).drop1()
        Single term deletions
        ...
                    Df Sum of Sq    RSS    AIC F value    Pr(>F)
        <none>                   160.78 61.657
        wt           1   116.390 277.17 77.084 19.5458 0.0001442 ***
        factor(cyl)  2    34.270 195.05 63.840  2.8776 0.0736450 .
        hp           1    22.281 183.06 63.810  3.7417 0.0636127 .
        ...
        """
        from statreg._inference.choice import single_terms

        return single_terms.drop1(self._fit, progress)

    def add1(self, scope: str | Model, *, progress: bool | None = None) -> TableResult:
        """Try the model with each further term of a scope, as R's add1() does.

        Parameters
        ----------
        scope : str or model
            The candidates, such as "~ . + a + b" or "~ .^2", or a model that has them. An
            interaction waits for its parts.
        progress : bool, optional
            Force the progress bar on or off.

        Returns
        -------
        result
            As that of `drop1`, on the rows that have all the candidates.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + factor(cyl) + hp", sr.datasets.load("mtcars"))
        >>> model.add1("~ . + qsec + wt:hp").inline("wt:hp")
        'F(1, 26) = 7.14, p = .013'
        """
        from statreg._inference.choice import single_terms

        return single_terms.add1(self._fit, scope, progress)

    def step(
        self,
        *,
        direction: Literal["both", "backward", "forward"] | None = None,
        scope: str | Model | Mapping[str, str | Model] | None = None,
        k: float = 2,
        progress: bool | None = None,
    ) -> Self:
        """Add and drop terms, one at a time, while AIC falls, as R's step() does.

        A term stays while an interaction contains it, and all models use the same rows.

        Parameters
        ----------
        direction : {"both", "backward", "forward"}, optional
            By default "both" with a scope, and otherwise "backward".
        scope : str, model or dict, optional
            The largest model, such as "~ .^2"; or {"lower": "~ a", "upper": "~ a * b + c"}, where
            the terms of "lower" always stay. A `.` stands for the present terms, and a fitted
            model for its own.
        k : float
            The penalty for each coefficient: 2 for AIC, or the log of the sample size for `bic`.
        progress : bool, optional
            Force the progress bar on or off.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ .", sr.datasets.load("mtcars")).step().formula
        'mpg ~ wt + qsec + am'
        """
        from statreg._inference.choice import stepwise

        return self._successor(stepwise.step(self._fit, direction, scope, k, progress))

    @property
    def steps(self) -> TableResult:
        """The path of the search that gave this model, as R's `step(model)$anova`.

        Its frame has a row for each step, and the columns change, df, deviance_change, df_residual,
        deviance and aic.
        """
        from statreg._inference.choice import stepwise

        return stepwise.path_result(self._fit)

    def best_subsets(
        self, *, max_terms: int | None = None, progress: bool | None = None
    ) -> TableResult:
        """Find, for each number of terms, those of the model that fit best.

        The search is exact. A factor is one term, and an interaction comes only with its parts.

        Parameters
        ----------
        max_terms : int, optional
            The largest size to look for; by default all terms.
        progress : bool, optional
            Force the progress bar on or off.

        Returns
        -------
        result
            By the number of terms: formula, df_residual, deviance, aic, bic; for least squares
            also r_squared, adj_r_squared and Mallows's cp.

        Examples
        --------
        >>> import statreg as sr
        >>> table = sr.fit("mpg ~ .", sr.datasets.load("mtcars")).best_subsets(max_terms=3)
        >>> table.to_frame().formula.tolist()
        ['mpg ~ wt', 'mpg ~ cyl + wt', 'mpg ~ wt + qsec + am']
        """
        from statreg._inference.choice import subsets

        return subsets.best_subsets(self._fit, max_terms, progress)
