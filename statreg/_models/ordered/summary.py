"""R's summary() of a model of ordered classes, with the p-values that R leaves out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statreg._document.blocks import Block, Printout
from statreg._document.coefficients import StarredTable
from statreg._document.console import matrix_lines, named_vector_lines
from statreg._document.numbers import format_numbers, format_p_values
from statreg._models import summary
from statreg._models.likelihood.summary import closing_lines
from statreg._models.ordered.record import OrderedFit

_HEADINGS = ("Value", "Std. Error", "t value")


def method_in_r(fit: OrderedFit) -> str:
    return '"logistic"' if fit.link_name == "logit" else f'"{fit.link_name}"'


def call_text(fit: OrderedFit) -> str:
    options = {} if fit.link_name == "logit" else {"method": method_in_r(fit)}
    return summary.call_text(fit, "polr", **options)


def brief(fit: OrderedFit) -> str:
    cells = format_numbers(fit.estimates.values[fit.cuts], 4)
    lines = named_vector_lines(fit.names[fit.cuts], cells, gap=2)
    return "\n".join([summary.brief(fit, call_text(fit)), "", "Intercepts:", *lines])


def summary_blocks(fit: OrderedFit) -> Iterator[Block]:
    yield summary.call_block(call_text(fit))
    found = fit.estimates.coefficients()
    figures = np.array([found.estimates, found.errors, found.statistics])
    if names := fit.names[fit.shown]:
        p_values = found.p_values[fit.shown].tolist()
        columns = [format_numbers(column, 4, nan="NA") for column in figures[:, fit.shown]]
        headings = (*_HEADINGS, "Pr(>|t|)")
        table = StarredTable(names, headings, [*columns, format_p_values(p_values)], p_values)
        yield Printout("\n".join(["Coefficients:", *table.lines()]), (table.block("Coefficients"),))
    else:
        yield summary.lines_block(["No coefficients"])
    names = fit.names[fit.cuts]
    cells = np.reshape(format_numbers(figures[:, fit.cuts].round(4).ravel(), 15), (3, -1)).tolist()
    table = StarredTable(names, _HEADINGS, cells, ())
    text = "\n".join(["Intercepts:", *matrix_lines(names, _HEADINGS, cells)])
    yield Printout(text, (replace(table.block("Intercepts"), main=False),))
    yield summary.lines_block(closing_lines(fit))
    yield from summary.error_blocks(fit)
