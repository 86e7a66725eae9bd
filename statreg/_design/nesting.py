"""Which factors are nested in others, by the rules of emmeans.

A factor is nested in another if no term has it alone, or if its level tells the other's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from operator import or_

import numpy as np

from statreg._arrays import Bools
from statreg._design.operators import vector
from statreg._design.values import Value, as_text
from statreg._formula import Formula
from statreg._parts import Parts
from statreg._stored import stored

Names = Mapping[str, tuple[str, ...]]


@stored
@dataclass(frozen=True)
class Nest:
    """The factors within which another is nested, and which of its levels each cell of them has."""

    parents: tuple[str, ...]
    present: Bools  # by the parents' levels, and last by its own


def nests_of(
    formula: Formula, axes: Names, labels: Names, values: Parts[dict[str, Value]]
) -> dict[str, Nest]:
    """`axes` names the columns behind each predictor, and `labels` the levels of each column."""
    factors = [name for name, own in labels.items() if len(own) > 1]

    def presence(groups: Sequence[tuple[str, ...]]) -> list[Bools]:
        return values.reduce(partial(_cells, labels, groups), _either) if groups else []

    places: dict[tuple[str, ...], list[set[int]]] = {}  # the terms of each variable, by its axes
    for label, own in axes.items():
        if len(own) == 1 and own[0] in factors:  # as in emmeans, interaction(a, b) crosses
            terms = {at for at, term in enumerate(formula.terms) if label in term}
            places.setdefault(own, []).append(terms)
    nested = {
        (child, parent)
        for (child,), (parent,) in permutations(places, 2)
        if any(set[int]().union(*places[child,]) < terms for terms in places[parent,])
    }
    finer = [(a, b) for a, b in permutations(factors, 2) if len(labels[a]) > len(labels[b])]
    for pair, present in zip(finer, presence(finer), strict=True):
        if (present.sum(axis=1) == 1).all() and pair[::-1] not in nested:
            nested.add(pair)
    parents = {child: [p for p in factors if (child, p) in nested] for child, _ in sorted(nested)}
    groups = [(*own, child) for child, own in parents.items()]
    return {g[-1]: Nest(g[:-1], table) for g, table in zip(groups, presence(groups), strict=True)}


def _cells(
    labels: Names, groups: Sequence[tuple[str, ...]], values: dict[str, Value]
) -> list[Bools]:
    """Cross-tabulate each group of columns, as whether a cell has any row."""
    names = {name for group in groups for name in group}
    codes = {name: as_text(vector(values[name])).codes_in(labels[name]) for name in names}
    tables = []
    for group in groups:
        # One more place on each side takes the code of a missing value, -1.
        table = np.zeros([len(labels[name]) + 1 for name in group], bool)
        table[tuple(codes[name] for name in group)] = True
        tables.append(table[(slice(-1),) * len(group)])
    return tables


def _either(first: list[Bools], second: list[Bools]) -> list[Bools]:
    return list(map(or_, first, second))
