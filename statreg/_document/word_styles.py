"""The page and the styles of a Word document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from statreg._document.word_text import element

_FONT = "Times New Roman"  # on every machine, with digits half an em wide as tables.py counts them
_PAPER, _MARGIN = (Cm(21), Cm(29.7)), Cm(2.2)
TEXT_WIDTH, TEXT_HEIGHT = (side.pt - 2 * _MARGIN.pt for side in _PAPER)


class Style(NamedTuple):
    """In points."""

    size: float
    before: float
    after: float
    lines: float = 1.0
    bold: bool = False
    indent: float = 0
    leads: bool = False  # it stays on the page of what follows
    tight: bool = False  # two paragraphs of it have no space between them


STYLES = {
    "Normal": Style(11, 0, 6, lines=1.1),
    "List Bullet": Style(11, 0, 4, lines=1.1, indent=18),
    "Title": Style(20, 0, 12),
    "Subtitle": Style(11, 0, 12, tight=True),
    "TOC Heading": Style(12, 14, 4, bold=True, leads=True),
    "toc 1": Style(11, 0, 2),
    "toc 2": Style(11, 0, 2, indent=14),
    "Figure": Style(11, 8, 0),
    "Heading 1": Style(15, 18, 6, bold=True, leads=True),
    "Heading 2": Style(12, 14, 4, bold=True, leads=True),
    "Caption": Style(10, 8, 4, bold=True),
    "Table Text": Style(9, 2, 2),
    "Table Note": Style(8, 4, 14, tight=True),
    "Printout": Style(8.5, 0, 8),
}


def set_page(document: Any) -> None:
    page = document.sections[0]
    page.page_width, page.page_height = _PAPER
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    page.footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))
    # The template is Word 2010's, which later versions open in "Compatibility Mode".
    (mode,) = document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']")
    mode.set(qn("w:val"), "15")


def set_styles(document: Any, other_fonts: Sequence[str]) -> None:
    for name, own in STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name.startswith("toc"))
        style = document.styles[name]
        ornaments = "w:pPr/w:pBdr | w:pPr/w:contextualSpacing | w:rPr/w:spacing | w:rPr/w:rFonts"
        for part in style.element.xpath(ornaments):  # the template's, with its theme fonts
            part.getparent().remove(part)
        font, layout = style.font, style.paragraph_format
        font.name = "Courier New" if name == "Printout" else _FONT
        font.size, font.bold, font.italic = Pt(own.size), own.bold, False
        font.color.rgb = RGBColor(0, 0, 0)
        layout.space_before, layout.space_after = Pt(own.before), Pt(own.after)
        layout.line_spacing, layout.left_indent = own.lines, Pt(own.indent)
        layout.keep_with_next, layout.widow_control = own.leads, True
        if name == "List Bullet":
            layout.first_line_indent = Pt(-own.indent)
        if name.startswith("toc"):
            layout.tab_stops.add_tab_stop(
                Pt(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS
            )
        if own.tight:
            style.element.pPr.insert_element_before(element("contextualSpacing"), "w:jc")
        if other_fonts:
            style.element.rPr.rFonts.set(qn("w:eastAsia"), other_fonts[0])
            style.element.rPr.rFonts.set(qn("w:cs"), other_fonts[-1])
    document.styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
