"""What a partition says about the nodes of growing trees, in pieces that add up.

A partition remembers nothing between passes. In each, its rows follow the trees' steps anew.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Classes
from statreg.tree._growing.features import Feature, feature_matrix
from statreg.tree._growing.kernels.bins import Codes, tally_bins
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import ANOVA, POISSON, Criterion, Records, Response, Sides
from statreg.tree._growing.outcome import Units, rate_deviances
from statreg.tree._growing.partitioned.bins import Bins
from statreg.tree._growing.partitioned.folds import Labelled
from statreg.tree._growing.response import outcome_in
from statreg.tree._growing.scans import Data
from statreg.tree._growing.sorted_rows import SortedRows
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.validation import sum_errors


@dataclass(frozen=True, eq=False)
class Setting:
    """What all partitions are read with."""

    features: Sequence[Feature]
    classes: Classes
    units: Units
    predictors: Records
    bins: Sequence[Bins]
    criterion: Criterion
    engine: Engine


class Step(NamedTuple):
    """How the rows of one level reach the next."""

    parents: Ints  # the places in the level of the nodes that split
    splits: Records
    surrogates: Records  # by parent and rank; they end at a score of 0
    last_resort: Sides | None  # None where rows that lack the variable stay


class Question(NamedTuple):
    """What a pass is to find out for one tree. The last level is the one below all the steps."""

    steps: Sequence[Step]
    sides: Sides
    describe: bool = False  # the last level
    tallied: Ints | None = None  # places in the last level
    centres: Floats | None = None  # to take from y in each of those
    polled: Sequence[tuple[int, Ints]] = ()  # steps, and the parents in them whose votes to count


@dataclass(frozen=True, eq=False)
class Description:
    """A level's nodes, with rates not yet shrunk, and the rows that each surrogate sent there."""

    method: int
    nodes: Records
    tallies: Floats
    placed: Ints

    def __add__(self, other: Description) -> Description:
        nodes, tallies = self.nodes.copy(), self.tallies + other.tallies
        for name in ("n", "weight", "risk"):
            nodes[name] += other.nodes[name]
        if self.method == ANOVA:  # Chan, Golub and LeVeque's update
            share = other.nodes["weight"] / np.where(nodes["weight"] > 0, nodes["weight"], 1)
            gap = other.nodes["value"] - nodes["value"]
            nodes["value"] += share * gap
            nodes["risk"] += gap * gap * share * self.nodes["weight"]
        elif self.method == POISSON:
            rates = tallies[:, 0] / np.where(tallies[:, 1] > 0, tallies[:, 1], 1)
            for events, exposure in (self.tallies.T, other.tallies.T):
                nodes["risk"] += rate_deviances(events, rates * exposure)
        return Description(self.method, nodes, tallies, self.placed + other.placed)


class Answer(NamedTuple):
    """Tallies are by predictor, node and bin; votes by predictor, node, side and bin."""

    description: Description | None
    tallies: list[Floats]
    votes: list[Floats]  # the weight, the voters and the rows


def add_answers(one: Mapping[int, Answer], other: Mapping[int, Answer]) -> dict[int, Answer]:
    def added(a: Answer, b: Answer) -> Answer:
        return Answer(
            a.description and b.description and a.description + b.description,
            list(map(np.add, a.tallies, b.tallies)),
            list(map(np.add, a.votes, b.votes)),
        )

    return {fold: added(one[fold], other[fold]) for fold in one}


def answer(
    setting: Setting, questions: Mapping[int, Question], part: Labelled
) -> dict[int, Answer]:
    """The questions go by the fold that the tree leaves out, which is -1 for the tree itself."""
    partition = _Partition(setting, part)
    return {fold: partition.answer(fold, question) for fold, question in questions.items()}


def held_out_errors(
    setting: Setting, trees: Sequence[Structure], usesurrogate: int, part: Labelled
) -> Floats:
    """Return `sum_errors` of each fold's tree, one after another."""
    own, compiled = _Partition(setting, part), setting.engine.compiled
    return np.hstack(
        [
            sum_errors(tree, own.x, own.outcome, part.folds == fold, usesurrogate, compiled)
            for fold, tree in enumerate(trees)
        ]
    )


