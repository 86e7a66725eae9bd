"""Write a document to the file whose ending names its format. Each writer loads on first use."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from statreg._document.blocks import Block, Picture, typeset
from statreg._document.text import write_text
from statreg._errors import StatregError, listing

ENDINGS = (".txt", ".md", ".html", ".tex", ".docx", ".pdf", ".xlsx", ".csv")


def check_destination(path: str | os.PathLike[str], endings: Sequence[str] = ENDINGS) -> Path:
    """Refuse a path that no file can be saved to, before any work is done."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in endings:
        known = f"The endings are {listing(endings)}" if endings[1:] else f"End it in {endings[0]}"
        remedy = " To keep a model, use save_model(model, path)." * (target.suffix == ".statreg")
        raise StatregError(f"The ending of {target.name!r} names no format. {known}.{remedy}")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(target.parent)!r}. Create it first.")
    if target.is_dir():
        raise IsADirectoryError(f"{str(target)!r} is a folder. Choose another name for the file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{str(target)!r} is read-only. Choose another name for the file.")
    return target


def save(
    blocks: Sequence[Block], path: str | os.PathLike[str], frame: Callable[[], pd.DataFrame | None]
) -> None:
    """Write the blocks. `frame` gives the result's main table, which only spreadsheets ask for."""
    target = check_destination(path)
    contents: dict[Path, bytes] = {}

    def link(picture: Picture) -> str:
        name = _figure_name(target, len(contents) + 1)
        contents[target.parent / name] = picture.png
        return name

    parts = tuple(typeset(blocks))
    document: str | bytes
    match target.suffix.lower():
        case ".txt":
            document = write_text(blocks) + "\n"
        case ".md":
            from statreg._document.markdown import write_markdown

            document = write_markdown(parts, link)
        case ".html":
            from statreg._document.html import write_html_page

            document = write_html_page(parts)
        case ".tex":
            from statreg._document.latex import write_latex_document

            document = write_latex_document(parts, link)
        case ".docx":
            from statreg._document.word import write_word

            document = write_word(parts)
        case ".xlsx":
            from statreg._document.workbook import write_workbook

            document = write_workbook(parts, frame())
        case ".csv":
            from statreg._document.spreadsheet import write_csv

            document = write_csv(parts, frame())
        case _:
            from statreg._document.pdf import write_pdf

            document = write_pdf(parts)
    contents[target] = document.encode() if isinstance(document, str) else document
    replace_files(contents)


def _figure_name(document: Path, number: int) -> str:
    """Name a figure so that it needs no escaping, and no other document's figure has the name."""
    stem = re.sub(r"[^\w-]", "-", document.stem)
    # r.md and r.tex share a folder, as do CD4+.md and CD4-.md.
    mark = "" if document.name == f"{stem}.md" else f"-{zlib.crc32(os.fsencode(document.name)):08x}"
    return f"{stem}-figures/figure-{number}{mark}.png"


def replace_files(contents: dict[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them in."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, content in contents.items():
            target = path.resolve()  # a link keeps pointing at its file
            target.parent.mkdir(exist_ok=True)
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(dir=target.parent))
            drafts[target] = Path(scratch, target.name)
            drafts[target].write_bytes(content)
            if target.exists():
                shutil.copymode(target, drafts[target])
        # The document goes first: it is the file that another program may have locked.
        for target, draft in reversed(drafts.items()):
            draft.replace(target)
