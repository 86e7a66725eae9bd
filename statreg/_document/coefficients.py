"""R's coefficient table, as console lines and as a table block."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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
    both = [*estimates, *errors, *df]  # lmerTest gives its df the same decimals
    sizes = [abs(x) for x in both if math.isfinite(x) and x]
    decimals = max(1, 3 - math.floor(math.log10(min(sizes)))) if sizes else 3
    cells = format_numbers([round(x, decimals) for x in both], 4)
    columns = [
        *(cells[at * len(names) : (at + 1) * len(names)] for at in range(3 if df else 2)),
        format_numbers([round(x, 3) for x in statistics], 4),
        [cell.replace("NA", "NaN") for cell in format_p_values(p_values)],
    ]
    for row, estimate in enumerate(estimates):
        for column in columns if math.isnan(estimate) else ():
            column[row] = "NA"
    headings = (
        "Estimate",
        "Std. Error",
        *(["df"] if df else []),
        f"{letter} value",
        f"Pr(>|{letter}|)",
    )
    return StarredTable(names, headings, columns, p_values)
