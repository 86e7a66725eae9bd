"""The blocks that every result is made of. All strings are plain text; writers do the escaping.

A result is a flat sequence of blocks. A document passes its blocks through `captions.numbered`
last, which numbers the tables and pictures and points each `Reference` at its target.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Align = Literal["left", "right", "center", "decimal"]

PICTURE_DPI = 220


@dataclass(frozen=True)
class Title:
    """What opens a document. The author and date are shown as given, if they are given."""

    text: str
    author: str = ""
    date: str = ""

    @property
    def byline(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.author, self.date)))


@dataclass(frozen=True)
class Contents:
    """A table of contents, of the headings that follow it."""


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section and 2 a subsection. Level 0 is short for a `Title`."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Reference:
    """Reads "Table 2" or "Figure 1", and links to the table or picture that has this label."""

    label: str
    target: Table | Picture | None = field(default=None, compare=False)  # set by `numbered`

    def __str__(self) -> str:
        return self.target.name if self.target else self.label


# Text, or text with references in it: ("The estimates are in ", Reference("tab:model"), ".")
Prose = str | tuple[str | Reference, ...]


def pieces(prose: Prose) -> tuple[str | Reference, ...]:
    return (prose,) if isinstance(prose, str) else prose


def plain(prose: Prose) -> str:
    return "".join(map(str, pieces(prose)))


@dataclass(frozen=True)
class Paragraph:
    text: Prose


@dataclass(frozen=True)
class Bullets:
    items: tuple[Prose, ...]


@dataclass(frozen=True)
class Verbatim:
    """Lines whose spacing matters, set in a fixed-width font."""

    text: str


@dataclass(frozen=True)
class Divider:
    """A line that ends a section where no heading follows."""


@dataclass(frozen=True, kw_only=True)
class Captioned:
    """What tables and pictures share. `label` is the name that a `Reference` or LaTeX uses."""

    label: str = ""
    number: int | None = None

    kind: ClassVar[str]
    if TYPE_CHECKING:

        @property
        def caption(self) -> str: ...

    @property
    def name(self) -> str:
        """Such as "Table 2", or "" without a number."""
        return "" if self.number is None else f"{self.kind} {self.number}"

    @property
    def full_caption(self) -> str:
        return ". ".join(filter(None, (self.name, self.caption)))


@dataclass(frozen=True)
class Span:
    """A heading over the columns from `first` to `last`, both included and counted from 0."""

    text: str
    first: int
    last: int

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(frozen=True)
class Numbers:
    """The numbers behind a column at full precision, one for each row, for a spreadsheet.

    A column of cells such as "2.79 (1.29 to 6.05)" has three of these, each with its own heading,
    and becomes three columns. A cell for which all are NaN, such as "Reference", keeps its text.
    """

    column: int
    values: tuple[float, ...]
    heading: str = ""  # if not the column's own


@dataclass(frozen=True)
class Table(Captioned):
    """Cells that are already formatted. A "decimal" column lines its numbers up on the point.

    Rows and columns are named by their positions. The fields of this table::

                   Crude                   spans=(Span("Crude", 1, 2),)
                   OR (95% CI)   p         header=("", "OR (95% CI)", "p")
        Race                     0.082
          White    Reference               indented=(1, 2)
          Black    2.3 (0.9 to 5.8)  ...   numbers=(Numbers(1, (nan, nan, 2.3275), "OR"), ...)
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    align: tuple[Align, ...]
    caption: str = ""
    footnotes: tuple[str, ...] = ()
    rules_above: tuple[int, ...] = ()  # the rows that start a new part
    spans: tuple[Span, ...] = ()  # a row of headings above the header, from left to right
    indented: tuple[int, ...] = ()  # the rows whose first cell belongs under an earlier row's
    numbers: tuple[Numbers, ...] = ()
    bounded: tuple[int, ...] = ()  # the columns, beside p-values, whose figures cannot exceed 1
    main: bool = False  # the one that a result's caption belongs to, where that is not the first

    kind: ClassVar[str] = "Table"

    def span_row(self) -> list[Span]:
        """Return the spans, with an empty one over each column that has none."""
        covered = {column for span in self.spans for column in span.columns}
        gaps = (Span("", j, j) for j in range(len(self.header)) if j not in covered)
        return sorted((*self.spans, *gaps), key=lambda span: span.first)

    def flat_header(self) -> tuple[str, ...]:
        """Return headings such as "Crude: p", for a format that has one row of them."""
        return tuple(
            ": ".join(filter(None, (span.text, self.header[column])))
            for span in self.span_row()
            for column in span.columns
        )


def labelled_numbers(count: int) -> tuple[Align, ...]:
    """Align a column of labels, and after it this many columns of numbers."""
    return tuple("decimal" if position else "left" for position in range(count + 1))


