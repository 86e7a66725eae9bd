"""Tallies of a binned predictor, from rows in data order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats
from statreg.tree._growing.kernels.layout import Rows

Codes = NDArray[np.unsignedinteger[Any]]

COUNT = -1


def tally_bins(
    group: Codes, bins: Codes, slot: Rows, amount: Floats, mass: Floats, tallies: Floats
) -> None:
    """Add each row to the tally of its group and bin. One more slot counts the rows."""
    for row in range(len(bins)):
        tally = tallies[group[row], bins[row]]
        tally[slot[row]] += amount[row]
        tally[-2] += mass[row]
        tally[COUNT] += 1
