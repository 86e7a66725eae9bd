"""R's print() and summary() of a model."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreg._arrays import Floats, lesser
from statreg._design import Table as DataTable
from statreg._document.blocks import Align, Block, Paragraph, Printout, Table, Verbatim
from statreg._document.coefficients import coefficient_table
from statreg._document.console import named_vector_lines
from statreg._document.numbers import format_number, format_numbers, format_p_values, zap_small
from statreg._document.result import Result, note_blocks
from statreg._errors import counted
from statreg._formula import deparse
from statreg._regression import measures
from statreg._regression.observations import Observations
from statreg._regression.quantiles import residual_quantiles
from statreg._regression.record import Fit
from statreg._regression.tidy import columns_of_tests, tidy

_QUANTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")


class Summary(Result):
    """R's summary of a regression, followed by notes in plain words."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._layout = (
            Printout(f"Call:\n{call_text(fit)}", (Verbatim(call_text(fit)),)),
            *(() if fit.is_glm else (_residuals(fit),)),
            _coefficients(fit),
            _closing(_glm_lines(fit) if fit.is_glm else _linear_lines(fit)),
            *(() if fit.covariance.is_classical else (Paragraph(errors_sentence(fit)),)),
            *note_blocks(fit.notes),
        )

    def _blocks(self) -> tuple[Block, ...]:
        return self._layout

    def to_frame(self) -> pd.DataFrame:
        """Return the coefficient table at full precision, as `tidy()` does.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).summary().to_frame().index.tolist()
        ['(Intercept)', 'wt']
        """
        return tidy(self._fit, 0.95, exponentiate=False, standardize=False)


def call_text(fit: Fit) -> str:
    arguments = [f"formula = {fit.schema.formula.text}"]
    if fit.is_glm:
        arguments.append(f'family = {fit.family.r_name}(link = "{fit.family.link.name}")')
    for name, node in (("weights", fit.request.weights), ("subset", fit.request.subset)):
        if node is not None:
            arguments.append(f"{name} = {deparse(node).replace(f'`({name})`', '<array>')}")
    return f"{'glm' if fit.is_glm else 'lm'}({', '.join(arguments)})"


def brief(fit: Fit) -> str:
    cells = format_numbers(fit.solution.coef, 4, nan="NA")
    lines = named_vector_lines(fit.layout.names, cells, gap=2)
    table = ["Coefficients:", *lines] if lines else ["No coefficients"]
    return "\n".join(["Call:", call_text(fit), "", *table])


def errors_sentence(fit: Fit) -> str:
    covariance = fit.covariance
    reference = "the normal distribution"
    if covariance.df < math.inf:
        reference = f"{counted(int(covariance.df), 'degree')} of freedom"
    overall = "" if fit.is_glm or not measures.model_df(fit) else " The F-statistic is a Wald test."
    return f"Standard errors: {covariance.name}, tested on {reference}.{overall}"


def _residuals(fit: Fit) -> Printout:
    title = "Residuals"
    if fit.request.weights is not None:
        lightest, negated_heaviest = fit.parts.reduce(_weight_range, lesser)
        title = "Weighted Residuals" if lightest != -negated_heaviest else title
    if not fit.df_residual:
        line = f"ALL {fit.solution.rank} residuals are 0: no residual degrees of freedom!"
        return Printout(f"{title}:\n{line}", (Paragraph(line),))
    remarks: tuple[str, ...] = ()
    names: tuple[str, ...]
    if fit.df_residual > 5 or not isinstance(fit.request.data, DataTable):
        quantiles, exact = residual_quantiles(fit)
        names, cells = _QUANTILE_NAMES, format_numbers(zap_small(quantiles, 5), 4)
        remarks = () if exact else ("(The quartiles and the median are approximate.)",)
    else:
        fitted = fit.fitted_parts().sample
        names = tuple(map(str, fitted.part.frame.index))
        cells = format_numbers(fitted.pearson_residuals, 4)
    align: tuple[Align, ...] = tuple("right" for _ in names)
    table = Table(names, (tuple(map(str.strip, cells)),), align, title, remarks)
    return Printout("\n".join([f"{title}:", *named_vector_lines(names, cells), *remarks]), (table,))


def _weight_range(part: Observations) -> Floats:
    weights = part.weights_or_ones
    return np.array([weights.min(initial=np.inf), -weights.max(initial=0)])


def _coefficients(fit: Fit) -> Printout:
    if not fit.layout.names:
        return Printout("No Coefficients", (Paragraph("No coefficients"),))
    covariance = fit.covariance
    columns = columns_of_tests(fit.solution.coef, covariance.coefficient_errors, covariance)
    estimates, errors, statistics, p_values = (column.tolist() for column in columns)
    letter = "t" if covariance.df < math.inf else "z"
    table = coefficient_table(fit.layout.names, estimates, errors, statistics, p_values, letter)
    aliased = len(fit.solution.aliased)
    remark = f" ({aliased} not defined because of singularities)" if aliased else ""
    text = "\n".join([f"Coefficients:{remark}", *table.lines()])
    return Printout(text, (table.block(f"Coefficients{remark}"),))


def _closing(lines: Iterator[str]) -> Printout:
    kept = list(lines)
    paragraphs = (Paragraph(" ".join(line.split())) for line in kept if line)
    return Printout("\n".join(kept), tuple(paragraphs))


def _dropped_lines(fit: Fit) -> Iterator[str]:
    if dropped := fit.row_counts.dropped:
        yield f"  ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"


def _four_digits(number: float) -> str:
    """R's formatC(): C's format, padded to five characters."""
    return f"{number:5.4g}".replace("nan", "NaN").replace("inf", "Inf")


def _significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits - 1}e}")


def _linear_lines(fit: Fit) -> Iterator[str]:
    sigma = format_number(_significant(fit.scale, 4))
    yield f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"
    yield from _dropped_lines(fit)
    if count := measures.model_df(fit):
        plain, adjusted = measures.r_squared(fit), measures.adj_r_squared(fit)
        yield (
            f"Multiple R-squared:  {_four_digits(plain)},\t"
            f"Adjusted R-squared:  {_four_digits(adjusted)} "
        )
        statistic, p_value = measures.overall_test(fit)
        yield (
            f"F-statistic: {_four_digits(statistic)} on {count} and {fit.covariance.df:.0f} DF,  "
            f"p-value: {format_p_values([p_value], 4)[0]}"
        )


def _glm_lines(fit: Fit) -> Iterator[str]:
    assert fit.estimates.iterations is not None
    dispersion = format_number(fit.scale**2)
    yield f"(Dispersion parameter for {fit.family.r_name} family taken to be {dispersion})"
    yield ""
    deviances = format_numbers([measures.null_deviance(fit), fit.deviance], 5)
    dfs = [str(fit.nobs - fit.layout.intercept), str(fit.df_residual)]
    for name, deviance, df in zip(("    Null", "Residual"), deviances, dfs, strict=True):
        yield f"{name} deviance: {deviance}  on {df.rjust(max(map(len, dfs)))}  degrees of freedom"
    yield from _dropped_lines(fit)
    yield f"AIC: {format_numbers([measures.information_criterion(fit, 2)], 5, nan='NA')[0]}"
    yield ""
    yield f"Number of Fisher Scoring iterations: {fit.estimates.iterations.count}"
