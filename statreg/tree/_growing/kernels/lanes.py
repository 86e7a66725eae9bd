"""Keeping each node's rows together in every lane."""

import math

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.layout import LEFT, RIGHT, Records, Rows, Sides


def partition(
    order: Rows, nodes: Records, side: Sides, spare: Rows, target: Rows, sizes: Ints
) -> None:
    """Write each node's left rows to `target`, then its right rows, and count them in `sizes`.

    The target may be `order` itself. Another needs one column to spare: every row is written to
    both places and only the counts depend on its side, so the loop has no branch to mispredict.
    """
    for i in range(len(nodes)):
        start, stop = nodes[i]["start"], nodes[i]["start"] + nodes[i]["n"]
        for lane in range(len(order)):
            rows, left, right = target[lane, start:], 0, 0
            for row in order[lane, start:stop]:
                goes = side[row]
                rows[left], spare[right] = row, row
                left += goes == LEFT
                right += goes == RIGHT
            rest = rows[left:]
            for j in range(right):
                rest[j] = spare[j]
            sizes[i, 0], sizes[i, 1] = left, right


def settle(lane: Rows, nodes: Records, at: Ints, home: NDArray[np.int32]) -> None:
    for i in range(len(nodes)):
        for row in lane[nodes[i]["start"] : nodes[i]["start"] + nodes[i]["n"]]:
            home[row] = at[i]


def drop_missing(x: Floats, order: Rows, scans: Records) -> None:
    """Shorten each scan of a numeric predictor to the rows that have it."""
    for scan in scans:
        variable, lane, size = scan["variable"], scan["lane"], scan["size"]
        while lane and size and math.isnan(x[variable, order[lane, scan["start"] + size - 1]]):
            size -= 1
        scan["size"] = size
