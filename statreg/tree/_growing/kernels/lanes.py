"""Keeping each node's rows together in every lane."""

import math
from typing import Any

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
        aside = spare[start:]
        for lane in range(len(order)):
            # Unsigned counts spare compiled code its test for negative positions.
            rows, left, right = target[lane, start:], np.uint64(0), np.uint64(0)
            for row in order[lane, start:stop]:
                goes = side[row]
                rows[left], aside[right] = row, row
                left += np.uint64(goes == LEFT)
                right += np.uint64(goes == RIGHT)
            rest = rows[left:]
            for j in range(right):
                rest[j] = aside[j]
            sizes[i, 0], sizes[i, 1] = left, right


def deal_out(lane: Rows, owner: Sides, places: Rows, batch: Sides, target: Rows) -> None:
    """Write each row to the next place of the node that owns it. The last owner stands for none.

    The owners of a batch are looked up first, so that the processor overlaps the waits for them.
    """
    none = len(places) - 1
    for start in range(0, len(lane), len(batch)):
        rows = lane[start : start + len(batch)]
        for i in range(len(rows)):
            batch[i] = owner[rows[i]]
        for i in range(len(rows)):
            node = batch[i]
            place = places[node]
            target[place], places[node] = rows[i], place + (node != none)


def settle(lane: Rows, nodes: Records, at: Ints, home: NDArray[Any]) -> None:
    """Label the rows of each node."""
    for i in range(len(nodes)):
        for row in lane[nodes[i]["start"] : nodes[i]["start"] + nodes[i]["n"]]:
            home[row] = at[i]


def drop_missing(x: Floats, order: Rows, scans: Records, wanted: Ints) -> None:
    """Shorten scans to the rows that have their predictor, by bisection."""
    for at in wanted:
        scan = scans[at]
        low, high = 0, scan["size"]
        middle = high - 1
        while low < high:
            if math.isnan(x[scan["variable"], order[scan["lane"], scan["start"] + middle]]):
                high = middle
            else:
                low = middle + 1
            middle = high - 1 - (high - low) // 4  # most rows have the predictor
        scan["size"] = low
