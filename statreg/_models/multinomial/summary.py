"""R's summary() of a model of unordered classes, with the tests that R leaves out."""

from collections.abc import Iterator

from statreg._arrays import Floats
from statreg._document.blocks import Block, Printout
from statreg._document.console import matrix_lines
from statreg._document.numbers import format_numbers, format_p_values
from statreg._models import summary
from statreg._models.likelihood.summary import closing_lines
from statreg._models.multinomial.record import MultinomialFit


def brief(fit: MultinomialFit, call: str) -> str:
    return "\n".join(["Call:", call, "", *_by_class(fit, "Coefficients:", fit.estimates.values)])


def summary_blocks(fit: MultinomialFit, call: str) -> Iterator[Block]:
    yield summary.call_block(call)
    found = fit.estimates.coefficients()
    lines = [
        *_by_class(fit, "Coefficients:", found.estimates),
        "",
        *_by_class(fit, "Std. Errors:", found.errors),
    ]
    yield Printout("\n".join(lines), summary.coefficient_block(fit).blocks)
    yield summary.lines_block(closing_lines(fit))
    p_values = found.p_values.reshape(fit.basis.equations, -1).T
    table = matrix_lines(fit.outcomes[1:], fit.layout.names, list(map(format_p_values, p_values)))
    yield Printout("\n".join(["P-values:", *table]), ())
    yield from summary.error_blocks(fit)


def _by_class(fit: MultinomialFit, title: str, values: Floats) -> list[str]:
    columns = [format_numbers(own, nan="NA") for own in values.reshape(fit.basis.equations, -1).T]
    return [title, *matrix_lines(fit.outcomes[1:], fit.layout.names, columns)]
