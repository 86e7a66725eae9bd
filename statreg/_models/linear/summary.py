"""R's summary() of a linear model."""

from __future__ import annotations

from collections.abc import Iterator

from statreg._document.blocks import Align, Block, Paragraph, Printout, Table
from statreg._document.console import named_vector_lines
from statreg._document.numbers import format_number, format_numbers, format_p_values, zap_small
from statreg._models import summary
from statreg._models.linear.record import LinearFit

_QUANTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")


def summary_blocks(fit: LinearFit) -> Iterator[Block]:
    yield summary.call_block(summary.call_text(fit, "lm"))
    yield _residuals(fit)
    yield summary.coefficient_block(fit)
    yield summary.lines_block(_closing_lines(fit))
    yield from summary.error_blocks(fit, " The F-statistic is a Wald test." if fit.model_df else "")


def _residuals(fit: LinearFit) -> Printout:
    title = "Weighted Residuals" if fit.has_unequal_weights else "Residuals"
    if not fit.df_residual:
        line = f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"
        return Printout(f"{title}:\n{line}", (Paragraph(line),))
    remarks: tuple[str, ...] = ()
    names: tuple[str, ...]
    if fit.df_residual > 5 or not fit.request.is_in_memory:
        quantiles, is_exact = fit.residual_quantiles
        names, cells = _QUANTILE_NAMES, format_numbers(zap_small(quantiles, 5), 4)
        remarks = () if is_exact else ("(The quartiles and the median are approximate.)",)
    else:
        fitted = fit.fitted_parts().sample
        names = tuple(map(str, fitted.part.frame.index))
        cells = format_numbers(fitted.pearson_residuals, 4)
    align: tuple[Align, ...] = tuple("right" for _ in names)
    table = Table(names, (tuple(map(str.strip, cells)),), align, title, remarks)
    return Printout("\n".join([f"{title}:", *named_vector_lines(names, cells), *remarks]), (table,))


def _four_digits(number: float) -> str:
    """R's formatC(): C's format, padded to five characters."""
    return f"{number:5.4g}".replace("nan", "NaN").replace("inf", "Inf")


def _significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits - 1}e}")


def _closing_lines(fit: LinearFit) -> Iterator[str]:
    sigma = format_number(_significant(fit.scale, 4))
    yield f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"
    yield from summary.dropped_lines(fit)
    if fit.model_df:
        yield (
            f"Multiple R-squared:  {_four_digits(fit.r_squared)},\t"
            f"Adjusted R-squared:  {_four_digits(fit.adj_r_squared)} "
        )
        test = fit.overall_test()
        yield (
            f"F-statistic: {_four_digits(test.statistic)} on {test.df} and "
            f"{test.df_denominator:.0f} DF,  p-value: {format_p_values([test.p_value], 4)[0]}"
        )
