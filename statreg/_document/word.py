"""Blocks as a Word document, with real tables and Word's own styles."""

import io
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Any

import docx
from docx.shared import Inches, Pt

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
from statreg._document.word_pages import Part, close_gaps, first_pages
from statreg._document.word_styles import STYLES, set_page, set_styles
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


def write_word(blocks: Sequence[Typeset]) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    title = title_of(blocks)
    properties.title, properties.author = printable(title.text)[:255], printable(title.author)[:255]
    properties.comments = properties.last_modified_by = ""
    properties.created = properties.modified = datetime.now(UTC)  # or the template's dates stay
    set_page(document)
    set_styles(document, [font.family for font in fonts_for(all_text(blocks))])
    _add_pages(document, blocks)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _add_pages(document: Any, blocks: Sequence[Typeset]) -> None:
    body, listed, parts = document.element.body, listed_headings(blocks), {}
    names = {document.styles[name].style_id: name for name in STYLES}
    for position, block in enumerate(blocks):
        start = len(body) - 1  # the last element holds the page's settings
        _add(document, block, position, listed)
        if added := body[start:-1]:
            parts[position] = Part(block, added, names)
    flow = list(parts.values())
    close_gaps(flow)
    pages = first_pages(flow)
    numbers = body.xpath("//w:r[w:instrText[starts-with(., 'PAGEREF')]]/following-sibling::w:r[2]")
    for run, position in zip(numbers, listed, strict=True):
        run.text = str(pages[parts[position]])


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
            run.font.size = Pt(STYLES["Printout"].size * verbatim_scale(block.text))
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
                add_caption(document, block).paragraph_format.space_after = Pt(14)


def _add_contents(document: Any, listed: dict[int, Heading]) -> None:
    """Add Word's own table of contents. Its page numbers are filled in once all else is placed."""
    if not listed:
        return
    document.add_paragraph("Contents", "TOC Heading")
    for count, (position, heading) in enumerate(listed.items()):
        paragraph = document.add_paragraph(style=f"toc {min(heading.level, 2)}")
        if count == 0:
            open_field(paragraph, r'TOC \o "1-2" \h')
        add_field(paragraph, rf'HYPERLINK \l "_Toc{position}"', heading.text)
        paragraph.add_run().add_tab()
        add_field(paragraph, rf"PAGEREF _Toc{position} \h", "")
    close_field(paragraph)
