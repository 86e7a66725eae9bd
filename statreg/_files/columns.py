"""A column of text to numbers, booleans, dates or tidy text."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import numpy as np
import pandas as pd

from statreg._errors import listing
from statreg._files import dates, numbers
from statreg._files.cells import is_gap, tidy
from statreg._files.header import Layout
from statreg._files.reading import Doubt, as_option

_SAMPLE = 200  # distinct cells that are enough to judge what a column was meant to hold
_LETTERS = "!-~¡-˿Α-ҁ一-鿿가-힣"  # which `tidy` leaves alone
_TIDY = f"[{_LETTERS}]([ {_LETTERS}]*[{_LETTERS}])?"
_DATES_DIFFER = "its dates differ in the order of day and month, or in zones. Write them alike"


@dataclass
class _Column:
    """Each distinct cell is converted once, and spread to its rows by `codes`."""

    name: str
    lines: pd.Index
    codes: np.ndarray
    distinct: list[str]
    doubt: Doubt | None = None

    def place(self, cell: str) -> str:
        line = self.lines[np.argmax(self.codes == self.distinct.index(cell))]
        return f"{cell[:40]!r} on line {line}"

    def say(self, message: str, is_error: bool = False) -> None:
        self.doubt = Doubt(f"Column {self.name!r} {message}", self.name, is_error)

    def refuse(self, cell: str, readings: str, first: str, second: str) -> None:
        remedy = f"Give {first} for the first, or {second} for the second."
        self.say(f"is ambiguous: {self.place(cell)} can be {readings}. {remedy}", is_error=True)

    def spread(self, values: pd.Series, cells: list[str]) -> pd.Series:
        """Give every row the value of its cell, or a missing one if that is not among `cells`."""
        positions = {cell: at for at, cell in enumerate(cells)}
        rows = np.array([positions.get(cell, -1) for cell in self.distinct] + [-1])[self.codes]
        return (
            (with_gaps(values) if (rows < 0).any() else values).reindex(rows).set_axis(self.lines)
        )


def with_gaps(values: pd.Series) -> pd.Series:
    """Choose a type that keeps these values as they are beside missing ones."""
    if values.dtype == bool:
        return values.astype("boolean")
    is_long = values.dtype == np.int64 and values.abs().max() > numbers.LARGEST_EXACT
    return values.astype("Int64") if is_long else values


def convert(position: int, cells: pd.Series, layout: Layout) -> tuple[pd.Series, Doubt | None]:
    """Give a column, labelled by line, the type that all its cells share."""
    options, missing = layout.options, layout.options.missing
    if len(cells) > 10 * _SAMPLE and (plain := _if_plain(position, cells, layout)) is not None:
        return plain, None
    codes, found = cells.array.factorize()
    written = found.tolist()
    column = _Column(
        layout.shown_names[position], cells.index, codes, [tidy(cell) for cell in written]
    )
    present = [cell for cell in column.distinct if cell not in missing]
    column.doubt = _runaway_quote(column, layout)
    if not layout.is_text(position):
        filled = [cell for cell in present if cell and not (options.na is None and is_gap(cell))]
        if not filled:
            return pd.Series(np.nan, index=cells.index), None
        read = {"numbers": _as_numbers, "dates": _as_dates, None: _typed}[
            layout.asked_kind(position)
        ]
        if not column.doubt and (values := read(column, filled, layout)) is not None:
            return column.spread(values, filled), column.doubt
        column.doubt = column.doubt or _respelled(column, present)
    if present == written and cells.dtype != object:
        return cells, column.doubt
    return column.spread(pd.Series(present), present), column.doubt


def _runaway_quote(column: _Column, layout: Layout) -> Doubt | None:
    """Find a cell that holds whole rows, as two stray quotation marks leave it."""
    sep, gaps = layout.options.sep or " ", len(layout.names) - 1
    for cell in column.distinct if sep != " " else ():
        if "\n" in cell and cell.count(sep) >= cell.count("\n") * gaps > 0:
            message = f"The cell {column.place(cell)} of {layout.name} seems to hold whole rows."
            return Doubt(f"{message} Remove any stray quotation mark there.")
    return None


def _respelled(column: _Column, cells: list[str]) -> Doubt | None:
    """Find one level in two spellings, as "North" and "north." are, among a few levels."""
    first: dict[str, str] = {}
    for cell in cells if len(cells) <= _SAMPLE else ():
        key = " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
        if key and (other := first.setdefault(key, cell)) != cell:
            return Doubt(
                f"Column {column.name!r} has {column.place(other)} and {column.place(cell)}, which "
                f"are two levels. Write them alike, or give {as_option('text', [column.name])}.",
                column.name,
            )
    return None


def _if_plain(position: int, cells: pd.Series, layout: Layout) -> pd.Series | None:
    """Spare a long column whose cells mostly differ the work cell by cell, if they are plain."""
    start, doubt = convert(position, cells.iloc[:_SAMPLE], layout)
    if doubt or 2 * start.nunique() < _SAMPLE or layout.asked_kind(position):
        return None
    cells, kind = cells.infer_objects().mask(cells.isin(layout.options.missing)), start.dtype.kind
    if kind == "f" and layout.likely_mark == "." and not layout.options.na:
        is_plain = cells.str.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?(e[-+]?[0-9]+)?", na=True).all()
        return cells.astype(object).astype(float) if is_plain else None
    if kind == "M" and cells.str.fullmatch(dates.ISO, na=True).all():
        times = pd.to_datetime(cells, format="ISO8601", errors="coerce")
        return times if times.count() == cells.count() else None
    return cells if kind == "O" and cells.str.fullmatch(_TIDY, na=True).all() else None


def _typed(column: _Column, cells: list[str], layout: Layout) -> pd.Series | None:
    # T and F count only together, since F alone is a sex.
    if all(cell.lower() in ("true", "false") for cell in cells) or set(cells) == {"T", "F"}:
        return pd.Series([cell[0] in "tT" for cell in cells])
    if not re.search(r"(?i)\d|inf", " ".join(cells[:_SAMPLE])):
        return None
    signed, given = numbers.with_minus_signs(cells), layout.options.decimal_mark
    as_text = as_option("text", [column.name])
    if marks := numbers.possible_marks(signed, given):
        if signed != cells:
            first = column.place(next(cell for cell in cells if not numbers.is_number(cell)))
            column.say(f"has {first}, read as negative. If it is not, give {as_text}.")
        return _numbers(column, cells, signed, marks, layout)
    if readings := dates.possible_dates(cells):
        return _dates(column, cells, readings, layout.options.dayfirst)
    if cause := _why_text(column, cells, given):
        column.say(f"was read as text: {cause}, or give {as_text}.")
    return None


def _as_numbers(column: _Column, cells: list[str], layout: Layout) -> pd.Series | None:
    """Read the numbers out of cells such as $1,200 and 12 kg. As in a spreadsheet, 15% is 0.15."""
    amounts, units = zip(*map(numbers.without_unit, cells), strict=True)
    signed = numbers.with_minus_signs(list(amounts), is_sure=True)
    marks = numbers.possible_marks(signed, layout.options.decimal_mark)
    pairs = zip(units, cells, strict=True)
    examples = {unit: cell for unit, cell in pairs if cell != "0"}
    # A currency is often left off. But 5 beside 15% may be 5% or 500%, and 950 may stand by 1.2k.
    if any(map(numbers.CURRENCY.fullmatch, examples)):
        examples.pop("", None)
    if odd := [cell for cell, own in zip(cells, signed, strict=True) if not numbers.is_number(own)]:
        cause = _words_among("numbers", column, odd)
    elif len(examples) > 1:
        places = listing(map(column.place, list(examples.values())[:2]))
        cause = f"it mixes units, as in {places}. Write them alike"
    elif not marks:
        cause = "its decimal marks differ from each other, or from the one given. Write them alike"
    elif (values := _numbers(column, cells, signed, marks, layout)) is None or "%" not in examples:
        return values
    else:
        return values.map(lambda value: float(Decimal(str(value)) / 100))  # 0.7 / 100 is not 0.007
    column.say(f"cannot be read as numbers: {cause}.", is_error=True)
    return None


def _as_dates(column: _Column, cells: list[str], layout: Layout) -> pd.Series | None:
    spelled = list(map(dates.spelled_out, cells))
    if readings := dates.possible_dates(spelled):
        return _dates(column, cells, readings, layout.options.dayfirst)
    pairs = zip(cells, spelled, strict=True)
    odd = list(islice((cell for cell, own in pairs if not dates.possible_dates([own])), 4))
    cause = _words_among("dates", column, odd) if odd else _DATES_DIFFER
    column.say(f"cannot be read as dates: {cause}.", is_error=True)
    return None


def _numbers(
    column: _Column, cells: list[str], signed: list[str], marks: list[str], layout: Layout
) -> pd.Series | None:
    mark = marks[0]
    at = next((at for at, cell in enumerate(cells) if "," in cell or "." in cell), None)
    if len(marks) > 1 and at is not None:
        mark, other = (",", ".") if "," in cells[at] else (".", ",")
        # Money seldom has three decimals, so "1.200 €" is in doubt whatever else the file shows.
        if mark != layout.likely_mark or any(map(numbers.CURRENCY.search, cells[:_SAMPLE])):
            large, small = (numbers.to_numbers([signed[at]], each)[0] for each in (other, mark))
            options = f'thousands="{mark}"', f'decimal="{mark}"'
            column.refuse(cells[at], f"{large} or {small}", *options)
            return None
    values = numbers.to_numbers(signed, mark)
    # With na=["-99"], a cell -99.0 is missing too.
    codes = [cell for cell in layout.options.na or () if mark in numbers.possible_marks([cell])]
    return values.mask(values.isin(numbers.to_numbers(codes, mark))) if codes else values


def _dates(
    column: _Column, cells: list[str], readings: list[pd.Series], dayfirst: bool | None
) -> pd.Series | None:
    first, second = readings[0], readings[-1]
    if dayfirst is None and not first.equals(second):
        at = int(np.argmax(first != second))
        both = f"{first[at]:%Y-%m-%d} or {second[at]:%Y-%m-%d}, and no other date settles it"
        column.refuse(cells[at], both, "dayfirst=True", "dayfirst=False")
        return None
    values = first if dayfirst else second
    latest, year = cells[values.argmax()], values.max().year
    if dates.match(latest) and str(year) not in latest and year > pd.Timestamp.now().year:
        column.say(
            f"has {column.place(latest)}, which was read as a date in {year}. If the century is "
            "wrong, save the years with four digits."
        )
    return values


def _why_text(column: _Column, cells: list[str], mark: str | None) -> str | None:
    """Give the cause and a remedy, if the column was probably meant as numbers or dates."""
    sample = cells[:_SAMPLE]
    if any(map(dates.match, sample)) and (serial := next(filter(dates.is_serial, cells), None)):
        remedy = as_option("dates", [column.name])
        return f"it holds dates, but also {column.place(serial)}. Give {remedy} if that is one too"
    if 2 * sum(map(numbers.is_number, sample)) >= len(sample):
        if odd := [cell for cell in cells if not numbers.is_number(cell)]:
            is_money = all(map(numbers.CURRENCY.search, odd))
            return _units_in(column, odd[0]) if is_money else _words_among("numbers", column, odd)
        shown = ((numbers.possible_marks([cell]), cell) for cell in reversed(cells))
        clash = {marks[0]: cell for marks, cell in shown if len(marks) == 1}
        cause = f"{mark!r} is not its decimal mark" if mark else "it mixes decimal marks"
        return f"{cause}, as in {listing(map(column.place, clash.values()))}. Correct such cells"
    if 2 * sum(bool(dates.match(cell)) for cell in sample) >= len(sample):
        odd = [cell for cell in cells if not dates.match(cell)]
        odd = odd or [cell for cell in sample if not dates.possible_dates([cell])]
        return _words_among("dates", column, odd) if odd else _DATES_DIFFER
    parts = {cell: numbers.without_unit(cell) for cell in sample}
    units = {cell: unit for cell, (own, unit) in parts.items() if unit and numbers.is_number(own)}
    # Labels such as 1st, 2nd, 3rd or 1A, 1B have about as many endings as there are labels.
    if 2 * len(units) > len(sample) and len(set(units.values())) <= min(3, len(units) / 2):
        return _units_in(column, next(iter(units)))
    return None


def _units_in(column: _Column, cell: str) -> str:
    remedy = as_option("numbers", [column.name])
    return f"its cells hold units, as in {column.place(cell)}. Give {remedy} for the numbers"


def _words_among(kind: str, column: _Column, odd: list[str]) -> str:
    places = listing(map(column.place, odd[:3]))
    if {cell for cell in column.distinct if not is_gap(cell)} <= set(odd):
        return f"it holds {places}. Correct such cells"
    cause = f"it holds {kind}, but also {places}. Correct such cells"
    if len(odd) > 3:
        return cause
    missing = dict.fromkeys(["", "NA", *filter(is_gap, column.distinct), *odd])
    return f"{cause}, list all that stands for a missing value, as in {as_option('na', missing)}"
