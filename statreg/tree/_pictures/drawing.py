"""What a tree's pictures share: labels, colours and the note under a panel."""

import re
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.legend import Legend

from statreg._document.figures import COLOURS, MARKERS
from statreg._document.wrapping import wrapped
from statreg.tree._fit import FittedTree
from statreg.tree._reading.labels import value_labels

Colour = tuple[float, float, float]

GREY = "0.35"


def with_minus(number: str) -> str:
    return re.sub("^-", "−", number)


def node_labels(fit: FittedTree) -> list[str]:
    labels = value_labels(fit, 3)
    return labels if fit.method == "class" else [with_minus(label) for label in labels]


def class_colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def class_marker(position: int) -> str:
    """Once the colours repeat, each comes with another marker."""
    return MARKERS[(position + position // len(COLOURS)) % len(MARKERS)]


def tint(colour: str, strength: float) -> Colour:
    """Mix with white, so that black text stays easy to read."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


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


def relabel(legend: Legend, labels: Iterable[str]) -> None:
    """Set a legend's text afterwards, since matplotlib drops entries that start with _."""
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
