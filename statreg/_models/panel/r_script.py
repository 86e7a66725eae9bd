"""R code that repeats the fit with fixest."""

from collections.abc import Iterator

from statreg._design import r_call, r_numbers
from statreg._formula import quote_name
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
    *preparation, call = r_call(function, fit.request, fit.schema, options, "~ ").split("\n")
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


def _contrasts(fit: Panel) -> Iterator[str]:
    """fixest has no argument for contrasts, and codes every factor by its first level."""
    for label, contrast in fit.layout.contrasts.items():
        if contrast.scheme != "treatment" or contrast.base:
            yield f"# fixest may code {label} by other contrasts. The fit is the same."
