"""What a tree's pictures share: the nodes' labels."""

import re

from statreg.tree._fit import FittedTree
from statreg.tree._reading.labels import value_labels


def with_minus(number: str) -> str:
    return re.sub("^-", "−", number)


def node_labels(fit: FittedTree) -> list[str]:
    labels = value_labels(fit, 3)
    return labels if fit.method == "class" else [with_minus(label) for label in labels]
