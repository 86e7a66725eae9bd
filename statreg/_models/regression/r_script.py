"""R code that repeats a regression, with its kind of standard error."""

from collections.abc import Iterator
from dataclasses import replace

from statreg._contract import Parametric
from statreg._design import r_call, r_numbers, r_strings
from statreg._design.values import Contrast
from statreg._formula import Chain, Group, Node, Number, quote_string


def to_r(
    fit: Parametric, function: str, options: dict[str, str], *remarks: str, own_errors: bool = False
) -> str:
    """`options` hold R code. With `own_errors`, they give the kind of standard error too."""
    request = fit.request
    if (
        not fit.estimates.errors.is_classical
        and fit.nobs < fit.training.counts.kept
        and request.weights
    ):
        # sandwich would count the rows of weight zero.
        subset: Node = Chain((Group(request.weights), Number(0)), (">",))
        if request.subset is not None:
            subset = Chain((Group(request.subset), subset), ("&",))
        request = replace(request, subset=subset)
    if contrasts := list(_contrasts(fit)):
        options = {**options, "contrasts": f"list({', '.join(contrasts)})"}
    expects = "# Expects the same data, under the same column names, in a data frame named data."
    call = r_call(function, request, fit.schema, options)
    errors = () if own_errors else _robust_errors(fit)
    return "\n".join([expects, *remarks, call, "summary(model)", *errors])


def _contrasts(fit: Parametric) -> Iterator[str]:
    for label, contrast in fit.layout.contrasts.items():
        variable = fit.schema.predictors[label]
        usual = "poly" if variable.ordered else "treatment"
        if repr(contrast) != repr(variable.contrast or Contrast(usual)):
            name = variable.name
            yield f'{quote_string(name)} = "contr.{contrast.scheme}"'


def _robust_errors(fit: Parametric) -> Iterator[str]:
    kind, lags = fit.options.errors.kind, fit.options.errors.lags
    if kind == "classical":
        return
    if kind == "cluster":
        names = r_strings(fit.request.clusters)
        yield f"groups <- as.data.frame(data)[rownames(model.frame(model)), {names}, drop = FALSE]"
        call = "vcovCL(model, cluster = droplevels(groups))"
    elif kind == "HAC":
        lag = "floor(4 * (nobs(model) / 100)^(2 / 9))" if lags is None else lags
        call = f"NeweyWest(model, lag = {lag}, prewhite = FALSE)"
    elif fit.outcomes:  # vcovHC needs one residual for each row
        call = f"sandwich(model, adjust = {str(kind == 'HC1').upper()})"
    else:
        call = f'vcovHC(model, type = "{kind}")'
    yield f"covariance <- sandwich::{call}"
    if any(parameter.outcome for parameter in fit.parameters):  # coeftest takes no matrix of them
        yield "sqrt(diag(covariance))"
        return
    yield f"lmtest::coeftest(model, vcov. = covariance, df = {r_numbers([fit.estimates.df])})"
