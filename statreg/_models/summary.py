"""The parts of R's print() and summary() that all models with coefficients have."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from statreg._contract import Parametric
from statreg._document.blocks import Block, Paragraph, Printout, Verbatim
from statreg._document.coefficients import coefficient_table
from statreg._document.console import named_vector_lines
from statreg._document.numbers import format_numbers
from statreg._document.result import Result, note_blocks
from statreg._errors import counted
from statreg._inference.phrases import estimate_phrase
from statreg._inference.tidy import tidy


class Summary(Result):
    """R's summary of a model, made by `summary`, and followed by notes in plain words."""

    _repeats_model = True

    def __init__(self, fit: Parametric, blocks: Iterable[Block]) -> None:
        self._about, self._layout = (fit,), (*blocks, *note_blocks(fit.notes))

    def _blocks(self) -> tuple[Block, ...]:
        return self._layout

    def _phrase(self, row: pd.Series) -> str:
        return estimate_phrase("b =", 0.95, self._about[0].estimates.df, row)

    def to_frame(self) -> pd.DataFrame:
        """Return the coefficient table at full precision, as `tidy()` does.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).summary().to_frame().index.tolist()
        ['(Intercept)', 'wt']
        """
        return tidy(*self._about)


def call_text(fit: Parametric, function: str, **options: str) -> str:
    arguments = {"formula": fit.schema.formula.text, **options, **fit.request.arguments()}
    return f"{function}({', '.join(f'{name} = {code}' for name, code in arguments.items())})"


def brief(fit: Parametric, call: str) -> str:
    cells = format_numbers(fit.estimates.values[fit.shown], 4, nan="NA")
    lines = named_vector_lines(fit.names[fit.shown], cells, gap=2)
    table = ["Coefficients:", *lines] if lines else ["No coefficients"]
    return "\n".join(["Call:", call, "", *table])


def call_block(call: str) -> Printout:
    return Printout(f"Call:\n{call}", (Verbatim(call),))


def coefficient_block(fit: Parametric, title: str = "Coefficients") -> Printout:
    if not (names := fit.names[fit.shown]):
        return Printout("No Coefficients", (Paragraph("No coefficients"),))
    found = fit.estimates.coefficients()
    columns = found.estimates, found.errors, found.statistics, found.p_values
    estimates, errors, statistics, p_values = (column[fit.shown].tolist() for column in columns)
    letter = "t" if fit.estimates.df < math.inf else "z"
    df = np.asarray(found.df).tolist() if np.ndim(found.df) else []
    table = coefficient_table(names, estimates, errors, statistics, p_values, letter, df)
    aliased = np.count_nonzero(np.isnan(found.estimates))
    remark = f" ({aliased} not defined because of singularities)" if aliased else ""
    text = "\n".join([f"{title}:{remark}", *table.lines()])
    return Printout(text, (table.block(f"{title}{remark}"),))


def lines_block(lines: Iterable[str]) -> Printout:
    kept = list(lines)
    paragraphs = (Paragraph(" ".join(line.split())) for line in kept if line)
    return Printout("\n".join(kept), tuple(paragraphs))


def dropped_lines(fit: Parametric) -> Iterator[str]:
    if dropped := fit.training.counts.dropped:
        yield f"  ({dropped} observation{'' if dropped == 1 else 's'} deleted due to missingness)"


def error_blocks(fit: Parametric, addition: str = "") -> Iterator[Block]:
    """Name errors that are not classical."""
    errors, df = fit.estimates.errors, fit.estimates.df
    if not errors.is_classical:
        reference = "the normal distribution"
        if df < math.inf:
            reference = f"{counted(int(df), 'degree')} of freedom"
        yield Paragraph(f"Standard errors: {errors.name()}, tested on {reference}.{addition}")
