"""The one place where `fit` and `glm` choose a kind of model.

The code for sections after |, and for the negative binomial, loads on first use.
"""

from typing import Any

from statreg._contract import Options
from statreg._design import Request
from statreg._errors import StatregError
from statreg._formula import expand
from statreg._models.glm.record import GlmFit, fit_glm
from statreg._models.linear.record import LinearFit, fit_linear
from statreg._models.regression.families import Family, NegativeBinomial


def linear_fit(request: Request, options: Options) -> LinearFit:
    if not expand(request.formula, request.columns).has_sections:
        return fit_linear(request, options)
    from statreg._models.panel.estimators import fit_panel

    return fit_panel(request, options)


def glm_fit(request: Request, options: Options, family: Family, start: Any = None) -> GlmFit:
    if isinstance(family, NegativeBinomial):
        from statreg._models.negative_binomial.record import fit_negative_binomial

        return fit_negative_binomial(request, options, family, start)
    if not expand(request.formula, request.columns).has_sections:
        return fit_glm(request, options, family, start)
    if start is not None:
        raise StatregError("A model with absorbed effects finds its own start. Leave start out.")
    from statreg._models.panel.estimators import fit_panel_glm

    return fit_panel_glm(request, options, family)
