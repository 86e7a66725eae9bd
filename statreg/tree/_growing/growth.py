"""A tree as it grows, a level at a time. It sees no rows, only what was found out from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.complexity import cap_by_ancestors, credit_subtrees
from statreg.tree._growing.control import Control
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, RULE, Records, Sides
from statreg.tree._growing.structure import Structure, weakest_links

TIE = 1e-11  # scores that differ by less than this share are equal
_NOISE = 1e-10  # of the largest improvement on the way from the root


class Candidates(NamedTuple):
    """The best rule on each predictor in each of some nodes. A score of 0 means none."""

    rules: Records  # by node and predictor
    sides: Sides  # by node and level, the factors one after another

    @classmethod
    def none(cls, nodes: int, predictors: Records) -> Candidates:
        rules = np.zeros((nodes, len(predictors)), RULE)
        return cls(rules, np.zeros((nodes, predictors["levels"].sum()), np.uint8))

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        rules, sides = zip(*parts, strict=True)
        return cls(_joined(rules), np.concatenate(sides))


class Growth:
    """Chooses among candidates, and says which nodes need them next. `at` is nodes' positions."""

    def __init__(self, control: Control, alpha: float, predictors: Records, is_fold: bool) -> None:
        if is_fold:  # nobody reads a fold's tree, so it keeps only the rules that place rows
            usable = control.maxsurrogate if control.usesurrogate else 0
            control = replace(control, maxcompete=0, maxsurrogate=usable)
        self.control, self.alpha = control, alpha  # alpha is cp in units of risk
        self._predictors, self._is_fold = predictors, is_fold
        self.sides: Sides = np.zeros(0, np.uint8)
        self._tallies: list[Floats] = []
        self._ranked: list[tuple[Ints, Records]] = []  # nodes, and their rules by node and rank

    def plant(self, root: Records, tallies: Floats) -> Ints:
        self.nodes = root.copy()
        self.nodes["number"] = 1
        self._tallies.append(tallies)
        return np.zeros(1, np.int64)

    def is_open(self, at: Ints) -> Bools:
        """Is a split worth seeking?"""
        nodes, control = self.nodes.take(at), self.control
        is_open: Bools = nodes["risk"] > np.maximum(0.0, self.alpha + nodes["debt"])
        return is_open & (nodes["n"] >= control.minsplit) & (nodes["depth"] < control.maxdepth)

    def split(self, at: Ints, candidates: Candidates) -> tuple[Ints, Records]:
        """Keep each node's split and competitors. Return the nodes that have a split, and it."""
        ranked = self._rank(candidates, 1 + self.control.maxcompete)
        gains = ranked["score"] * self._predictors["cost"][ranked["variable"]]
        largest = np.maximum.accumulate(np.column_stack([self.nodes["largest"][at], gains]), axis=1)
        is_real = gains > _NOISE * largest[:, 1:]
        ranked["score"][~is_real] = 0.0
        self.nodes["largest"][at] = largest[:, -1]
        self.nodes["competitors"][at] = np.maximum(0, is_real.sum(axis=1) - 1)
        self._keep(at, ranked, candidates)
        found = np.flatnonzero(is_real.any(axis=1))
        return at[found], ranked.take(found * ranked.shape[1] + is_real.argmax(axis=1)[found])

    def needs_surrogates(self, splits: Records) -> Bools:
        """A fold's tree needs them only where a split could fail to place some row of the data."""
        if not (self._is_fold and self.control.maxsurrogate):
            return np.full(len(splits), self.control.maxsurrogate > 0)
        predictors = self._predictors.take(splits["variable"])
        levels = predictors["levels"]
        owners = np.repeat(np.arange(len(splits)), levels)
        can_fail: Bools = predictors["incomplete"].copy()
        can_fail[owners[self.sides[ranges(splits["first_level"], levels)] == NO_SIDE]] = True
        return can_fail

    def add_surrogates(
        self, at: Ints, candidates: Candidates, votes: Floats, own_votes: Floats
    ) -> Records:
        """Keep the best imitations, and return them by node and rank, for their rows to be counted.

        The candidates' scores are the weight that agrees. `votes` is the voters' weight by node and
        side, and `own_votes` that of those who have the predictor, by node, predictor and side.
        """
        left, right = votes[:, LEFT], votes[:, RIGHT]
        self.nodes["majority"][at] = np.select([left > right, right > left], [LEFT, RIGHT], NO_SIDE)
        counted = own_votes if self.control.surrogatestyle else votes[:, None]
        left, right, agreed = counted[..., LEFT], counted[..., RIGHT], candidates.rules["score"]
        lead, minority = agreed - np.maximum(left, right), np.minimum(left, right)
        helps = (minority > 0) & (lead > 1e-10 * minority)
        with np.errstate(divide="ignore", invalid="ignore"):
            candidates.rules["adjusted"] = np.where(helps, lead / minority, 0.0)
            candidates.rules["score"] = np.where(helps, agreed / (left + right), 0.0)
        ranked = self._rank(candidates, self.control.maxsurrogate)
        self.nodes["surrogates"][at] = np.count_nonzero(ranked["score"], axis=1)
        self._keep(at, ranked, candidates)
        return ranked

    def _rank(self, candidates: Candidates, most: int) -> Records:
        """Return each node's best rules, the earlier predictor first on a tie."""
        nodes, width = candidates.rules.shape
        best = np.argsort(-candidates.rules["score"], axis=1, kind="stable")[:, :most]
        ranked: Records = candidates.rules.take(best + width * np.arange(nodes)[:, None])
        ranked["variable"], ranked["first_level"] = best, -1
        return ranked

    def _keep(self, at: Ints, ranked: Records, candidates: Candidates) -> None:
        self._ranked.append((at, ranked))
        levels = self._predictors["levels"][ranked["variable"]] * (ranked["score"] > 0)
        node, rank = np.nonzero(levels)
        levels, first = levels[node, rank], self._predictors["first_level"]
        starts = node * candidates.sides.shape[1] + first[ranked["variable"][node, rank]]
        ranked["first_level"][node, rank] = len(self.sides) + np.cumsum(levels) - levels
        self.sides = np.append(self.sides, candidates.sides.take(ranges(starts, levels)))

    def add_children(self, at: Ints, children: Records, tallies: Floats) -> Ints:
        """Append two described children for each node, the left one first. Return their places."""
        parents, places = self.nodes.take(at), len(self.nodes) + np.arange(len(children))
        self.nodes["left"][at], self.nodes["right"][at] = places[::2], places[1::2]
        for side in (0, 1):
            child = children[side::2]
            child["number"], child["depth"] = 2 * parents["number"] + side, parents["depth"] + 1
            child["parent"], child["largest"] = at, parents["largest"]
        self._pass_on_debt(parents, children[::2], children[1::2])
        self.nodes = _joined([self.nodes, children])
        self._tallies.append(tallies)
        return places

    def _pass_on_debt(self, nodes: Records, left: Records, right: Records) -> None:
        """Work out what each child's subtree must save, beyond alpha a split, to survive pruning.

        A split that saves less than alpha leaves a debt to its descendants. A subtree can repay at
        most its risk less alpha, so one whose debt is larger is not worth growing. The root is let
        off, since its own complexity is reported even when it is pruned.
        """
        if self.alpha > 0 and nodes["depth"].all():
            saved = nodes["risk"] - left["risk"] - right["risk"]
            debt = nodes["debt"] + self.alpha - saved - 1e-9 * nodes["risk"]
            left["debt"] = np.maximum(0.0, debt - np.maximum(0.0, right["risk"] - self.alpha))
            right["debt"] = np.maximum(0.0, debt - np.maximum(0.0, left["risk"] - self.alpha))

    def finish(self, home: NDArray[np.int32] | None) -> Structure:
        """Put each node's rules together, work out the complexities, and end the tree at alpha."""
        nodes = self.nodes.copy()
        rules = _joined([np.zeros(0, RULE), *(ranked.ravel() for _, ranked in self._ranked)])
        owners = np.concatenate([[], *(np.repeat(at, r.shape[1]) for at, r in self._ranked)])
        kept = np.flatnonzero(rules["score"] > 0)
        kept = kept[np.argsort(owners[kept], kind="stable")]
        nodes["rule"] = np.searchsorted(owners[kept], np.arange(len(nodes)))
        worth = weakest_links if self.control.pruning == "optimal" else credit_subtrees
        nodes["complexity"] = worth(nodes, self.alpha)
        cap_by_ancestors(nodes, self.alpha)
        return Structure(nodes, np.concatenate(self._tallies), rules.take(kept), self.sides, home)


def with_exact_ties(scores: Floats) -> Floats:
    """Make each node's scores equal where only rounding parts them, so that the first wins."""
    order = np.argsort(-scores, axis=1)
    falling = np.take_along_axis(scores, order, axis=1)
    falling[:, 1:][falling[:, 1:] >= falling[:, :-1] * (1 - TIE)] = np.inf
    tied = np.empty(scores.shape)
    np.put_along_axis(tied, order, np.minimum.accumulate(falling, axis=1), axis=1)
    return tied


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return the positions start, ..., start + size - 1 of each range, one range after another."""
    positions: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    positions += np.arange(len(positions))
    return positions


def _joined(records: Sequence[Records]) -> Records:
    """Records copy slowly by field, so they are joined as bytes."""
    return np.concatenate([part.view(np.uint8) for part in records]).view(records[0].dtype)
