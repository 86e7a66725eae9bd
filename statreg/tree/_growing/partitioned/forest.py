"""A tree and the trees of its folds, grown a level at a time in the same passes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from operator import add

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._parts import Parts
from statreg.tree._growing.control import Control
from statreg.tree._growing.fitting import finished
from statreg.tree._growing.growth import Growth
from statreg.tree._growing.kernels.layout import ANOVA, POISSON, RULE, Records
from statreg.tree._growing.outcome import rate_deviances
from statreg.tree._growing.partitioned.candidates import find_splits, find_surrogates
from statreg.tree._growing.partitioned.folds import Labelled
from statreg.tree._growing.partitioned.passes import (
    Answer,
    Description,
    Question,
    Setting,
    Step,
    add_answers,
    answer,
    held_out_errors,
)
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.tallies import choose_classes
from statreg.tree._growing.validation import CpTable, build_table, group_errors, validated

_PIECE_BYTES = 48e6  # nodes whose tallies would take more are spread over several passes
_WHOLE = -1  # the fold that the tree itself leaves out


class _Tree:
    """A growing tree, with the steps that lead rows to its last level."""

    def __init__(self, growth: Growth, root: Records, tallies: Floats, width: int) -> None:
        self.growth, self.level = growth, growth.plant(root, tallies)
        self._width = width
        self.steps: list[Step] = []
        self.parents: list[Ints] = []  # for each step, their positions in the tree
        self.ranked: list[tuple[Ints, Records]] = []  # the surrogates of the last step

    def question(self) -> Question:
        return Question(tuple(self.steps), self.growth.sides)

    def add_step(self, at: Ints, splits: Records) -> None:
        control = self.growth.control
        surrogates = np.zeros((len(at), min(control.maxsurrogate, self._width)), RULE)
        places = np.zeros(len(at), np.uint8) if control.usesurrogate else None
        self.steps.append(Step(at - self.level[0], splits, surrogates, places))
        self.parents.append(at)
        self.ranked = []


class Forest:
    def __init__(self, parts: Parts[Labelled], setting: Setting, control: Control) -> None:
        self._parts, self._setting, self._control = parts, setting, control
        self._trees: dict[int, _Tree] = {}
        self._rate_priors: dict[int, tuple[float, float]] = {}
        self._bin_bytes = 8 * sum(bins.count + 1 for bins in setting.bins)

    def grow(self, folds: int) -> tuple[Structure, CpTable]:
        tallies = self._plant(folds)
        while growing := self._split(tallies):
            self._add_surrogates({fold: self._needed_now(fold) for fold in growing})
            tallies = self._add_children(growing)
        self._add_surrogates({fold: self._needed_later(fold) for fold in self._trees})
        whole = self._trees.pop(_WHOLE).growth
        risk, weight = float(whole.nodes[0]["risk"]), float(whole.nodes[0]["weight"])
        tree = finished(whole.finish(None), self._control.cp, risk)
        table = build_table(tree, self._control.cp)
        if not self._trees:
            return tree, table
        grown = [own.growth.finish(None) for own in self._trees.values()]
        hold_out = partial(held_out_errors, self._setting, grown, self._control.usesurrogate)
        ends = np.cumsum([2 * len(own.nodes) for own in grown])
        sums = np.split(self._parts.reduce(hold_out, add), ends[:-1], axis=1)
        errors = [
            group_errors(own, own_sums, own.nodes[0]["weight"] / weight)
            for own, own_sums in zip(grown, sums, strict=True)
        ]
        return tree, validated(table, errors, risk, weight)

    def _ask(self, questions: Mapping[int, Question]) -> Mapping[int, Answer]:
        """Make one pass over the rows."""
        return self._parts.reduce(partial(answer, self._setting, questions), add_answers)

    def _describe(
        self, questions: Mapping[int, Question], centres: Mapping[int, Floats]
    ) -> Mapping[int, Answer]:
        """Describe new levels, and tally them in the same pass unless they are too wide."""
        asked = {fold: question._replace(describe=True) for fold, question in questions.items()}
        if sum(map(len, centres.values())) <= self._nodes_at_once(self._tally_width):
            for fold, own in centres.items():
                asked[fold] = asked[fold]._replace(tallied=np.arange(len(own)), centres=own)
        return self._ask(asked)

    @property
    def _tally_width(self) -> int:
        return len(self._setting.units.class_mass) + 2

    def _nodes_at_once(self, width: int) -> int:
        return max(1, int(_PIECE_BYTES / (self._bin_bytes * width)))

    def _valued(self, fold: int, description: Description | None) -> tuple[Records, Floats]:
        assert description is not None
        nodes, tallies, units = description.nodes.copy(), description.tallies, self._setting.units
        if units.has_classes:
            choose_classes(nodes, tallies, units.class_loss)
        elif units.method == POISSON:
            events, exposure = tallies.T
            prior = self._rate_priors.setdefault(fold, units.rate_prior_of(events[0], exposure[0]))
            nodes["value"] = (events + prior[0]) / np.maximum(exposure + prior[1], 1e-300)
            nodes["risk"] += rate_deviances(events, nodes["value"] * exposure)
            nodes["risk"] = np.maximum(0.0, nodes["risk"])
        return nodes, tallies

    def _plant(self, folds: int) -> dict[int, list[Floats]]:
        """Start the trees. Return, as `_add_children` does, the tallies that came with them."""
        questions = dict.fromkeys(range(_WHOLE, folds), Question((), np.zeros(0, np.uint8)))
        answers = self._describe(questions, dict.fromkeys(questions, np.zeros(1)))
        roots = {fold: self._valued(fold, own.description) for fold, own in answers.items()}
        if not all(root["weight"][0] > 0 for root, _ in roots.values()):
            roots = {_WHOLE: roots[_WHOLE]}  # all the weight lies in one fold
        whole = roots[_WHOLE][0][0]
        for fold, (root, tallies) in roots.items():
            alpha = self._control.cp * whole["risk"] * (root["weight"][0] / whole["weight"])
            growth = Growth(self._control, alpha, self._setting.predictors, fold != _WHOLE)
            self._trees[fold] = _Tree(growth, root, tallies, len(self._setting.predictors))
        return {fold: answers[fold].tallies for fold in roots}

    def _split(self, tallied: Mapping[int, list[Floats]]) -> list[int]:
        """Split the last levels of these trees, and return the trees that have grown."""
        chosen: dict[int, list[tuple[Ints, Records]]] = {}
        for fold, places, tallies in self._open_tallies(tallied):
            tree = self._trees[fold]
            at = tree.level[places]
            found = find_splits(self._setting, tree.growth.nodes.take(at), tallies)
            chosen.setdefault(fold, []).append(tree.growth.split(at, found))
        growing = [fold for fold, batches in chosen.items() if any(len(at) for at, _ in batches)]
        for fold in growing:
            parents, splits = zip(*chosen[fold], strict=True)
            self._trees[fold].add_step(np.concatenate(parents), np.concatenate(splits, dtype=RULE))
        return growing

    def _open_tallies(
        self, tallied: Mapping[int, list[Floats]]
    ) -> Iterator[tuple[int, Ints, list[Floats]]]:
        """Yield trees, places of open nodes in their last levels, and those nodes' tallies."""
        lacking = {}
        for fold, tallies in tallied.items():
            tree = self._trees[fold]
            places = np.flatnonzero(tree.growth.is_open(tree.level))
            if not tallies:
                lacking[fold] = places
            elif len(places):
                yield fold, places, [own[places] for own in tallies]
        for batch in _batches(lacking, self._nodes_at_once(self._tally_width)):
            questions = {}
            for fold, places in batch.items():
                tree = self._trees[fold]
                centres = self._centres(tree, tree.level[places])
                questions[fold] = tree.question()._replace(tallied=places, centres=centres)
            for fold, own in self._ask(questions).items():
                yield fold, batch[fold], own.tallies

    def _centres(self, tree: _Tree, at: Ints) -> Floats:
        """Sums about a mean keep their digits."""
        centres: Floats = tree.growth.nodes["value"][at] * (self._setting.units.method == ANOVA)
        return centres

    def _needed_now(self, fold: int) -> Ints:
        """Return the last parents whose surrogates place rows of the next level."""
        tree = self._trees[fold]
        splits = tree.steps[-1].splits
        has_gaps = self._setting.predictors["incomplete"][splits["variable"]]
        return tree.parents[-1].compress(tree.growth.needs_surrogates(splits) & has_gaps)

    def _needed_later(self, fold: int) -> Ints:
        """Return the other nodes that need surrogates, now that it is known which survive."""
        tree, found = self._trees[fold], [np.zeros(0, np.int64)]
        survives = ~tree.growth.finish(None).is_leaf
        for at, step in zip(tree.parents, tree.steps, strict=True):
            has_gaps = self._setting.predictors["incomplete"][step.splits["variable"]]
            found.append(at[tree.growth.needs_surrogates(step.splits) & ~has_gaps & survives[at]])
        return np.concatenate(found)

    def _add_surrogates(self, wanted: Mapping[int, Ints]) -> None:
        for batch in _batches(wanted, self._nodes_at_once(9)):
            questions = {}
            for fold, at in batch.items():
                tree = self._trees[fold]
                places = [np.flatnonzero(np.isin(parents, at)) for parents in tree.parents]
                polled = [(depth, own) for depth, own in enumerate(places) if len(own)]
                questions[fold] = tree.question()._replace(polled=polled)
            for fold, own in self._ask(questions).items():
                tree, at = self._trees[fold], batch[fold]
                splits = [tree.steps[depth].splits[i] for depth, i in questions[fold].polled]
                found = find_surrogates(self._setting, np.concatenate(splits), own.votes)
                tree.ranked.append((at, tree.growth.add_surrogates(at, *found)))

    def _add_children(self, growing: list[int]) -> dict[int, list[Floats]]:
        questions, centres = {}, {}
        for fold in growing:
            tree = self._trees[fold]
            step, parents = tree.steps[-1], tree.parents[-1]
            for at, ranked in tree.ranked:
                step.surrogates[np.searchsorted(parents, at)] = ranked
            if step.last_resort is not None and self._control.usesurrogate == 2:
                step.last_resort[:] = tree.growth.nodes["majority"][parents]
            questions[fold] = tree.question()
            if len(tree.steps) < self._control.maxdepth:
                centres[fold] = np.repeat(self._centres(tree, parents), 2)
        answers = self._describe(questions, centres)
        for fold, own in answers.items():
            tree, parents = self._trees[fold], self._trees[fold].parents[-1]
            assert own.description is not None
            for at, ranked in tree.ranked:
                ranked["count"] = own.description.placed[np.searchsorted(parents, at)]
            tree.level = tree.growth.add_children(parents, *self._valued(fold, own.description))
        return {fold: own.tallies for fold, own in answers.items()}


def _batches(wanted: Mapping[int, Ints], size: int) -> Iterator[dict[int, Ints]]:
    """Take so many nodes at a time, from one tree after another."""
    folds = np.repeat(list(wanted), [len(nodes) for nodes in wanted.values()])
    nodes = np.concatenate([np.zeros(0, np.int64), *wanted.values()])
    for start in range(0, len(nodes), size):
        own, batch = folds[start : start + size], nodes[start : start + size]
        yield {fold: batch[own == fold] for fold in np.unique(own).tolist()}
