"""The groups of one grouping: the combinations of its variables' levels that the rows have."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Ints
from statreg._design import Factor, Learned, ModelFrame, Numbers, as_text, sort_text
from statreg._design.operators import vector
from statreg._errors import DataError, listing
from statreg._formula import Node
from statreg._parts import Parts
from statreg._stored import stored


@stored
@dataclass(frozen=True)
class RandomGroups:
    name: str
    variables: tuple[Node, ...]
    levels: tuple[tuple[str, ...], ...]  # of each variable
    cells: Ints  # variables by groups: positions in the levels

    @staticmethod
    def of(
        name: str, variables: tuple[Node, ...], frames: Parts[ModelFrame], learned: Learned
    ) -> RandomGroups:
        found = frames.reduce(partial(_distinct, variables, learned), _union)
        levels = tuple(
            _in_order(set(labels), vector(frames.sample.evaluate(node, learned)))
            for node, labels in zip(variables, found, strict=True)
        )
        cells = np.array([pd.Index(own).get_indexer(found[at]) for at, own in enumerate(levels)])
        return RandomGroups(name, variables, levels, cells[:, np.lexsort(cells[::-1])])

    def __len__(self) -> int:
        return len(self.cells[0])

    @cached_property
    def labels(self) -> list[str]:
        pieces = (
            np.array(own, dtype=object)[at] for own, at in zip(self.levels, self.cells, strict=True)
        )
        return list(map(":".join, zip(*pieces, strict=True)))

    def codes(self, frame: ModelFrame, learned: Learned) -> Ints:
        """Return each row's group, with -1 for one that is missing or new."""
        texts = _texts(self.variables, learned, frame)
        codes = [text.codes_in(own) for text, own in zip(texts, self.levels, strict=True)]
        if len(codes) == 1:
            return codes[0]
        return np.asarray(_index(list(self.cells)).get_indexer(_index(codes)))

    def refuse_new(self, frame: ModelFrame, learned: Learned, unknown: Bools) -> None:
        """Of the rows whose group is unknown, let those pass in which it is missing."""
        texts = _texts(self.variables, learned, frame)
        rows = np.flatnonzero(unknown & ~np.any([text.missing() for text in texts], axis=0))
        if len(rows):
            labels = map(":".join, _combinations([text.take(rows) for text in texts]).T)
            raise DataError(
                f"{self.name} has the group {listing(map(repr, labels), 5)}, which the model was "
                'not fitted on. Give unseen="population" to predict for a typical group.'
            )


def lies_within(inner: Ints, outer: Ints) -> bool:
    """Tell whether the rows of each inner group share their outer one."""
    outer_of = np.zeros(inner.max() + 1, dtype=outer.dtype)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def _texts(variables: tuple[Node, ...], learned: Learned, frame: ModelFrame) -> list[Factor]:
    return [as_text(vector(frame.evaluate(node, learned))) for node in variables]


def _index(codes: list[Ints]) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(codes)


def _combinations(texts: list[Factor]) -> np.ndarray:
    """Return the labels of each distinct combination: variables by combinations."""
    cells = pd.DataFrame(dict(enumerate(text.codes for text in texts))).drop_duplicates()
    return np.array([np.array(t.levels, dtype=object)[cells[at]] for at, t in enumerate(texts)])


def _distinct(variables: tuple[Node, ...], learned: Learned, frame: ModelFrame) -> np.ndarray:
    return _combinations(_texts(variables, learned, frame))


def _union(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    both = np.hstack([one, other])
    return both[:, ~pd.DataFrame(both.T, dtype=object).duplicated().to_numpy()]


def _in_order(labels: Collection[str], like: Numbers | Factor) -> tuple[str, ...]:
    if isinstance(like, Factor) and like.declared:
        return tuple(level for level in like.levels if level in labels)
    if isinstance(like, Numbers) and like.kind in ("number", "integer"):
        return tuple(sorted(labels, key=float))
    return sort_text(labels)
