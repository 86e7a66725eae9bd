"""Table geometry that the writers share: lining up numbers, and fitting a page."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

from statreg._document.blocks import Span, Table
from statreg._document.console import display_width

# Widths are counted in digits of a 10-point font, which are half an em wide.
PAGE_WIDTH = 92
COLUMN_GAP = 2.4
ROWS_ON_A_PAGE = 40  # a longer table may break across pages
_SMALLEST_SCALE = 0.75
INDENT = 2
_NARROWEST_TEXT = 24
_NARROWEST_WORDS = 14  # among numbers
_WIDEST_NUMBERS = 40  # a longer cell is text, and wraps in any column
_PICTURE_SCALE = 0.85  # so that a figure's labels are a little smaller than the text

_NUMBER = re.compile(
    r"([(<>]? ?[-+]?(?:\d(?:[\d,]*\d)?|(?=\.\d)))((?:\.\d+)?(?:e[-+]\d+)?(?:[ %)*.+†].*)?)"
)
_MINUS = re.compile(r"(?<![^\s(\[])-(?=[$€£]?\.?\d|∞)")
_ZEROS = str.maketrans("123456789", "0" * 9)


def split_number(cell: str) -> tuple[str, str] | None:
    """Split "(-12.5)" into "(-12" and ".5)". A cell that is no number gives None."""
    match = _NUMBER.fullmatch(cell.strip())
    return (match[1], match[2]) if match else None


def with_minus_signs(text: str) -> str:
    """A hyphen is too short for a minus, and a line may end at it."""
    return _MINUS.sub("−", text)


def holds_numbers(cell: str) -> bool:
    """Tell a number or an interval, whose hyphens are minus signs, from words and dates."""
    return bool(split_number(cell) or re.fullmatch(r"\[[-+\d.,e ]+\]", cell))


def side_widths(cells: Sequence[str]) -> tuple[int, int]:
    """Return the room that a column's numbers need before the point, and from it on."""
    numbers = [("", ""), *filter(None, map(split_number, cells))]
    return max(len(head) for head, _ in numbers), max(display_width(tail) for _, tail in numbers)


def columns_of(table: Table) -> list[list[str]]:
    return [[row[j].strip() for row in table.rows] for j in range(len(table.header))]


def padded_rows(table: Table) -> list[tuple[tuple[str, str, str], ...]]:
    """Give each cell as (before, text, after), where before and after are to be set invisibly.

    The numbers of a decimal column then hold the same characters on each side of the point, and
    so line up in any font whose digits are equally wide.
    """
    columns = [
        _padded(cells) if align == "decimal" else [("", cell, "") for cell in cells]
        for cells, align in zip(columns_of(table), table.align, strict=True)
    ]
    return list(zip(*columns, strict=True))


def _padded(cells: Sequence[str]) -> list[tuple[str, str, str]]:
    numbers = {cell: sides for cell in cells if (sides := split_number(cell))}
    before = _shortfalls({cell: head for cell, (head, _) in numbers.items()})
    after = _shortfalls({cell: tail for cell, (_, tail) in numbers.items()})
    return [(before.get(cell, ""), cell, after.get(cell, "")) for cell in cells]


def _shortfalls(sides: dict[str, str]) -> dict[str, str]:
    counts = {cell: Counter(side.translate(_ZEROS)) for cell, side in sides.items()}
    widest = reduce(or_, counts.values(), Counter[str]())
    return {cell: "".join((widest - count).elements()) for cell, count in counts.items()}


@dataclass(frozen=True)
class Sheet:
    """A table, or some of its columns, that fits across a page once its type is scaled."""

    table: Table
    widths: tuple[int, ...]
    wraps: tuple[bool, ...]
    continued: bool = False  # further columns of the sheet before

    @property
    def width(self) -> float:
        return _total(self.widths)

    @property
    def scale(self) -> float:
        return min(1.0, PAGE_WIDTH / self.width)

    @cached_property
    def heights(self) -> list[int]:
        """Estimate the lines that each row takes."""
        return [max(map(_line_count, row, self.widths)) for row in self.table.rows]

    @property
    def long(self) -> bool:
        return sum(self.heights) > ROWS_ON_A_PAGE


def _line_count(cell: str, width: int) -> int:
    return sum(max(1, math.ceil(display_width(line) / width)) for line in cell.split("\n"))


