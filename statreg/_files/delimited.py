"""CSV and its relatives, parsed by pandas."""

import io
import json
import re
import warnings
from collections import Counter
from dataclasses import replace
from itertools import compress, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._errors import DataError
from statreg._files import dates, grid, numbers
from statreg._files.cells import is_gap, is_value
from statreg._files.header import HEAD_ROWS, Layout, survey
from statreg._files.reading import Options, Reading
from statreg._files.source import Source

_SEPARATORS = "\t;|,"  # the earlier wins a tie, because names and numbers often hold commas
_QUOTED = re.compile(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"(?![^\s,;|])')
_CELL = "\1"  # stands for a quoted cell while separators are counted
_AS_WRITTEN = {"header": None, "compression": None, "skip_blank_lines": False}
# Before pandas 3.1, the default parser can be wrong in the last digit.
_EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


def read_delimited(source: Source, options: Options) -> Reading:
    source, data = _as_standard_csv(source, options)
    head = _head(data, options)
    sep, *rivals = [options.sep] if options.sep else _best_separators(head, options)
    layout = survey(source.name, _split(head, sep)[0], replace(options, sep=sep))
    if rivals and layout.mark != ",":
        choices = f"sep={json.dumps(sep)} or sep={json.dumps(rivals[0])}"
        doubt = f"its lines fit {rivals[0]!r} too" if rivals[0] in head else "may be one column"
        layout.say(f"was split at {sep!r}, but {doubt}. Give {choices}.")
    if reading := _read_if_regular(source, data, layout) or _read_around_gaps(source, data, layout):
        return reading
    records, is_closed = _split(data.decode("utf-8-sig"), sep)
    if not is_closed:
        raise DataError(
            f"A cell on line {len(records)} of {source.name} does not end. Close or remove the "
            "quotation mark that opens it."
        )
    return grid.read_records(layout, records)


def _as_standard_csv(source: Source, options: Options) -> tuple[Source, bytes]:
    """Turn the text into UTF-8, and the \\" of R's write.table into the usual doubled mark."""
    data = saved = source.read()
    if options.encoding != "utf-8":
        data = data.decode(options.encoding).encode()
    if re.match(rb"[^\0\r\n]*+\0+[^\0\r\n]", data):
        raise UnicodeError  # UTF-16, or no text
    if b"\\" in data and b'\\"' in data:
        spellings = [text := data.decode("utf-8-sig"), text.replace('\\"', '""')]
        fitting = [each for each in spellings if '"' not in _QUOTED.sub("", each)]
        if not fitting and text.startswith('"'):
            raise DataError(
                f'{source.name} has \\" both inside cells and at their end, so it is unclear where '
                "they end. In R, save it with write.csv()."
            )
        data = [*fitting, text][0].encode()
    return source if data is saved else replace(source, content=data), data


def _head(data: bytes, options: Options) -> str:
    lines, wanted = [], float(HEAD_ROWS)
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=""), 1):
        lines.append(line)
        if options.keeps(number) and line.strip(_SEPARATORS + " \r\n"):
            wanted -= min(max(1, len(line) / 200), 16)  # of long lines, fewer will do
        if wanted <= 0:
            break
    return "".join(lines)


def _best_separators(head: str, options: Options) -> list[str]:
    """List the separators that most lines have equally often, outside quotation marks."""
    masked = io.StringIO(_QUOTED.sub(_CELL, head) if '"' in head else head, newline=None)
    lines = [line for at, line in enumerate(masked, 1) if options.keeps(at) and line.strip()]
    first, *rows = [line.strip() for line in lines] or [""]
    if all(is_gap(row) or numbers.is_number(row) for row in rows):
        splitting = "," if rows else _SEPARATORS
        if not re.search(f"[{splitting}]|{_CELL} ", lines[0] if lines else ""):
            return ["\t"]  # one column, whose commas are inside numbers
        if ", " in first and "," in "".join(rows):
            return [",", ";"]  # "weight, kg" over 61,5 may be one column too
    scores = {sep: _evenness([line.strip(" \n") for line in lines], sep) for sep in _SEPARATORS}
    # Spaces also stand between words, so they need quotation marks or numbers beside them.
    has_numbers = " " in first and any(map(is_value, rows[-1].split() if rows else ()))
    if _CELL in first or (has_numbers and max(scores.values()) < 1 and not dates.match(rows[-1])):
        spaced = _evenness([" ".join(line.split()) for line in lines], " ")
        scores[" "] = spaced if spaced == 2 else 0
    best = max(scores, key=scores.__getitem__)
    return [sep for sep in scores if scores[sep] == 2 and sep != " "] or [best]


