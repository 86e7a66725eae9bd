"""polr, and the public class of a model of ordered classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from statreg._contract.options import Options, Vcov
from statreg._design import Request
from statreg._document.blocks import Block
from statreg._errors import check_choice, warn
from statreg._inference.tidy import tidy_frame
from statreg._models.likelihood.model import ClassModel
from statreg._models.one_predictor import OnePredictor
from statreg._models.ordered import summary
from statreg._models.ordered.likelihood import DISTRIBUTIONS
from statreg._models.ordered.record import OrderedFit, fit_ordered

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis


def polr(
    formula: str,
    data: Any,
    *,
    link: Literal["logit", "probit", "cloglog"] = "logit",
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    vcov: Vcov | None = None,
    cluster: Any = None,
    lags: int | None = None,
    variables: Mapping[str, Any] | None = None,
    tol: float = 1e-7,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> OrderedModel:
    """Fit a model of ordered classes, such as ratings, as MASS's polr() does in R.

    A positive coefficient favours the higher classes.

    Parameters
    ----------
    formula : str
        An R formula. The response is a Categorical, numbers, or ordered(y, levels = c(...)).
    data : frame
        As in `fit`.
    link : {"logit", "probit", "cloglog"}
        With "logit", the odds of a higher class are proportional.
    weights : str or array, optional
        As in R, they count rows.
    vcov : {"classical", "HC0", "HC1", "HAC"}, optional
        The kind of standard error.
    subset, contrasts, cluster, lags, variables, tol, n_jobs, progress
        As in `fit`.

    Returns
    -------
    OrderedModel

    Notes
    -----
    The advice of `diagnose` names a term whose p-value is below 0.025 divided by the number of
    terms. If the overall p-value is below 0.025, it names at least the term with the clearest
    departure.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.polr("gear ~ wt", sr.datasets.load("mtcars")).coef.round(3).to_dict()
    {'wt': -1.831}
    """
    check_choice("link", link, DISTRIBUTIONS)
    options = Options.of(contrasts, vcov, cluster, lags, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    result = fit_ordered(request, options, link)
    warn(result.notes)
    return OrderedModel(result)


class OrderedModel(ClassModel, OnePredictor):
    """A model of ordered classes, made by `polr`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.polr("gear ~ wt", sr.datasets.load("mtcars")).predict({"wt": [2, 4]}).tolist()
    [4, 3]
    """

    _fit: OrderedFit
    _usual_intervals = "profile"

    def __repr__(self) -> str:
        return summary.brief(self._fit)

    def cutpoints(self, level: float = 0.95) -> pd.DataFrame:
        """Return the cutpoints between the classes, R's intercepts, with the columns of `tidy`.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.polr("gear ~ wt", sr.datasets.load("mtcars")).cutpoints().index.tolist()
        ['3|4', '4|5']
        """
        fit = self._fit
        index = pd.Index(fit.names, name="term")
        return tidy_frame(fit.estimates.coefficients(), level, index).iloc[fit.cuts]

    def diagnose(self) -> Diagnosis:
        """Test that each term has the same effect at all cutpoints.

        Returns
        -------
        result
            statistic and p_value for proportional_odds, and then for each term. Its `notes` say
            what to do about a problem.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.polr("gear ~ wt", sr.datasets.load("mtcars")).diagnose().to_frame().index.tolist()
        ['proportional_odds', 'proportional_odds: wt']
        """
        return self._fit.diagnose()

    def to_r(self) -> str:
        from statreg._models.ordered.elsewhere import to_r

        return to_r(self._fit)

    def _call(self) -> str:
        return summary.call_text(self._fit)

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.summary_blocks(self._fit)

    def _second_opinion(self) -> Opinion:
        from statreg._models.ordered.elsewhere import second_opinion

        return second_opinion(self._fit)
