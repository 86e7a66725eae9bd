"""Where a diagram's nodes stand from left to right."""

import numpy as np

from statreg._arrays import Floats, Ints


def spread_out(parents: Ints, depths: Ints, rows: Ints, widths: Floats) -> Floats:
    """Return the centres of nodes in printed order, with the leftmost edge at 0.

    A node takes up its width from its depth down to its row. As in Reingold and Tilford (1981),
    two subtrees move together until their outlines touch, and the parent stands midway above them.
    """
    count = len(parents)
    lefts = np.full((count, rows.max() + 1), np.inf)  # by row, the outline of each subtree
    rights, shifts = -lefts, np.zeros(count)
    for at in reversed(range(count)):
        if len(children := 1 + np.flatnonzero(parents[1:] == at)):
            half = (rights[children[0]] - lefts[children[1]]).max() / 2
            shifts[children] = -half, half
            lefts[at] = (lefts[children] + shifts[children, None]).min(axis=0)
            rights[at] = (rights[children] + shifts[children, None]).max(axis=0)
        own = slice(depths[at], rows[at] + 1)
        lefts[at, own], rights[at, own] = -widths[at] / 2, widths[at] / 2
    shifts[0] = -lefts[0].min()
    for at in range(1, count):
        shifts[at] += shifts[parents[at]]
    return shifts
