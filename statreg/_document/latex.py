"""Blocks as the LaTeX that a person would type. What has a caption floats, and is numbered."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from statreg._document.blocks import (
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Prose,
    Reference,
    Table,
    Title,
    Typeset,
    Verbatim,
    all_text,
    pieces,
)
from statreg._document.fonts import fonts_for
from statreg._document.latex_tables import write_table
from statreg._document.latex_text import caption_lines, environment, escape, is_captioned
from statreg._document.tables import shrink_to_page, verbatim_scale

# pdfLaTeX reads Latin letters and common punctuation, apart from a few that its fonts lack.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\u017eȘșȚț–—‘’“”„†‡•…‰€™←→]|[ĦħĸĿŀŉŦŧ]")
_PREAMBLE = r"""\usepackage[margin=2.2cm]{geometry}
\usepackage{booktabs,graphicx,longtable}
\usepackage[font=small,labelfont=bf,labelsep=period]{caption}
\usepackage[section,below]{placeins}
\usepackage[hidelinks]{hyperref}
\captionsetup[table]{position=top}
\setcounter{secnumdepth}{0}
\setcounter{totalnumber}{6}
\renewcommand{\topfraction}{0.9}
\renewcommand{\textfraction}{0.05}
\renewcommand{\floatpagefraction}{0.8}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\sloppy
"""

Link = Callable[[Picture], str]


def write_latex(blocks: Iterable[Typeset]) -> str:
    """Write a fragment, whose host numbers the tables. A picture is only named."""
    return "\n\n".join(_write(block, None) for block in blocks) + "\n"


def write_latex_document(blocks: Sequence[Typeset], link: Link) -> str:
    """Write a whole document; `link` gives each picture's file."""
    foreign = "".join(_BEYOND_PDFLATEX.findall(escape(all_text(blocks))))
    if foreign:
        family = next((font.family for font in fonts_for(foreign)), "DejaVu Sans")
        start = "% !TEX program = lualatex\n"
        fonts = rf"\usepackage{{fontspec}}\setmainfont{{{family}}}[Ligatures=TeXOff]"
        if any(isinstance(b, Verbatim) and set(b.text) & set(foreign) for b in blocks):
            fonts += rf"\setmonofont{{{family}}}"
    else:
        start, fonts = "", r"\usepackage[T1]{fontenc}\usepackage{lmodern}"
    body = []
    counts = Counter[str]()
    for block in blocks:
        if isinstance(block, Table | Picture) and is_captioned(block):
            counts[block.kind] += 1
            if block.number not in (None, counts[block.kind]):
                counts[block.kind] = block.number or 0
                body.append(rf"\setcounter{{{block.kind.lower()}}}{{{counts[block.kind] - 1}}}")
        if isinstance(block, Title) and not body:
            body.append(_title(block))
        else:
            body.append(_write(block, link))
    text = "\n\n".join([r"\begin{document}", *body, r"\end{document}"])
    return f"{start}\\documentclass[a4paper]{{article}}\n{fonts}\n{_PREAMBLE}\n{text}\n"


def _title(title: Title) -> str:
    fields = {"title": title.text, "author": title.author, "date": title.date}
    lines = (rf"\{name}{{{escape(text)}}}" for name, text in fields.items())
    return "\n".join([*lines, r"\maketitle"])


def _write(block: Typeset, link: Link | None) -> str:
    match block:
        case Title():  # \maketitle would replace the title of the document around it
            title = rf"{{\LARGE {escape(block.text)}\par}}"
            return environment("center", ["\n\n".join([title, *map(escape, block.byline)])])
        case Contents():
            return r"{\setlength{\parskip}{0pt}\tableofcontents}\bigskip"
        case Heading():
            star = "" if link else "*"  # a whole document lists its sections, and numbers none
            return rf"\{'sub' * (block.level - 1)}section{star}{{{escape(block.text)}}}"
        case Paragraph():
            return _prose(block.text)
        case Bullets():
            items = [rf"\item{{}} {_prose(item)}" for item in block.items]
            return environment("itemize", items) if items else ""
        case Verbatim():
            return _verbatim(block.text)
        case Divider():
            return r"\medskip\hrule\medskip"
        case Table():
            return write_table(block)
        case Picture():
            return _picture(block, link)


def _prose(prose: Prose) -> str:
    text = "".join(
        _reference(piece)
        if isinstance(piece, Reference)
        else "\n".join(map(escape, piece.split("\n")))
        for piece in pieces(prose)
    )
    return "\\newline\n".join(filter(str.strip, text.split("\n")))


def _reference(reference: Reference) -> str:
    kind = f"{reference.target.kind}~" if reference.target else ""
    return rf"{kind}\ref{{{reference.label}}}"


def _picture(picture: Picture, link: Link | None) -> str:
    if link:
        width = f"width={shrink_to_page(*picture.inches):.2f}in"
        image = rf"\includegraphics[{width}]{{{link(picture)}}}"
    else:
        image = r"\emph{[Figure]}"
    if not is_captioned(picture):
        return environment("center", [image])
    return environment("figure", [r"\centering", image, *caption_lines(picture)], "[htbp]")


def _verbatim(text: str) -> str:
    """Escape the lines: the verbatim environment would end at a label that names its end."""
    lines = text.split("\n")
    size = r"\small" if verbatim_scale(text) == 1 else r"\scriptsize"
    spaced = (escape(line).replace(" ", "\\ ") for line in lines)
    body = (rf"\mbox{{}}{line}\par" for line in spaced)
    return environment("flushleft", [rf"\ttfamily{size}\setlength{{\parskip}}{{0pt}}", *body])