def _evenness(lines: list[str], sep: str) -> float:
    """Score from 0 to 2 how many lines a separator splits, and into equal numbers of cells."""
    gap = "" if sep == " " else " *"
    inside_cell = re.compile(
        f"[^ {sep}]{gap}{_CELL}|{_CELL}{gap}[^ {sep}]"
    )  # a quoted cell stands alone
    counts = [
        0 if _CELL in line and inside_cell.search(line) else line.count(sep) for line in lines
    ]
    if len(counts) > 1 and counts[0] == counts[1] - 1 and (counts[0] or lines[0] == _CELL):
        counts[0] += 1  # R's header, one short
    splitting = Counter(filter(None, counts))
    even = max(splitting.values(), default=0)
    return (splitting.total() + even) / len(lines) if splitting.total() > (len(lines) > 1) else 0


def _split(text: str, sep: str) -> tuple[list[list[str]], bool]:
    """Return the cells of each line, and whether the last quotation mark is closed.

    In a table, pandas would hide how many cells a line has. So it reads all cells as one column,
    in which each line end is a cell of its own.
    """
    unused = (char for char in map(chr, range(14, 128)) if char not in text and char not in ' "')
    end, no_sep, quoted = next(unused), next(unused), next(unused)
    text = (text + "\n").replace(sep, end)
    text = text.replace("\r", f"{end}\r{end}").replace("\n", f"{end}\n{end}")
    # The mark `quoted` tells a cell "" from an empty line, and from a run of spaces.
    text = text.replace(f"\r{end}{end}\n", "\r\n").replace(f'""{end}', f'""{quoted}{end}')
    how = {"lineterminator": end, "names": [0], "dtype": str, "skipinitialspace": True}
    try:
        cells, is_closed = _parse(io.StringIO(text), no_sep, **how)[0], True
    except pd.errors.ParserError:
        cells, is_closed = _parse(io.StringIO(f'{text}"{end}\n{end}'), no_sep, **how)[0], False
    cells = cells[cells != ""] if sep == " " else cells
    ends, is_empty = np.flatnonzero(cells.isin(["\r\n", "\r", "\n"])), (cells == "").to_numpy()
    for line_end in ("\r\n", "\r", "\n"):
        cells = cells.str.replace(end + line_end + end, line_end)
    flat = cells.str.replace(quoted, "").str.replace(end, sep).tolist()
    spans = pairwise([-1, *ends.tolist()])
    return [[] if b - a == 2 and is_empty[a + 1] else flat[a + 1 : b] for a, b in spans], is_closed


