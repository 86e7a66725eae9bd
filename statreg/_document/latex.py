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
from statreg._document.latex_tables import Page, write_table
from statreg._document.latex_text import caption_lines, environment, escape, guarded, is_captioned
from statreg._document.tables import sheets, shrink_to_page, verbatim_scale

# pdfLaTeX reads Latin letters and common punctuation, apart from a few that its fonts lack.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\u017eȘșȚț–—‘’“”„†‡•…‰€™←→]|[ĦħĸĿŀŉŦŧ]")
_PREAMBLE = r"""\usepackage[margin=2.2cm]{geometry}
\usepackage{booktabs,dcolumn,longtable,threeparttable}
\usepackage{enumitem,flafter,float,graphicx,placeins,titling}
\usepackage[font=small,labelfont=bf,labelsep=period]{caption}
\usepackage[hidelinks]{hyperref}
\captionsetup[table]{position=top}
\setlist{nosep}
\setcounter{secnumdepth}{0}
\setlength{\droptitle}{-5em}
\setlength{\floatsep}{20pt plus 4pt minus 2pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1.5ex}
\sloppy
% Let tables and figures fill the pages, from the top.
\setcounter{topnumber}{4}\setcounter{bottomnumber}{4}\setcounter{totalnumber}{8}
\renewcommand{\topfraction}{0.95}\renewcommand{\bottomfraction}{0.95}
\renewcommand{\textfraction}{0.05}\renewcommand{\floatpagefraction}{0.85}
\makeatletter\setlength{\@fptop}{0pt}\setlength{\@fpsep}{\floatsep}\makeatother
"""
# That of the preamble; and that of a paper in 12 points, with margins of an inch.
_OWN_WIDTH, _HOST_WIDTH = 47, 39

Link = Callable[[Picture], str]


def write_latex(blocks: Iterable[Typeset], aligned: bool) -> str:
    """Write a fragment, whose host numbers the tables. A picture is only named."""
    page = Page(_HOST_WIDTH, aligned)
    return "\n\n".join(_write(block, None, page) for block in blocks) + "\n"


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
    body, page = [], Page(_OWN_WIDTH, True, _placement(blocks))
    counts = Counter[str]()
    for block in blocks:
        if isinstance(block, Table) and any(sheet.long for sheet in sheets(block)):
            body.append(r"\FloatBarrier")  # or it would pass the tables that are still floating
        if isinstance(block, Table | Picture) and is_captioned(block):
            counts[block.kind] += 1
            if block.number not in (None, counts[block.kind]):
                counts[block.kind] = block.number or 0
                body.append(rf"\setcounter{{{block.kind.lower()}}}{{{counts[block.kind] - 1}}}")
        if isinstance(block, Title) and not body:
            body.append(_title(block))
        else:
            body.append(_write(block, link, page))
    text = "\n\n".join([r"\begin{document}", *body, r"\end{document}"])
    return f"{start}\\documentclass[a4paper]{{article}}\n{fonts}\n{_PREAMBLE}\n{text}\n"


def _placement(blocks: Sequence[Typeset]) -> str:
    """A row of tables that no paragraph refers to would float past the headings, and so stays."""
    texts = (block.text for block in blocks if isinstance(block, Paragraph))
    refers = any(isinstance(piece, Reference) for text in texts for piece in pieces(text))
    exhibits = sum(isinstance(block, Table | Picture) for block in blocks)
    return "htbp" if refers or exhibits < 2 else "H"


def _title(title: Title) -> str:
    fields = {"title": title.text, "author": title.author, "date": title.date}
    lines = (rf"\{name}{{{escape(text)}}}" for name, text in fields.items())
    no_gaps = (rf"\pre{name}{{}}\post{name}{{}}" for name in ("author", "date") if not fields[name])
    return "\n".join([*lines, *no_gaps, r"\maketitle"])


def _write(block: Typeset, link: Link | None, page: Page) -> str:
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
            items = [rf"\item {guarded(_prose(item))}" for item in block.items]
            return environment("itemize", items) if items else ""
        case Verbatim():
            return _verbatim(block.text)
        case Divider():
            return r"\medskip\hrule\medskip"
        case Table():
            return write_table(block, page)
        case Picture():
            return _picture(block, link, page)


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


def _picture(picture: Picture, link: Link | None, page: Page) -> str:
    if link:
        width = f"width={shrink_to_page(*picture.inches):.2f}in"
        image = rf"\includegraphics[{width}]{{{link(picture)}}}"
    else:
        image = r"\emph{[Figure]}"
    if not is_captioned(picture):
        return environment("center", [image])
    return environment(
        "figure", [r"\centering", image, *caption_lines(picture)], f"[{page.placement}]"
    )


def _verbatim(text: str) -> str:
    """Escape the lines: the verbatim environment would end at a label that names its end."""
    lines = text.split("\n")
    size = r"\small" if verbatim_scale(text) == 1 else r"\scriptsize"
    spaced = ("\\ ".join(map(escape, line.split(" "))) for line in lines)
    body = (rf"\mbox{{}}{line}\par" for line in spaced)
    return environment("flushleft", [rf"\ttfamily{size}\setlength{{\parskip}}{{0pt}}", *body])
