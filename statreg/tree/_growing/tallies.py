"""From tallies to values and rules, wherever the tallied rows lie."""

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
    engine: Engine,
    criterion: Criterion,
    tallies: Floats,
    counts: Ints,
    all_subsets: bool,
    tie: float = 0.0,
) -> tuple[Floats, Sides]:
    """Return each node's largest gain from a factor, and the side of each level."""
    if all_subsets:
        gains, sides = np.zeros(len(counts)), np.zeros(counts.shape, np.uint8)
        alone, (spare, pairs) = np.empty(MOST_LEVELS_SEARCHED), _scratch(tallies)
        search = engine(subsets.search_subsets)
        search(criterion, tallies, counts, alone, spare, pairs, gains, sides)
        return gains, sides
    keys: Floats = np.zeros(counts.shape)
    if len(criterion.class_mass) > 2:
        find_keys = engine(subsets.find_principal_keys)
        find_keys(criterion.class_mass, tallies, counts, *_scratch(tallies), keys)
    else:
        # By mean, falling rate or share of the first class, the best subset is a head of the order.
        sign = -1 if criterion.method == POISSON else 1
        np.divide(sign * tallies[..., 0], tallies[..., -1], out=keys, where=counts > 0)
    if tie:  # or rounding would order the levels that are alike
        keys = np.round(keys / (tie * np.abs(keys).max(axis=1, keepdims=True) + 1e-300))
    return divide_in_order(engine, criterion, tallies, counts, keys, tie)


def divide_in_order(
    engine: Engine, criterion: Criterion, tallies: Floats, counts: Ints, keys: Floats, tie: float
) -> tuple[Floats, Sides]:
    """Part each node's levels, or bins, into those of low keys and the rest."""
    gains, sides = np.zeros(len(counts)), np.zeros(counts.shape, np.uint8)
    spare, pairs = _scratch(tallies)
    search = engine(subsets.search_in_order)
    search(criterion, tallies, counts, keys, tie, spare, pairs, gains, sides)
    return gains, sides


def _scratch(tallies: Floats) -> tuple[Ints, Floats]:
    _, levels, width = tallies.shape
    return np.empty(levels, np.int64), np.empty((MOST_LEVELS_SEARCHED, 2, width))


def imitate_by_levels(engine: Engine, votes: Floats) -> tuple[Floats, Sides, Floats]:
    """Return each node's agreeing weight, the side of each level, and the weight by side."""
    agreed, totals = np.zeros(len(votes)), np.zeros((len(votes), 3))
    sides = np.zeros(votes.shape[:2], np.uint8)
    engine(surrogates.imitate_by_levels)(votes, totals, agreed, sides)
    return agreed, sides, totals
