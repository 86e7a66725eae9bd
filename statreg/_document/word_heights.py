"""The height of each paragraph and table row, worked out from the widths of Times' letters."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from docx.oxml.ns import qn
from docx.shared import Length

from statreg._document.console import display_width
from statreg._document.word_styles import STYLES, TEXT_WIDTH, Style

# In thousandths of an em. All other letters count as 500 for each column of a console.
_LETTERS = {
    **{200: "'|", 250: " ,.\u00a0", 278: "/:;\\ijlt", 333: "!()-I[]`fr’²", 389: "Js"},
    **{444: '?acez"χ“”', 560: "FPS+<=>−×~≤≥", 611: "ELTZ", 667: "BCR", 722: "ADGHKNOQUVXYw"},
    **{778: "&m", 833: "%", 889: "M", 944: "W@"},
}
_WIDTHS = {letter: width / 1000 for width, letters in _LETTERS.items() for letter in letters}
_BOLD, _COURIER = 1.07, 0.6  # as a multiple of the plain width, and in ems
_LINE = 1.15  # ems
_TWIPS = 20  # in a point


class Box(NamedTuple):
    """A paragraph or a table's row, in points."""

    style: Style
    lines: int
    line: float  # the height of each
    after: float
    leads: bool  # it stays on the page of what follows
    is_heading_row: bool = False  # which repeats where its table goes on to another page
    is_row: bool = False

    @property
    def height(self) -> float:
        return self.lines * self.line


_ROW = Style(0, 0, 0)


def boxes(part: Any, names: Mapping[str, str]) -> Iterator[Box]:
    """Measure a paragraph or a table. `names` gives the styles' names by their ids."""
    if part.tag == qn("w:p"):
        yield _paragraph(part, names[part.style or "Normal"], TEXT_WIDTH)
        return
    margins = 2 * int(part.xpath("w:tblPr/w:tblCellMar/w:left/@w:w")[0]) / _TWIPS
    for row in part.tr_lst:
        cells = [_paragraph(c.p_lst[0], "Table Text", c.width.pt - margins) for c in row.tc_lst]
        rules = row.xpath("w:tc[1]/w:tcPr/w:tcBorders/*/@w:sz")  # in eighths of a point
        height = max(own.style.before + own.height + own.after for own in cells)
        height += sum(map(int, rules)) / 8 + 2.5 * bool(row.xpath(".//w:pBdr"))
        yield Box(_ROW, 1, height, 0, cells[0].leads, bool(row.xpath("w:trPr/w:tblHeader")), True)


def _paragraph(paragraph: Any, name: str, width: float) -> Box:
    style, layout = STYLES[name], paragraph.get_or_add_pPr()
    after = style.after if layout.spacing_after is None else layout.spacing_after.pt
    leads = style.leads or bool(layout.keepNext_val)
    if (picture := paragraph.find(f".//{qn('wp:extent')}")) is not None:
        return Box(style, 1, Length(picture.cy).pt, after, leads)
    given = paragraph.find(f".//{qn('w:sz')}")
    size = style.size if given is None else given.val.pt
    room = (width - (style.indent if layout.ind_left is None else layout.ind_left.pt)) / size
    lines = "".join(run.text for run in paragraph.r_lst).split("\n")
    if name == "Printout":
        count = sum(math.ceil(_COURIER * max(1, display_width(line)) / room) for line in lines)
    else:
        count = sum(_line_count(line, room / (_BOLD if style.bold else 1)) for line in lines)
    return Box(style, count, _LINE * style.lines * size, after, leads)


def _line_count(text: str, room: float) -> int:
    """Break after spaces and hyphens. `room` is in ems."""
    count, used = 1, 0.0
    for word in re.findall(r"[^ -]*-+ *|[^ -]+ *", text):
        width = sum(_WIDTHS.get(letter) or display_width(letter) / 2 for letter in word.rstrip(" "))
        if used and used + width > room:
            count, used = count + 1, 0.0
        filled, used = divmod(used + width, max(room, 1.0))
        count, used = count + int(filled), used + _WIDTHS[" "] * word.count(" ")
    return count
