"""The rows of a text file in bulk. pandas makes the numbers too, which is far quicker."""

import io
import re
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from statreg._files import grid, numbers
from statreg._files.header import Layout
from statreg._files.reading import Reading
from statreg._files.records import parse, split
from statreg._files.source import Source


class IrregularError(Exception):
    """pandas might misplace a cell, so the file must be read record by record."""


def read_in_bulk(source: Source, data: bytes, layout: Layout) -> Reading:
    body = _Body(source, data, layout)
    if dropped := layout.options.dropped:
        cells, unsure = body.part(body.lines.index.difference(list(dropped)))
    else:
        cells, unsure = body.whole()
    gaps = grid.find_gaps(layout, zip(unsure, body.records(unsure), strict=False))
    return grid.read_grid(layout, cells, gaps, read_again=lambda lines: body.part(lines)[0])


class _Body:
    """The lines below the names. They come as a grid, with the lines that may be no full rows."""

    def __init__(self, source: Source, data: bytes, layout: Layout) -> None:
        top, sep = layout.header.line, layout.options.sep or ","
        above = b"".join(islice(io.BytesIO(data), top))
        # The rows start after these lines, unless a cell spans lines or a line ends otherwise.
        records, is_closed = split(above.decode("utf-8-sig"), sep)
        if len(records) != top + 1 or not is_closed or b"\r" in above.replace(b"\r\n", b""):
            raise IrregularError
        if not sep.isascii() or sep == layout.likely_mark:
            raise IrregularError
        # pandas can skip too much where a line has quotation marks around only some of its cells.
        is_skippable = top == 1 and re.fullmatch(rb'[^"]*|("[^"]*"[^"]?)+\s*', above)
        if not is_skippable or data.endswith((b"\n\n", b"\n\r\n")):
            data = b"\n" + data[len(above) :].rstrip(b"\r\n")
            source = replace(source, content=data)
        self._source, self._data, self._layout = source, data, layout
        self._sep, self._first = sep, top + 1

    @cached_property
    def lines(self) -> pd.Series:
        lines = self._data.splitlines()[1:]
        if b'"' in self._data and any(line.count(b'"') % 2 for line in lines):
            raise IrregularError  # a cell may span lines
        return pd.Series(lines, pd.RangeIndex(len(lines)) + self._first, dtype=object)

    def records(self, lines: pd.Index) -> list[list[str]]:
        return split(self._joined(lines).decode(), self._sep)[0][1:] if len(lines) else []

    def whole(self) -> tuple[pd.DataFrame, pd.Index]:
        cells, is_unsure = self._parsed(self._source, self._data)
        cells.index += self._first
        return cells, cells.index[is_unsure]

    def part(self, lines: pd.Index) -> tuple[pd.DataFrame, pd.Index]:
        data = self._joined(lines)
        cells, is_unsure = self._parsed(replace(self._source, content=data), data)
        if len(cells) != len(lines):
            raise IrregularError
        return cells.set_axis(lines), lines[is_unsure]

    def _joined(self, lines: pd.Index) -> bytes:
        """An empty line stands for the names."""
        return b"\n".join([b"", *self.lines.loc[lines].tolist(), b""])

    def _parsed(self, source: Source, data: bytes) -> tuple[pd.DataFrame, np.ndarray]:
        layout, sep = self._layout, self._sep
        has_spaces = sep == " " or (b'"' in data and b' "' in data)
        how = {"skiprows": 1, "decimal": layout.likely_mark or ".", "skipinitialspace": has_spaces}
        try:
            cells = parse(source.for_library(), sep, na_values=["", *layout.options.missing], **how)
            if cells.shape[1] != len(layout.names):
                raise IrregularError
            if cells.shape[1] > len(cells) / 100:
                cells = cells.copy()  # joins numpy's blocks
            is_unsure = _unsure_rows(cells, data, sep)
            if again := _unsure_columns(cells, layout):
                cells[again] = parse(source.for_library(), sep, usecols=again, dtype=str, **how)
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            raise IrregularError from None
        return cells, is_unsure


def _unsure_rows(cells: pd.DataFrame, data: bytes, sep: str) -> np.ndarray:
    """pandas fills short and empty lines with missing values, so count the separators."""
    has_gap: np.ndarray = cells.iloc[:, -1].isna().to_numpy()
    if not has_gap.any():
        return has_gap
    found = data.count(sep.encode(), data.index(b"\n"))
    for _, column in cells.select_dtypes(exclude="number").items() if b'"' in data else ():
        text = column.astype(str).str  # with separators in quotation marks
        found -= text.len().sum() - text.replace(sep, "").str.len().sum()
    return cells.isna().all(axis=1).to_numpy() if found == cells.size - len(cells) else has_gap


def _unsure_columns(cells: pd.DataFrame, layout: Layout) -> list[int]:
    """List the columns to which pandas may have given other values than their text would get."""
    floats, options = cells.select_dtypes(float), layout.options
    is_unsure = floats.abs().max() >= (numbers.LARGEST_EXACT if layout.likely_mark else 0)
    sure: list[Any] = [np.float64, np.int64, bool, *(["str"] if options.na is None else [])]
    texts = [at for at, dtype in enumerate(cells.dtypes) if layout.is_text(at) or dtype not in sure]
    kept = [at for at, name in enumerate(layout.shown_names) if name in options.keep]
    dated = [at for at in cells if layout.asked_kind(at) == "dates"]
    return sorted({*floats.columns[is_unsure], *texts, *kept, *dated})
