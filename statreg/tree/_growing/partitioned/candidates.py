"""The best rule on each predictor, from the summed tallies of its bins.

How the sums round depends on the partitions, so scores that only rounding parts count as equal.
"""

from collections.abc import Sequence

import numpy as np

from statreg._arrays import Floats
from statreg.tree._growing.growth import TIE, Candidates, with_exact_ties
from statreg.tree._growing.kernels.bins import COUNT
from statreg.tree._growing.kernels.layout import ANOVA, LEFT, RIGHT, Records
from statreg.tree._growing.partitioned.bins import Bins
from statreg.tree._growing.partitioned.passes import Setting
from statreg.tree._growing.tallies import divide_in_order, divide_levels, imitate_by_levels


def find_splits(setting: Setting, nodes: Records, binned: Sequence[Floats]) -> Candidates:
    predictors, criterion, engine = setting.predictors, setting.criterion, setting.engine
    found = Candidates.none(len(nodes), predictors)
    for variable, (predictor, bins) in enumerate(zip(predictors, setting.bins, strict=True)):
        present, rules = binned[variable][:, :-1], found.rules[:, variable]
        tallies, counts = present[..., :COUNT].copy(), present[..., COUNT].astype(np.int64)
        if criterion.method == ANOVA:
            sums, mass = tallies.sum(axis=1).T
            tallies[..., 0] -= tallies[..., 1] * (sums / np.where(mass > 0, mass, 1))[:, None]
        rules["count"] = counts.sum(axis=1)
        if predictor["levels"]:
            all_subsets, first = predictor["all_subsets"], predictor["first_level"]
            gains, sides = divide_levels(engine, criterion, tallies, counts, all_subsets, TIE)
            found.sides[:, first : first + bins.count] = sides
        else:
            keys = np.tile(np.arange(float(bins.count)), (len(nodes), 1))
            gains, sides = divide_in_order(engine, criterion, tallies, counts, keys, TIE)
            for node in np.flatnonzero(gains > 0):
                held = np.flatnonzero(sides[node])
                lower = sides[node, held[0]]
                above = np.argmax(sides[node, held] != lower)
                bins.place_cut(rules[node], held[above - 1], held[above], lower == LEFT)
        rules["score"] = gains
    scores = found.rules["score"] / (nodes["risk"][:, None] if criterion.method == ANOVA else 1.0)
    found.rules["score"] = with_exact_ties(scores * (scores > TIE**2) / predictors["cost"])
    return found


def find_surrogates(
    setting: Setting, splits: Records, votes: Sequence[Floats]
) -> tuple[Candidates, Floats, Floats]:
    """Return what `Growth.add_surrogates` takes."""
    predictors = setting.predictors
    found = Candidates.none(len(splits), predictors)
    for variable, (predictor, bins) in enumerate(zip(predictors, setting.bins, strict=True)):
        present, rules = votes[variable][:, :, :-1], found.rules[:, variable]
        if predictor["levels"]:
            by_level = np.ascontiguousarray(present[..., :COUNT].transpose(0, 2, 3, 1))
            rules["score"], sides, _ = imitate_by_levels(setting.engine, by_level)
            found.sides[:, predictor["first_level"] :][:, : bins.count] = sides
        else:
            _imitate_by_cuts(bins, present, rules)
    found.rules["score"][np.arange(len(splits)), splits["variable"]] = 0.0
    found.rules["score"] = with_exact_ties(found.rules["score"])
    own = np.stack([binned[:, :, :-1, 0].sum(axis=2) for binned in votes], axis=1)
    return found, votes[0][..., 0].sum(axis=2), own


def _imitate_by_cuts(bins: Bins, votes: Floats, rules: Records) -> None:
    """Find each node's best cut that beats the majority, with two voters on each side."""
    left, right = (votes[:, side, :, 0].cumsum(axis=1) for side in (LEFT, RIGHT))
    voters = (votes[:, LEFT, :, 1] + votes[:, RIGHT, :, 1]).cumsum(axis=1)
    lower_left, lower_right = left + right[:, -1:] - right, right + left[:, -1:] - left
    agreed = np.maximum(lower_left, lower_right) * ((voters >= 2) & (voters <= voters[:, -1:] - 2))
    best, has_rows = agreed.max(axis=1), votes[..., COUNT].sum(axis=1) > 0
    for node in np.flatnonzero(best * (1 - TIE) > np.maximum(left[:, -1], right[:, -1])):
        below = int(np.argmax(agreed[node] >= best[node] * (1 - TIE)))
        above = below + 1 + int(np.argmax(has_rows[node, below + 1 :]))
        lower_is_left = lower_left[node, below] > lower_right[node, below]
        bins.place_cut(rules[node], below, above, lower_is_left)
        rules["score"][node] = best[node]
