"""All that is known of a fitted tree, and pruning it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._contract import Account, Classes, Facts, Fitted, Observed, RiskSets
from statreg._design import Labels, ModelFrame, Request, Unseen, follow_up
from statreg._design.evaluate import require_columns
from statreg._document.blocks import Block
from statreg._errors import Note, StatregError
from statreg._formula import expand
from statreg._stored import stored
from statreg.tree._growing.features import Feature, feature_matrix
from statreg.tree._growing.grower import Sample
from statreg.tree._growing.kernels.engine import is_loaded, worth_compiling
from statreg.tree._growing.kernels.layout import LEFT, NODE, RIGHT, RULE, Record, Records
from statreg.tree._growing.kernels.route import route
from statreg.tree._growing.outcome import Units
from statreg.tree._growing.response import observed
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.survival import as_rates
from statreg.tree._growing.validation import CpTable
from statreg.tree._options import Pruning, TreeOptions
from statreg.tree._reading.cuts import Precision, precision_of


@stored
@dataclass(frozen=True, eq=False)
class FittedTree(Fitted):
    """`tree` is listed, and its complexities are relative to the root's risk."""

    options: TreeOptions
    method: str
    features: tuple[Feature, ...]
    classes: Classes
    units: Units
    incomplete: Bools  # for each feature, whether some training row lacked it
    all_subsets: Bools  # and whether every split of it was tried
    tree: Structure
    table: CpTable
    data_notes: tuple[Note, ...]
    prunings: tuple[Pruning, ...] = ()
    pruned_at: float | None = None
    snipped: tuple[int, ...] = ()  # the numbers of the nodes that snip() made leaves

    @cached_property
    def sample(self) -> Sample:
        """The training rows, as the kernels take them."""
        from statreg.tree._estimator import sample_of

        frame = as_rates(self.method, self.schema, self.training.frames.whole("This"))
        x = feature_matrix(self.features, frame)
        return sample_of(x, frame, self.features, self.classes, self.units, self.options)

    def restored(self) -> FittedTree:
        """Compiled code checks no position, so those that a file gives are checked here."""
        tree = self.tree
        nodes, rules = _as_records(tree.nodes, NODE), _as_records(tree.rules, RULE)
        at = np.flatnonzero(nodes["left"])
        splits, counts = nodes[at], np.array([len(feature.levels) for feature in self.features])
        others, on_levels = (
            [splits["competitors"], splits["surrogates"]],
            rules[rules["first_level"] >= 0],
        )
        ranges = [
            (at + 1, [splits["left"], splits["right"]], len(nodes) - 1),
            (0, [splits["rule"], *others, splits["rule"] + sum(others)], len(rules) - 1),
            (0, rules["variable"], len(counts) - 1),
            (1, counts[on_levels["variable"]], len(tree.sides) - on_levels["first_level"]),
        ]
        if not all(((low <= np.array(x)) & (np.array(x) <= high)).all() for low, x, high in ranges):
            raise ValueError("A position lies outside the tree.")
        return replace(
            self, tree=replace(tree, nodes=nodes, rules=rules, sides=tree.sides.astype(np.uint8))
        )

    def homes(self, purpose: str) -> tuple[ModelFrame, Ints]:
        """Return the training rows, and the node that each reached while the tree grew."""
        frame = self.training.frames.whole(purpose)
        assert self.tree.home is not None
        return frame, self.tree.home

    def refuse_snipped(self, asker: str) -> None:
        if self.snipped:
            raise StatregError(
                f"{asker} compares the sizes that pruning gives, and this tree was snipped by "
                "hand. Ask that of the tree before snip()."
            )

    def refit(self, request: Request) -> FittedTree:
        """Grow and prune as this tree was. Other rows get folds of their own."""
        from statreg.tree._estimator import grow_tree
        from statreg.tree._pruning import repeat

        options, own = self.options, self.request
        if (
            options.fold_labels is None
            or request.data is not own.data
            or request.subset != own.subset
        ):
            options = replace(options, fold_labels=None, has_given_folds=False)
        staying = expand(request.formula, request.columns).predictors
        costs = {
            f.name: options.cost[f.name]
            for f in self.features
            if f.name in options.cost and f.variable.label in staying
        }
        fit = grow_tree(request, replace(options, cost=costs))
        for pruning in self.prunings:
            fit = repeat(fit, pruning)
        return fit

    def refit_to_predict(self, request: Request) -> FittedTree:
        """Only pruning by a rule needs the tree's own cross-validation."""
        if any(pruning.rule for pruning in self.prunings):
            return self.refit(request)
        options = replace(self.options, folds=0, fold_labels=None, has_given_folds=False)
        return replace(self, options=options).refit(request)

    @property
    def facts(self) -> Facts:
        from statreg.tree._reading.report import facts

        return facts(self)

    def findings(self) -> Iterator[Note]:
        from statreg.tree._reading.notes import growth_notes

        yield from self.data_notes
        yield from growth_notes(self)

    def sections(self, labels: Labels) -> Iterator[Block]:
        from statreg.tree._reading.report import sections

        return sections(self, labels)

    def account(self, labels: Labels, *, checks: bool) -> Account:
        from statreg.tree._reading.account import account

        return account(self, labels)

    def frame(self, data: Any, unseen: Unseen = "error", *, response: bool = False) -> ModelFrame:
        """A class that the tree never saw is no fault of the data."""
        frame = super().frame(data, unseen)
        if not response:
            return frame
        require_columns(frame.table, self.schema.response.sources)
        return replace(
            frame, response=frame.evaluate(self.schema.response.node, self.schema.learned)
        )

    def predict(self, frame: ModelFrame) -> Floats:
        values = self.values[self.reach(frame)]
        if self.method == "exp" and frame.offset is not None:
            return np.asarray(values * np.exp(frame.offset))
        return values

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.classes.labels

    def respond(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        if not self.outcomes:
            return super().respond(frame)
        shares = self.class_probabilities(self.reach(frame)).T
        return shares, np.empty((len(shares), 0, len(frame)))

    def observed(self, frame: ModelFrame) -> Observed:
        if self.method == "exp":
            return Observed(*follow_up(frame)[1:])
        return observed(self.method, frame, self.classes)

    def risk_sets(self, frame: ModelFrame) -> RiskSets:
        return RiskSets(follow_up(frame).start if self.method == "exp" else None)

    @property
    def response_classes(self) -> Classes:
        return self.classes

    @property
    def loss(self) -> Floats | None:
        return None if self.options.loss is None else self.units.loss

    def as_trained(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        homes = self.tree.home
        if homes is None:  # the rows stayed in their partitions, and go their way again
            usesurrogate, rows = self.options.control.usesurrogate, np.arange(len(frame))
            x, compiled = feature_matrix(self.features, frame), worth_compiling(5 * len(frame))
            x[np.isinf(x)] = np.nan
            majority = self.tree.nodes["majority"] * (usesurrogate == 2)
            homes = self.tree.reach(x, rows.astype(np.uint32), usesurrogate, majority, compiled)
        return self.values[homes], self.class_probabilities(homes)

    def class_probabilities(self, nodes: Ints) -> Floats:
        shares = self.node_probabilities
        absent = len(self.classes.labels) - shares.shape[1]
        return np.pad(shares, ((0, 0), (0, absent))).take(nodes, axis=0)

    @property
    def values(self) -> Floats:
        """Each node's mean or rate, or the position of its class."""
        return self.units.in_response_units(self.tree.nodes["value"])

    @property
    def risks(self) -> Floats:
        return self.units.in_risk_units(self.tree.nodes["risk"])

    @property
    def node_probabilities(self) -> Floats:
        return self.units.probabilities(self.tree.tallies)

    @property
    def shares(self) -> Floats:
        """Each node's share of the rows."""
        shares: Floats = self.tree.nodes["n"] / self.nobs
        return shares

    @cached_property
    def precisions(self) -> list[Precision | None]:
        """How finely each feature was recorded, as far as its cuts tell."""
        cuts = self.tree.rules[self.tree.rules["first_level"] < 0]
        return [precision_of(cuts[cuts["variable"] == i]) for i in range(len(self.features))]

    def split_of(self, node: int) -> Record:
        return self.tree.rules[self.tree.nodes[node]["rule"]]

    def routing_rules(self, node: int) -> Records:
        """Return the rules that prediction tries in turn: the split, then its surrogates."""
        record = self.tree.nodes[node]
        first = record["rule"] + 1 + record["competitors"]
        count = record["surrogates"] if self.options.control.usesurrogate else 0
        return self.tree.rules[[record["rule"], *range(first, first + count)]]

    def way_into(self, node: int) -> tuple[Record, int]:
        """Return the parent's split, and the side of it that leads to this node."""
        record = self.tree.nodes[node]
        return self.split_of(record["parent"]), RIGHT if record["number"] % 2 else LEFT

    def level_sides(self, rule: Record) -> Ints:
        """Return the side of each level of the rule's factor."""
        count = len(self.features[rule["variable"]].levels)
        if rule["first_level"] >= 0:
            return self.tree.sides[rule["first_level"] :][:count].astype(int)
        lower = int(rule["lower_side"])
        return np.where(np.arange(count) < rule["cut"], lower, LEFT + RIGHT - lower)

    def reach(self, frame: ModelFrame) -> Ints:
        """Return the position of the node where each row of new data stops."""
        wanted = np.flatnonzero(np.bincount(self.tree.rules["variable"]))
        return self.reach_by_matrix(feature_matrix(self.features, frame, wanted))

    def reach_by_matrix(self, x: Floats) -> Ints:
        rows, usesurrogate = (
            np.arange(x.shape[1], dtype=np.uint32),
            self.options.control.usesurrogate,
        )
        steps = len(rows) * (1.0 + self.tree.nodes["depth"].mean())
        compiled = worth_compiling(steps) or (len(rows) >= 1_000 and is_loaded(route))
        return self.tree.reach(
            x, rows, usesurrogate, self.tree.larger_sides(usesurrogate), compiled
        )

    def importance(self) -> Floats:
        """Return each feature's importance, in the kernels' units of risk."""
        nodes, rules = self.tree.nodes, self.tree.rules
        splits = np.flatnonzero(~self.tree.is_leaf)
        gain = np.zeros(len(nodes))
        gain[splits] = rules["score"][nodes["rule"][splits]]
        if self.method == "anova":
            gain *= nodes["risk"]
        owners, surrogates = self.tree.surrogates_of(splits)
        variables = rules["variable"][np.append(nodes["rule"][splits], surrogates)]
        amounts = np.append(gain[splits], gain[owners] * rules["adjusted"][surrogates])
        return np.bincount(variables, amounts, len(self.features)).astype(float)

    def is_split_on(self) -> Bools:
        variables = self.tree.rules["variable"][self.tree.nodes["rule"][~self.tree.is_leaf]]
        return np.bincount(variables, minlength=len(self.features)) > 0


def _as_records(found: Records, layout: np.dtype) -> Records:
    """Match the fields by name, so that the kernels' own may come and go."""
    records = np.zeros(len(found), layout)
    for name in set(layout.names or ()).intersection(found.dtype.names or ()):
        records[name] = found[name]
    return records
