"""Models that have some of a fit's design columns, and their neighbours one term away.

`Refitted` asks the fit about each. `Swept` serves least squares, and sees no rows: it moves columns
in and out as the sweep operator does, but by reflections, which do not square the condition.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract import Parametric
from statreg._errors import StatregError

_NEARLY_EXACT = 1e-6  # of the response's norm; a refit decides what is left below that


class Change(NamedTuple):
    df: int  # in the rank
    misfit: float  # in minus twice the log-likelihood


NO_CHANGE = Change(0, 0.0)


@dataclass(frozen=True)
class Refitted:
    measure: Callable[[frozenset[int]], tuple[int, float]]
    absent: frozenset[int]

    @staticmethod
    def of(fit: Parametric, absent: Iterable[int], like: Parametric) -> Refitted:
        return Refitted(cache(partial(fit.misfit, like=like)), frozenset(absent))

    @property
    def misfit(self) -> float:
        return self.measure(self.absent)[1]

    def plus(self, columns: range) -> Refitted:
        return Refitted(self.measure, self.absent.difference(columns))

    def minus(self, columns: range) -> Refitted:
        return Refitted(self.measure, self.absent.union(columns))

    def additions(self, terms: Iterable[range]) -> list[Change]:
        return [self._change_to(self.plus(columns)) for columns in terms]

    def removals(self, terms: Iterable[range]) -> list[Change]:
        return [self._change_to(self.minus(columns)) for columns in terms]

    def _change_to(self, other: Refitted) -> Change:
        (rank, misfit), (new_rank, new_misfit) = map(self.measure, (self.absent, other.absent))
        return Change(new_rank - rank, new_misfit - misfit if new_misfit != misfit else 0.0)


@dataclass(frozen=True)
class Swept:
    """The first rows of `table` span the columns that are in, and the others the rest."""

    table: Floats  # each design column at unit length, and last the response
    inside: tuple[int, ...]
    inverse: Floats  # of the first rows of the columns that are in
    least: Floats
    nobs: int
    origin: float  # the misfit if the whole response were left
    has_aliased: bool = False  # some column that was added brought nothing

    @staticmethod
    def of(fit: Parametric, absent: Iterable[int]) -> Swept | None:
        """None unless this is least squares, and the submodel `is_sound`."""
        if (given := fit.least_squares()) is None:
            return None
        columns = np.pad(given.columns, ((0, 1), (0, 0)))
        table = np.column_stack([columns, np.append(given.response, given.residual_norm)])
        lengths = norm(table.T)
        inside = np.setdiff1d(np.arange(columns.shape[1]), list(absent))
        if len(inside) >= len(table) or not lengths[-1]:
            return None
        lengths[lengths == 0] = 1
        table, least = table / lengths, np.maximum(given.least / lengths[:-1], 1e-14)
        table = np.linalg.qr(table[:, inside], mode="complete")[0].T @ table
        square = table[: len(inside), inside]
        if (np.abs(square.diagonal()) <= least[inside]).any():
            return None
        origin = 2 * fit.nobs * math.log(lengths[-1])
        swept = Swept(table, tuple(inside.tolist()), np.linalg.inv(square), least, fit.nobs, origin)
        return swept if swept.is_sound else None

    @property
    def is_sound(self) -> bool:
        """Otherwise only `misfit`, `plus` and `additions` hold."""
        return not self.has_aliased and self._left > _NEARLY_EXACT**2

    @property
    def misfit(self) -> float:
        return self.origin + self.nobs * math.log(self._left)

    @cached_property
    def _left(self) -> float:
        """The residual sum of squares, as a share of the response's."""
        rest = self.table[len(self.inside) :, -1]
        return max(float(rest @ rest), 1e-32)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {column: at for at, column in enumerate(self.inside)}

    def plus(self, columns: range) -> Swept:
        swept = self
        for column in columns:
            swept = swept._with(column)
        return swept

    def minus(self, columns: range) -> Swept:
        swept = self
        for column in columns:
            swept = swept._without(column)
        return swept

    def additions(self, terms: Sequence[range]) -> list[Change]:
        rest = self.table[len(self.inside) :]
        firsts = [columns.start for columns in terms]
        own, response = rest[:, firsts], rest[:, -1:]
        squares = (own * own).sum(axis=0)
        is_new = squares > self.least[firsts] ** 2
        left = response - own * (is_new * (response.T @ own) / np.where(is_new, squares, 1))
        misfits = self.nobs * np.log((left * left).sum(axis=0).clip(1e-32) / self._left)
        return [
            Change(int(df), misfit) if len(columns) == 1 else self._addition(columns)
            for columns, df, misfit in zip(terms, is_new.tolist(), misfits.tolist(), strict=True)
        ]

    def removals(self, terms: Sequence[range]) -> list[Change]:
        effects = self.table[: len(self.inside), -1]
        single = ((self.inverse @ effects) ** 2 / (self.inverse**2).sum(axis=1)).tolist()

        def loss(columns: range) -> float:
            if len(columns) == 1:
                return float(single[self._places[columns.start]])
            basis = np.linalg.qr(self.inverse[[self._places[at] for at in columns]].T)[0]
            return float(np.square(effects @ basis).sum())

        return [Change(-len(own), self.nobs * math.log1p(loss(own) / self._left)) for own in terms]

    def _addition(self, columns: range) -> Change:
        """Sweep a table of these columns alone."""
        table, least = self.table[len(self.inside) :, [*columns, -1]], self.least[columns]
        alone = replace(self, table=table, inside=(), inverse=np.empty((0, 0)), least=least)
        swept = alone.plus(range(len(columns)))
        return Change(len(swept.inside), swept.misfit - self.misfit)

    def _with(self, column: int) -> Swept:
        count, table = len(self.inside), self.table.copy()
        if not np.linalg.norm(table[count:, column]) > self.least[column]:
            return replace(self, has_aliased=True)
        mirror = _mirror(table[count:, column], 0)
        table[count:] -= np.outer(mirror, mirror @ table[count:])
        inverse = np.zeros((count + 1, count + 1))
        inverse[:count, :count] = self.inverse
        inverse[:, -1] = np.append(-self.inverse @ table[:count, column], 1) / table[count, column]
        return replace(self, table=table, inside=(*self.inside, column), inverse=inverse)

    def _without(self, column: int) -> Swept:
        """Turn the direction that only this column reaches into the last of the first rows."""
        count, at, table = len(self.inside), self._places[column], self.table.copy()
        mirror = _mirror(self.inverse[at], count - 1)
        table[:count] -= np.outer(mirror, mirror @ table[:count])
        others = np.delete(self.inverse, at, axis=0)
        inverse = others[:, :-1] - np.outer(others @ mirror, mirror[:-1])
        inside = self.inside[:at] + self.inside[at + 1 :]
        return replace(self, table=table, inside=inside, inverse=inverse)