@dataclass(frozen=True)
class Picture(Captioned):
    """A figure as its maker styled it. `Picture.of` makes one in a report's own style."""

    figure: Figure
    caption: str = ""
    own_style: bool = False
    _drawn: list[bytes] = field(default_factory=list, compare=False, repr=False)  # copies share it

    kind: ClassVar[str] = "Figure"

    @classmethod
    def of(cls, plot: Callable[[], Figure], caption: str = "", *, label: str = "") -> Picture:
        """Call `plot` now, and draw its figure later, both untouched by the user's style."""
        from statreg._document.figures import report_style

        with report_style():
            return cls(plot(), caption, own_style=True, label=label)

    @property
    def png(self) -> bytes:
        """The figure, drawn once for all formats."""
        from statreg._document.figures import report_style

        if not self._drawn:
            buffer = io.BytesIO()
            with report_style() if self.own_style else nullcontext():
                self.figure.savefig(buffer, format="png", dpi=PICTURE_DPI, bbox_inches="tight")
            self._drawn.append(buffer.getvalue())
        return self._drawn[0]

    @property
    def inches(self) -> tuple[float, float]:
        """Width and height as drawn, which a PNG file gives in its bytes 16 to 24."""
        width, height = int.from_bytes(self.png[16:20]), int.from_bytes(self.png[20:24])
        return width / PICTURE_DPI, height / PICTURE_DPI

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the drawing alone, since a figure may hold functions that cannot be pickled."""
        return vars(self) | {"figure": None, "_drawn": [self.png]}


@dataclass(frozen=True)
class Printout:
    """R's own lines for plain text, and the same content as blocks for every other format."""

    text: str
    blocks: tuple[Block, ...]
    caption: str = ""  # stands above the lines, once a table among the blocks was given one


Typeset = Title | Contents | Heading | Paragraph | Bullets | Verbatim | Divider | Table | Picture
Block = Typeset | Printout


def typeset(blocks: Iterable[Block]) -> Iterator[Typeset]:
    """Yield the blocks that every format but plain text shows."""
    for block in blocks:
        match block:
            case Heading(text, 0):
                yield Title(text)
            case Printout(text, ()):
                yield Verbatim(text)
            case Printout():
                yield from typeset(block.blocks)
            case _:
                yield block


def rewritten(blocks: Iterable[Block], change: Callable[[Typeset], Typeset]) -> tuple[Block, ...]:
    """Apply `change` to each block in reading order, those inside printouts too."""

    def rewrite(block: Block) -> Block:
        if not isinstance(block, Printout):
            return change(block)
        inner = rewritten(block.blocks, change)
        captions = "\n".join(
            new.full_caption
            for old, new in zip(block.blocks, inner, strict=True)
            if new is not old and isinstance(new, Captioned)
        )
        return replace(block, blocks=inner, caption=captions or block.caption)

    return tuple(map(rewrite, blocks))


def title_of(blocks: Iterable[Typeset]) -> Title:
    """Return what names the document in a browser tab or a file's details."""
    for block in blocks:
        if isinstance(block, Title):
            return block
        if isinstance(block, Heading):
            return Title(block.text)
    return Title("Results")


def listed_headings(blocks: Iterable[Block]) -> dict[int, Heading]:
    """Return the headings that the table of contents lists, by position; without one, none."""
    headings, listing = {}, False
    for position, block in enumerate(blocks):
        listing = listing or isinstance(block, Contents)
        if listing and isinstance(block, Heading) and block.level:
            headings[position] = block
    return headings


def all_text(blocks: Iterable[Typeset]) -> str:
    """Join every string of the blocks, to learn which characters they use."""
    strings: list[str] = []
    for block in blocks:
        match block:
            case Title():
                strings += (block.text, *block.byline)
            case Bullets():
                strings += map(plain, block.items)
            case Table():
                strings += (block.caption, *block.flat_header(), *block.footnotes)
                strings += map("".join, block.rows)
            case Picture():
                strings.append(block.caption)
            case Heading() | Paragraph() | Verbatim():
                strings.append(plain(block.text))
    return "".join(strings)


# XML, and so Word, cannot hold most control characters; the other formats would hide them.
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), 65534, 65535), "�")
_CONTROLS |= {ord("\n"): "\n", ord("\t"): " ", ord("\r"): ""}


def printable(text: str) -> str:
    """Replace control characters, line breaks aside, by a visible mark."""
    return text if text.isprintable() else encodable(text).translate(_CONTROLS)


def encodable(text: str) -> str:
    """Spell out lone surrogates, which undecodable bytes leave behind and no file can hold."""
    return text.encode("utf-8", "backslashreplace").decode()


def cell_text(value: object) -> str:
    """Show any value of a user's frame, bytes too."""
    return (
        value.decode("utf-8", "backslashreplace")
        if isinstance(value, bytes)
        else encodable(str(value))
    )
