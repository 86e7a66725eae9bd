"""The random terms on the data: their columns and groups, and what was estimated for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from statreg._arrays import Floats, Ints, norm
from statreg._contract.parametric import Spread, parameters_of
from statreg._design import (
    Layout,
    ModelFrame,
    Schema,
    Training,
    Unseen,
    design_of,
    evaluate_rows,
    incomplete,
    lay_out,
    learn,
)
from statreg._errors import DataError, suggestion
from statreg._lstsq import Design
from statreg._models.mixed.groups import RandomGroups
from statreg._models.mixed.notation import RandomTerm
from statreg._stored import stored

NewGroups = Literal["error", "missing", "population"]


@stored
@dataclass(frozen=True)
class RandomDesign:
    spelling: RandomTerm
    grouping: int
    schema: Schema
    layout: Layout

    def design(self, frame: ModelFrame) -> Design:
        """Lay out the term's columns for training rows."""
        values = {
            label: variable.settle(frame.evaluate(variable.node, self.schema.learned))
            for label, variable in self.schema.predictors.items()
        }
        return design_of(self.layout, replace(frame, predictors=values), 1)


@dataclass(frozen=True)
class RandomPart:
    """As in lme4, the grouping with the most levels comes first."""

    groupings: tuple[RandomGroups, ...]
    terms: tuple[RandomDesign, ...]

    @staticmethod
    def of(spellings: list[RandomTerm], training: Training) -> RandomPart:
        request, schema = training.request, training.schema
        found: dict[frozenset[object], RandomGroups] = {}
        for term in spellings:
            if (key := frozenset[object](term.grouping)) not in found:
                found[key] = RandomGroups.of(
                    term.group, term.grouping, training.frames, schema.learned
                )
        keys = sorted(found, key=lambda key: -len(found[key]))
        if len(fewest := found[keys[-1]]) < 2:
            raise DataError(
                f"{fewest.name} has only the group {fewest.labels[0]!r} in the rows used, so it "
                "has no variance. Leave its term out of the formula."
            )
        complete = (*request.complete, *schema.formula.variables.values())
        terms = []
        for term in spellings:
            formula = f"{schema.formula.response} ~ {term.effects}"
            own = learn(replace(request, formula=formula, complete=complete)).schema
            layout = lay_out(own, None, training.counts.kept)
            terms.append(RandomDesign(term, keys.index(frozenset(term.grouping)), own, layout))
        terms.sort(key=lambda term: term.grouping)
        return RandomPart(tuple(found[key] for key in keys), tuple(terms))


@stored
@dataclass(frozen=True)
class FittedTerm:
    """Arrays run over the columns in `kept`. The others are aliased within the term."""

    term: RandomDesign
    groups: RandomGroups
    kept: Ints
    root: Floats  # of the covariance, with a column of zeros for each dimension that it lacks
    effects: Floats  # columns by groups
    errors: Floats  # their standard deviations, given the data

    def belongs_to(self, groups: RandomGroups) -> bool:
        return self.groups.name == groups.name

    @property
    def names(self) -> list[str]:
        return [self.term.layout.names[at] for at in self.kept]

    @property
    def rank(self) -> int:
        return int(self.root.any(axis=0).sum())

    @property
    def parameter_count(self) -> int:
        return len(self.kept) * (len(self.kept) + 1) // 2

    @property
    def deviations(self) -> Floats:
        return norm(self.root)

    @property
    def correlations(self) -> Floats:
        """NaN beside a variance of zero."""
        with np.errstate(invalid="ignore"):
            units = self.root / self.deviations[:, None]
        return np.asarray(np.clip(units @ units.T, -1, 1))

    def spreads(self) -> Iterator[Spread]:
        parameters, variables = parameters_of(self.term.layout), self.term.schema.predictors
        for at, deviation in zip(self.kept, self.deviations, strict=True):
            own = parameters[at]
            effect = tuple(zip((variables[label] for label in own.term), own.levels, strict=True))
            yield Spread(self.groups.variables, len(self.groups), effect, float(deviation))

    def columns(self, design: Design) -> Floats:
        return design.block(slice(None))[self.kept]

    def on_training_rows(self, frame: ModelFrame) -> Floats:
        codes = self.groups.codes(frame, self.term.schema.learned)
        return np.asarray((self.columns(self.term.design(frame)) * self.effects[:, codes]).sum(0))

    def on_new_rows(self, frame: ModelFrame, unseen: Unseen, new_groups: NewGroups) -> Floats:
        """Return the term's share of the linear predictor."""
        groups, learned = self.groups, self.term.schema.learned
        needed = (name for node in groups.variables for name in learned.row_columns(node))
        if absent := [name for name in needed if name not in frame.table]:
            if new_groups == "population":
                return np.zeros(len(frame))
            raise DataError(
                f"The new data has no column {absent[0]!r}, which names the groups."
                f"{suggestion(absent[0], frame.table.names)} Add it, or predict for a typical "
                'group with random=False or unseen="population".'
            )
        codes = groups.codes(frame, learned)
        if new_groups == "error" and (codes < 0).any():
            groups.refuse_new(frame, learned, codes < 0)
        own = evaluate_rows(self.term.schema, frame.table, unseen=unseen)
        columns = self.columns(design_of(self.term.layout, own, 1))
        shares = np.where(incomplete(own), np.nan, (columns * self.effects[:, codes]).sum(axis=0))
        return np.where(codes < 0, 0.0 if new_groups == "population" else np.nan, shares)