class _Partition:
    def __init__(self, setting: Setting, part: Labelled) -> None:
        self._setting, self._folds = setting, part.folds
        self.x = feature_matrix(setting.features, part.frame)
        for column in np.flatnonzero(setting.predictors["incomplete"]):
            self.x[column, np.isinf(self.x[column])] = np.nan
        self.outcome = outcome = outcome_in(setting.units, setting.classes, part.frame)
        self._data = Data(
            self.x,
            np.arange(len(part.frame), dtype=np.uint32)[None],  # nothing is sorted
            setting.predictors,
            Response(outcome.y, outcome.slot, outcome.weight, outcome.mass),
            setting.criterion,
            outcome.class_loss,
            unit_mass=part.frame.weights is None and outcome.method == ANOVA,
            zero_weights=not outcome.weight.all(),
            engine=setting.engine,
            has_ties=np.ones(len(self.x), bool),
        )

    @cached_property
    def _codes(self) -> list[Codes]:
        pairs = zip(self._setting.bins, self.x, strict=True)
        return [bins.codes(column, self._setting.engine) for bins, column in pairs]

    def answer(self, fold: int, question: Question) -> Answer:
        rows, polled = SortedRows(self._data, self._folds != fold), dict(question.polled)
        nodes, placed, votes = rows.root, np.zeros((0, 0), np.int64), []
        for depth, step in enumerate(question.steps):
            nodes, surrogates = nodes.take(step.parents), step.surrogates.copy()
            unplaced = rows.mark_sides(nodes, step.splits, question.sides)
            if depth in polled:
                votes.append(self._count_votes(rows, nodes.take(polled[depth])))
            surrogates["count"] = 0
            if unplaced and step.last_resort is not None:
                nodes["surrogates"] = np.count_nonzero(surrogates["score"], axis=1)
                rules = step.splits, surrogates, question.sides, step.last_resort
                rows.place_the_rest(nodes, *rules)
            nodes, placed = rows.divide(nodes), surrogates["count"].astype(np.int64)
        description, tallies = None, []
        if question.describe:
            with np.errstate(divide="ignore", invalid="ignore"):  # a node may have no rows here
                described = rows.describe(nodes, (0.0, 0.0))
            description = Description(self.outcome.method, nodes, described, placed)
        if question.tallied is not None and question.centres is not None:
            tallies = self._tally(rows, nodes.take(question.tallied), question.centres)
        return Answer(
            description, tallies, [np.concatenate(own) for own in zip(*votes, strict=True)]
        )

    def _owners(self, rows: SortedRows, nodes: Records) -> Codes:
        """Number each row by its node, with one more number for the rest."""
        owners = np.full(len(self._folds), len(nodes), np.uint32)
        rows.settle(nodes, np.arange(len(nodes)), owners)
        return owners

    def _tally(self, rows: SortedRows, nodes: Records, centres: Floats) -> list[Floats]:
        outcome, owners = self.outcome, self._owners(rows, nodes)
        if self._data.zero_weights:
            owners[outcome.weight == 0] = len(nodes)
        amounts = (outcome.y - np.append(centres, 0.0).take(owners)) * outcome.weight
        width = len(outcome.class_mass) + 2
        return self._by_bin(owners, len(nodes), width, outcome.slot, amounts, outcome.mass)

    def _count_votes(self, rows: SortedRows, nodes: Records) -> list[Floats]:
        weight, groups = self.outcome.weight, 3 * len(nodes)
        owners = np.minimum(3 * self._owners(rows, nodes) + rows.side, groups)
        slot, voters = np.zeros(len(weight), np.uint32), (weight > 0).astype(float)
        votes = self._by_bin(owners, groups, 3, slot, weight, voters)
        return [own.reshape(len(nodes), 3, -1, 3) for own in votes]

    def _by_bin(
        self, owners: Codes, groups: int, width: int, slot: Codes, amounts: Floats, mass: Floats
    ) -> list[Floats]:
        found = []
        for bins, codes in zip(self._setting.bins, self._codes, strict=True):
            tallies = np.zeros((groups + 1, bins.count + 1, width))
            self._setting.engine(tally_bins)(owners, codes, slot, amounts, mass, tallies)
            found.append(tallies[:-1])
        return found
