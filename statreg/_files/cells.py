"""What one cell of text looks like, before its column's type is known."""

import re
import unicodedata

import pandas as pd

MISSING = frozenset(["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "#N/A"])
# These are missing among numbers, dates and booleans, in any case. Among words they may be levels.
_PLACEHOLDER = re.compile(
    r"[-–—.?:]{1,3}|n[./]?a\.?|nan|null|missing|\\N|#(DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)", re.I
)
_VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,'/: T-]*([eE][-+]?\d+)?")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""})


def tidy(cell: str) -> str:
    """Remove the differences that a reader of the file cannot see."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).strip()
    return cell.strip(" \t\r\n\0")


def tidy_all(cells: list[str]) -> list[str]:
    return cells if re.fullmatch("[!-~]*", "".join(cells)) else list(map(tidy, cells))


def is_gap(cell: str) -> bool:
    return len(cell) < 8 and (cell in MISSING or bool(_PLACEHOLDER.fullmatch(cell)))


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any spelling."""
    return _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_value(cell)


def columns_of(kinds: str, grid: pd.DataFrame) -> list[int]:
    return [position for position, dtype in grid.dtypes.items() if dtype.kind in kinds]


def row_cells(grid: pd.DataFrame, at: int) -> list[str]:
    row = grid.iloc[at].to_numpy(object, na_value="")
    return [tidy(cell) if isinstance(cell, str) else f"{cell:g}" for cell in row]
