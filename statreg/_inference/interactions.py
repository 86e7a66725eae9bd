"""Interaction contrasts: each contrast of one factor crossed with each of the others."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._errors import StatregError, counted, listing
from statreg._inference.contrast_weights import Contrasts, contrast_weights
from statreg._inference.marginal import Means
from statreg._inference.settings import level_order

Spelling = Mapping[str, np.ndarray]  # by factor, the words for each cell's level


def control_of(means: Means, name: str, cells: Ints) -> int:
    """Find the model's reference level, unless `at` gives the levels an order of its own."""
    if name in means.axes.chosen:
        return 0
    return int(np.argmax(means.cells.codes[name][cells] == level_order(means.fit, name)[0]))


def crossed_weights(
    means: Means, schemes: Sequence[Contrasts], spelling: Spelling, sign: str
) -> Iterator[tuple[list[str], Floats]]:
    """For each level of `by`, name the contrasts and give their weights on its cells."""
    factors = means.compared
    if len(schemes) != len(factors):
        raise StatregError(
            f"A list of contrasts needs one for each factor, and this has {len(schemes)} for "
            f"{counted(len(factors), 'factor')} ({listing(factors)})."
        )
    return (_crossed(means, schemes, group, spelling, sign) for group in means.groups())


def _crossed(
    means: Means, schemes: Sequence[Contrasts], group: Ints, spelling: Spelling, sign: str
) -> tuple[list[str], Floats]:
    """As in emmeans, the first factor's contrasts run fastest."""
    factors = means.compared
    pieces: list[list[str]] = [[]]
    weights, counts = np.ones((1, len(group))), []
    for name, scheme in zip(factors, schemes, strict=True):
        codes = means.cells.codes[name][group]
        _, first, places = np.unique(codes, return_index=True, return_inverse=True)
        cells = group[first]
        levels, words = list(means.labels(name)[cells]), list(spelling[name][cells])
        names, own = contrast_weights(scheme, levels, words, sign, control_of(means, name, cells))
        pieces = [[*earlier, piece] for piece in names for earlier in pieces]
        weights = (own[:, None, places] * weights).reshape(-1, len(group))
        counts.append(len(cells))
    if math.prod(counts) != len(group):
        raise StatregError(
            f"{listing(factors)} are nested, and so have no interaction contrasts. Use by=."
        )
    return list(map(", ".join, pieces)), weights
