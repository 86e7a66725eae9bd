"""A table's numbers as LaTeX: in text, or in dcolumn's columns, which line up the points."""

import math
import re
from collections.abc import Sequence

from statreg._document.latex_text import ems, escape
from statreg._document.tables import holds_numbers

_PLAIN = re.compile(
    r"(?P<whole>[(<>]? ?-?\d[\d,]*)(?P<decimals>\.\d+)?(?P<end>[)%]?)(?P<marks>[*+†]*)"
)
_DIGIT = 0.5  # ems


def in_text(cell: str) -> str:
    signed = re.sub(r"(?<![\d.$^{])-", "$-$", escape(cell))
    return re.sub(r"(?<=[\d)])\*+$", r"$^{\g<0>}$", signed)


def decimal_column(cells: Sequence[str]) -> str:
    """Give dcolumn's type; or "" where the cells line up anyway, or hold more than a number."""
    found = [_PLAIN.fullmatch(cell) for cell in cells if holds_numbers(cell)]
    numbers = [own for own in found if own]
    endings = {(len(own["decimals"] or ""), own["end"], own["marks"]) for own in numbers}
    if len(numbers) < len(found) or len(endings) < 2:
        return ""
    before = max(_width(own["whole"]) for own in numbers)
    after = max(_width((own["decimals"] or ".")[1:] + own["end"] + own["marks"]) for own in numbers)
    return f"D{{.}}{{.}}{{{before}.{after}}}"


def _width(text: str) -> int:
    return math.ceil(ems(text) / _DIGIT)


def column_ems(column: str) -> float:
    """Give the room that a type from `decimal_column` takes."""
    return sum(map(int, re.findall(r"\d+", column))) * _DIGIT + ems(".")


def raised(marks: str) -> str:
    return "^{" + marks.replace("†", r"\dagger") + "}" if marks else ""


def on_the_point(cell: str) -> str:
    number = _PLAIN.fullmatch(cell)
    assert number is not None
    end = number["end"].replace("%", r"\%") + raised(number["marks"])
    if end and not number["decimals"]:  # or dcolumn would take it for a digit
        end = rf"\rlap{{${end}$}}"
    return number["whole"].replace(",", "{,}") + (number["decimals"] or "") + end
