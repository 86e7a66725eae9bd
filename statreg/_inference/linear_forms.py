"""Equations such as "2*wt + disp = -7", read as linear combinations of the coefficients.

Names are matched whole before anything else, since they may hold operators: I(x - 1), a:b.
A form is one multiplier for each coefficient, followed by a constant.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from statreg._arrays import Floats
from statreg._document.numbers import format_number
from statreg._errors import FormulaError, listing, suggestion
from statreg._formula.nodes import Span, error_at

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORD = re.compile(r"(\([^()]*\)|[^-+*/^=()\s])+|.?")
_MAX_DEPTH = 32


def read_equations(text: str, names: Sequence[str]) -> list[Floats]:
    """Return forms that the hypothesis holds to be zero: two for a = b = c, and one for a alone."""
    reader = Reader(unicodedata.normalize("NFC", text), names)
    with np.errstate(all="ignore"):
        sides = [reader.sum()]
        while reader.take("==") or reader.take("="):
            sides.append(reader.sum())
        forms = [left - right for left, right in pairwise(sides)] or sides
    if reader.rest:
        raise reader.error("A hypothesis is an equation, such as a = b or a + 2*b = 1.")
    for form in forms:
        if not np.isfinite(form).all():
            raise FormulaError(f"{text!r} is not finite. Check it for a zero divisor.")
        if not form[:-1].any():
            raise FormulaError(f"{text!r} says nothing about any coefficient. Write it as a = 0.")
    return forms


def equation_text(form: Floats, names: Sequence[str]) -> str:
    pieces = [
        ("- " if size < 0 else "+ ")
        + (name if abs(size) == 1 else f"{format_number(abs(size))} {name}")
        for name, size in zip(names, form[:-1].tolist(), strict=True)
        if size
    ]
    return f"{' '.join(pieces).removeprefix('+ ')} = {format_number(-form[-1])}"


class Reader:
    """Reads sums and multiples. `rest` is the text that is still to be read."""

    def __init__(self, text: str, names: Sequence[str]) -> None:
        self._text, self._names, self.rest = text, names, text.lstrip()
        self._known = [name for name in names if name]

    def take(self, piece: str) -> bool:
        if found := self.rest.startswith(piece):
            self.rest = self.rest[len(piece) :].lstrip()
        return found

    def error(self, message: str, length: int = 1) -> FormulaError:
        start = len(self._text) - len(self.rest)
        return error_at(Span(self._text, start, start + length), message)

    def sum(self, depth: int = 0) -> Floats:
        total = self._product(depth)
        while self.rest.startswith(("+", "-")):
            total = total + self._product(depth)
        return total

    def _product(self, depth: int) -> Floats:
        form = self._operand(depth)
        # As in car, "2 wt" is twice wt.
        while self.rest.startswith(("*", "/")) or (not form[:-1].any() and self._name()):
            before, divides = self.rest, self.take("/")
            self.take("" if divides else "*")
            other = self._operand(depth)
            if not other[:-1].any():
                form = form / other[-1] if divides else form * other[-1]
            elif not divides and not form[:-1].any():
                form = other * form[-1]
            else:
                self.rest = before
                raise self.error("A hypothesis is linear: for a/b = 2, write a = 2*b.")
        return form

    def _check_depth(self, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise self.error("This nests too deep. Multiply it out.")

    def _operand(self, depth: int) -> Floats:
        self._check_depth(depth)
        form = np.zeros(len(self._names) + 1)
        if name := self._name():
            if self._names.count(name) > 1:
                raise self.error("Several coefficients have this name. Rename a column.", len(name))
            self.take(name if self.rest.startswith(name) else f"`{name}`")
            form[self._names.index(name)] = 1
        elif number := _NUMBER.match(self.rest):
            self.take(number.group())
            form[-1] = float(number.group())
        elif self.take("-"):
            form = -self._operand(depth + 1)
        elif self.take("+"):
            form = self._operand(depth + 1)
        elif self.take("("):
            form = self.sum(depth + 1)
            if not self.take(")"):
                raise self.error("A ) is missing here.")
        else:
            raise self._unknown()
        return form

    def _name(self) -> str:
        """Return the longest name that stands next, and not as the start of a longer word."""
        # R users put backticks around a whole name, as in `(Intercept)`.
        quoted = (name for name in self._known if self.rest.startswith(f"`{name}`"))
        found = (name for name in self._known if self.rest.startswith(name))
        whole = (n for n in found if self.rest[len(n) :][:1].strip() in "+-*/^=)<>!")
        return max(whole, key=len, default=next(quoted, ""))

    def _unknown(self) -> FormulaError:
        found = _WORD.match(self.rest)
        word = found.group() if found else ""
        if word in "*/^=)":
            return self.error("A coefficient or a number is missing here.")
        return self.error(
            f"The model has no coefficient {word!r}.{suggestion(word, self._known)} "
            f"Its coefficients are {listing(self._known, 12) or 'none'}.",
            len(word),
        )
