"""The look that all pictures share. matplotlib loads on first use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from statreg._document.blocks import printable
from statreg._document.console import display_width
from statreg._document.fonts import fonts_for
from statreg._document.wrapping import wrap, wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.text import Text

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "0.35"

_LEGEND_LETTERS = 22
_LINE_INCHES = 0.16  # of a tick's text


def distinct_colours(count: int) -> list[str]:
    """Return so many colours, no two alike."""
    from matplotlib.colors import TABLEAU_COLORS, hsv_to_rgb, to_hex

    for colours in (COLOURS, TABLEAU_COLORS.values()):
        if count <= len(colours):
            return [to_hex(colour) for colour in colours][:count]
    return [to_hex(tuple(hsv_to_rgb((k / count, 0.9, 0.9 - 0.35 * (k % 2))))) for k in range(count)]


def marker(position: int) -> str:
    return MARKERS[position % len(MARKERS)]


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


def side_legend(
    ax: Axes, title: str, handles: Sequence[Any], names: Sequence[str], markerscale: float = 1
) -> None:
    """Put a legend to the right of the panel, with its words wrapped."""
    legend = ax.legend(
        handles,
        [""] * len(names),
        title=wrapped(title, _LEGEND_LETTERS),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        alignment="left",
        markerscale=markerscale,
        frameon=False,
        fontsize=9,
        title_fontsize=9,
    )
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(wrapped(name, _LEGEND_LETTERS))


def note_below(ax: Axes, sentences: Iterable[str]) -> None:
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    corner: Any = ax.yaxis.get_tightbbox, ax.xaxis.label
    if text := " ".join(sentences):
        ax.annotate(
            wrapped(text, max(30, int(18 * inches))),
            xy=(0, 0),
            xycoords=corner,
            xytext=(0, -6),
            textcoords="offset points",
            va="top",
            fontsize=8,
            color=GREY,
            annotation_clip=False,
        )


def wrap_labels(ax: Axes, tick_width: int = 28, beside: float = 0) -> None:
    """Wrap the title, the axis labels and the named ticks, so that each shows whole.

    Call it once they are set, and before `finish`. `tick_width` is the most characters on a line
    of a y tick, and `beside` the inches that other text takes at the side. The x ticks share the
    panel's width, and turn where their words would not fit.
    """
    from matplotlib.text import Text

    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    width -= beside + _legend_inches(ax)
    if names := _tick_names(ax.yaxis):
        ax.set_yticks(ax.get_yticks(), [_rewrapped(name, tick_width) for name in names])
        longest = _longest_line(ax.get_yticklabels())
        width -= max(0, longest - 6) / _letters_per_inch(ax.get_yticklabels()[0])
    if names := _tick_names(ax.xaxis):
        _fit_across(ax, names, width / len(names), tick_width)
    titles = [t for t in ax.get_children() if isinstance(t, Text) and t not in ax.texts]
    for text in (*titles, ax.xaxis.label, ax.yaxis.label):
        inches = height if text is ax.yaxis.label else width
        text.set_text(_rewrapped(text.get_text(), max(12, int(inches * _letters_per_inch(text)))))


def _fit_across(ax: Axes, names: list[str], inches: float, tick_width: int) -> None:
    """Set x ticks that have `inches` each: level, slanted, or else upright."""
    from statreg._document.paper_figure import PaperFigure

    def lines(width: int) -> int:
        return max(len(wrap(name, width)) for name in names)

    per_inch, style = _letters_per_inch(ax.get_xticklabels()[0]), dict[str, Any]()
    width = max(1, int(0.92 * inches * per_inch))  # the rest keeps neighbours apart
    if any(display_width(word) > width for name in names for word in name.split()):
        width, style = tick_width, {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        if lines(width) > max(1, 0.7 * inches / _LINE_INCHES):
            style |= {"rotation": 90, "va": "center"}
        while lines(width) > max(1, inches / _LINE_INCHES):
            width += 4
    ax.set_xticks(ax.get_xticks(), [_rewrapped(name, width) for name in names], **style)
    # Our own figure grows by what the ticks take, so that its panel keeps its height.
    taken = _longest_line(ax.get_xticklabels()) / per_inch if style else lines(width) * _LINE_INCHES
    if isinstance(ax.figure, PaperFigure):
        ax.figure.make_room_below(ax, taken * (0.7 if style.get("rotation") == 45 else 1) - 0.35)


def _legend_inches(ax: Axes) -> float:
    """Estimate what a legend at the side takes from the panel, which had a margin there."""
    legend = ax.get_legend()
    if legend is None or legend.get_bbox_to_anchor().x0 < ax.bbox.x1 - 1:
        return 0
    title = legend.get_title()
    return _longest_line([title, *legend.get_texts()]) / _letters_per_inch(title)


def _longest_line(texts: Iterable[Text]) -> int:
    lines = (line for text in texts for line in text.get_text().split("\n"))
    return max(map(display_width, lines), default=0)


def _tick_names(axis: Axis) -> list[str]:
    """Ticks that matplotlib chooses are numbers. Fixing them would widen the axis to reach all."""
    from matplotlib.category import StrCategoryFormatter, StrCategoryLocator
    from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

    named = FixedFormatter | FuncFormatter | StrCategoryFormatter
    is_placed = isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator)
    if is_placed and isinstance(axis.get_major_formatter(), named):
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


def finish(ax: Axes, caption: str = "") -> Figure:
    """Apply `text_style` to all text of the axes and around them, and return their figure.

    A report uses `caption` for a figure of our own that the user gives none.
    """
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    from statreg._document.paper_figure import PaperFigure

    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    if caption and isinstance(figure, PaperFigure):
        figure.set_label(caption)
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
