"""Notes that only least squares has."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from statreg._errors import Caution, Note

if TYPE_CHECKING:
    from statreg._models.linear.record import LinearFit

_ROUNDING = 1e-14


def linear_notes(fit: LinearFit) -> Iterator[Note]:
    if fit.df_residual:
        yield from _exact_fit_notes(fit)
    yield from _uncentred_notes(fit)


def _exact_fit_notes(fit: LinearFit) -> Iterator[Note]:
    solution, response = fit.solution, fit.schema.response.label
    if solution.response_spread <= _ROUNDING * solution.response_norm:
        less_offset = ", less the offset," if fit.schema.offsets else ""
        yield Caution(
            "constant_response",
            f"The response {response}{less_offset} is constant, so there is nothing to explain and "
            "the tests mean nothing. Check the column and the subset.",
        )
    elif solution.residual_norm <= max(
        1e-10 * solution.response_spread, 2e-16 * solution.response_norm
    ):
        yield Caution(
            "perfect_fit",
            f"The fit is essentially perfect, so standard errors and p-values show only rounding. "
            f"Check whether {response} was computed from the predictors.",
        )


def _uncentred_notes(fit: LinearFit) -> Iterator[Note]:
    solution = fit.solution
    if not fit.layout.intercept and solution.response_spread and solution.rank:
        centred = 1 - (solution.residual_norm / solution.response_spread) ** 2
        yield Note(
            "uncentred_r_squared",
            "Without an intercept, R-squared measures variation about zero, as in R, and cannot be "
            f"compared with that of other models. About the mean it is {centred:.4g}.",
        )
