"""R's summary() of a generalized linear model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from statreg._document.blocks import Block
from statreg._document.numbers import format_number, format_numbers
from statreg._models import summary

if TYPE_CHECKING:
    from statreg._models.glm.record import GlmFit


def call_text(fit: GlmFit) -> str:
    return summary.call_text(fit, "glm", family=family_in_r(fit))


def family_in_r(fit: GlmFit) -> str:
    return f'{fit.family.r_name}(link = "{fit.link.name}")'


def summary_blocks(fit: GlmFit) -> Iterator[Block]:
    yield summary.call_block(call_text(fit))
    yield summary.coefficient_block(fit)
    yield summary.lines_block(closing_lines(fit))
    yield from summary.error_blocks(fit)


def closing_lines(fit: GlmFit) -> Iterator[str]:
    dispersion = format_number(fit.scale**2)
    yield f"(Dispersion parameter for {fit.family.r_name} family taken to be {dispersion})"
    yield ""
    deviances = format_numbers([fit.null_deviance, fit.deviance], 5)
    dfs = [str(fit.nobs - fit.layout.intercept), str(fit.df_residual)]
    for name, deviance, df in zip(("    Null", "Residual"), deviances, dfs, strict=True):
        yield f"{name} deviance: {deviance}  on {df.rjust(max(map(len, dfs)))}  degrees of freedom"
    yield from summary.dropped_lines(fit)
    yield f"AIC: {format_numbers([fit.criterion(2)], 5, nan='NA')[0]}"
    yield ""
    yield f"Number of Fisher Scoring iterations: {fit.iterations.count}"
