"""The functions that users call to fit a regression."""

from collections.abc import Mapping
from typing import Any

from statreg._contract.options import Options, Vcov
from statreg._design import Request
from statreg._errors import Caution, StatregError, warn
from statreg._models.dispatch import glm_fit, linear_fit
from statreg._models.each import requests_by_name
from statreg._models.glm.model import GeneralizedLinearModel
from statreg._models.linear.model import LinearModel
from statreg._models.regression.families import FamilyName, LinkName, family_of


def fit(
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
) -> LinearModel:
    """Fit a linear model by least squares, as R's lm() does.

    Parameters
    ----------
    formula : str
        An R formula, such as "y ~ x * group". As in fixest, "y ~ x | firm + year" absorbs fixed
        effects, and "y ~ x | price ~ tax" instruments price by tax.
    data : frame
        A pandas, polars, Arrow or Dask frame, or a dict of arrays. Rows that miss a value which
        the model needs are dropped, and counted in a note.
    weights : str or array, optional
        A column name, an R expression, or one weight for each row.
    subset : str or array, optional
        The rows to use: a column name, an R condition, or one boolean for each row.
    contrasts : dict, optional
        "treatment", "sum", "helmert" or "poly" for each factor named.
    vcov : {"classical", "HC0", "HC1", "HC2", "HC3", "HC4", "HAC"}, optional
        The kind of standard error, which every later table and test follows.
    cluster : str, array, or a list of two, optional
        Groupings for clustered standard errors, in place of `vcov`.
    lags : int, optional
        The lags of Newey-West ("HAC") errors; by default 4 (n/100)^(2/9), rounded down.
    variables : dict, optional
        Values for names in the formula that are not columns.
    tol : float
        A column is aliased when less than this share of its norm is left after the earlier ones.
    n_jobs : int, optional
        The most threads to use; by default one for each core.
    progress : bool, optional
        Force the progress bar on or off. By default, long work shows one on a terminal.

    Returns
    -------
    LinearModel

    Raises
    ------
    FormulaError
        If the formula cannot be read, or names something that does not exist.
    DataError
        If the data cannot give this model.

    Notes
    -----
    With absorbed effects, `crosscheck` refits with dummies, for up to 2,000 levels.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars"))
    Call:
    lm(formula = mpg ~ wt + factor(cyl))
    <BLANKLINE>
    Coefficients:
     (Intercept)            wt  factor(cyl)6  factor(cyl)8
          33.991        -3.206        -4.256        -6.071
    """
    options = Options.of(contrasts, vcov, cluster, lags, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    result = linear_fit(request, options)
    warn(result.notes)
    return LinearModel(result)


lm = fit  # R's name


def glm(
    formula: str,
    data: Any,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    start: Any = None,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    vcov: Vcov | None = None,
    cluster: Any = None,
    lags: int | None = None,
    variables: Mapping[str, Any] | None = None,
    tol: float = 1e-11,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> GeneralizedLinearModel:
    """Fit a generalized linear model, as R's glm() does.

    Parameters
    ----------
    formula : str
        An R formula. A binomial response is 0/1, logical, text or a factor (its first level is
        failure), a proportion with the trials as `weights`, or cbind(successes, failures).
        "y ~ x | firm + year" absorbs fixed effects.
    data : frame
        As in `fit`.
    family : str
        "gaussian", "binomial", "poisson", "gamma", "inverse_gaussian", "quasibinomial",
        "quasipoisson" or "negative_binomial". R's spellings "Gamma" and "inverse.gaussian" work
        too.
    link : str, optional
        "identity", "log", "logit", "probit", "cauchit", "cloglog", "inverse", "sqrt" or "1/mu^2";
        by default the family's own, as in R.
    start : list or dict, optional
        A first guess for each coefficient. By default the fit starts as R's does, or from the mean
        response where R's first step gives impossible means.
    weights, subset, contrasts, vcov, cluster, lags, variables, tol, n_jobs, progress
        As in `fit`. The default of `tol` is that of R's glm().

    Returns
    -------
    GeneralizedLinearModel

    Notes
    -----
    `to_r` passes the start on to R. With a start, a Gaussian log link also allows zeros in the
    response.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.glm("am ~ wt", sr.datasets.load("mtcars"), family="binomial")
    >>> model.coef.round(3).to_dict()
    {'(Intercept)': 12.04, 'wt': -4.024}
    """
    distribution = family_of(family, link, has_start=start is not None)
    options = Options.of(contrasts, vcov, cluster, lags, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    result = glm_fit(request, options, distribution, start)
    warn(result.notes)
    return GeneralizedLinearModel(result)


def fit_each(
    formula: str,
    data: Any,
    *,
    by: str | None = None,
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
) -> dict[str, LinearModel]:
    """Fit one linear model for each response in cbind(), or for each group of rows.

    Parameters
    ----------
    formula : str
        An R formula. As in R, the responses in cbind(a, b) share the rows that are complete in all.
    data : frame
        As in `fit`.
    by : str, optional
        A column. Each of its values gets a model of its own rows, as if they were all the data.
    weights, subset, contrasts, vcov, cluster, lags, variables, tol, n_jobs, progress
        As in `fit`.

    Returns
    -------
    dict of LinearModel
        By response or by group; with both, by "group: response".

    Examples
    --------
    >>> import statreg as sr
    >>> models = sr.fit_each("mpg ~ wt", sr.datasets.load("mtcars"), by="cyl")
    >>> {name: round(float(model.coef["wt"]), 2) for name, model in models.items()}
    {'4': -5.65, '6': -2.78, '8': -2.19}
    """
    options = Options.of(contrasts, vcov, cluster, lags, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, cluster, variables, progress)
    models = {}
    for name, own in requests_by_name(request, by).items():
        try:
            result = linear_fit(own, options)
        except StatregError as error:
            raise type(error)(f"In the model for {name}: {error}") from None
        cautions = (note for note in result.notes if isinstance(note, Caution))
        warn(Caution(code, f"In the model for {name}: {message}") for code, message in cautions)
        models[name] = LinearModel(result)
    return models
