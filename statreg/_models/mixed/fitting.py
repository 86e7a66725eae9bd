"""The functions that users call to fit a mixed model."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from statreg._contract import Options
from statreg._design import Request
from statreg._errors import StatregError, check_choice, warn
from statreg._models.mixed.generalized import fit_glmer
from statreg._models.mixed.linear import fit_lmer
from statreg._models.mixed.model import GeneralizedMixedModel, LinearMixedModel
from statreg._models.regression.families import FamilyName, LinkName, family_of

MixedFamily = Literal["binomial", "poisson"]


def lmer(
    formula: str,
    data: Any,
    *,
    reml: bool = True,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    variables: Mapping[str, Any] | None = None,
    tol: float = 1e-7,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> LinearMixedModel:
    """Fit a linear mixed model, as lme4's lmer() does, with lmerTest's degrees of freedom.

    Parameters
    ----------
    formula : str
        An R formula with random terms: (1 | g) gives each group of g its own intercept, (x | g)
        also its own slope, and (x || g) both without a correlation. (1 | a/b) nests b in a.
    data : frame
        A pandas, polars, Arrow or Dask frame, or a dict of arrays. Rows that miss a value which
        the model needs are dropped, and counted in a note.
    reml : bool
        Estimate the variances by restricted maximum likelihood, or else by maximum likelihood.
    weights, subset, contrasts, variables, tol, n_jobs, progress
        As in `fit`. A row's residual variance is in inverse proportion to its weight.

    Notes
    -----
    The ICC and R² of `glance` average a random slope's variance over the rows.

    `crosscheck` uses statsmodels' MixedLM, which allows correlated effects only for a grouping in
    which all the others are nested.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
    >>> model.tidy()[["estimate", "std_error", "df"]].round(2)
                 estimate  std_error      df
    term
    (Intercept)     85.43       3.35    6.14
    Wind            -0.76       0.15  147.72
    """
    check_choice("reml", reml, (True, False))
    options = Options.of(contrasts, None, None, None, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, None, variables, progress)
    result = fit_lmer(request, options, bool(reml))
    warn(result.notes)
    return LinearMixedModel(result)


def glmer(
    formula: str,
    data: Any,
    *,
    family: MixedFamily,
    link: LinkName | None = None,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    variables: Mapping[str, Any] | None = None,
    tol: float = 1e-11,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> GeneralizedMixedModel:
    """Fit a mixed model for events or counts by Laplace's approximation, as lme4's glmer() does.

    Parameters
    ----------
    formula : str
        An R formula with random terms, as in `lmer`, and a response as in `glm`.
    data : frame
        A pandas, polars or Arrow frame, or a dict of arrays.
    family : {"binomial", "poisson"}
        The response's distribution, given the groups' effects.
    link : str, optional
        As in `glm`; by default "logit" or "log".
    weights, subset, contrasts, variables, tol, n_jobs, progress
        As in `glm`.

    Notes
    -----
    For the ICC and R² of `glance`, the residual variance of one binomial trial is π²/3 for the
    logit link, 1 for probit and π²/6 for cloglog. That of a count is log(1 + 1/mean) for the log
    link and 1/4 for the square root. Other links give NaN.

    Examples
    --------
    >>> import statreg as sr
    >>> air = sr.datasets.load("airquality")
    >>> model = sr.glmer("Temp > 80 ~ Wind + (1 | Month)", air, family="binomial")
    >>> float(model.tidy(exponentiate=True).estimate["Wind"].round(2))
    0.81
    """
    if family in get_args(FamilyName) and family not in get_args(MixedFamily):
        raise StatregError(
            f'glmer() fits family="binomial" and "poisson", not {family!r}. For measurements use '
            "lmer(), on their log if they are skewed. For overdispersed counts, add a column that "
            "numbers the rows, and a term (1 | row) for it."
        )
    check_choice("family", family, get_args(MixedFamily))
    options = Options.of(contrasts, None, None, None, tol, n_jobs)
    request = Request.of(formula, data, weights, subset, None, variables, progress)
    result = fit_glmer(request, options, family_of(family, link))
    warn(result.notes)
    return GeneralizedMixedModel(result)
