"""The lines that end R's summary of a model of classes."""

from collections.abc import Iterator

from statreg._document.numbers import format_numbers
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.summary import dropped_lines


def closing_lines(fit: LikelihoodFit) -> Iterator[str]:
    for name, value in (("Residual Deviance", fit.deviance), ("AIC", fit.criterion(2))):
        yield f"{name}: {format_numbers([value], min_decimals=2)[0]} "
    yield from map(str.strip, dropped_lines(fit))