def sheets(table: Table) -> Iterator[Sheet]:
    """Fit a table to the page: wrap long text, then shrink, then continue in a further table."""
    natural, narrowest = zip(*_width_ranges(table), strict=True)
    labels = 2 if table.align[1:2] == ("left",) and set(table.align[2:]) - {"left"} else 1
    groups = list(_column_groups(narrowest, labels, table.span_row()))
    for group in groups:
        widths = _share_room([natural[j] for j in group], [narrowest[j] for j in group])
        part = replace(
            table,
            header=tuple(table.header[j] for j in group),
            rows=tuple(tuple(row[j] for j in group) for row in table.rows),
            align=tuple(table.align[j] for j in group),
            spans=tuple(_spans_over(group, table.spans)),
            numbers=(),
            footnotes=table.footnotes if group is groups[-1] else (),
        )
        wraps = tuple(width < natural[j] for j, width in zip(group, widths, strict=True))
        yield Sheet(part, widths, wraps, continued=group is not groups[0])


def _spans_over(group: Sequence[int], spans: Sequence[Span]) -> Iterator[Span]:
    for span in spans:
        if places := [place for place, j in enumerate(group) if j in span.columns]:
            yield Span(span.text, places[0], places[-1])


def _total(widths: Sequence[int]) -> float:
    return sum(widths) + COLUMN_GAP * len(widths)


def _set_width(text: str) -> int:
    """Estimate the width in a proportional font, where capitals are wide and stops narrow."""
    wide = sum(sign.isupper() or sign in "mw%&@" for sign in text) + sum(map(text.count, "MW%"))
    narrow = sum(map(text.count, " .,()[]"))
    return max(1, display_width(text) + math.ceil(0.6 * wide - 0.3 * narrow))


def _width_ranges(table: Table) -> Iterator[tuple[int, int]]:
    """Give each column's width with nothing wrapped, and the least that it can do with."""
    over = [span for span in table.span_row() for _ in span.columns]
    for j, cells in enumerate(columns_of(table)):
        heading, align = table.header[j], table.align[j]
        body = max(map(_set_width, cells), default=1)
        if j == 0 and table.indented:
            body = max(body, *(INDENT + _set_width(cells[i]) for i in table.indented))
        if align == "decimal":
            body = max(body, sum(side_widths(cells)))
        words = " ".join([heading, *cells]).split()
        longest_word = min(max(map(_set_width, words), default=1), PAGE_WIDTH // 2)
        unwrapped = min(body, _NARROWEST_TEXT if align == "left" else _WIDEST_NUMBERS)
        if align == "decimal" and any(map(holds_numbers, cells)):  # its words may wrap
            numbers = max(_set_width(cell) for cell in cells if holds_numbers(cell))
            unwrapped = min(unwrapped, max(numbers, sum(side_widths(cells)), _NARROWEST_WORDS))
        share = _set_width(over[j].text) // len(over[j].columns)
        yield max(body, _set_width(heading), share), max(unwrapped, longest_word)


def _column_groups(
    widths: Sequence[int], labels: int, spans: Sequence[Span]
) -> Iterator[list[int]]:
    """Split the columns into page-wide groups, each of which repeats those that label the rows."""

    def fits(columns: Sequence[int]) -> bool:
        return _total([widths[j] for j in columns]) <= PAGE_WIDTH / _SMALLEST_SCALE

    group = list(range(labels))
    for span in spans:
        columns = [j for j in span.columns if j >= labels]
        for run in [columns] if fits([*range(labels), *columns]) else [[j] for j in columns]:
            if len(group) > labels and not fits(group + run):
                yield group
                group = list(range(labels))
            group += run
    yield group


def _share_room(natural: Sequence[int], narrowest: Sequence[int]) -> tuple[int, ...]:
    """Widen the columns towards their natural widths, those that lack least first."""
    widths = list(narrowest)
    room = max(0, int(PAGE_WIDTH - _total(widths)))
    order = sorted(range(len(widths)), key=lambda j: natural[j] - widths[j])
    for served, j in enumerate(order):
        extra = min(natural[j] - widths[j], room // (len(order) - served))
        widths[j] += extra
        room -= extra
    return tuple(widths)


def verbatim_scale(text: str) -> float:
    """Return how far fixed-width type must shrink for the longest line to fit the page."""
    longest = max(1, *map(display_width, text.split("\n")))
    return max(_SMALLEST_SCALE, min(1.0, (PAGE_WIDTH - 2) / longest))


def shrink_to_page(width: float, height: float) -> float:
    """Return the width in inches at which a picture fits on a page, with its caption."""
    return width * min(_PICTURE_SCALE, 6.4 / width, 8.4 / height)
