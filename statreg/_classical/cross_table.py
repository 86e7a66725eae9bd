"""A table of counts by two variables."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._classical.columns import Rows, Subject
from statreg._classical.counts import chi_squared, fisher, with_odds_ratio
from statreg._classical.figures import TWO_SIDED, checked_alternative
from statreg._classical.result import HypothesisTest
from statreg._classical.samples import read_two
from statreg._contract.estimates import check_level
from statreg._document.blocks import Align, Block, Printout, Span, Table
from statreg._document.console import display_width, matrix_lines, pad_right
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult, note_blocks
from statreg._document.rounding import trimmed
from statreg._errors import (
    Caution,
    DataError,
    Note,
    StatregError,
    check_choice,
    listing,
    warn,
)

_MOST_CELLS = 100_000


def crosstab(
    formula: str,
    data: Any,
    *,
    percent: str | None = None,
    weights: Any = None,
    labels: Mapping[str, str] | None = None,
) -> "Crosstab":
    """Count the rows by two variables, as R's ``table`` does.

    Parameters
    ----------
    formula : str
        ``"~ a + b"``: a gives the rows, and b the columns.
    data : frame
        Rows that miss a value are left out.
    percent : {"row", "column"}, optional
        Show each count with its percentage of the row or the column.
    weights : str or array, optional
        How many cases each row stands for.
    labels : dict, optional
        Words for a column's name, or for a level under its coefficient's name, such as "sexmale".

    Returns
    -------
    result
        Its frame holds the counts or, with `percent`, the percentages. Its ``test`` gives the
        chi-squared test or Fisher's.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.crosstab("~ cyl + am", sr.datasets.load("mtcars"))
       am
    cyl  0  1
      4  3  8
      6  4  3
      8 12  2
    """
    check_choice("percent", percent, (None, "row", "column"))
    return Crosstab(read_two(formula, data, labels, weights), percent)


class Crosstab(TableResult):
    """Counts by two variables. `notes` holds what is worth knowing about them."""

    def __init__(self, rows: Rows, percent: str | None) -> None:
        a, b = rows.columns[:2]
        self._counts = _count(rows)
        self._name, self._subject = f"{a.name} and {b.name}", rows.subject(" by ")
        self.notes = rows.notes
        table = partial(_table, self._counts, self._subject, percent)
        layout: Block = table({})
        if percent is None:
            frame = self._counts
            layout = Printout("\n".join(_r_lines(frame)), (layout,))
        else:
            shares = _shares(self._counts.to_numpy(), percent)
            frame = pd.DataFrame(100 * shares, self._counts.index, self._counts.columns)
        super().__init__(frame, [layout, *note_blocks(self.notes)], for_reader=table)
        warn(self.notes)

    def test(
        self,
        method: str = "chisq",
        *,
        correct: bool = True,
        alternative: str = "two-sided",
        level: float = 0.95,
        seed: int = 0,
    ) -> HypothesisTest:
        """Test whether the rows and the columns are independent.

        Parameters
        ----------
        method : {"chisq", "fisher"}
            R's ``chisq.test`` or ``fisher.test``.
        correct : bool
            Whether the chi-squared test of a two-by-two table has Yates' continuity correction.
        alternative : {"two-sided", "less", "greater"}
            For Fisher's test of a two-by-two table: the side of 1 on which the odds ratio lies.
        level : float
            The coverage of that odds ratio's interval.
        seed : int
            For Fisher's test of a table too large to enumerate, which is simulated.

        Returns
        -------
        result
            Its frame has statistic, df, p_value, any odds ratio as estimate, conf_low and
            conf_high, effect_size and nobs. The effect size is Cramér's V.

        Examples
        --------
        >>> import statreg as sr
        >>> table = sr.crosstab("~ vs + am", sr.datasets.load("mtcars"))
        >>> table.test("chisq").inline()
        'χ²(1, N = 32) = 0.35, p = .556, V = .17'
        """
        check_choice("method", method, ("chisq", "fisher"))
        check_choice("correct", correct, (True, False))
        alternative = checked_alternative(alternative)
        check_level(level)
        if not (isinstance(seed, int | np.integer) and seed >= 0):
            raise StatregError(f"seed={seed!r} is not possible. Give a whole number from 0 up.")
        counts, notes = _without_empty(self._counts)
        has_ratio = method == "fisher" and counts.shape == (2, 2)
        if alternative != TWO_SIDED and not has_ratio:
            raise StatregError(
                'Only test("fisher") of a two-by-two table has sides. Leave out alternative.'
            )
        if (counts != counts.round()).any():
            message = (
                "The weights give counts that are not whole, and this test takes each as a number "
                "of cases. For survey weights its p-value does not hold; test the unweighted table."
            )
            if method == "fisher":
                raise DataError(message)
            notes.append(Caution("fractional_counts", message))
        if method == "chisq":
            figures = chi_squared(counts, correct=correct)
        else:
            figures = fisher(counts, alternative, seed)
        if has_ratio:
            figures = with_odds_ratio(figures, counts, level)
        said = [Note(*note) for note in self.notes]  # which have warned once already
        return HypothesisTest(figures, self._name, self._subject, [*said, *notes])


def _count(rows: Rows) -> pd.DataFrame:
    a, b, *weights = rows.columns
    down, across = a.factor(), b.factor()
    height, width = len(down.levels), len(across.levels)
    if height * width > _MOST_CELLS:
        raise DataError(
            f"{a.name} has {height:,} levels and {b.name} has {width:,}, too many for a table. "
            "Group a measurement with cut(), or relate two of them with cor_test."
        )
    cases = weights[0].numbers() if weights else None
    if cases is not None and (cases < 0).any():
        raise DataError(f"A weight is negative ({cases.min():g}). Weights must be zero or more.")
    counts = np.bincount(down.codes * width + across.codes, cases, height * width)
    return pd.DataFrame(
        (counts.astype(np.int64) if (counts == counts.round()).all() else counts).reshape(
            height, -1
        ),
        pd.Index(down.levels, name=a.name),
        pd.Index(across.levels, name=b.name),
    )


def _without_empty(table: pd.DataFrame) -> tuple[Floats, list[Note]]:
    rows, columns = table.sum(axis=1) > 0, table.sum(axis=0) > 0
    empty = []
    for used in (rows, columns):
        if used.sum() < 2:
            raise DataError(
                f"{used.index.name} has fewer than two levels in the complete rows, so there is "
                "nothing to compare. Check how the rows were selected."
            )
        empty += [f"{level!r} of {used.index.name}" for level in used.index[~used]]
    note = Note("empty_levels", f"The test leaves out levels without cases: {listing(empty)}.")
    return table.loc[rows, columns].to_numpy(), [note] if empty else []


def _shares(counts: Floats, percent: str) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(counts / counts.sum(axis=int(percent == "row"), keepdims=True))


def _r_lines(table: pd.DataFrame) -> Iterator[str]:
    widest = max(map(display_width, table.index))
    margin = max(widest + 2, display_width(table.index.name))
    labels = [" " * (margin - widest) + level for level in table.index]
    flat = table.to_numpy().T.ravel()
    cells = format_numbers(flat) if flat.dtype.kind == "f" else [str(count) for count in flat]
    width = max(map(len, cells))
    columns = np.reshape([cell.rjust(width) for cell in cells], (table.shape[1], -1)).tolist()
    lines = matrix_lines([pad_right(label, margin) for label in labels], list(table), columns)
    for position, line in enumerate(lines):
        if position % (len(labels) + 1):
            yield line
        else:
            yield " " * margin + table.columns.name
            yield pad_right(table.index.name, margin) + line[margin:]


def _table(
    table: pd.DataFrame, subject: Subject, percent: str | None, labels: Mapping[str, str]
) -> Table:
    subject = subject.relabelled(labels)
    table = table.set_axis(subject.levels(0, table.index))
    table = table.set_axis(subject.levels(1, table.columns), axis=1)
    counts = table.to_numpy()
    totalled = np.vstack([counts, counts.sum(axis=0)])
    totalled = np.column_stack([totalled, totalled.sum(axis=1)])
    cells = [[trimmed(f"{count:,.1f}") for count in row] for row in totalled]
    if percent is not None:
        shares = 2 * _shares(totalled, percent)  # the total is as large again as the rest
        for (i, j), share in np.ndenumerate(shares):
            cells[i][j] += "" if np.isnan(share) else f" ({share:.1%})"
    align: list[Align] = ["right"] * totalled.shape[1]
    return Table(
        (subject.name(0), *table.columns, "Total"),
        tuple((level, *row) for level, row in zip((*table.index, "Total"), cells, strict=True)),
        ("left", *align),
        caption=str(subject),
        spans=(Span(subject.name(1), 1, len(table.columns)),),
        footnotes=() if percent is None else (f"Count (percentage of the {percent}).",),
        rules_above=(len(table),),
    )
