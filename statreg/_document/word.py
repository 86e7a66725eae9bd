"""Blocks as a Word document, with real tables and Word's own styles."""

import io
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Pt, RGBColor

from statreg._document.blocks import (
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Table,
    Title,
    Typeset,
    Verbatim,
    all_text,
    listed_headings,
    plain,
    printable,
    title_of,
)
from statreg._document.fonts import fonts_for
from statreg._document.tables import shrink_to_page, verbatim_scale
from statreg._document.word_tables import add_table
from statreg._document.word_text import (
    add_caption,
    add_field,
    add_prose,
    bookmark,
    close_field,
    element,
    open_field,
)

_FONT = "Times New Roman"  # on every machine, with digits half an em wide as tables.py counts them

# Size, space before and space after, in points.
_STYLES = {
    "Normal": (11, 0, 6),
    "List Bullet": (11, 0, 4),
    "Title": (20, 0, 12),
    "Subtitle": (11, 0, 3),
    "TOC Heading": (12, 14, 4),
    "toc 1": (11, 0, 2),
    "toc 2": (11, 0, 2),
    "Figure": (11, 8, 0),
    "Heading 1": (15, 18, 6),
    "Heading 2": (12, 14, 4),
    "Caption": (10, 8, 4),
    "Table Text": (10, 1.5, 1.5),
    "Table Note": (9, 3, 6),
    "Printout": (8.5, 0, 8),
}


def write_word(blocks: Sequence[Typeset]) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    title = title_of(blocks)
    properties.title, properties.author = printable(title.text)[:255], printable(title.author)[:255]
    properties.comments = properties.last_modified_by = ""
    properties.created = properties.modified = datetime.now(UTC)  # or the template's dates stay
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.2)
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    page.footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))
    _set_styles(document, [font.family for font in fonts_for(all_text(blocks))])
    listed = listed_headings(blocks)
    for position, block in enumerate(blocks):
        _add(document, block, position, listed)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _set_styles(document: Any, other_fonts: Sequence[str]) -> None:
    for name, (size, before, after) in _STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if name in ("Normal", "List Bullet") else 1.0
        faces = style.element.get_or_add_rPr().get_or_add_rFonts()
        faces.attrib.clear()  # the template's theme fonts would win over named ones
        style.font.name = "Courier New" if name == "Printout" else _FONT
        if other_fonts:
            faces.set(qn("w:eastAsia"), other_fonts[0])
            faces.set(qn("w:cs"), other_fonts[-1])
    document.styles["toc 2"].paragraph_format.left_indent = Pt(14)
    byline = document.styles["Subtitle"]
    byline.font.italic = False
    for letter_spacing in byline.element.xpath("w:rPr/w:spacing"):
        letter_spacing.getparent().remove(letter_spacing)


def _add(document: Any, block: Typeset, position: int, listed: dict[int, Heading]) -> None:
    match block:
        case Title():
            document.add_heading(printable(block.text), 0)
            for line in block.byline:
                document.add_paragraph(printable(line), "Subtitle")
        case Contents():
            _add_contents(document, listed)
        case Heading():
            heading = document.add_heading("", block.level)
            with bookmark(heading, f"_Toc{position}") if position in listed else nullcontext():
                heading.add_run(printable(block.text))
        case Paragraph():
            paragraph = add_prose(document, block.text, "Normal")
            paragraph.paragraph_format.keep_with_next = plain(block.text).endswith(":")
        case Bullets():
            for item in block.items:
                add_prose(document, item, "List Bullet")
        case Verbatim():
            run = document.add_paragraph(style="Printout").add_run(printable(block.text))
            run.font.size = Pt(_STYLES["Printout"][0] * verbatim_scale(block.text))
        case Divider():
            borders = element("pBdr")
            borders.append(element("bottom", val="single", sz="4", color="999999"))
            paragraph = document.add_paragraph()
            paragraph._p.get_or_add_pPr().append(borders)
            paragraph.paragraph_format.keep_with_next = True
        case Table():
            add_table(document, block)
        case Picture():
            paragraph = document.add_paragraph(style="Figure")
            width = Inches(shrink_to_page(*block.inches))
            shape = paragraph.add_run().add_picture(io.BytesIO(block.png), width)
            shape._inline.docPr.set("descr", printable(block.caption))
            if block.full_caption:
                paragraph.paragraph_format.keep_with_next = True
                add_caption(document, block).paragraph_format.space_after = Pt(12)


def _add_contents(document: Any, listed: dict[int, Heading]) -> None:
    """Add Word's own table of contents, as links: only Word can tell the page numbers."""
    if not listed:
        return
    document.add_paragraph("Contents", "TOC Heading")
    for count, (position, heading) in enumerate(listed.items()):
        paragraph = document.add_paragraph(style=f"toc {min(heading.level, 2)}")
        if count == 0:
            open_field(paragraph, r'TOC \o "1-2" \h \n')
        add_field(paragraph, rf'HYPERLINK \l "_Toc{position}"', heading.text)
    close_field(paragraph)
