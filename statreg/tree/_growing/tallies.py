"""From tallies to values and rules, wherever the tallied rows lie."""

from collections.abc import Callable

import numpy as np

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels import subsets, surrogates
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import (
    MOST_LEVELS_SEARCHED,
    POISSON,
    Criterion,
    Records,
    Sides,
)


def choose_classes(nodes: Records, tallies: Floats, class_loss: Floats) -> None:
    """Give each node the class of least risk, the earliest on a tie."""
    risks = np.zeros((len(nodes), len(class_loss)))
    for true, losses in enumerate(class_loss):  # in this order, so that ties fall as in R
        risks += tallies[:, true, None] * losses
    nodes["value"], nodes["risk"] = risks.argmin(axis=1), risks.min(axis=1)


def divide_levels(
    engine: Engine, criterion: Criterion, tallies: Floats, counts: Ints, all_subsets: bool
) -> tuple[Floats, Sides]:
    """Return each node's largest gain from a factor, and the side of each level."""
    gains, sides = np.zeros(len(counts)), np.zeros(counts.shape, np.uint8)
    spare = np.empty(counts.shape[1], np.int64)
    pairs = np.empty((MOST_LEVELS_SEARCHED, 2, tallies.shape[2]))
    search: Callable[..., None]
    keys: Floats
    if all_subsets:
        search, keys = subsets.search_subsets, np.empty(MOST_LEVELS_SEARCHED)
    elif len(criterion.class_mass) > 2:
        search, keys = subsets.search_in_order, np.empty(counts.shape)
        engine(subsets.find_principal_keys)(
            criterion.class_mass, tallies, counts, spare, pairs, keys
        )
    else:
        # By mean, falling rate or share of the first class, the best subset is a head of the order.
        sign = -1 if criterion.method == POISSON else 1
        with np.errstate(divide="ignore", invalid="ignore"):
            search, keys = subsets.search_in_order, sign * tallies[..., 0] / tallies[..., -1]
    engine(search)(criterion, tallies, counts, keys, spare, pairs, gains, sides)
    return gains, sides


def imitate_by_levels(engine: Engine, votes: Floats) -> tuple[Floats, Sides, Floats]:
    """Return each node's agreeing weight, the side of each level, and the weight by side."""
    agreed, totals = np.zeros(len(votes)), np.zeros((len(votes), 3))
    sides = np.zeros(votes.shape[:2], np.uint8)
    engine(surrogates.imitate_by_levels)(votes, totals, agreed, sides)
    return agreed, sides, totals
