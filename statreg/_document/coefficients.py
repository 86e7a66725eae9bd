"""R's coefficient table, as console lines and as a table block."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from statreg._document.blocks import Table, labelled_numbers
from statreg._document.console import matrix_lines
from statreg._document.numbers import format_numbers, format_p_values, stars

STAR_LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


@dataclass(frozen=True)
class StarredTable:
    """Formatted columns, with significance codes if some p-value is below 0.1."""

    labels: Sequence[str]
    headings: Sequence[str]
    columns: Sequence[Sequence[str]]
    p_values: Sequence[float]

    @property
    def has_stars(self) -> bool:
        return any(p < 0.1 for p in self.p_values)

    def lines(self) -> list[str]:
        if not self.has_stars:
            return matrix_lines(self.labels, self.headings, self.columns)
        codes = [stars(p) for p in self.p_values]
        padded = [code.ljust(max(map(len, codes))) for code in codes]
        lines = matrix_lines(self.labels, [*self.headings, ""], [*self.columns, padded])
        return [*lines, "---", STAR_LEGEND]

    def block(self, caption: str = "", footnotes: tuple[str, ...] = ()) -> Table:
        codes = [[stars(p) for p in self.p_values]] * self.has_stars
        columns = [[cell.strip() for cell in column] for column in self.columns]
        return Table(
            header=("", *self.headings, *[""] * len(codes)),
            rows=tuple(zip(self.labels, *columns, *codes, strict=True)),
            align=labelled_numbers(len(columns)) + labelled_numbers(0) * self.has_stars,
            caption=caption,
            footnotes=(*footnotes, *[STAR_LEGEND.replace("  ", " ")] * self.has_stars),
            main=True,
        )


def coefficient_table(
    names: Sequence[str],
    estimates: Sequence[float],
    errors: Sequence[float],
    statistics: Sequence[float],
    p_values: Sequence[float],
    letter: str,
    df: Sequence[float] = (),
) -> StarredTable:
    """Format as R's summaries do. `letter` is t or z; a NaN estimate marks an aliased row."""
    sizes = {"Estimate": estimates, "Std. Error": errors} | ({"df": df} if df else {})
    table = estimate_table(names, sizes, statistics, p_values, f"{letter} value")
    columns = [list(column) for column in table.columns]
    for row, estimate in enumerate(estimates):
        for column in columns if math.isnan(estimate) else ():
            column[row] = "NA"
    return replace(table, columns=columns)


def estimate_table(
    names: Sequence[str],
    sizes: Mapping[str, Iterable[float]],
    statistics: Iterable[float],
    p_values: Iterable[float],
    heading: str,
) -> StarredTable:
    """The columns in `sizes` share their decimals. `heading` is the statistics', as "t value"."""
    figures, p_values = [x for column in sizes.values() for x in column], list(p_values)
    least = min((abs(x) for x in figures if math.isfinite(x) and x), default=1)
    decimals = max(1, 3 - math.floor(math.log10(least)))
    cells = format_numbers([round(x, decimals) for x in figures], 4)
    columns = [
        *(cells[at * len(names) : (at + 1) * len(names)] for at in range(len(sizes))),
        format_numbers([round(x, 3) for x in statistics], 4),
        [cell.replace("NA", "NaN") for cell in format_p_values(p_values)],
    ]
    return StarredTable(names, (*sizes, heading, f"Pr(>|{heading[0]}|)"), columns, p_values)
