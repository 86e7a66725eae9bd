"""How much each split is worth: its complexity, in units of risk."""

import numpy as np

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.layout import Records


def credit_subtrees(nodes: Records, alpha: float) -> Floats:
    """Return rpart's provisional complexity of each node, worked out from the leaves up.

    A node's complexity is the risk saved per split, by the risk and the number of splits that its
    subtree is credited with. A child's subtree counts whole or not at all: it is dropped when it
    would be pruned before the node itself.
    """
    own = np.ascontiguousarray(nodes["risk"])
    complexity, risk, splits = np.full(len(own), alpha), own.copy(), np.zeros(len(own))
    for level in reversed(_levels(nodes)):
        at = level[nodes["left"][level] > 0]
        left, right = nodes["left"][at], nodes["right"][at]
        weak = np.where(complexity[left] < complexity[right], left, right)
        strong = left + right - weak
        both = risk[weak] + risk[strong], splits[weak] + splits[strong] + 1
        one = own[weak] + risk[strong], splits[strong] + 1
        neither = own[weak] + own[strong], np.ones(len(at))
        keeps_weak = (own[at] - both[0]) / both[1] <= complexity[weak]
        keeps_strong = (own[at] - one[0]) / one[1] <= complexity[strong]
        credit = np.where(keeps_weak, both, np.where(keeps_strong, one, neither))
        complexity[at] = (own[at] - credit[0]) / credit[1]
        survives = complexity[at] > alpha
        risk[at[survives]], splits[at[survives]] = credit[:, survives]
    return complexity


def cap_by_ancestors(nodes: Records, alpha: float) -> None:
    """Lower each complexity to the least on the way from the root, and end the tree at alpha."""
    complexity = nodes["complexity"]
    for level in _levels(nodes):
        complexity[level] = np.minimum(complexity[level], complexity[nodes["parent"][level]])
    for child in ("left", "right"):
        nodes[child][complexity <= alpha] = 0


def _levels(nodes: Records) -> list[Ints]:
    """A tree grows level by level, so its nodes stand in the order of their depths."""
    return np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(nodes["depth"])) + 1)
