"""What goes into reading a file, and what comes out."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from numbers import Integral

import pandas as pd

from statreg._arrays import Bools
from statreg._errors import Caution, DataError, StatregError, check_choice, warn
from statreg._files.cells import MISSING

Pick = Callable[[Iterable[str]], Collection[str]]  # of a folder's columns, those that matter


@dataclass(frozen=True)
class Options:
    """The options of `read_table`. None leaves a question to the file's contents."""

    sep: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    dayfirst: bool | None = None
    encoding: str = "utf-8"
    sheet: str | int | None = None
    skip: int | None = None  # the lines above the names
    dropped: frozenset[int] = frozenset()  # more lines to leave out
    text: Collection[str] = ()
    numbers: Collection[str] = ()
    dates: Collection[str] = ()
    na: Collection[str] | None = None
    text_columns: Collection[str] = ()  # like `text`, but the file need not have them
    every_row: bool = False  # for scoring: a row that is no data stays, with all cells missing
    keep: Collection[str] = ()  # the columns of `Reading.kept`

    def __post_init__(self) -> None:
        if self.sep is not None and (len(self.sep) != 1 or self.sep in '"\r\n'):
            raise StatregError(f"sep={self.sep!r} is no separator. Give one character, such as ;")
        check_choice("decimal", self.decimal, (".", ",", None))
        check_choice("thousands", self.thousands, (",", ".", " ", "'", None))
        check_choice("dayfirst", self.dayfirst, (True, False, None))
        for name, uses in Counter([*{*self.text}, *{*self.numbers}, *{*self.dates}]).items():
            if uses > 1:
                raise StatregError(f"Give {name!r} to only one of text=, numbers= and dates= here.")
        if self.decimal is not None and self.decimal == self.thousands:
            raise StatregError(f"decimal and thousands cannot both be {self.decimal!r}.")
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise StatregError(
                f"encoding={self.encoding!r} is not known. Usual ones are utf-8, cp1252 and cp949."
            ) from None
        if self.skip is not None and not (isinstance(self.skip, Integral) and self.skip >= 0):
            raise StatregError(f"skip={self.skip!r} is no number of lines. Give 0 or more.")
        for line in self.dropped:
            if not (isinstance(line, Integral) and line >= 1):
                raise StatregError(f"skip=[{line!r}] names no line. Lines are counted from 1.")

    @property
    def decimal_mark(self) -> str | None:
        """The mark that was given, or that follows from the thousands mark."""
        return self.decimal or {",": ".", ".": ","}.get(self.thousands or "")

    @property
    def missing(self) -> Collection[str]:
        return MISSING if self.na is None else self.na

    def keeps(self, line: int) -> bool:
        return line > (self.skip or 0) and line not in self.dropped


@dataclass(frozen=True)
class Doubt:
    """Something that the reader could not settle, in one column or (None) in the whole table."""

    message: str
    column: str | None = None
    is_error: bool = False


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    doubts: tuple[Doubt, ...] = ()
    kept: pd.DataFrame | None = None  # the columns of `Options.keep` as typed, on the same rows
    is_data: Bools | None = None  # by row, where `Options.every_row` kept some that are not

    def checked(self, used: Collection[object] | None = None, where: object = None) -> pd.DataFrame:
        """Voice the doubts that bear on the used columns (None for all), and return the frame.

        `where` names the file in doubts about a column, for a user who gave several files.
        """
        doubts = [
            replace(doubt, message=f"{where}: {doubt.message}") if where and doubt.column else doubt
            for doubt in self.doubts
            if used is None or doubt.column is None or doubt.column in used
        ]
        if errors := [doubt.message for doubt in doubts if doubt.is_error]:
            raise DataError(errors[0])
        warn(Caution("file", doubt.message) for doubt in doubts)
        return self.frame


def check_columns(path: object, found: Collection[str], needed: Iterable[str]) -> None:
    """Refuse a file of a folder that lacks a column of the others."""
    for name in needed:
        if (count := list(found).count(name)) != 1:
            held = "more than one column" if count else "no column"
            raise DataError(f"{path} has {held} {name!r}. All files need the same columns.")


def as_option(option: str, values: Iterable[object]) -> str:
    """Spell an option that takes a list for a message, as in text=["id"]."""
    return f"{option}={json.dumps(list(values), ensure_ascii=False, default=int)}"
