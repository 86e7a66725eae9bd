"""How much each split is worth: its complexity, in units of risk."""

from statreg._arrays import Floats
from statreg.tree._growing.kernels.layout import Records


def credit_subtrees(nodes: Records, alpha: float, credit: Floats) -> None:
    """Give each node rpart's provisional complexity, from the leaves up.

    `credit` holds, by node, the risk and the number of splits that its subtree is credited with.
    A node's complexity is the risk saved per split. A child's subtree counts whole or not at all:
    it is dropped when it would be pruned before the node itself.
    """
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        node["complexity"], credit[at, 0], credit[at, 1] = alpha, node["risk"], 0.0
        if not node["left"]:
            continue
        weak, strong = node["right"], node["left"]
        if nodes[strong]["complexity"] < nodes[weak]["complexity"]:
            weak, strong = strong, weak
        risk, splits = credit[weak, 0] + credit[strong, 0], credit[weak, 1] + credit[strong, 1] + 1
        if (node["risk"] - risk) / splits > nodes[weak]["complexity"]:
            risk, splits = nodes[weak]["risk"] + credit[strong, 0], credit[strong, 1] + 1
            if (node["risk"] - risk) / splits > nodes[strong]["complexity"]:
                risk, splits = nodes[weak]["risk"] + nodes[strong]["risk"], 1.0
        node["complexity"] = (node["risk"] - risk) / splits
        if node["complexity"] > alpha:
            credit[at, 0], credit[at, 1] = risk, splits


def cap_by_ancestors(nodes: Records, alpha: float) -> None:
    """Lower each complexity to the least on the way from the root, and end the tree at alpha."""
    for at in range(len(nodes)):
        node = nodes[at]
        node["complexity"] = min(node["complexity"], nodes[node["parent"]]["complexity"])
        if node["complexity"] <= alpha:
            node["left"], node["right"] = 0, 0
