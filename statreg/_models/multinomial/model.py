"""multinom, and the public class of a model of unordered classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from statreg._contract.options import Options, Vcov
from statreg._design import Request
from statreg._document.blocks import Block
from statreg._errors import warn
from statreg._models.likelihood.model import ClassModel
from statreg._models.multinomial import summary
from statreg._models.multinomial.record import MultinomialFit, fit_multinomial
from statreg._models.summary import call_text

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion
    from statreg._models.likelihood.crosscheck import Answer, Rows


def multinom(
    formula: str,
    data: Any,
    *,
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
) -> MultinomialModel:
    """Fit a logistic model of unordered classes, such as choices, as nnet's multinom() does in R.

    Each class is compared with the first, and its coefficients are named as in "High:age".

    Parameters
    ----------
    formula : str
        An R formula. Each value of the response is a class.
    data : frame
        As in `fit`.
    weights : str or array, optional
        As in R, they count rows.
    vcov : {"classical", "HC0", "HC1", "HAC"}, optional
        The kind of standard error.
    subset, contrasts, cluster, lags, variables, tol, n_jobs, progress
        As in `fit`.

    Returns
    -------
    MultinomialModel

    Notes
    -----
    The model can have at most 5,000 coefficients. It takes no offset, and no matrix of counts as
    its response.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.multinom("Species ~ Sepal.Width", sr.datasets.load("iris")).coef.round(2).to_dict()
    {'versicolor:(Intercept)': 18.86, 'versicolor:Sepal.Width': -6.12,
     'virginica:(Intercept)': 13.0, 'virginica:Sepal.Width': -4.08}
    """
    options = Options.of(contrasts, vcov, cluster, lags, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    result = fit_multinomial(request, options)
    warn(result.notes)
    return MultinomialModel(result)


class MultinomialModel(ClassModel):
    """A model of unordered classes, made by `multinom`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> round(sr.multinom("Species ~ Sepal.Width", sr.datasets.load("iris")).deviance, 2)
    252.54
    """

    _fit: MultinomialFit

    def __repr__(self) -> str:
        return summary.brief(self._fit, self._call())

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        options = {"Hess": "TRUE", "trace": "FALSE", "reltol": "1e-15", "maxit": "5000"}
        return to_r(self._fit, "nnet::multinom", options | {"MaxNWts": "100000"})

    def _call(self) -> str:
        return call_text(self._fit, "multinom")

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.summary_blocks(self._fit, self._call())

    def _second_opinion(self) -> Opinion:
        from statreg._models.likelihood.crosscheck import second_opinion

        return second_opinion(self._fit, _in_statsmodels, 1e-6)


def _in_statsmodels(rows: Rows) -> Answer:
    from statsmodels.discrete.discrete_model import MNLogit

    from statreg._models.likelihood.crosscheck import Answer

    model = MNLogit(rows.part.response[rows.taken], rows.columns)
    results = model.fit(maxiter=100, disp=False)
    parameters = results.params.ravel(order="F")
    scores = partial(model.score_obs, parameters)
    return Answer(parameters, results.normalized_cov_params, results.llf, scores)
