"""The picture of a tree: what each node says, and drawing it where `_arrangement` puts it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from statreg._arrays import Floats, Ints
from statreg._document.console import display_width
from statreg._document.figures import GREY, finish, new_figure, text_style
from statreg._document.wrapping import fill, wrap
from statreg._errors import StatregError, counted, listing
from statreg.tree._fit import FittedTree
from statreg.tree._growing.control import whole_number
from statreg.tree._pictures.arrangement import spread_out
from statreg.tree._pictures.colours import Colour, Palette, palette, shades, tint
from statreg.tree._pictures.drawing import node_labels, shown_number
from statreg.tree._reading.labels import condition_into

_MOST_LEAVES = 40
_MOST_ENDS = 20  # of a larger tree, whose top had better be legible on a page
_MOST_ASKED = 256  # ends, beyond which the picture outgrows what can be saved
_MOST_PROBABILITIES = 8
_MOST_LEVELS = 60
_SHORT_CLASS = 9

# Lengths are in points, and y grows downwards.
_PAGE_WIDTH = 500
_LEADING = 1.25
_PADDING = 3.5  # between a box and its text
_STEM = 6  # the least length of a line that joins two things
_NUMBER_ROOM = 9
_GAP = 8


@dataclass(frozen=True)
class _Line:
    text: str
    size: float = 8
    weight: str = "normal"
    colour: str = "black"


@dataclass(frozen=True)
class _Card:
    """A node's text from top to bottom: the branch into it, its number, its box, what it asks."""

    branch: list[_Line]
    number: _Line
    box: list[_Line]
    question: list[_Line]
    colour: Colour
    hides_more: bool


class _Label(Text):
    """Text that is sized in data units, so that the diagram scales as a whole with its axes."""

    def __init__(self, x: float, y: float, line: _Line, align: str) -> None:
        super().__init__(x, y, line.text, color=line.colour, ha=align, va="baseline")
        self.set(fontsize=line.size, fontweight=line.weight, clip_on=False, in_layout=False)
        self._size = line.size

    def draw(self, renderer: RendererBase) -> None:
        pixels_per_unit = self.get_transform().get_matrix()[0, 0]
        self.set_fontsize(self._size * pixels_per_unit / renderer.points_to_pixels(1.0))
        super().draw(renderer)


class _Ruler:
    """Measures lines in the fonts that will show them."""

    def __init__(self, all_text: list[str]) -> None:
        self._family = text_style(all_text).get("fontfamily")

    def width(self, *lines: _Line) -> float:
        fonts = (FontProperties(family=self._family, weight=x.weight, size=x.size) for x in lines)
        measure = text_to_path.get_text_width_height_descent
        widths = (measure(x.text, font, False)[0] for x, font in zip(lines, fonts, strict=True))
        return 1.04 * max(widths, default=0.0)  # hinting widens text on a screen


def _height(lines: list[_Line]) -> float:
    return _LEADING * sum(line.size for line in lines)


def draw_tree(
    fit: FittedTree,
    ax: Axes | None,
    depth: int | None = None,
    counts: bool = False,
    colours: Palette = (),
) -> Figure:
    shown = _shown_nodes(fit, depth)
    cards = _cards(fit, shown, counts, colours or palette(fit))
    nodes, key = fit.tree.nodes[shown], _key(fit, shown, counts)
    ruler = _Ruler([key, *(x.text for c in cards for x in (*c.branch, *c.box, *c.question))])
    boxes = np.array([ruler.width(*card.box) + 2 * _PADDING for card in cards])
    others = [
        max(ruler.width(*c.branch, *c.question), 2 * ruler.width(c.number) + 5) for c in cards
    ]
    widths, parents = np.maximum(boxes, others), np.searchsorted(shown, nodes["parent"])
    is_end = ~np.isin(np.arange(len(shown)), parents[1:])

    # The leaves share the bottom row if that fits a page. Otherwise subtrees tuck into each other.
    for rows in (np.where(is_end, nodes["depth"].max(), nodes["depth"]), nodes["depth"]):
        x = spread_out(parents, nodes["depth"], rows, widths + _GAP)
        width = float((x + widths / 2).max()) + _GAP / 2
        if width <= _PAGE_WIDTH:
            break
    forks, tops = _row_heights(cards, nodes["depth"], rows)
    key_lines = [_Line(text, 7, colour=GREY) for text in wrap(key, int(max(width, 240) / 4))]
    margin = max(0.0, ruler.width(*key_lines) + _GAP - width) / 2
    width, height = width + 2 * margin, forks[-1] + _height(key_lines) + 2 * _GAP

    if ax is None:
        zoom = min(1.25, max(1.0, _PAGE_WIDTH / width)) / 72
        figure = new_figure(width * zoom, height * zoom)
        figure.set_layout_engine("none")
        ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(-margin, width - margin), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    strokes, stems = [], np.zeros(len(cards))
    for i, card in enumerate(cards):
        top = tops[rows[i]]
        stems[i] = _draw_card(ax, card, x[i], top, boxes[i])
        if i:
            parent, fork = parents[i], forks[nodes["depth"][i]]
            stem = (x[parent], stems[parent]), (x[parent], fork)
            strokes.append([*stem, (x[i], fork), (x[i], fork + _STEM)])
            strokes.append([(x[i], _write(ax, card.branch, x[i], fork + _STEM) + 1), (x[i], top)])
    ax.add_collection(LineCollection(strokes, colors=GREY, linewidths=0.7), autolim=False)
    _write(ax, key_lines, width / 2 - margin, forks[-1] + _GAP)
    return finish(ax)


