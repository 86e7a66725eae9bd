"""Tables of tests, as R prints an object of class anova."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from statreg._arrays import Floats
from statreg._document.blocks import Block, Paragraph, Printout
from statreg._document.coefficients import StarredTable
from statreg._document.numbers import format_numbers, format_p_values, zap_small

_STATISTICS = ("F value", "F", "Chisq")

Column = Sequence[float] | Floats


@dataclass(frozen=True)
class AnovaTable:
    """The heading's first line is the title, and the last column holds the p-values."""

    heading: str
    labels: Sequence[str]
    columns: Mapping[str, Column]

    @property
    def has_f_tests(self) -> bool:
        return "Pr(>F)" in self.columns

    def blocks(self, remarks: Iterable[str]) -> Iterator[Block]:
        cells = [_cells(name, column) for name, column in self.columns.items()]
        *_, p_values = self.columns.values()
        table = StarredTable(self.labels, list(self.columns), cells, list(p_values))
        title, *details = filter(None, self.heading.splitlines())
        block = table.block(title.rstrip(":"), tuple(details))
        yield Printout("\n".join([self.heading, *table.lines()]), (block,))
        yield from map(Paragraph, remarks)


def _cells(name: str, column: Column) -> list[str]:
    present = [float(x) for x in column if not math.isnan(x)]
    if name.startswith("Pr("):
        cells = format_p_values(present, 4)
    elif name.endswith("Df"):
        cells = [f"{x:.0f}" for x in present]
    elif name in _STATISTICS:
        # As in R, a blank keeps the width of NA.
        cells = format_numbers([round(float(x), 4) for x in column], 5, nan="NA")
        cells = [cell for cell in cells if not cell.endswith("NA")]
    else:
        cells = format_numbers(zap_small(present, 5), 5)
    remaining = iter(cells)
    return ["" if math.isnan(x) else next(remaining) for x in column]


def wald_columns(df: float, statistics: Column, p_values: Column) -> dict[str, Column]:
    name = "F" if df < math.inf else "Chisq"
    return {name: statistics, f"Pr(>{name})": p_values}


def deviance_columns(df: float, statistics: Column, p_values: Column) -> dict[str, Column]:
    """With a known dispersion, the drop in deviance is itself the statistic."""
    return {"Pr(>Chi)": p_values} if df == math.inf else {"F": statistics, "Pr(>F)": p_values}
