"""What a tree's pictures share: the nodes' labels."""

import re
from decimal import Decimal

from statreg.tree._fit import FittedTree
from statreg.tree._reading.labels import value_labels


def shown_number(number: str) -> str:
    """Write a number for a reader: a true minus, commas, and no exponent unless it is vast."""
    if re.fullmatch(r"-?[\d.]+e[-+](0\d|1[0-5])", number):
        number = f"{Decimal(number):f}"
    if re.fullmatch(r"-?\d{5,}(\.\d+)?", number):  # four digits may be a year
        number = f"{Decimal(number):,f}"
    return re.sub("^-", "−", number)


def node_labels(fit: FittedTree) -> list[str]:
    labels = value_labels(fit, 3)
    return labels if fit.method == "class" else [shown_number(label) for label in labels]
