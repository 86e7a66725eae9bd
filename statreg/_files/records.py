"""Text to the cells of each line, by pandas' parser."""

import io
import warnings
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

_AS_WRITTEN = {"header": None, "compression": None, "skip_blank_lines": False}
# Before pandas 3.1, the default parser can be wrong in the last digit.
_EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


def split(text: str, sep: str) -> tuple[list[list[str]], bool]:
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
        cells, is_closed = parse(io.StringIO(text), no_sep, **how)[0], True
    except pd.errors.ParserError:
        cells, is_closed = parse(io.StringIO(f'{text}"{end}\n{end}'), no_sep, **how)[0], False
    cells = cells[cells != ""] if sep == " " else cells
    ends, is_empty = np.flatnonzero(cells.isin(["\r\n", "\r", "\n"])), (cells == "").to_numpy()
    for line_end in ("\r\n", "\r", "\n"):
        cells = cells.str.replace(end + line_end + end, line_end)
    flat = cells.str.replace(quoted, "").str.replace(end, sep).tolist()
    spans = pairwise([-1, *ends.tolist()])
    return [[] if b - a == 2 and is_empty[a + 1] else flat[a + 1 : b] for a, b in spans], is_closed


def parse(file: Any, sep: str, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(file, sep=sep, keep_default_na=False, **_AS_WRITTEN, **_EXACT, **options)
