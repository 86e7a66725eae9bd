"""The colours of a tree's classes, or of its low and high values."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, is_color_like, to_hex, to_rgb

from statreg._document.figures import COLOURS, distinct_colours
from statreg._errors import StatregError, listing
from statreg.tree._fit import FittedTree

Colors: TypeAlias = Mapping[Any, Any] | Sequence[Any] | None  # as the user gives them
Palette = Sequence[str]  # by class, or from low to high; empty for the usual shades of numbers
Colour = tuple[float, float, float]


def palette(fit: FittedTree, colors: Colors = None) -> Palette:
    classes = fit.classes.labels
    usual = distinct_colours(len(classes))
    if colors is None:
        return usual
    if isinstance(colors, Mapping):
        chosen = {_class_position(fit, name): colour for name, colour in colors.items()}
        colors = [chosen.get(at, colour) for at, colour in enumerate(usual)]
    given: list[Any] = (
        [colors] if isinstance(colors, str) or is_color_like(colors) else list(colors)
    )
    if unknown := [repr(colour) for colour in given if not is_color_like(colour)]:
        raise StatregError(f'{unknown[0]} is no colour. Give one such as "teal" or "#0072B2".')
    if len(given) < len(classes):
        raise StatregError(
            f"colors has {len(given)} for {len(classes):,} classes. Give one for each of "
            f"{listing(classes)}, or a dict for some."
        )
    return [to_hex(colour) for colour in given]


def _class_position(fit: FittedTree, name: Any) -> int:
    for names in (fit.classes.values, fit.classes.labels):
        if name in names:
            return names.index(name)
    if not fit.classes.labels:
        raise StatregError("This tree has no classes. Give colors as a list, from low to high.")
    raise StatregError(
        f"colors names {name!r}, which is no class. The classes are {listing(fit.classes.labels)}."
    )


def tint(colour: str | Colour, strength: float) -> Colour:
    """Mix with white, so that black text stays easy to read."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def shades(colours: Palette) -> LinearSegmentedColormap:
    """Run through the colours' tints, or from white to that of the only one."""
    first, *others = colours or COLOURS[:1]
    ends = [tint(own, 0.5) for own in colours] if others else [tint(first, 0.05), tint(first, 0.5)]
    return LinearSegmentedColormap.from_list("shades", np.array(ends))