def _shown_nodes(fit: FittedTree, depth: int | None) -> Ints:
    """Return the nodes down to `depth`, or to the greatest at which the leaves are few enough."""
    depths = fit.tree.nodes["depth"]
    ends = (np.cumsum(np.bincount(depths)) + 1) // 2  # by the depth drawn
    if depth is None:
        most = _MOST_LEAVES if ends[-1] <= _MOST_LEAVES else _MOST_ENDS
        return np.flatnonzero(depths < np.count_nonzero(ends <= most))
    depth = min(whole_number("depth", depth, least=0), len(ends) - 1)
    if ends[depth] > _MOST_ASKED:
        raise StatregError(
            f"That depth has {ends[depth]:,} leaves, and a picture holds {_MOST_ASKED}. "
            f"Give depth={np.count_nonzero(ends <= _MOST_ASKED) - 1} or less, or read rules()."
        )
    return np.flatnonzero(depths <= depth)


def _row_heights(cards: list[_Card], depths: Ints, rows: Ints) -> tuple[Floats, Floats]:
    """Return where the branches into each row fork (and the last row ends), and its boxes' top."""
    branches, bodies = np.zeros(rows.max() + 1), np.zeros(rows.max() + 1)
    for card, depth, row in zip(cards, depths, rows, strict=True):
        branches[depth] = max(branches[depth], _STEM + _height(card.branch) + _NUMBER_ROOM)
        below = _height(card.question) + 2 + _STEM if card.question else 0
        bodies[row] = max(bodies[row], _height(card.box) + 2 * _PADDING + below)
    forks = np.append(0, np.cumsum(branches + bodies))
    return forks, forks[:-1] + branches


def _draw_card(ax: Axes, card: _Card, x: float, top: float, width: float) -> float:
    """Draw the box with what stands above and below it, and return where that ends."""
    height = _height(card.box) + 2 * _PADDING
    style: dict[str, Any] = {"fc": card.colour, "ec": GREY, "lw": 0.6, "clip_on": False}
    style |= {"boxstyle": "round,pad=0,rounding_size=4", "ls": "--" if card.hides_more else "-"}
    ax.add_patch(FancyBboxPatch((x - width / 2, top), width, height, **style))
    _write(ax, [card.number], x - 2.5, top - _height([card.number]), "right")
    _write(ax, card.box, x, top + _PADDING)
    return _write(ax, card.question, x, top + height + 2) + 0.5


def _write(ax: Axes, lines: list[_Line], x: float, top: float, align: str = "center") -> float:
    for line in lines:
        ax.add_artist(_Label(x, top + 0.96 * line.size, line, align))
        top += _LEADING * line.size
    return top


def _cards(fit: FittedTree, shown: Ints, counts: bool, colours: Palette) -> list[_Card]:
    nodes, values, shares = fit.tree.nodes, node_labels(fit), fit.shares
    if fit.method == "class":
        details, fills = _class_details(fit, shown, counts), _class_fills(fit, shown, colours)
    else:
        details, fills = [[] for _ in shown], _value_fills(fit, shown, colours)
    leaves, last = fit.tree.leaves_below(), nodes["depth"][shown].max()
    cards = []
    for at, detail, colour in zip(shown, details, fills, strict=True):
        node = nodes[at]
        hides_more = bool(node["left"] and node["depth"] == last)
        box = [_Line(text, weight="bold") for text in wrap(values[at], 18)]
        size = counted(node["n"], "row") + f" ({_percent(shares[at])})" * counts
        box += [_Line(text, 7) for text in (*detail, size)]
        question = []
        if hides_more:
            question = [_Line(text, 7, colour=GREY) for text in (f"{leaves[at]:,}", "leaves")]
        elif node["left"]:
            name = fit.features[fit.split_of(at)["variable"]].name
            question = [_Line(text, weight="bold") for text in wrap(name, 20)]
        branch = [_Line(text) for text in _branch_lines(fit, at)] if at else []
        number = _Line(str(node["number"]), 5.5, colour=GREY)
        cards.append(_Card(branch, number, box, question, colour, hides_more))
    return cards


