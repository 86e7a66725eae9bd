"""Rows that stand out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from statreg._errors import Note, listing
from statreg._models.regression.diagnostics.influence import Influence
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._parts import Parts

_LARGE_COOK = 1.0
_BY_CHANCE = 0.01  # that any row of a right model is called an outlier
_MOST_NAMED = 3


@dataclass(frozen=True)
class _Rows:
    """How many rows stand out, and the most extreme of them."""

    count: int
    worst: tuple[tuple[float, str], ...]

    def __add__(self, other: "_Rows") -> "_Rows":
        worst = sorted(self.worst + other.worst, key=lambda row: -row[0])
        return _Rows(self.count + other.count, tuple(worst[:_MOST_NAMED]))

    def __str__(self) -> str:
        rest = self.count - len(self.worst)
        names = [label for _, label in self.worst] + ([f"{rest:,} more"] if rest else [])
        return f"{'Row' if self.count == 1 else 'Rows'} {listing(names)}"


def row_notes(fit: Regression, rows: Parts[FittedRows], inflated_by: float) -> Iterator[Note]:
    """`inflated_by` is the overdispersion, which would otherwise make every row look extreme."""
    df = fit.df_residual if fit.family.is_normal else 0
    odd, strong, lone = rows.reduce(partial(_outstanding, fit.scale * inflated_by**0.5, df), _add)
    if odd.count:
        yield Note(
            "influential_rows",
            f"{_moves(odd)}, and {'lies' if odd.count == 1 else 'lie'} far from what the other "
            "rows predict. Check the values, and see whether the conclusions hold without "
            f"{'it' if odd.count == 1 else 'them'}.",
        )
    if strong.count:
        yield Note("high_leverage", f"{_moves(strong)}, mainly through unusual predictor values.")
    if lone.count:
        yield Note(
            "full_leverage",
            f"{lone} {'decides' if lone.count == 1 else 'each decide'} a coefficient alone, as the "
            "only row of a level does, so no other row checks it.",
        )


def _moves(rows: _Rows) -> str:
    verb, bound = ("moves", "") if rows.count == 1 else ("each move", "up to ")
    return f"{rows} {verb} the fit a long way (Cook's distance {bound}{rows.worst[0][0]:.3g})"


def _add(first: list[_Rows], second: list[_Rows]) -> list[_Rows]:
    return [one + other for one, other in zip(first, second, strict=True)]


def _outstanding(scale: float, df: int, fitted: FittedRows) -> list[_Rows]:
    """`df` is that of normal residuals, and otherwise 0."""
    rows = Influence(scale, fitted)
    distances = rows.cooks_distance
    strong = np.flatnonzero(distances > _LARGE_COOK)
    squares = rows.rstandard[strong] ** 2
    if df > 1:
        p_values = special.betainc((df - 1) / 2, 0.5, np.maximum(0, 1 - squares / df))
    else:
        p_values = special.chdtrc(1, squares)
    # Leverages add up to the rank, so this shares the chance out among all rows.
    is_odd = p_values * fitted.solution.rank < _BY_CHANCE * rows.hat[strong]

    def named(positions: np.ndarray) -> _Rows:
        worst = positions[np.argsort(-distances[positions], kind="stable")[:_MOST_NAMED]]
        labels = map(repr, rows.index[worst].tolist())
        return _Rows(len(positions), tuple(zip(distances[worst], labels, strict=True)))

    return [named(strong[is_odd]), named(strong[~is_odd]), named(np.flatnonzero(rows.hat == 1))]
