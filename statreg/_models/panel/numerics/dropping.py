"""Rows that tell nothing about the slopes, because their own effect fits them perfectly.

These are the only row of a level, and the rows of a level whose counts or outcomes are all 0, or
all 1. Dropping some can leave another factor's level in that state, so the search repeats.
"""

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Bools, Floats
from statreg._models.panel.numerics.groups import Groups, rows_in, spans


@dataclass(frozen=True)
class Dropped:
    levels: Bools  # a row goes if it has one of these
    counts: Floats  # the rows that each level keeps
    singletons: tuple[int, ...]  # rows, by factor
    constant: tuple[int, ...]  # rows in levels whose outcome is at one end of its range, by factor


def tally(groups: Groups, marks: list[Bools | None]) -> Floats:
    """Count, for each of `marks` and each level, the marked rows. None marks all."""
    return np.array(
        [groups.sums(None if marked is None else marked.astype(float)) for marked in marks]
    )


def drop_perfect_fits(
    sizes: tuple[int, ...], tallies: Floats, rows: tuple[Groups, list[Bools | None]] | None
) -> Dropped:
    """`tallies` count the rows, and then those off each end of the range, if it has ends.

    One factor needs only them. Several need the `rows` that were tallied.
    """
    tallies, gone = tallies.copy(), np.zeros(tallies.shape[1], dtype=bool)
    lost = np.zeros((2, len(sizes)), dtype=int)
    members = None
    while (tallies[0] == 1).any() or ((tallies[0] > 0) & (tallies == 0)).any():
        for at, span in enumerate(spans(sizes)):
            counts = tallies[0, span]
            is_single = counts == 1
            is_constant = (counts > 1) & (tallies[:, span] == 0).any(axis=0)
            lost[:, at] += is_single.sum(), int(counts[is_constant].sum())
            levels = span.start + np.flatnonzero(is_single | is_constant)
            if rows is None:
                tallies[:, levels] = 0
            elif len(levels):
                groups, marks = rows
                members = (
                    groups.dummies(values=np.ones(len(groups.codes), bool)).T.tocsr()
                    if members is None
                    else members
                )
                own = members[levels].indices
                own = own[~rows_in(Groups(groups.codes[own], sizes), gone)]
                for count, marked in zip(tallies, marks, strict=True):
                    codes = groups.codes[own if marked is None else own[marked[own]]]
                    np.subtract.at(count, codes.ravel(), 1.0)
            gone[levels] = True
    return Dropped(tallies[0] == 0, tallies[0], tuple(lost[0].tolist()), tuple(lost[1].tolist()))
