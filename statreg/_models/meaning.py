"""The public methods that say what a model with coefficients means."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from statreg._contract import Parametric
from statreg._document.result import TableResult

if TYPE_CHECKING:
    from statreg._inference.contrast_weights import Contrasts
    from statreg._inference.marginal import Weighting
    from statreg._inference.multiplicity import Adjustment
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

        Notes
        -----
        A date's slope is per day. ``cut(x, 3)`` or ``I(x > 0)`` gets the differences between its
        levels, and a slope of x in the same model leaves these jumps out. A ratio is tested, and
        gets its interval, on the log scale. Rows also count by the trials of cbind(successes,
        failures).

        `by` allows up to 1,000 groups. If a column of `by` or `at` has the name of one of the
        result's own, an underscore is added to it.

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
        at: Mapping[str, Any] | None = None,
        weights: Weighting = "equal",
        offset: float | None = None,
        letters: bool = False,
        level: float = 0.95,
        scale: Scale = "link",
    ) -> TableResult:
        """Estimate the mean at each level of a factor, as emmeans does.

        Other factors are averaged with equal weights, and numbers stand at their means. A
        model of classes gives each class's probability, under the index level outcome.

        Parameters
        ----------
        factor : str or list of str
            A factor of the model, or several for all their combinations; also a number in `at`.
        by : str or list of str, optional
            Factors for each of whose levels the means are given separately.
        at : dict, optional
            Values for some columns, in place of their mean or of all their levels.
        weights : {"equal", "proportional"}
            "proportional" averages the other factors as their levels occur in the rows used.
        offset : float, optional
            Replaces the model's offset: 0 gives a rate for each unit of exposure.
        letters : bool
            Add the column letters. Means that share none differ by Tukey's method, at `level`.
        level : float
            The confidence level.
        scale : {"link", "response"}
            "response" undoes a GLM's link, and a log, sqrt or scale around the response.
            The tests stay on the link's scale.

        Returns
        -------
        result
            By the levels of `by` and `factor`, the columns of `tidy`. They are NaN for a mean
            that the data cannot estimate.

        Notes
        -----
        A number stands at its unweighted mean over the rows used, even inside log(x), poly(x, 2) or
        an offset. cut(x), or another factor that merges values, is averaged over its levels. A
        factor that is nested in another, by the formula or by the data, is averaged over the levels
        that occur within each level of the other.

        Proportional weights follow the model's weights, and if `at` lists levels, only their rows
        count. Letters compare the means within each level of `by`. One call gives at most 10,000
        means or 200,000 differences.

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
        from statreg._inference.marginal import Asked
        from statreg._inference.means import means

        return means(self._fit, Asked(factor, by, at, weights, offset), level, scale, letters)

    def pairwise(
        self,
        factor: str | Sequence[str],
        *,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        weights: Weighting = "equal",
        offset: float | None = None,
        adjust: Adjustment = "tukey",
        level: float = 0.95,
        scale: Scale = "link",
    ) -> TableResult:
        """Compare each pair of the means that `means` gives.

        Parameters
        ----------
        factor, by, at, weights, offset, level
            As in `means`. Each level of `by` has its own family of comparisons.
        adjust : {"tukey", "dunnett", "sidak", "holm", "bonferroni", "fdr", "none"}
            How p-values and intervals allow for the number of comparisons. With "holm" and "fdr",
            the intervals are Bonferroni's.
        scale : {"link", "response"}
            "response" gives odds ratios for a logit, and ratios for a log link or a log response.

        Returns
        -------
        result
            By the levels of `by` and the contrast, the columns of `tidy`.

        Notes
        -----
        On the response's scale, scale(y) gives differences in y, and scales other than log and
        logit are refused. If a model has both a link and a transformed response, differences undo
        only the link.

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
        from statreg._inference.contrasts import pairwise
        from statreg._inference.marginal import Asked

        return pairwise(self._fit, Asked(factor, by, at, weights, offset), adjust, level, scale)

    def contrast(
        self,
        factor: str | Sequence[str],
        contrasts: Contrasts | Sequence[Contrasts],
        *,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        weights: Weighting = "equal",
        offset: float | None = None,
        adjust: Adjustment = "none",
        level: float = 0.95,
        scale: Scale = "link",
    ) -> TableResult:
        """Test planned contrasts of the means that `means` gives.

        Parameters
        ----------
        factor, by, at, weights, offset, level, scale
            As in `pairwise`.
        contrasts : {"control", "consecutive", "poly"}, dict or list
            Each level against the reference level, or against the one before; trends over evenly
            spaced levels; or names, each with a weight for every level or a dict of some levels.
            A list of these, one for each factor, gives their interaction contrasts.
        adjust : {"none", "dunnett", "sidak", "holm", "bonferroni", "fdr"}
            As in `pairwise`. "dunnett" allows for the correlations of any contrasts.

        Returns
        -------
        result
            By the levels of `by` and the contrast, the columns of `tidy`.

        Notes
        -----
        "dunnett" uses the multivariate t distribution, as emmeans' "mvt" does, for up to 100
        contrasts. It gives the same result on every run, to about three digits however small p is.
        "poly" gives trends up to degree 6, with whole-number weights.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars"))
        >>> model.contrast("cyl", "control", adjust="dunnett")
         contrast    estimate   SE df t.ratio p.value
         cyl6 - cyl4    -4.26 1.39 28  -3.070  0.0087
         cyl8 - cyl4    -6.07 1.65 28  -3.674  0.0019
        ...
        """
        from statreg._inference.contrasts import contrast
        from statreg._inference.marginal import Asked

        asked = Asked(factor, by, at, weights, offset)
        return contrast(self._fit, asked, contrasts, adjust, level, scale)

    def estimate(
        self, expressions: str | Sequence[str] | Mapping[str, str], *, level: float = 0.95
    ) -> TableResult:
        """Estimate functions of the coefficients, with errors by the delta method.

        Parameters
        ----------
        expressions : str, list or dict
            Arithmetic in the coefficients' names, with ^ and functions such as exp, log, sqrt and
            plogis. The keys of a dict name the rows.
        level : float
            The confidence level.

        Returns
        -------
        result
            By expression, the columns of `tidy`. The tests are against zero.

        Notes
        -----
        The functions are exp, expm1, log, log1p, log2, log10, sqrt, abs, sin, cos, atan, tanh,
        plogis, qlogis, pnorm and qnorm.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ hp + I(hp^2)", sr.datasets.load("mtcars"))
        >>> model.estimate({"lowest at": "-hp / (2 * I(hp^2))"})
         expression estimate   SE df lower.CL upper.CL t.ratio p.value
         lowest at     253.4 21.2 29    210.0    296.9  11.929 <0.0001
        ...
        """
        from statreg._inference.expressions import estimate

        return estimate(self._fit, expressions, level)
