"""R code that repeats a regression, with its kind of standard error."""

from collections.abc import Iterator
from dataclasses import replace

from statreg._design import r_call, r_numbers, r_strings
from statreg._formula import Chain, Group, Node, Number, quote_string
from statreg._regression.record import Fit

_LM_TOL, _GLM_TOL = 1e-7, 1e-11


def to_r(fit: Fit) -> str:
    request = fit.request
    if not fit.covariance.is_classical and fit.nobs < fit.row_counts.kept and request.weights:
        # sandwich would count the rows of weight zero.
        subset: Node = Chain((Group(request.weights), Number(0)), (">",))
        if request.subset is not None:
            subset = Chain((Group(request.subset), subset), ("&",))
        request = replace(request, subset=subset)
    call = r_call("glm" if fit.is_glm else "lm", request, fit.schema, _options(fit))
    return "\n".join([*_remarks(fit), call, "summary(model)", *_robust_errors(fit)])


def _remarks(fit: Fit) -> Iterator[str]:
    yield "# Expects the same data, under the same column names, in a data frame named data."
    if fit.is_glm and (fit.options.tol != _GLM_TOL or fit.solution.rescued.any()):
        yield "# glm() has no tol of its own, so it may find other columns aliased."


def _options(fit: Fit) -> dict[str, str]:
    options = {}
    if fit.is_glm:
        options["family"] = f'{fit.family.r_name}(link = "{fit.family.link.name}")'
    elif (tol := _tol(fit)) != _LM_TOL:
        options["tol"] = r_numbers([tol])
    if contrasts := list(_contrasts(fit)):
        options["contrasts"] = f"list({', '.join(contrasts)})"
    return options


def _tol(fit: Fit) -> float:
    """Go low enough for R to keep a column that it would take for a constant."""
    solution = fit.solution
    if not solution.rescued.any():
        return fit.options.tol
    left = abs(solution.triangle.diagonal()) / solution.norms[solution.kept]
    return float(f"{left.min() / 10:.0e}")


def _contrasts(fit: Fit) -> Iterator[str]:
    for label, contrast in fit.layout.contrasts.items():
        variable = fit.schema.predictors[label]
        usual = "poly" if variable.ordered else "treatment"
        if contrast is not variable.contrast and (variable.contrast or contrast.scheme != usual):
            name = getattr(variable.node, "name", label)  # a plain column goes without backticks
            yield f'{quote_string(name)} = "contr.{contrast.scheme}"'


def _robust_errors(fit: Fit) -> Iterator[str]:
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
    else:
        call = f'vcovHC(model, type = "{kind}")'
    yield f"covariance <- sandwich::{call}"
    yield f"lmtest::coeftest(model, vcov. = covariance, df = {r_numbers([fit.covariance.df])})"
