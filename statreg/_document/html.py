"""Blocks as HTML that needs no other file and runs no script."""

import base64
import html
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files

from statreg._document.blocks import (
    Align,
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Prose,
    Span,
    Table,
    Title,
    Typeset,
    Verbatim,
    listed_headings,
    pieces,
    printable,
    title_of,
)
from statreg._document.tables import ROWS_ON_A_PAGE, padded_rows, with_minus_signs

_STYLE = f"<style>\n{files(__package__).joinpath('html.css').read_text('utf-8')}</style>"
_PROSE_LENGTH = 16
_LEAST_SCALE = 0.55
_TEXT_WIDTH = 680  # pixels, on paper
_PHONE_WIDTH = 52  # characters of a table
_P_VALUE = re.compile(r"\bp (?:=|&lt;|&gt;) [\d.]*\d")
_WITH_ASIDE = re.compile(r"(\S*\d\S* )([(\[].*[)\]]\S*)")  # such as "2.79 (1.29 to 6.05)"


def write_html(blocks: Iterable[Typeset]) -> str:
    """Write a fragment whose style reaches nothing outside it."""
    # The two other classes keep a notebook's MathJax from reading "$a$" in a label as maths.
    classes = "statreg tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}">\n{_STYLE}\n{_body(tuple(blocks))}\n</div>\n'


def write_html_page(blocks: Sequence[Typeset]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_escape(title_of(blocks).text)}</title>\n{_STYLE}\n</head>\n"
        f'<body class="statreg">\n{_body(blocks)}\n</body>\n</html>\n'
    )


def data_address(picture: Picture) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"


def _body(blocks: Sequence[Typeset]) -> str:
    listed = listed_headings(blocks)
    return "\n".join(_write(block, position, listed) for position, block in enumerate(blocks))


def _write(block: Typeset, position: int, listed: dict[int, Heading]) -> str:
    match block:
        case Title():
            byline = (_element("p", line, ' class="byline"') for line in block.byline)
            return "\n".join(["<header>", _element("h1", block.text), *byline, "</header>"])
        case Contents():
            entries = (
                f'<li class="level-{h.level}"><a href="#section-{at}">{_escape(h.text)}</a></li>'
                for at, h in listed.items()
            )
            return "\n".join(["<nav><b>Contents</b><ul>", *entries, "</ul></nav>"])
        case Heading():
            anchor = f' id="section-{position}"' if position in listed else ""
            return _element(f"h{block.level + 1}", block.text, anchor)
        case Paragraph():
            return _element("p", block.text)
        case Bullets():
            return "\n".join(["<ul>", *(_element("li", item) for item in block.items), "</ul>"])
        case Verbatim():
            return f"<pre>{_escape(block.text)}</pre>"
        case Divider():
            return "<hr>"
        case Table():
            return _table(block)
        case Picture():
            return _picture(block)


def _picture(picture: Picture) -> str:
    """A picture shrinks with the screen while its text is legible, and then scrolls."""
    width = 100 * picture.inches[0]
    least = min(_LEAST_SCALE * width, _TEXT_WIDTH)
    image = (
        f'<img alt="{_escape(picture.caption or "Figure")}" width="{width:.0f}" '
        f'style="min-width: {least:.0f}px" src="{data_address(picture)}">'
    )
    framed = f'<div class="picture">{image}</div>'
    return f"<figure{_anchor(picture)}>{framed}{_caption(picture)}</figure>"


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _element(tag: str, prose: Prose, attributes: str = "") -> str:
    content = "".join(
        _words(with_minus_signs(piece) if tag in ("p", "li") else piece)
        if isinstance(piece, str)
        else f'<a href="#{_escape(piece.label)}">{_escape(str(piece))}</a>'
        for piece in pieces(prose)
    )
    return f"<{tag}{attributes}>{content}</{tag}>"


def _words(text: str) -> str:
    return _P_VALUE.sub(r'<span class="whole">\g<0></span>', _escape(text)).replace("\n", "<br>")


def _anchor(block: Table | Picture) -> str:
    return f' id="{_escape(block.label)}"' if block.label else ""


def _caption(block: Table | Picture) -> str:
    return _element("figcaption", block.full_caption) if block.full_caption else ""


def _table(table: Table) -> str:
    long = ' class="long"' if len(table.rows) > ROWS_ON_A_PAGE else ""
    width = sum(max(map(len, column)) + 2 for column in zip(*table.rows, strict=True))
    start = '<table class="wide">' if width > _PHONE_WIDTH else "<table>"
    lines = [f"<figure{_anchor(table)}{long}>", f'{_caption(table)}<div class="scroll">{start}']
    if any(table.header) or table.spans:
        spans = f"<tr>{''.join(map(_span, table.span_row()))}</tr>" if table.spans else ""
        headings = (
            _element("th", heading, f' scope="col" class="{align}"')
            for heading, align in zip(table.header, table.align, strict=True)
        )
        lines.append(f"<thead>{spans}<tr>{''.join(headings)}</tr></thead>")
    lines.append("<tbody>")
    kinds = (("part", set(table.rules_above)), ("indented", set(table.indented)))
    for position, row in enumerate(padded_rows(table)):
        classes = " ".join(kind for kind, rows in kinds if position in rows)
        start = f'<tr class="{classes}">' if classes else "<tr>"
        lines.append(f"{start}{''.join(map(_cell, row, table.align))}</tr>")
    lines.append("</tbody></table></div>")
    lines += (_element("p", footnote, ' class="footnote"') for footnote in table.footnotes)
    return "\n".join([*lines, "</figure>"])


def _span(span: Span) -> str:
    words = _element("div", span.text) if span.text else ""
    return f'<th scope="colgroup" colspan="{len(span.columns)}" class="span">{words}</th>'


def _cell(cell: tuple[str, str, str], align: Align) -> str:
    before, text, after = cell
    text = text if align == "left" else with_minus_signs(text)
    sides = (("before", before.replace("-", "−")), ("after", after.replace("-", "−")))
    padding = "".join(f' data-{side}="{_escape(pad)}"' for side, pad in sides if pad)
    if align != "left" and (parts := _WITH_ASIDE.fullmatch(text)):
        content = _escape(parts[1]) + _element("span", parts[2])  # a phone stacks the two
        return f'<td class="{align} pair"{padding}>{content}</td>'
    prose = " prose" if align == "left" and len(text) > _PROSE_LENGTH else ""
    return _element("td", text, f' class="{align}{prose}"{padding}')
