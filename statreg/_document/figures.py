"""The look that all pictures share. matplotlib loads on first use."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from statreg._document.blocks import printable
from statreg._document.fonts import fonts_for
from statreg._document.wrapping import wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.text import Text

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")


def report_style() -> AbstractContextManager[None]:
    """Set the user's matplotlib settings aside. A figure needs this when made and when drawn."""
    import matplotlib.style

    return matplotlib.style.context("default")


def new_figure(width: float = 6.4, height: float = 4.4) -> Figure:
    """Make a figure, sized in inches, that no window and no pyplot state knows of."""
    from statreg._document.paper_figure import PaperFigure

    return PaperFigure(COLOURS, figsize=(width, height), layout="constrained")


def panel(ax: Axes | None, width: float = 6.4, height: float = 4.4) -> Axes:
    """Return the user's axes, or the only axes of a new figure."""
    return ax if ax is not None else new_figure(width, height).add_subplot()


def wrap_labels(ax: Axes, tick_width: int = 28) -> None:
    """Wrap the title, the axis labels and the named ticks, so that each shows whole.

    Call it once they are set, and before `finish`. `tick_width` is the most characters on a line
    of a y tick. The x ticks share the panel's width, and slant where their words would not fit.
    """
    from matplotlib.text import Text

    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    if names := _tick_names(ax.yaxis):
        ax.set_yticks(ax.get_yticks(), [_rewrapped(name, tick_width) for name in names])
        longest = min(tick_width, max(map(len, names)))
        width -= max(0, longest - 6) / _letters_per_inch(ax.get_yticklabels()[0])
    if names := _tick_names(ax.xaxis):
        room = int(width * _letters_per_inch(ax.get_xticklabels()[0]) / len(names))
        if all(len(word) <= room for name in names for word in name.split()):
            ax.set_xticks(ax.get_xticks(), [_rewrapped(name, max(1, room)) for name in names])
        else:
            lines = [_rewrapped(name, tick_width) for name in names]
            ax.set_xticks(ax.get_xticks(), lines, rotation=45, ha="right", rotation_mode="anchor")
    titles = [t for t in ax.get_children() if isinstance(t, Text) and t not in ax.texts]
    for text in (*titles, ax.xaxis.label, ax.yaxis.label):
        inches = height if text is ax.yaxis.label else width
        text.set_text(_rewrapped(text.get_text(), max(12, int(inches * _letters_per_inch(text)))))


def _tick_names(axis: Axis) -> list[str]:
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.ticker import FixedFormatter, FuncFormatter

    named = FixedFormatter | FuncFormatter | StrCategoryFormatter
    if isinstance(axis.get_major_formatter(), named):
        return [label.get_text() for label in axis.get_ticklabels()]
    return []


def _letters_per_inch(text: Text) -> float:
    return 72 / (0.58 * float(text.get_fontsize()))  # the mean width of DejaVu's letters, in ems


def _rewrapped(text: str, width: int) -> str:
    return "\n".join(wrapped(line, width) for line in text.split("\n"))


def text_style(labels: Iterable[str]) -> dict[str, Any]:
    """Return the Text options that show these labels literally, in a font that has them."""
    style: dict[str, Any] = {"parse_math": False, "usetex": False}
    if fonts := fonts_for("".join(labels)):
        import matplotlib

        style["fontfamily"] = [*matplotlib.rcParams["font.family"], *(f.family for f in fonts)]
    return style


def finish(ax: Axes) -> Figure:
    """Apply `text_style` to all text of the axes and around them, and return their figure."""
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    from statreg._document.paper_figure import PaperFigure

    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    around = [*figure.texts, *figure.legends] if isinstance(figure, PaperFigure) else []
    numbers = _number_labels(ax)
    texts = [text for part in (ax, *around) for text in part.findobj(Text) if text not in numbers]
    style = text_style(text.get_text() for text in texts)
    for text in texts:
        text.set(text=printable(text.get_text()), **style)
    return figure


def _number_labels(ax: Axes) -> set[Artist]:
    """Find the tick labels that matplotlib writes itself, which use its maths for powers of ten."""
    from matplotlib.text import Text
    from matplotlib.ticker import LogFormatter, ScalarFormatter

    labels: set[Artist] = set()
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatter | ScalarFormatter):
            labels |= set(axis.findobj(Text)) - {axis.label}
        else:
            axis.get_ticklabels()  # fills in the labels, which are empty until drawn
    return labels
