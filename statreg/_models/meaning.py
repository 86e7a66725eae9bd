"""The public methods that say what a model with coefficients means."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from statreg._contract import Parametric
from statreg._document.result import TableResult
from statreg._inference.prediction import Scale


class Meaning:
    _fit: Parametric

    def effects(
        self,
        variables: str | Sequence[str] | None = None,
        *,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        scale: Scale = "response",
        ratio: bool = False,
        level: float = 0.95,
    ) -> TableResult:
        """Say how far the prediction moves with each variable, on average over the rows used.

        A number gets its slope, through all powers, splines and interactions that it enters. A
        factor gets the change from its reference level, and a number with two values the change
        from the lower. The averages follow the model's weights.

        Parameters
        ----------
        variables : str or list of str, optional
            Columns that the model uses; by default all.
        by : str or list of str, optional
            Columns of the data, within whose groups the rows are averaged.
        at : dict, optional
            Values that every row is given first, such as {"age": [30, 50]}.
        scale : {"response", "link"}
            "link" gives the effects on a GLM's linear predictor.
        ratio : bool
            Divide the average predictions, as for a risk ratio; for a number, at one unit more.
        level : float
            The confidence level.

        Returns
        -------
        result
            The columns variable and contrast, those of `by` and `at`, for a model of classes
            outcome, and those of `tidy`. An effect that the data cannot estimate is NaN.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.glm("vs ~ mpg + am", sr.datasets.load("mtcars"), family="binomial")
        >>> model.effects().to_frame().iloc[:, :4].round(3)
          variable contrast  estimate  std_error
        0      mpg    dY/dX     0.069      0.009
        1       am    1 - 0    -0.262      0.094
        """
        from statreg._inference.effects import effects

        return effects(self._fit, variables, by, at, scale, ratio, level)

    def means(
        self,
        factor: str | Sequence[str],
        *,
        by: str | Sequence[str] | None = None,
        level: float = 0.95,
        scale: Scale = "link",
    ) -> TableResult:
        """Estimate the mean at each level of a factor, as emmeans does.

        Other factors are averaged with equal weights, and numbers stand at their means.

        Parameters
        ----------
        factor : str or list of str
            A factor of the model, or several for all their combinations.
        by : str or list of str, optional
            Factors for each of whose levels the means are given separately.
        level : float
            The confidence level.
        scale : {"link", "response"}
            "response" undoes a GLM's link, or else a logarithm or square root around the response.
            The tests stay on the link's scale.

        Returns
        -------
        result
            By the levels of `by` and `factor`, the columns of `tidy`. They are NaN for a mean
            that the data cannot estimate.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars")).means("cyl")
         cyl emmean    SE df lower.CL upper.CL
           4   23.7 1.040 28     21.5     25.8
           6   19.4 0.969 28     17.4     21.4
           8   17.6 0.903 28     15.8     19.5
        <BLANKLINE>
        Confidence level used: 0.95
        <BLANKLINE>
        Held at the mean: wt = 3.217.
        """
        from statreg._inference import means

        return means.means(self._fit, factor, by, level, scale)

    def pairwise(
        self,
        factor: str | Sequence[str],
        *,
        by: str | Sequence[str] | None = None,
        adjust: Literal["tukey", "holm", "bonferroni", "none"] = "tukey",
        level: float = 0.95,
        scale: Scale = "link",
    ) -> TableResult:
        """Compare each pair of the means that `means` gives.

        Parameters
        ----------
        factor, by, level
            As in `means`. Each level of `by` has its own family of comparisons.
        adjust : {"tukey", "holm", "bonferroni", "none"}
            How p-values and intervals allow for the number of comparisons. With "holm", the
            intervals are Bonferroni's.
        scale : {"link", "response"}
            "response" gives odds ratios for a logit, and ratios for a log link or a log response.

        Returns
        -------
        result
            By the levels of `by` and the contrast, the columns of `tidy`.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ factor(cyl)", sr.datasets.load("mtcars")).pairwise("cyl")
         contrast    estimate   SE df t.ratio p.value
         cyl4 - cyl6     6.92 1.56 29   4.441  0.0003
         cyl4 - cyl8    11.56 1.30 29   8.905 <0.0001
         cyl6 - cyl8     4.64 1.49 29   3.112  0.0112
        <BLANKLINE>
        P value adjustment: tukey method for comparing a family of 3 estimates
        """
        from statreg._inference import means

        return means.pairwise(self._fit, factor, by, adjust, level, scale)
