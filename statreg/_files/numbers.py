"""Numbers as they are written around the world."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from statreg._arrays import Floats

LARGEST_EXACT = 2**53  # beyond which floats skip whole numbers
_WIDE = str.maketrans("０１２３４５６７８９．，＋－−’\u2009", "0123456789.,+--' ")
_DEBIT = re.compile(r"^\((\d[\d.,' ]*)\)$|^(\d[\d.,' ]*)-$")
CURRENCY = re.compile(r"(?:US|[ACR]|NZ|HK)?\$|[€£¥₩₹]|USD|EUR|GBP|CHF|JPY|KRW")
# Only a currency can stand before its number.
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+−(]?) *(?P<before>{CURRENCY.pattern})? *"
    r"(?P<number>\(?[-+−]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?\)?|-) *"
    r"(?P<after>(?:[%°℃$€£¥₩₹]|[^\W\d_²³])[\w/²³]{0,7}\.?)?(?P<end>[-)]?)"
)
_SIGN_OF_UNIT = re.compile(rf" *(?:{CURRENCY.pattern}|%) *")
_GROUPING = {".": ",", ",": "."}


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(\d{{3}}(?P=group))*\d{{3}}"
    if group == ",":
        grouped += r"|[1-9]\d?(,\d\d)+,\d{3}"  # as in India
    digits = rf"(\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+]?(({digits})(e[-+]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)


_PATTERNS = {mark: _pattern(mark, group) for mark, group in _GROUPING.items()}


def possible_marks(cells: Sequence[str], given: str | None = None) -> list[str]:
    """Return the decimal marks under which every cell is a number."""
    return [
        mark
        for mark, pattern in _PATTERNS.items()
        if given in (None, mark)
        and all(pattern.fullmatch(c if c.isascii() else c.translate(_WIDE)) for c in cells)
    ]


def is_number(cell: str) -> bool:
    return bool(possible_marks([cell]))


def shown_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """Return the decimal mark that the plain numbers show, or else the money and percentages."""
    with_units = (cells for cells in columns if cells and _SIGN_OF_UNIT.search(cells[0]))
    bare = ([_SIGN_OF_UNIT.sub("", cell) for cell in cells] for cells in with_units)
    return _agreed_mark(columns) or _agreed_mark(bare)


def _agreed_mark(columns: Iterable[Sequence[str]]) -> str | None:
    """Return the decimal mark of the columns that allow only one, if they agree."""
    shown = {marks[0] for marks in map(possible_marks, columns) if len(marks) == 1}
    return shown.pop() if len(shown) == 1 else None


def without_unit(cell: str) -> tuple[str, str]:
    """Part "-$1,200" into "-1,200" and "$". A cell of another form has no unit."""
    if not (parts := _WITH_UNIT.fullmatch(cell)):
        return cell, ""
    unit = (parts["before"] or "") + (parts["after"] or "")
    if parts["number"] == "-":  # a spreadsheet's accounting format shows zero as "$ -"
        return ("0", unit) if CURRENCY.fullmatch(unit) else (cell, "")
    return parts["sign"] + parts["number"] + parts["end"], unit


def rough_amounts(cells: pd.Series, mark: str) -> Floats:
    """Read what can be read under this decimal mark, which is enough to check a sum."""
    ignored = f"{CURRENCY.pattern}|[{_GROUPING[mark]} \t\xa0\u2009\u202f'’)%]"
    bare = cells.str.replace(ignored, "", regex=True)
    signed = bare.str.replace("^[(−](.*)|(.*)-$", r"-\1\2", regex=True).str.replace(mark, ".")
    amounts: Floats = pd.to_numeric(signed, errors="coerce").to_numpy(float, na_value=np.nan)
    return amounts


def with_minus_signs(cells: list[str], is_sure: bool = False) -> list[str]:
    """Respell the negatives of accounting, (5) and 5-, among numbers that have no other kind."""
    if not (is_sure or any(map(is_number, cells[:100]))) or any(cell[0] == "-" for cell in cells):
        return cells
    return [_DEBIT.sub(r"-\1\2", cell) if cell[-1] in ")-" else cell for cell in cells]


def to_numbers(cells: Sequence[str], mark: str) -> pd.Series:
    """Convert cells that all fit the mark, each to the nearest float or to an exact integer."""
    plain = str.maketrans(mark, ".", " '" + _GROUPING[mark])
    joined = "\n".join(cells).translate(_WIDE).translate(plain)
    texts = joined.split("\n")
    floats = pd.Series(np.array(texts, dtype=np.float64))
    if re.search(r"[^-+\d\n]", joined):
        return floats
    try:
        return pd.Series(np.array(texts, dtype=np.int64))
    except OverflowError:  # identifiers that floats would merge stay text
        return floats if floats.nunique() == len(set(texts)) else pd.Series(texts)