def _class_details(fit: FittedTree, shown: Ints, counts: bool) -> list[list[str]]:
    """List each class's probability or count; of many classes, the predicted one's."""
    figures = (fit.tree.tallies[:, :-1] if counts else fit.node_probabilities)[shown]
    count, details = figures.shape[1], []
    if count == 2 and not counts:
        second = fit.classes.labels[1]
        name = f" {second}" if display_width(second) <= _SHORT_CLASS else ""  # the key names it too
        return [[_percent(chance) + name] for chance in figures[:, 1]]
    per_line = math.ceil(count / math.ceil(count / 4))
    for row, position in zip(figures, fit.values[shown].astype(int), strict=True):
        listed = row if count <= _MOST_PROBABILITIES else row[[position]]
        cells = [_count(x) if counts else f"{x:.2f}".removeprefix("0") for x in listed]
        details.append(["  ".join(cells[i : i + per_line]) for i in range(0, len(cells), per_line)])
    return details


def _percent(share: float) -> str:
    """Only none reads as 0%, and only all as 100%."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def _count(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 100 else f"{weight:.3g}"


def _class_fills(fit: FittedTree, shown: Ints, colours: Palette) -> list[Colour]:
    """The surer a node is of its class, the stronger is that class's colour."""
    classes, chance = fit.values[shown].astype(int), 1 / max(2, fit.node_probabilities.shape[1])
    sureness = ((fit.node_probabilities[shown, classes] - chance) / (1 - chance)).clip(0)
    return [tint(colours[k], 0.15 + 0.35 * own) for k, own in zip(classes, sureness, strict=True)]


def _value_fills(fit: FittedTree, shown: Ints, colours: Palette) -> list[Colour]:
    values = fit.tree.nodes["value"][shown]
    heights = (values - values.min()) / (np.ptp(values) or 1)
    return [(red, green, blue) for red, green, blue, _ in shades(colours)(heights)]


def _branch_lines(fit: FittedTree, at: int) -> list[str]:
    condition = condition_into(fit, at, 4)
    if not condition.levels:
        return wrap(condition.bounds("", shown_number).lstrip(), 20)
    levels = [level.strip() or '""' for level in condition.levels[:_MOST_LEVELS]]
    if more := len(condition.levels) - len(levels):
        levels.append(f"and {more:,} more")
    items = [f"{level}," for level in levels[:-1]] + levels[-1:]
    # A block rather than a column, in which only a very long level is broken.
    lengths = [display_width(item) for item in items]
    width = max(min(40, max(lengths)), 16, round(2 * math.sqrt(sum(lengths))))
    return fill((f"{line} " for item in items for line in wrap(item, width)), width)


def _key(fit: FittedTree, shown: Ints, counts: bool) -> str:
    name, size = fit.schema.response.name, f"number {'and share ' * counts}of rows"
    if fit.method == "class":
        labels = fit.classes.labels[: len(fit.units.class_mass)]
        few = len(labels) <= _MOST_PROBABILITIES
        count = "count" if fit.request.weights is None else "weighted count"
        one, many = (count, f"{count}s") if counts else ("probability", "probabilities")
        figures = f"{many} of {listing(labels)}" if few else f"its {one}"
        figures = f"probability of {labels[1]}" if len(labels) == 2 and not counts else figures
        costs = "" if fit.loss is None else ", by least cost"
        key = f"Each node: predicted {name}{costs}; {figures}; {size}."
    else:
        value = {"poisson": "rate of events", "exp": "relative risk"}.get(
            fit.method, f"mean {name}"
        )
        key = f"Each node: {value}{' less the offset' * _has_offset(fit)}; {size}."
    if len(shown) < len(fit.tree.nodes):
        key += (
            f" Drawn to depth {fit.tree.nodes['depth'][shown].max()}: the tree has "
            f"{np.count_nonzero(fit.tree.is_leaf):,} leaves, and goes on below the dashed nodes."
        )
    return key


def _has_offset(fit: FittedTree) -> bool:
    return fit.method == "anova" and bool(fit.schema.offsets)
