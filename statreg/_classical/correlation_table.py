"""The correlations of every pair of columns."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._classical.correlation import METHODS
from statreg._classical.figures import TWO_SIDED, Figures
from statreg._classical.result import frame_row, in_apa_style
from statreg._design import Factor, Labels, Numbers, as_table
from statreg._document.blocks import Table, labelled_numbers
from statreg._document.result import ReaderTable, TableResult, note_blocks
from statreg._errors import DataError, Note, StatregError, check_choice, listing

_COLUMNS = ["estimate", "statistic", "df", "p_value", "conf_low", "conf_high", "nobs"]
_STARS = (0.05, 0.01, 0.001)

Pair = tuple[str, str]


def correlations(
    data: Any, *, method: str = "pearson", labels: Mapping[str, str] | None = None
) -> "Correlations":
    """Tabulate the correlation of each pair of numeric columns, as `cor_test` gives it.

    Each pair uses the rows that have both of its values. P-values are two-sided, and are not
    adjusted for the number of pairs.

    Parameters
    ----------
    data : frame
        Text, categories and dates are left out; Spearman's and Kendall's take ordered categories.
    method : {"pearson", "spearman", "kendall"}
    labels : dict, optional
        Words for the columns' names.

    Returns
    -------
    result
        Its frame is indexed by variable and other_variable, and has the columns estimate,
        statistic, df, p_value, conf_low, conf_high and nobs.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.correlations(sr.datasets.load("mtcars")[["mpg", "wt", "qsec"]])
    Pearson's correlations
    Variable        1     2
    1. mpg
    2. wt     -0.87***
    3. qsec    0.42*   -0.17
    N = 32. * p < 0.05, ** p < 0.01, *** p < 0.001; two-sided and unadjusted.
    """
    check_choice("method", method, METHODS)
    table = as_table(data)
    found = {name: _numbers(table.column(name), method != "pearson") for name in table.names}
    columns = {name: values for name, values in found.items() if values is not None}
    if len(columns) < 2:
        raise DataError(
            f"Correlations need two columns of numbers, and the data has {len(columns)}. "
            "For categories, use crosstab."
        )
    tests, sizes = {}, {}
    for pair in combinations(columns, 2):
        x, y = (columns[name] for name in pair)
        both = ~(np.isnan(x) | np.isnan(y))
        sizes[pair], x, y = int(both.sum()), x[both], y[both]
        if len(x) > 2 and _varies(x, method) and _varies(y, method):
            tests[pair] = METHODS[method](x, y, TWO_SIDED, 0.95)
    notes = []
    if others := [name for name in found if name not in columns]:
        notes.append(Note("columns_left_out", f"Left out, as not numbers: {listing(others)}."))
    words = Labels.of(table, labels)
    layout = partial(_labelled, words, list(columns), tests, sizes, method)
    return Correlations(tests, sizes, layout, notes)


class Correlations(TableResult):
    """A table of correlations. `notes` holds what is worth knowing about them."""

    def __init__(
        self,
        tests: Mapping[Pair, Figures],
        sizes: Mapping[Pair, int],
        layout: ReaderTable,
        notes: Sequence[Note],
    ) -> None:
        self._tests, self.notes = tests, tuple(notes)
        rows = [
            frame_row(tests[pair]) if pair in tests else {"nobs": n} for pair, n in sizes.items()
        ]
        index = pd.MultiIndex.from_tuples(list(sizes), names=["variable", "other_variable"])
        blocks = [layout({}), *note_blocks(notes)]
        super().__init__(pd.DataFrame(rows, index, _COLUMNS), blocks, for_reader=layout)

    def inline(self, row: object = None) -> str:
        """Return the figures of one pair for a sentence, in APA style.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.correlations(sr.datasets.load("mtcars")).inline(("mpg", "qsec"))
        'r(30) = .42, p = .017'
        """
        for pair, figures in self._tests.items():
            if row in (pair, pair[::-1]) or (row is None and len(self._frame) == 1):
                return in_apa_style(figures)
        example = next(iter(self._tests), self._frame.index[0])
        raise StatregError(f"Name a pair of columns that has a correlation, such as {example!r}.")


def _numbers(value: Numbers | Factor, ranked: bool) -> Floats | None:
    if isinstance(value, Factor):
        return value.by_level(range(len(value.levels))) if ranked and value.ordered else None
    return None if value.kind in ("date", "datetime") else value.values


def _varies(values: Floats, method: str) -> bool:
    return bool(values.min() < values.max() and (method != "pearson" or np.isfinite(values).all()))


def _labelled(
    labels: Labels,
    names: Sequence[str],
    tests: Mapping[Pair, Figures],
    sizes: Mapping[Pair, int],
    method: str,
    given: Mapping[str, str],
) -> Table:
    words = labels.overruled(given)
    return _table({name: words.column(name) for name in names}, tests, sizes, method)


def _table(
    labels: Mapping[str, str], tests: Mapping[Pair, Figures], sizes: Mapping[Pair, int], method: str
) -> Table:
    def cell(pair: Pair) -> str:
        if (figures := tests.get(pair)) is None or figures.estimate is None:
            return "–" if pair in sizes else ""
        stars = "*" * sum(figures.p_value < bound for bound in _STARS)
        return f"{figures.estimate.value:z.2f}{stars}"

    *across, _ = labels
    rows = tuple(
        (f"{number}. {label}", *(cell((other, name)) for other in across))
        for number, (name, label) in enumerate(labels.items(), start=1)
    )
    fewest, most = min(sizes.values()), max(sizes.values())
    size = f"N = {most:,}" if fewest == most else f"N = {fewest:,} to {most:,}, by pair"
    key = ", ".join(f"{'*' * count} p < {bound}" for count, bound in enumerate(_STARS, start=1))
    footnotes = [f"{size}. {key}; two-sided and unadjusted."]
    if len(tests) < len(sizes):
        footnotes.append("– Under three complete rows, or a constant or infinite variable.")
    header = ("Variable", *(str(number) for number in range(1, len(labels))))
    caption = f"{method.capitalize()}'s correlations"
    align, bounded = labelled_numbers(len(across)), tuple(range(1, len(header)))
    return Table(header, rows, align, caption, tuple(footnotes), bounded=bounded)
