"""The public methods that linear and generalized linear models share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

import pandas as pd

from statreg._design import Labels, Unseen
from statreg._document.blocks import Block
from statreg._document.result import TableResult
from statreg._errors import check_choice
from statreg._models.checkable import Checkable
from statreg._models.one_predictor import OneMean
from statreg._models.parametric import ParametricModel
from statreg._models.regression.intervals import predict_interval
from statreg._models.regression.record import Regression
from statreg._models.robust import Robust

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from statreg._models.crosscheck import Opinion
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis

ResidualType = Literal["response", "pearson", "deviance", "working"]
IntervalKind = Literal["confidence", "prediction"]


class RegressionModel(ParametricModel, OneMean, Robust, Checkable):
    _fit: Regression
    _usual_residuals: ClassVar[ResidualType]

    @property
    def deviance(self) -> float:
        """The residual deviance; for least squares, the weighted sum of squared residuals."""
        return self._fit.deviance

    def residuals(self, type: ResidualType | None = None) -> pd.Series:
        """Return the residuals of the rows used.

        Parameters
        ----------
        type : {"response", "pearson", "deviance", "working"}, optional
            As in R, the default is "response" for least squares and "deviance" for a GLM.

        Examples
        --------
        >>> import statreg as sr
        >>> float(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).residuals()["Valiant"].round(3))
        -0.693
        """
        check_choice("type", type, (*get_args(ResidualType), None))
        rows = self._fit.fitted_rows("Listing the residuals")
        values = getattr(rows, f"{type or self._usual_residuals}_residuals")
        return pd.Series(values, rows.part.frame.row_labels(), name="residual")

    def fixed_effects(self) -> pd.DataFrame:
        """Return the effects that "y ~ x | g" absorbs, on the scale of the linear predictor.

        As in fixest, the first factor's effects hold the intercept, and each further factor's are
        measured from its first level.

        Returns
        -------
        DataFrame
            A row for each level: factor, level, estimate.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt | cyl + am", sr.datasets.load("mtcars")).fixed_effects().round(2)
          factor level  estimate
        0    cyl     4     33.75
        1    cyl     6     29.50
        2    cyl     8     27.67
        3     am     0      0.00
        4     am     1      0.15
        """
        return self._fit.fixed_effects()

    def to_sql(self) -> str:
        """Return one SQL expression that predicts as ``predict(data, unseen="missing")`` does.

        It is NULL where a predictor is missing or infinite, or has a level that is new.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).to_sql())  # doctest: +ELLIPSIS
        37.28512616734...E0
        + (-5.34447157272...E0) * CAST("wt" AS DOUBLE PRECISION)
        """
        from statreg._inference.sql.prediction import write_sql

        return write_sql(self._fit)

    def predict_interval(
        self,
        data: Any = None,
        *,
        kind: IntervalKind = "confidence",
        level: float = 0.95,
        weights: Any = None,
        unseen: Unseen = "error",
    ) -> pd.DataFrame:
        """Predict with intervals, on the response's scale, one row for each row of `data`.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used, with their own weights.
        kind : {"confidence", "prediction"}
            An interval for the mean, or for one new observation.
        level : float
            The confidence level.
        weights : number, str or array, optional
            The weights of the new observations, for prediction intervals; by default 1.
        unseen : {"error", "missing"}
            As in `predict`.

        Returns
        -------
        DataFrame
            fit, lower, upper, and the std_error of the fit.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
        >>> model.predict_interval({"wt": [3.0]}, kind="prediction").round(2)
             fit  lower  upper  std_error
        0  21.25  14.93  27.57       0.55
        """
        check_choice("kind", kind, get_args(IntervalKind))
        return predict_interval(self._fit, data, kind == "prediction", level, weights, unseen)

    def cross_validate(
        self, folds: int = 10, *, seed: int = 0, progress: bool | None = None
    ) -> TableResult:
        """Refit without each fold of the rows in turn, and score the predictions for that fold.

        Parameters
        ----------
        folds : int
            From 2 up to `nobs`, which leaves out one row at a time.
        seed : int
            Decides the folds. Models on the same rows get the same folds.
        progress : bool, optional
            Force the progress bar on or off.

        Returns
        -------
        result
            By fold: nobs, rmse, mae, and the score as `score` gives it.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
        >>> model.cross_validate(folds=4).to_frame().nobs.tolist()
        [8, 8, 8, 8]
        """
        from statreg._models.regression.diagnostics.cross_validation import cross_validate

        return cross_validate(self._fit, folds, seed, progress)

    def influence(self) -> pd.DataFrame:
        """Return hat, cooks_distance, rstandard, rstudent and dffits for each row, as R does.

        Rows of weight zero are left out. A row whose hat is 1 has NaN for the rest.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).influence().cooks_distance.idxmax()
        'Chrysler Imperial'
        """
        from statreg._models.regression.diagnostics.influence import influence_table

        self._fit.require_plain("The leverage of a row")
        return influence_table(self._fit)

    def dfbetas(self) -> pd.DataFrame:
        """Return how far each row moves each coefficient, in classical standard errors, as R does.

        Aliased coefficients and rows of weight zero are left out. A coefficient that one row
        decides alone is NaN in that row.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).dfbetas().round(2).nlargest(1, "wt")
                           (Intercept)    wt
        Chrysler Imperial        -0.83  1.01
        """
        from statreg._models.regression.diagnostics.influence import dfbetas

        self._fit.require_plain("The influence of a row")
        return dfbetas(self._fit)

    def vif(self) -> TableResult:
        """Return each term's generalized variance inflation factor, gvif, and its df.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars")).vif().to_frame().round(2)
                     gvif  df
        term
        wt           2.58   1
        factor(cyl)  2.58   2
        """
        from statreg._models.regression.diagnostics.vif import vif

        return vif(self._fit)

    def diagnose(self) -> Diagnosis:
        """Run the usual tests on the residuals, and say what to do about each problem.

        A problem must be both clear and large enough to matter. A curve in a numeric term,
        influential rows and collinear terms count too. Two-stage least squares has its
        instruments tested instead.

        Returns
        -------
        result
            statistic and p_value for breusch_pagan, shapiro_wilk, reset and durbin_watson, NaN
            where a test does not apply; for a binomial or Poisson model also dispersion. With
            instruments, the rows are weak_instruments, wu_hausman and sargan. Its `notes`
            hold one note for each problem.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt + hp", sr.datasets.load("mtcars"))
        >>> [note.code for note in model.diagnose().notes]
        ['curvature']
        """
        return self._fit.diagnosis()

    def plot(self, *, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw R's four diagnostic panels, with the three most extreme rows labelled in each.

        A response of zeros and ones gets binned residuals and observed rates. `labels` gives
        words for the response.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).plot().savefig("residuals.png")
        """
        from statreg._models.regression.diagnostics.panels import plot_residuals

        self._fit.require_plain("The leverage of a row, which these panels show,")
        return plot_residuals(self._fit, Labels.of(self._fit.schema, labels))

    def to_statsmodels(self) -> Any:
        """Return statsmodels' fitted results for the same design and kind of standard error.

        Aliased columns and rows of weight zero are left out.

        Examples
        --------
        >>> import statreg as sr
        >>> results = sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).to_statsmodels()
        >>> results.params.round(3).to_dict()
        {'(Intercept)': 37.285, 'wt': -5.344}
        """
        return self._fit.to_statsmodels()

    def to_r(self) -> str:
        return self._fit.to_r()

    def _call(self) -> str:
        return self._fit.call()

    def _summary_blocks(self) -> Iterable[Block]:
        return self._fit.printout()

    def _second_opinion(self) -> Opinion:
        return self._fit.second_opinion()
