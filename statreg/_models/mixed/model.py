"""The public classes of mixed models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd

from statreg._arrays import Floats
from statreg._design import Labels, Unseen
from statreg._document.blocks import Block
from statreg._document.result import TableResult
from statreg._errors import check_choice
from statreg._inference import prediction
from statreg._models.checkable import Checkable
from statreg._models.classifier import Classifier
from statreg._models.mixed import summary, variances
from statreg._models.mixed.generalized import GeneralizedMixedFit
from statreg._models.mixed.linear import LinearMixedFit
from statreg._models.mixed.random_part import NewGroups
from statreg._models.one_predictor import OneMean
from statreg._models.parametric import ParametricModel
from statreg._models.regression.model import ResidualType

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from statreg._models.crosscheck import Opinion


class MixedModel(ParametricModel, OneMean):
    """What the models of `lmer` and `glmer` share."""

    _fit: LinearMixedFit | GeneralizedMixedFit

    def __repr__(self) -> str:
        return summary.brief(self._fit)

    @property
    def sigma(self) -> float:
        """The residual standard deviation; as in lme4, 1 for events and counts."""
        return self._fit.sigma

    @property
    def fitted(self) -> pd.Series:
        """The fitted means of the rows used, with their groups' effects, by the data's index."""
        return self.predict().rename("fitted")

    def predict(
        self,
        data: Any = None,
        *,
        random: bool = True,
        unseen: NewGroups = "error",
        scale: prediction.Scale = "response",
    ) -> pd.Series:
        """Predict each row of `data`, as NaN where a predictor or its group is missing.

        Parameters
        ----------
        data : frame, optional
            New rows; by default the rows used. For a Dask frame, the result is a lazy Dask Series.
        random : bool
            Add the effects of each row's groups. Without them, the prediction is for a typical
            group, and `data` needs no column of groups.
        unseen : {"error", "missing", "population"}
            What a group or level that the model was not fitted on gives: an error; NaN; or, for a
            new or missing group, the prediction for a typical one.
        scale : {"response", "link"}
            Means, such as probabilities; or the linear predictor.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
        >>> new = {"Wind": [10, 10], "Month": [5, 10]}
        >>> model.predict(new, unseen="population").round(1).tolist()
        [67.1, 77.9]
        """
        check_choice("scale", scale, get_args(prediction.Scale))
        return self._for_each_row(
            partial(prediction.predictions, scale=scale), data, random, unseen
        )

    def _for_each_row(
        self, answer: Callable[..., Any], data: Any, random: bool, unseen: NewGroups
    ) -> Any:
        check_choice("random", random, (True, False))
        check_choice("unseen", unseen, get_args(NewGroups))
        if data is None:
            frame = prediction.rows_used(self._fit)
            return answer(self._fit, self._fit.with_effects(frame) if random else frame)
        fit = replace(self._fit, new_groups=unseen if random else "ignored")
        levels: Unseen = "missing" if unseen == "missing" else "error"
        return prediction.for_each_row(answer, fit, data, levels)

    def residuals(self, type: ResidualType | None = None) -> pd.Series:
        """Return the residuals of the rows used, after their groups' effects.

        Parameters
        ----------
        type : {"response", "pearson", "deviance", "working"}, optional
            As in lme4, the default is "response" for `lmer` and "deviance" for `glmer`.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
        >>> float(model.residuals().std().round(1))
        6.1
        """
        check_choice("type", type, (*get_args(ResidualType), None))
        rows = self._fit.fitted_parts().whole("Listing the residuals")
        usual = "response" if self._fit.family.is_normal else "deviance"
        values = getattr(rows, f"{type or usual}_residuals")
        return pd.Series(values, rows.part.frame.row_labels(), name="residual")

    def variances(
        self, *, intervals: bool = False, level: float = 0.95, progress: bool | None = None
    ) -> TableResult:
        """Return the variances of the random effects and of the residuals, as lme4's VarCorr().

        Parameters
        ----------
        intervals : bool
            Add conf_low and conf_high for each standard deviation and correlation, by the profile
            likelihood. As in lme4, that is the likelihood of ML, also after REML.
        level : float
            Their confidence level.
        progress : bool, optional
            Force the progress bar on or off.

        Returns
        -------
        result
            group, term, other_term, variance, std_dev, correlation. The row of a pair of terms
            has their covariance and correlation, and no std_dev.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality")).variances()
         Groups   Name        Variance Std.Dev.
         Month    (Intercept) 43.816   6.6194
         Residual             38.131   6.1750
        """
        return variances.variances(self._fit, intervals, level, progress)

    def random_effects(self) -> pd.DataFrame:
        """Return how far each group lies from the fixed effects, as lme4's ranef() does.

        Returns
        -------
        DataFrame
            group, level, term, estimate, std_error. The error is the effect's standard deviation
            given the data, with the fixed effects and variances taken as known.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
        >>> model.random_effects().round(1).head(2)
           group level         term  estimate  std_error
        0  Month     5  (Intercept)     -10.8        1.1
        1  Month     6  (Intercept)       1.4        1.1
        """
        return variances.random_effects(self._fit)

    def anova(self, type: Literal[1, 2, 3] = 3, *, effect_sizes: bool = False) -> TableResult:
        """Test each fixed term: by F as lmerTest does, or for events and counts by Wald's test.

        Parameters
        ----------
        type : {1, 2, 3}
            Test a term after those before it; after all that do not contain it; or, as lmerTest
            does by default, after all others.
        effect_sizes : bool
            For `lmer`, add partial_eta_squared and partial_omega_squared, from each term's F and
            its degrees of freedom.

        Returns
        -------
        result
            By term: df, df_denominator, statistic, p_value, and for `lmer` also sum_sq.

        Notes
        -----
        As in R's effectsize package, η² is F·df / (F·df + df₂), and ω² is
        (F - 1)·df / (F·df + df₂ + 1), where df₂ is df_denominator.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality")).anova()
        Type III Analysis of Variance Table with Satterthwaite's method
             Sum Sq Mean Sq NumDF  DenDF F value    Pr(>F)
        Wind ...
        """
        return super().anova(type, effect_sizes=effect_sizes)

    def plot(self, *, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw three panels of the residuals, and a normal Q-Q plot of the groups' effects.

        `labels` gives words for columns, in place of the data's own labels.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
        >>> model.plot().savefig("residuals.png")
        """
        from statreg._models.mixed.plots import plot_residuals

        return plot_residuals(self._fit, Labels.of(self._fit.schema, labels))

    def plot_random_effects(
        self, level: float = 0.95, *, labels: Mapping[str, str] | None = None
    ) -> Figure:
        """Draw a caterpillar plot: each group's effect with its interval, in order of size.

        Parameters
        ----------
        level : float
            The confidence level.
        labels : dict, optional
            Words for columns, in place of the data's own labels.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
        >>> model.plot_random_effects().savefig("months.png")
        """
        from statreg._models.mixed.plots import plot_random_effects

        return plot_random_effects(self._fit, level, Labels.of(self._fit.schema, labels))

    def to_r(self) -> str:
        """Return R code that repeats the fit with lme4, on a data frame named data.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality")).to_r())
        # Expects the same data, under the same column names, in a data frame named data.
        library(lme4)
        library(lmerTest)  # for the degrees of freedom
        model <- lmer(Temp ~ Wind + (1 | Month), data = data)
        summary(model)
        """
        from statreg._models.regression.r_script import to_r

        fit, options, libraries = self._fit, {}, ["library(lme4)"]
        if not fit.family.is_normal:
            options["family"] = f'{fit.family.r_name}(link = "{fit.link.name}")'
        else:
            libraries.append("library(lmerTest)  # for the degrees of freedom")
            options |= {} if fit.reml else {"REML": "FALSE"}
        return to_r(fit, fit.in_r, options, *libraries)

    def _call(self) -> str:
        return f"{self._fit.in_r}({self.formula})"

    def _profile_limits(self, level: float) -> Floats:
        return variances.coefficient_limits(self._fit, level)

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.summary_blocks(self._fit)


