"""The printed summary: lm()'s and glm()'s, with fixest's lines on effects and instruments."""

import math
from collections.abc import Iterator

from statreg._contract import Test
from statreg._document.blocks import Block, Paragraph
from statreg._document.numbers import format_number, format_numbers, format_p_values
from statreg._formula import term_label
from statreg._models import summary
from statreg._models.glm.summary import family_in_r
from statreg._models.panel import diagnosis
from statreg._models.panel.record import InstrumentedFit, Panel, PanelFit, PanelGlmFit


def call_text(fit: Panel) -> str:
    if isinstance(fit, PanelGlmFit):
        text = summary.call_text(fit, "feglm", family=family_in_r(fit))
    else:
        text = summary.call_text(fit, "feols")
    return text.replace("formula = ", "fml = ", 1)


def linear_blocks(fit: PanelFit) -> Iterator[Block]:
    yield from _opening(fit)
    yield summary.lines_block(_linear_lines(fit))
    remarks = []
    if isinstance(fit, InstrumentedFit) and fit.tests:
        tests = [(title, test) for title, test, _ in diagnosis.listed(fit.tests, {})]
        width = max(len(title) for title, _ in tests)
        yield summary.lines_block(f"{title:>{width}}: {_result(test)}" for title, test in tests)
        remarks = list(diagnosis.remarks(fit))
    yield from summary.error_blocks(fit)
    yield from [Paragraph(" ".join(remarks))] if remarks else []


def glm_blocks(fit: PanelGlmFit) -> Iterator[Block]:
    yield from _opening(fit)
    yield summary.lines_block(_glm_lines(fit))
    yield from summary.error_blocks(fit)


def _opening(fit: Panel) -> Iterator[Block]:
    yield summary.call_block(call_text(fit))
    lines, formula = [f"Observations: {fit.nobs:,}"], fit.schema.formula
    if fit.absorbed:
        sizes = (f"{factor.label}: {factor.size:,}" for factor in fit.absorbed.factors)
        lines.append(f"Fixed-effects: {',  '.join(sizes)}")
    if formula.instruments:
        lines.append(f"Endogenous: {', '.join(map(term_label, formula.endogenous))}")
        lines.append(f"Instruments: {', '.join(map(term_label, formula.instruments))}")
    yield summary.lines_block(lines)
    yield summary.coefficient_block(fit)


def _figure(number: float) -> str:
    return format_number(float(f"{number:.3e}"))


def _result(test: Test) -> str:
    df = str(test.df) + (
        f" and {test.df_denominator:.0f}" if test.df_denominator < math.inf else ""
    )
    return (
        f"{_figure(test.statistic)} on {df} DF,  p-value: {format_p_values([test.p_value], 4)[0]}"
    )


def _linear_lines(fit: PanelFit) -> Iterator[str]:
    yield f"Residual standard error: {_figure(fit.scale)} on {fit.df_residual} degrees of freedom"
    yield from summary.dropped_lines(fit)
    within = f",  Within R-squared: {_figure(fit.within_r_squared)}" if fit.absorbed else ""
    yield (
        f"R-squared: {_figure(fit.r_squared)},  Adjusted R-squared: {_figure(fit.adj_r_squared)}"
        + within
    )
    if fit.model_df:
        yield f"Wald test of the coefficients: {_result(fit.overall_test())}"


def _glm_lines(fit: PanelGlmFit) -> Iterator[str]:
    dispersion = format_number(fit.scale**2)
    yield f"(Dispersion parameter for {fit.family.r_name} family taken to be {dispersion})"
    yield ""
    deviances = format_numbers([fit.null_deviance, fit.deviance], 5)
    dfs = [str(fit.df_residual + fit.model_df), str(fit.df_residual)]
    for name, deviance, df in zip(("Effects-only", "    Residual"), deviances, dfs, strict=True):
        yield f"{name} deviance: {deviance}  on {df.rjust(len(dfs[0]))}  degrees of freedom"
    yield from summary.dropped_lines(fit)
    yield f"AIC: {format_numbers([fit.criterion(2)], 5, nan='NA')[0]}"
    yield ""
    yield f"Number of Fisher Scoring iterations: {fit.iterations.count}"
