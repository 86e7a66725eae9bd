"""Foresee Word's pages, to number the table of contents and to leave no page half empty.

Word has no floats: a table or picture that does not fit goes to the next page, and leaves a gap.
No page break is written: one that was foreseen wrongly, or outdated by an edit, would empty a page.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from docx.shape import InlineShape
from docx.shared import Emu

from statreg._document.blocks import (
    Bullets,
    Paragraph,
    Picture,
    Prose,
    Reference,
    Table,
    Typeset,
    pieces,
)
from statreg._document.word_heights import Box, boxes
from statreg._document.word_styles import TEXT_HEIGHT

_SMALL_GAP, _LARGE_GAP = 0.15 * TEXT_HEIGHT, 0.4 * TEXT_HEIGHT
_SMALLEST_PICTURE = 0.8  # of its usual size; a large gap is worth a little more
_SPARE = 14  # points left free, since Word's lines may differ a little from those foreseen
_FEWEST_LINES = 2  # of a paragraph, at the top or the foot of a page
_FEWEST_ROWS = 4  # of a table that breaks


@dataclass(eq=False)
class Part:
    """A block, and the paragraphs and tables that it became."""

    block: Typeset
    elements: list[Any]
    style_names: Mapping[str, str]
    is_fitted: bool = False  # it was shrunk or let break

    @cached_property
    def boxes(self) -> list[Box]:
        return [box for own in self.elements for box in boxes(own, self.style_names)]

    @property
    def height(self) -> float:
        return sum(box.style.before + box.height + box.after for box in self.boxes)

    def refit(self) -> None:
        self.is_fitted = True
        del self.boxes


class Place(NamedTuple):
    page: int
    gap: float  # what it left empty on the page before


def close_gaps(parts: list[Part]) -> None:
    """Every change moves what follows, so the pages are laid out again before the next."""
    while any(_close_gap(parts, at, gap) for at, gap in _gaps(parts)):
        pass


def first_pages(parts: Sequence[Part]) -> dict[Part, int]:
    return {part: place.page for part, place in reversed(list(_places(parts)))}


def _gaps(parts: Sequence[Part]) -> Iterator[tuple[int, float]]:
    """Give each table or picture that left a gap, with the room that it would have had there."""
    for part, place in _places(parts):
        if place.gap > _SMALL_GAP:
            at, room = parts.index(part), place.gap
            while not isinstance(parts[at].block, Table | Picture) and at + 1 < len(parts):
                at, room = at + 1, room - parts[at].height
            yield at, room - _SPARE


def _close_gap(parts: list[Part], at: int, room: float) -> bool:
    part = parts[at]
    if part.is_fitted or room <= 0:
        return False
    return _shrink(part, room) or _postpone(parts, at, room) or _let_break(part, room)


def _shrink(part: Part, room: float) -> bool:
    if not isinstance(part.block, Picture):
        return False
    scale = 1 - (part.height - room) / part.boxes[0].height
    if not _SMALLEST_PICTURE - 0.1 * (room > _LARGE_GAP) <= scale < 1:
        return False
    shape = InlineShape(part.elements[0].xpath(".//wp:inline")[0])
    shape.width, shape.height = (Emu(int(x * scale)) for x in (shape.width, shape.height))
    part.refit()
    return True


def _postpone(parts: list[Part], at: int, room: float) -> bool:
    """Let the next part go first, within its section. Tables keep their order, as do pictures."""
    part, is_led = parts[at], at == 0 or parts[at - 1].boxes[-1].leads
    if is_led or at + 1 == len(parts) or not _can_move(parts, at):
        return False
    following = parts[at + 1]
    if isinstance(following.block, Paragraph | Bullets):
        can_pass = not following.boxes[-1].leads
    else:
        is_other_kind = type(following.block) is not type(part.block)
        can_pass = is_other_kind and _can_move(parts, at + 1) and following.height <= room
    if can_pass:
        for element in following.elements:
            part.elements[0].addprevious(element)
        parts[at : at + 2] = following, part
    return can_pass


def _can_move(parts: list[Part], at: int) -> bool:
    """Text under a table or picture may be about it, unless the text refers to it by number."""
    block = parts[at].block
    if not (isinstance(block, Table | Picture) and block.number):
        return False
    if not any(isinstance(own.block, Paragraph | Bullets) for own in parts[at + 1 : at + 2]):
        return True
    return any(
        Reference(block.label) in pieces(prose) for own in parts for prose in _prose(own.block)
    )


def _prose(block: Typeset) -> Sequence[Prose]:
    if isinstance(block, Paragraph):
        return [block.text]
    return block.items if isinstance(block, Bullets) else []


def _let_break(part: Part, room: float) -> bool:
    if not isinstance(part.block, Table) or room < _LARGE_GAP:
        return False
    for table in part.elements:
        for row in table.xpath("w:tr[not(w:trPr/w:tblHeader)]")[_FEWEST_ROWS - 1 : -_FEWEST_ROWS]:
            for layout in row.xpath(".//w:pPr"):
                layout.keepNext_val = False
    part.refit()
    return True


def _places(parts: Sequence[Part]) -> Iterator[tuple[Part, Place]]:
    """Place each box in turn, by Word's rules."""
    flow = [(part, box) for part in parts for box in part.boxes]
    spaces = [box.style.before for _, box in flow[:1]]
    spaces += (_space(above, below) for (_, above), (_, below) in pairwise(flow))
    needs = [0.0] * (len(flow) + 1)  # what must fit for a box to start on a page
    for at, (_, box) in reversed(list(enumerate(flow))):
        least = _FEWEST_LINES * box.line if box.lines >= 2 * _FEWEST_LINES else box.height
        needs[at] = spaces[at] + (box.height + needs[at + 1] if box.leads else least)
    page, used, header = 1, 0.0, 0.0
    for at, (part, box) in enumerate(flow):
        gap, is_led = 0.0, at > 0 and flow[at - 1][1].leads
        header = (header + box.height * box.is_heading_row) * box.is_row
        if used and used + (box.line if is_led else needs[at]) > TEXT_HEIGHT:
            gap, page, used = TEXT_HEIGHT - used, page + 1, header * (not box.is_heading_row)
        else:
            used += spaces[at]
        yield part, Place(page, gap)
        left = box.lines
        while left >= 2 * _FEWEST_LINES and used + left * box.line > TEXT_HEIGHT:
            left = max(_FEWEST_LINES, left - int((TEXT_HEIGHT - used) / box.line))
            page, used = page + 1, 0.0
        more, used = divmod(used + left * box.line, TEXT_HEIGHT)  # of a row taller than a page
        page += int(more)


def _space(above: Box, below: Box) -> float:
    is_tight = above.style is below.style and above.style.tight
    return 0.0 if is_tight else max(above.after, below.style.before)
