"""R code that repeats the fit with fixest."""

from collections.abc import Iterator
from dataclasses import replace

from statreg._design import Request, Schema, r_call, r_column, r_numbers
from statreg._design.values import Contrast
from statreg._formula import Call, Name, deparse, expand, joined, parse_expression, quote_name
from statreg._models.glm.summary import family_in_r
from statreg._models.panel.record import Panel, PanelGlmFit


def to_r(fit: Panel) -> str:
    errors, is_glm = fit.estimates.errors, isinstance(fit, PanelGlmFit)
    options = {"family": family_in_r(fit)} if isinstance(fit, PanelGlmFit) else {}
    corrections = []
    if errors.kind == "cluster":
        options["cluster"] = f"~ {' + '.join(map(quote_name, fit.request.clusters))}"
    else:
        options["vcov"] = '"hetero"' if errors.kind in ("HC0", "HC1") else '"iid"'
        if errors.kind == "HC0" or (errors.is_classical and is_glm):
            corrections.append("K.adj = FALSE")
        if fit.absorbed and fit.absorbed.redundant:
            corrections.append("K.exact = TRUE")
    if corrections:
        options["ssc"] = f"ssc({', '.join(corrections)})"
    function = "feglm" if is_glm else "feols"
    request, schema = _as_fixest_takes_it(fit)
    if request.weights == Name("(weights)"):
        options["weights"] = r_column("(weights)")
    *preparation, call = r_call(function, request, schema, options, "~ ").split("\n")
    lines = [
        "# Expects the same data, under the same column names, in a data frame named data.",
        "library(fixest)",
        *preparation,
        *_contrasts(fit),
        call,
        "summary(model)",
    ]
    if errors.kind == "HAC":
        lines += [
            f"covariance <- sandwich::NeweyWest(model, lag = {errors.lags}, prewhite = FALSE)",
            f"lmtest::coeftest(model, vcov. = covariance, df = {r_numbers([fit.estimates.df])})",
        ]
    return "\n".join(lines)


def _as_fixest_takes_it(fit: Panel) -> tuple[Request, Schema]:
    """fixest has no cbind() response. It takes shares, with the trials as weights."""
    request, schema = fit.request, fit.schema
    node = schema.response.node
    if not (isinstance(node, Call) and node.function == "cbind" and len(node.arguments) == 2):
        return request, schema
    hits, misses = (f"({deparse(own)})" for own in node.children)
    trials = f"{hits} + {misses}"
    weights = trials if request.weights is None else f"({deparse(request.weights)}) * ({trials})"
    terms = schema.formula.sections_with(schema.formula.terms)
    formula = expand(joined(f"I({hits}/({trials}))", *terms), ())
    return replace(request, weights=parse_expression(f"I({weights})")), replace(
        schema, formula=formula
    )


def _contrasts(fit: Panel) -> Iterator[str]:
    """fixest has no argument for contrasts, and reads them from the factors."""
    for label, contrast in fit.layout.contrasts.items():
        variable = fit.schema.predictors[label]
        if repr(contrast) == repr(
            variable.contrast or Contrast("poly" if variable.ordered else "treatment")
        ):
            continue
        if isinstance(variable.node, Name):
            yield f'contrasts({r_column(variable.name)}) <- "contr.{contrast.scheme}"'
        else:
            yield f"# {label} gets R's default contrasts here. The fit is the same."
