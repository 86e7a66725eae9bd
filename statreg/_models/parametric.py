"""The public methods of every model that has coefficients."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._design import Labels, design_of
from statreg._document.blocks import Block
from statreg._document.result import TableResult
from statreg._errors import Caution, check_choice, listing, warn
from statreg._inference.tidy import term_index, tidy
from statreg._models.choice import Choice
from statreg._models.meaning import Meaning
from statreg._models.summary import Summary, brief

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class ParametricModel(Meaning, Choice, ABC):
    _fit: Parametric
    _usual_intervals: ClassVar[str] = "profile"

    @abstractmethod
    def _call(self) -> str:
        """Spell the call as R prints it."""

    @abstractmethod
    def _summary_blocks(self) -> Iterable[Block]:
        """Give R's summary, up to the notes."""

    @abstractmethod
    def _profile_limits(self, level: float) -> Floats:
        """Give two limits for each parameter, from the profile likelihood."""

    def __repr__(self) -> str:
        return brief(self._fit, self._call())

    @property
    def coef(self) -> pd.Series:
        """The coefficients by name. An aliased one is NaN."""
        values = self._fit.estimates.values[self._fit.shown]
        return pd.Series(values, term_index(self._fit), name="estimate", copy=True)

    @property
    def fitted(self) -> pd.Series:
        """The fitted means of the rows used, by the data's index."""
        frame = self._fit.training.frames.whole("Listing the fitted values")
        return pd.Series(self._fit.predict(frame), frame.row_labels(), name="fitted")

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self._fit.df_residual

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood. A quasi family has none, and gives NaN."""
        return self._fit.log_likelihood

    @property
    def aic(self) -> float:
        """Akaike's criterion. As in R, an estimated variance counts as a parameter."""
        return self._fit.criterion(2)

    @property
    def bic(self) -> float:
        """Schwarz's Bayesian criterion.

        As in R, its sample size is the sum of the weights for `polr` and `multinom`, and the number
        of events for Cox's model.
        """
        return self._fit.bic

    def summary(self) -> Summary:
        """Return R's summary, followed by the notes.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).summary())
        Call:
        lm(formula = mpg ~ wt)
        ...
                    Estimate Std. Error t value Pr(>|t|)
        (Intercept)  37.2851     1.8776  19.858  < 2e-16 ***
        wt           -5.3445     0.5591  -9.559 1.29e-10 ***
        ...
        """
        return Summary(self._fit, self._summary_blocks())

    def tidy(
        self, level: float = 0.95, *, exponentiate: bool = False, standardize: bool = False
    ) -> pd.DataFrame:
        """Return the coefficient table, with Wald intervals.

        Parameters
        ----------
        level : float
            The confidence level.
        exponentiate : bool
            Give estimates and intervals as odds or rate ratios. As in broom, std_error stays
            that of the logarithm.
        standardize : bool
            Give each coefficient per standard deviation of its design column, dummies included;
            for least squares, in standard deviations of the response.

        Returns
        -------
        DataFrame
            By term: estimate, std_error, statistic, p_value, conf_low, conf_high.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).tidy().round(2)
                     estimate  std_error  statistic  p_value  conf_low  conf_high
        term
        (Intercept)     37.29       1.88      19.86      0.0     33.45      41.12
        wt              -5.34       0.56      -9.56      0.0     -6.49      -4.20
        """
        return tidy(self._fit, level, exponentiate, standardize)

    def glance(self) -> pd.Series:
        """Return the figures of the whole fit, and the statistic and p-value of the overall test.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).glance()[["r_squared", "aic"]].round(2)
        r_squared      0.75
        aic          166.03
        dtype: float64
        """
        return pd.Series(self._fit.statistics(), dtype=float)

    def vcov(self) -> pd.DataFrame:
        """Return the covariance of the coefficients, of the kind chosen for this model.

        Examples
        --------
        >>> import statreg as sr
        >>> float(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).vcov().loc["wt", "wt"].round(4))
        0.3126
        """
        names, shown = term_index(self._fit), self._fit.shown
        return pd.DataFrame(
            self._fit.estimates.covariance()[shown, shown], names, names.rename(None)
        )

    def model_matrix(self) -> pd.DataFrame:
        """Return the design matrix of the rows used.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ factor(am)", sr.datasets.load("mtcars")).model_matrix().head(1)
                   (Intercept)  factor(am)1
        Mazda RX4          1.0          1.0
        """
        frame, layout = self._fit.training.frames.whole("The model matrix"), self._fit.layout
        columns = design_of(layout, frame, 1).block(slice(None)).T
        return pd.DataFrame(columns, frame.row_labels(), list(layout.names), copy=False).iloc[
            :, self._fit.shown
        ]

    def confint(
        self, level: float = 0.95, *, method: Literal["wald", "profile"] | None = None
    ) -> pd.DataFrame:
        """Return confidence intervals for the coefficients.

        Parameters
        ----------
        level : float
            The confidence level.
        method : {"wald", "profile"}, optional
            As in R, the default is "profile", but "wald" for `multinom`, `coxph` and any model with
            robust errors. For least squares, the two are the same.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).confint(level=0.9).round(2)
                     conf_low  conf_high
        term
        (Intercept)     34.10      40.47
        wt              -6.29      -4.40
        """
        check_choice("method", method, ("wald", "profile", None))
        table, errors = (
            tidy(self._fit, level)[["conf_low", "conf_high"]],
            self._fit.estimates.errors,
        )
        if method == "profile" and not errors.is_classical:
            message = (
                "Profile intervals are classical, and do not use the model's standard errors "
                f'({errors.name()}). Those of method="wald" do.'
            )
            warn([Caution("classical_intervals", message)])
        elif (method or self._usual_intervals) == "wald" or not errors.is_classical:
            return table
        limits = self._profile_limits(level)[self._fit.shown]
        if len(lost := table.index[np.isnan(limits).any(axis=1) & table.notna().all(axis=1)]):
            message = (
                f"A profile limit of {listing(lost)} is NaN, because the model cannot be fitted "
                "that far from its estimate, as under separation or at the edge of a link's range."
            )
            warn([Caution("profile_failed", message)])
        return pd.DataFrame(limits, table.index, table.columns)

    def anova(self, type: Literal[1, 2, 3] = 1, *, effect_sizes: bool = False) -> TableResult:
        """Test each term, by analysis of variance or, for a GLM, of deviance.

        Parameters
        ----------
        type : {1, 2, 3}
            Test a term after those before it, as R's anova() does; after all that do not contain
            it; or after all others, with factors coded to sum to zero. Types 2 and 3 follow the
            model's standard errors, and type 1 is always classical.
        effect_sizes : bool
            Add partial_eta_squared and partial_omega_squared, for least squares.

        Returns
        -------
        result
            By term, then Residuals: df, sum_sq (for a GLM, deviance), statistic, p_value.

        Notes
        -----
        Partial η² is SS / (SS + RSS). Partial ω² is (SS - df·MSE) / (SS + (n - df)·MSE), which is
        negative where F is below 1.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars")).anova(type=2)
        Anova Table (Type II tests)
        <BLANKLINE>
        Response: mpg
                     Sum Sq Df F value   Pr(>F)
        wt          118.204  1 18.0801 0.000213 ***
        factor(cyl)  95.263  2  7.2856 0.002835 **
        Residuals   183.059 28
        ...
        """
        from statreg._inference import terms

        return terms.anova(self._fit, type, effect_sizes)

    def test(self, hypotheses: str | Sequence[str]) -> TableResult:
        """Test linear hypotheses jointly, as car's linearHypothesis() does.

        Parameters
        ----------
        hypotheses : str or list of str
            Equations in the coefficients' names, such as "hp = disp" or "2*wt + disp = -7".

        Returns
        -------
        result
            One row: df, statistic, p_value. The statistic is F where the summary has t values,
            and chi-squared where it has z values.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + hp + disp", sr.datasets.load("mtcars"))
        >>> model.test(["hp = disp"]).to_frame().round(3)
                       df  statistic  p_value
        hypothesis
        hp - disp = 0   1      2.411    0.132
        """
        from statreg._inference import hypotheses as linear_hypotheses

        return linear_hypotheses.test(self._fit, hypotheses)

    def plot_coef(
        self,
        level: float = 0.95,
        *,
        exponentiate: bool = False,
        standardize: bool = False,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw the estimates and intervals of `tidy`, without the intercept.

        Parameters
        ----------
        level, exponentiate, standardize
            As in `tidy`.
        labels : dict, optional
            Words for columns and levels, in place of the data's own labels.
        ax : matplotlib Axes, optional
            Where to draw; by default a new figure.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.glm("am ~ wt", sr.datasets.load("mtcars"), family="binomial")
        >>> model.plot_coef(exponentiate=True).savefig("odds-ratios.png")
        """
        from statreg._inference.plots.coefficients import plot_coef

        words = Labels.of(self._fit.schema, labels)
        return plot_coef(self._fit, level, exponentiate, standardize, words, ax)

    @abstractmethod
    def to_r(self) -> str:
        """Return R code that repeats the fit, level order included, on a data frame named data.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.fit("mpg ~ wt", sr.datasets.load("mtcars"), weights="carb").to_r())
        # Expects the same data, under the same column names, in a data frame named data.
        model <- lm(mpg ~ wt, data = data, weights = carb)
        summary(model)
        """
