"""coxph, and the public class of Cox's model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd

from statreg._arrays import Floats
from statreg._contract.options import Options
from statreg._design import Labels, ModelFrame, Request, Unseen
from statreg._document.blocks import Block
from statreg._errors import check_choice, warn
from statreg._inference import prediction
from statreg._models.cox import summary
from statreg._models.cox.record import CoxFit, fit_cox
from statreg._models.likelihood.model import LikelihoodModel
from statreg._models.one_predictor import OnePredictor
from statreg._models.survival.risk_sets import checked_times

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from statreg._models.crosscheck import Opinion
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis

Ties = Literal["efron", "breslow"]


def coxph(
    formula: str,
    data: Any,
    *,
    ties: Ties = "efron",
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    vcov: Literal["classical", "HC0"] | None = None,
    cluster: Any = None,
    variables: Mapping[str, Any] | None = None,
    tol: float = 1e-7,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> CoxModel:
    """Fit Cox's model of proportional hazards, as the survival package's coxph() does in R.

    Parameters
    ----------
    formula : str
        Such as "Surv(time, event) ~ age + strata(site)". The event is coded as 0 and 1, as 1 and
        2, or as false and true, where the second value is the event. Surv(start, stop, event) is
        for late entry, and for predictors that change.
    data : frame
        As in `fit`, but in memory.
    ties : {"efron", "breslow"}
        How events at the same time are treated.
    vcov : {"classical", "HC0"}, optional
        "HC0" is R's robust = TRUE. As in R, it is the default where weights are not whole.
    weights, subset, contrasts, cluster, variables, tol, n_jobs, progress
        As in `fit`.

    Returns
    -------
    CoxModel

    Notes
    -----
    As in R, BIC takes the number of events as the sample size.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars"))
    >>> model.tidy(exponentiate=True).estimate.round(2).to_dict()
    {'wt': 0.38}
    """
    check_choice("ties", ties, get_args(Ties))
    options = Options.of(contrasts, vcov, cluster, None, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    result = fit_cox(request, options, ties, usual_errors=vcov is None)
    warn(result.notes)
    return CoxModel(result)


class CoxModel(LikelihoodModel, OnePredictor):
    """A model of proportional hazards, made by `coxph`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> float(sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars")).glance()["events"])
    13.0
    """

    _fit: CoxFit

    def predict(
        self, data: Any = None, *, scale: prediction.Scale = "response", unseen: Unseen = "error"
    ) -> pd.Series:
        """Predict each row's hazard, relative to a row with mean numbers and reference levels.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used. A Dask frame gives a lazy Dask Series.
        scale : {"response", "link"}
            The relative hazard, R's "risk"; or its logarithm, which is R's default.
        unseen : {"error", "missing"}
            Refuse a level that the model was not fitted on, or give its rows NaN, with a warning.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars"))
        >>> model.predict({"wt": [2.5, 3.5]}).round(2).tolist()
        [2.01, 0.76]
        """
        check_choice("scale", scale, get_args(prediction.Scale))
        answer = partial(prediction.predictions, scale=scale)
        return prediction.for_each_row(answer, self._fit, data, unseen)

    def predict_survival(self, data: Any, times: Any, *, unseen: Unseen = "error") -> pd.DataFrame:
        """Predict each row's chance of being without the event, with a column for each time.

        It is NaN beyond the last time that the row's stratum was observed.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars"))
        >>> model.predict_survival({"wt": [2.5]}, [17, 19]).round(2)
           17.0  19.0
        0  0.75  0.47
        """
        answer = partial(_survival, checked_times(times))
        return prediction.for_each_row(answer, self._fit, data, unseen)

    def diagnose(self) -> Diagnosis:
        """Test that each term's hazard ratio is the same at all times, as R's cox.zph() does.

        Returns
        -------
        result
            statistic and p_value for proportional_hazards, and then for each term. Its `notes` say
            what to do about a problem.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars"))
        >>> model.diagnose().to_frame().index.tolist()
        ['proportional_hazards', 'proportional_hazards: wt']
        """
        return self._fit.diagnose()

    def plot(self, *, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw each coefficient over time, through its scaled Schoenfeld residuals.

        Under proportional hazards, the curve stays near the dashed line of the estimate.

        As in R, a spline term has one panel, which shows the multiple of its fitted curve.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars"))
        >>> model.plot().savefig("hazards.png")
        """
        from statreg._models.cox.proportional import plot

        return plot(self._fit, Labels.of(self._fit.schema, labels))

    def to_sql(self) -> str:
        """Return one SQL expression for the relative hazard that `predict` gives.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.coxph("Surv(qsec, am) ~ wt", sr.datasets.load("mtcars")).to_sql())
        EXP(
        3.13...E0
        + (-0.974...E0) * CAST("wt" AS DOUBLE PRECISION)
        )
        """
        from statreg._inference.sql.prediction import write_sql

        return write_sql(self._fit)

    def to_r(self) -> str:
        from statreg._models.cox.elsewhere import to_r

        return to_r(self._fit)

    def _call(self) -> str:
        return summary.call_text(self._fit)

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.summary_blocks(self._fit)

    def _second_opinion(self) -> Opinion:
        from statreg._models.cox.elsewhere import second_opinion

        return second_opinion(self._fit)


def _survival(times: Floats, fit: CoxFit, frame: ModelFrame) -> pd.DataFrame:
    return pd.DataFrame(fit.survival(frame, times), frame.index, times)