class LinearMixedModel(MixedModel, Checkable):
    """A linear model with random effects, made by `lmer`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
    >>> float(model.glance()["icc"].round(2))
    0.53
    """

    _fit: LinearMixedFit

    def _second_opinion(self) -> Opinion:
        from statreg._models.mixed.crosscheck import second_opinion

        return second_opinion(self._fit)


class GeneralizedMixedModel(MixedModel, Classifier):
    """A mixed model of events or counts, made by `glmer`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> air = sr.datasets.load("airquality")
    >>> model = sr.glmer("Temp > 80 ~ Wind + (1 | Month)", air, family="binomial")
    >>> model.confusion().to_frame().shape
    (2, 2)
    """

    def predict_proba(
        self, data: Any = None, *, random: bool = True, unseen: NewGroups = "error"
    ) -> pd.DataFrame:
        """Return each row's probabilities, with a column for each of the two classes.

        Parameters
        ----------
        data, random, unseen
            As in `predict`.

        Examples
        --------
        >>> import statreg as sr
        >>> air = sr.datasets.load("airquality")
        >>> model = sr.glmer("Temp > 80 ~ Wind + (1 | Month)", air, family="binomial")
        >>> model.predict_proba({"Wind": [10], "Month": [7]}).round(2)
           False  True
        0   0.13  0.87
        """
        self._require_classes("predict_proba()")
        return self._for_each_row(prediction.probabilities, data, random, unseen)
