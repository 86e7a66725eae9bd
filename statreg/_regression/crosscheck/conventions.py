"""A sentence for each convention that the cross-check had to reconcile, or figure it left out."""

from collections.abc import Iterator

from statreg._errors import counted, listing
from statreg._regression.crosscheck.second_opinion import TOLERANCE, Opinion
from statreg._regression.record import Fit

_GAPS = {
    "exact": "The fit is exact, so errors, tests and the likelihood show only rounding, and are "
    "not compared.",
    "full_leverage": "A row has a leverage of 1, for which this kind of standard error is zero "
    "over zero, so errors and tests are not compared.",
    "singular": "The robust covariance cannot test all coefficients at once, so F is not compared.",
    "separation": "Some estimates are infinite, and each program stops at an arbitrary point, so "
    "only deviances and likelihoods are compared.",
    "boundary": "The last step was shortened to keep the means possible, which statsmodels cannot "
    "do, so it only recomputes deviance and likelihood from statreg's coefficients.",
    "not_counts": "A Poisson likelihood needs whole counts, so it and AIC are not compared.",
}

STOPPED_EARLY = (
    "The two programs stop at different deviances. R's stopping rule, which statreg follows, ends "
    "too soon where the deviance is tiny or the steps are slow: rescale the response, or try "
    "another link."
)


def shared_sentence(fit: Fit, opinion: Opinion) -> str:
    changes = ["centred"] * fit.layout.intercept + ["scaled"]
    changes += ["made orthogonal"] * opinion.is_orthogonal
    extras = {"weights": fit.request.weights is not None, "offset": fit.schema.offsets}
    shared = ["design matrix", "response", *(name for name, used in extras.items() if used)]
    return (
        f"Both fits share statreg's {listing(shared)}, so this checks the arithmetic and not the "
        "reading of the formula. statsmodels gets the columns "
        f"{listing(changes)}, and its results are converted back."
    )


def sentences(fit: Fit, opinion: Opinion) -> Iterator[str]:
    yield from _design_sentences(fit)
    if "std_error" in opinion.readings:
        yield from _error_sentences(fit)
    if fit.is_glm:
        yield from _iteration_sentences(opinion)
    if "aic" in opinion.readings:
        yield from _likelihood_sentences(fit)
    yield from (sentence for gap, sentence in _GAPS.items() if gap in opinion.gaps)
    if opinion.vanishing is not None and (count := int(opinion.vanishing.sum())):
        yield (
            f"The robust variance is zero or negative for {counted(count, 'coefficient')}, whose "
            "p-values and intervals are not compared."
        )
    if opinion.tolerance > 100 * TOLERANCE and "estimate" in opinion.readings:
        yield (
            "Nearly collinear columns or a nearly exact fit cost statsmodels digits, so "
            f"differences up to {opinion.tolerance:.0e} count as rounding."
        )


def _design_sentences(fit: Fit) -> Iterator[str]:
    if aliased := [fit.layout.names[column] for column in fit.solution.aliased]:
        yield (
            "R drops an aliased column and statsmodels would spread the effect over all, so it "
            f"gets the design without {listing(aliased, 5)}."
        )
    if weightless := fit.row_counts.kept - fit.nobs:
        yield (
            "statsmodels would count rows of weight zero in the degrees of freedom, so it gets "
            f"the data without {counted(weightless, 'such row')}."
        )
    if not fit.is_glm and fit.schema.offsets:
        yield "Least squares in statsmodels has no offset, so it is subtracted from the response."
    if not fit.is_glm and not fit.layout.intercept:
        yield (
            "Without an intercept R measures R² and F about zero; statsmodels, which would look "
            "for a constant among the columns, is told to do the same."
        )


def _error_sentences(fit: Fit) -> Iterator[str]:
    kind, df = fit.options.errors.kind, fit.covariance.df
    if kind == "cluster":
        yield (
            f"Clustered tests use t on {counted(int(df), 'degree')} of freedom, one less than the "
            f"{'smaller ' * (len(fit.request.clusters) > 1)}number of clusters; statsmodels "
            "would use z."
        )
    elif df < float("inf") and (fit.is_glm or kind != "classical"):
        yield "Tests use t, as in R; statsmodels would use z here, and is told to use t."
    if fit.is_glm and kind != "classical":
        yield (
            "statsmodels' robust errors for a GLM use the observed information and other "
            "small-sample factors, so its sandwich functions get the expected information and "
            "the factors of R's sandwich."
        )
    elif kind == "HC4":
        yield "statsmodels has no HC4, so it is built from its residuals and its sandwich function."
    if fit.is_glm:
        yield "The intervals are Wald's, as in tidy(); statsmodels has no profile intervals."


def _iteration_sentences(opinion: Opinion) -> Iterator[str]:
    if "estimate" in opinion.readings:
        yield (
            "R stops iterating sooner than statsmodels, and takes errors and dispersion from the "
            "weights of its last step, so statsmodels repeats that step."
        )
    if "converged_deviance" not in opinion.readings:
        yield "On its own, statsmodels reaches impossible means, so convergence is not checked."
    elif "estimate" in opinion.readings and opinion.drift >= 0:
        yield (
            "Left to converge fully, statsmodels gives the deviance at convergence, and "
            f"coefficients within {max(opinion.drift, 1e-6):.1g} standard errors of these."
        )


def _likelihood_sentences(fit: Fit) -> Iterator[str]:
    if fit.family.has_dispersion:
        what = "dispersion" if fit.is_glm else "error variance"
        yield f"R counts the {what} as a parameter, so 2 is added to statsmodels' AIC."
    if fit.is_glm and fit.family.has_dispersion:
        yield "R's likelihood takes the dispersion from the deviance, so statsmodels is given that."
    if fit.family.name == "binomial" and (fit.request.weights or fit.schema.response.columns):
        yield "R's likelihood counts whole trials and successes, so statsmodels is given those."
    elif fit.request.weights is not None and fit.family.name in ("gamma", "inverse_gaussian"):
        yield "R's likelihood counts a weight as repeated rows, and statsmodels is told to as well."