Submodel = Refitted | Swept


def _mirror(direction: Floats, axis: int) -> Floats:
    """Return the m for which I - m m' reflects the direction onto an axis."""
    mirror = direction / np.linalg.norm(direction)
    mirror[axis] += math.copysign(1, mirror[axis])
    return np.asarray(mirror / math.sqrt(abs(mirror[axis])))


class Standing(NamedTuple):
    """A model's figures, as R's tables of a search give them."""

    df_residual: int
    deviance: float  # minus twice the log-likelihood, for a kind that has no other
    aic: float


def standings(fit: Parametric, changes: Iterable[Change], k: float) -> Iterator[Standing]:
    """Those of the fit after each change. As in R, least squares' AIC leaves out its constants."""
    own, is_least_squares = fit.misfit(frozenset(), fit)[1], fit.least_squares() is not None
    for change in changes:
        misfit, df = own + change.misfit, fit.df_residual - change.df
        with np.errstate(over="ignore"):
            deviance = fit.deviance_at(misfit)
        if deviance is None:
            deviance = change.misfit - 2 * fit.log_likelihood
        if is_least_squares:
            aic = misfit - fit.nobs * math.log(fit.nobs) + k * (fit.nobs - df)
        else:
            aic = fit.criterion(k) + change.misfit + k * change.df
        yield Standing(df, deviance, aic)


def require_likelihood(fit: Parametric, member: str) -> None:
    if math.isnan(fit.log_likelihood):
        raise StatregError(
            f"This model ({fit.facts.kind}) has no likelihood, and so no AIC for {member} to "
            "compare. Test its terms with anova(type=2)."
        )
