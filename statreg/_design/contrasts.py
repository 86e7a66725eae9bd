"""How a factor's levels become columns."""

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._design.values import Contrast, Matrix
from statreg._errors import DataError
from statreg._stored import stored

SCHEMES = ("treatment", "sum", "helmert", "poly", "SAS")
MAX_DENSE_LEVELS = 2_000
_MAX_POLYNOMIAL_LEVELS = 95


@stored
@dataclass(frozen=True)
class Dummies:
    """Columns of 0 and 1, of which each level switches on at most one."""

    names: tuple[str, ...]
    column_of_level: Ints  # -1 for a level without a column

    def dense(self) -> Floats:
        return np.asarray(self.column_of_level[:, None] == np.arange(len(self.names)), dtype=float)


@stored
@dataclass(frozen=True)
class Scores:
    """Columns in which every level has a score."""

    names: tuple[str, ...]
    matrix: Floats  # levels by columns

    def dense(self) -> Floats:
        return self.matrix


Coding = Dummies | Scores


def all_dummies(levels: tuple[str, ...]) -> Dummies:
    return Dummies(levels, np.arange(len(levels)))


def coding_of(contrast: Contrast, levels: tuple[str, ...], label: str) -> Coding:
    count = contrast.count or len(levels) - 1
    if contrast.scheme in ("treatment", "SAS"):
        base = contrast.base if contrast.scheme == "treatment" else len(levels) - 1
        kept = [index for index in range(len(levels)) if index != base][:count]
        column_of_level = np.full(len(levels), -1)
        column_of_level[kept] = np.arange(len(kept))
        return Dummies(tuple(levels[index] for index in kept), column_of_level)
    most = _MAX_POLYNOMIAL_LEVELS if contrast.scheme == "poly" else MAX_DENSE_LEVELS
    if len(levels) > most:
        raise DataError(
            f"{label} has {len(levels):,} levels, and these contrasts allow {most:,}. "
            "Use treatment contrasts, which an unordered factor has by default."
        )
    scores = _scores(contrast.scheme, len(levels), count, label)
    return Scores(scores.names[:count], scores.matrix[:, :count])


def _scores(scheme: str | Matrix, size: int, wanted: int, label: str) -> Scores:
    numbered = tuple(str(number) for number in range(1, size))
    if isinstance(scheme, Matrix):
        given = len(scheme.names)
        if given >= wanted:
            return Scores(scheme.names if any(scheme.names) else numbered, scheme.values)
        names = (*scheme.names, *[""] * size) if any(scheme.names) else numbered
        return Scores(names, _completed(scheme.values, label))
    if scheme == "sum":
        return Scores(numbered, np.vstack([np.eye(size - 1), -np.ones(size - 1)]))
    if scheme == "helmert":
        below = -np.triu(np.ones((size, size - 1)))
        return Scores(numbered, below + np.eye(size, size - 1, -1) * np.arange(1, size))
    names = (".L", ".Q", ".C", *(f"^{power}" for power in range(4, size)))[: size - 1]
    return Scores(names, polynomial(np.arange(size, dtype=float)))


def _completed(given: Floats, label: str) -> Floats:
    """Fill up too few contrasts with orthogonal ones."""
    spanned = np.column_stack([np.ones(len(given)), given])
    if not np.isfinite(spanned).all() or np.linalg.matrix_rank(spanned) < spanned.shape[1]:
        raise DataError(f"The contrasts of {label} are constant or repeat each other. Give others.")
    return np.hstack([given, np.linalg.qr(spanned, mode="complete").Q[:, spanned.shape[1] :]])


def polynomial(scores: Floats) -> Floats:
    """Return orthonormal polynomials on the scores, from degree 1 up."""
    centred = scores - scores.mean()
    columns = np.full((1, len(scores)), len(scores) ** -0.5)
    for _ in scores[1:]:
        column = centred * columns[-1]
        for _ in range(2):  # a second sweep removes what rounding left of the first
            column -= (columns @ column) @ columns
        columns = np.vstack([columns, column / np.linalg.norm(column)])
    return columns[1:].T