def _parse(file: Any, sep: str, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(file, sep=sep, keep_default_na=False, **_AS_WRITTEN, **_EXACT, **options)


def _read_around_gaps(source: Source, data: bytes, layout: Layout) -> Reading | None:
    """Keep empty lines, and remarks below the table, from slowing the rows of a long file."""
    options, top, lines = layout.options, layout.header.line, data.splitlines()
    sep = options.sep or ","
    if len(lines) <= HEAD_ROWS or options.every_row or sep == " " or not sep.isascii():
        return None
    if b'"' in data and any(line.count(b'"') % 2 for line in lines):  # a cell spans lines
        return None
    gap = sep.encode()
    is_row = np.array([bool(line.rstrip(gap)) for line in lines])
    last = next((at for at in range(len(lines) - 1, top, -1) if gap in lines[at].rstrip(gap)), 0)
    is_row[:top], is_row[last + 1 :] = True, False
    if not last or is_row.all():
        return None
    others = sorted([*np.flatnonzero(~is_row).tolist(), last])
    records, _ = _split(b"\n".join(lines[at] for at in others).decode(), sep)
    layout = replace(layout, doubts=list(layout.doubts))
    if not grid.holds_one_row(layout, zip((at + 1 for at in others), records, strict=False)):
        return None
    data, line_numbers = b"\n".join(compress(lines, is_row)), np.flatnonzero(is_row)[top:] + 1
    return _read_if_regular(replace(source, content=data), data, layout, line_numbers)


def _read_if_regular(
    source: Source, data: bytes, layout: Layout, lines: Ints | None = None
) -> Reading | None:
    """Let pandas make the numbers too, which is far quicker, where each line is a full row."""
    options, top, mark = layout.options, layout.header.line, layout.likely_mark
    sep, above = options.sep or ",", b"".join(islice(io.BytesIO(data), top))
    # The rows start after these lines, unless a cell holds a line break or a line ends otherwise.
    records, is_closed = _split(above.decode("utf-8-sig"), sep)
    if len(records) != top + 1 or not is_closed or b"\r" in above.replace(b"\r\n", b""):
        return None
    if options.dropped or not sep.isascii() or sep == mark:
        return None
    # pandas can skip too much where a line has quotation marks around only some of its cells.
    is_skippable = top == 1 and re.fullmatch(rb'[^"]*|("[^"]*"[^"]?)+\s*', above)
    if not is_skippable or data.endswith((b"\n\n", b"\n\r\n")):
        data = b"\n" + data[len(above) :].rstrip(b"\r\n")
        source = replace(source, content=data)
    has_spaces = sep == " " or (b'"' in data and b' "' in data)
    how = {"skiprows": 1, "decimal": mark or ".", "skipinitialspace": has_spaces}
    try:
        cells = _parse(source.for_library(), sep, na_values=["", *options.missing], **how)
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    cells = cells.copy() if cells.shape[1] > len(cells) / 100 else cells  # joins numpy's blocks
    if cells.shape[1] != len(layout.names) or not _has_full_rows(cells, data, sep):
        return None
    if again := _unsure_columns(cells, layout):
        cells[again] = _parse(source.for_library(), sep, usecols=again, dtype=str, **how)
    cells.index = cells.index + top + 1 if lines is None else pd.Index(lines)
    reading = grid.read_grid(layout, cells)
    # The gaps of a row that is left out have made whole numbers into floats.
    return reading if len(reading.frame) == len(cells) else None


def _has_full_rows(cells: pd.DataFrame, data: bytes, sep: str) -> bool:
    """pandas fills short and empty lines with missing values, so count the separators."""
    has_gap = cells.iloc[:, -1].isna().to_numpy()
    if not has_gap.any():
        return True
    found = data.count(sep.encode(), data.index(b"\n"))
    for _, column in cells.select_dtypes(exclude="number").items() if b'"' in data else ():
        text = column.astype(str).str  # with separators in quotation marks
        found -= text.len().sum() - text.replace(sep, "").str.len().sum()
    return bool(found == cells.size - len(cells) and cells[has_gap].notna().any(axis=1).all())


def _unsure_columns(cells: pd.DataFrame, layout: Layout) -> list[int]:
    """List the columns to which pandas may have given other values than their text would get."""
    floats, options = cells.select_dtypes(float), layout.options
    is_unsure = floats.abs().max() >= (numbers.LARGEST_EXACT if layout.likely_mark else 0)
    sure: list[Any] = [np.float64, np.int64, bool, *(["str"] if options.na is None else [])]
    texts = [at for at, dtype in enumerate(cells.dtypes) if layout.is_text(at) or dtype not in sure]
    kept = [at for at, name in enumerate(layout.shown_names) if name in options.keep]
    return sorted({*floats.columns[is_unsure], *texts, *kept})
