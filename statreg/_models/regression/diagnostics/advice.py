"""When a test's outcome is a problem, and what to do about it.

With enough rows every test rejects, so a problem must be both clear and large enough to matter.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from statreg._errors import Note, listing
from statreg._models.regression.diagnostics import residual_tests
from statreg._models.regression.diagnostics.durbin_watson import durbin_watson
from statreg._models.regression.diagnostics.influence import Influence
from statreg._models.regression.diagnostics.residual_tests import Finding
from statreg._models.regression.diagnostics.vif import inflation, kept_positions
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._parts import Parts

_CLEAR, _WEAK = 0.01, 0.05  # p-values
_MANY_ROWS = 100  # from here on, estimates are near normal whatever the residuals are
_LARGE_COOK = 1.0
_LARGE_INFLATION = 10.0
_MOST_NAMED = 3


@dataclass(frozen=True)
class Check:
    title: str
    code: str  # of its note
    fault: str  # what it looks for, in a few words
    test: Callable[[Regression, Parts[FittedRows]], Finding]
    least_size: float
    advice: Callable[[Regression, Finding], str]
    applies: Callable[[Regression], bool] = lambda _: True
    is_allowed_for: Callable[[Regression], bool] = lambda _: False  # by the kind of standard error

    def judge(self, fit: Regression, outcome: Finding) -> tuple[str, Note | None]:
        """Return a few words for the table, and a note if there is something to do."""
        if outcome.p_value >= _WEAK:
            return f"No sign of {self.fault}.", None
        if outcome.size < self.least_size:
            return f"Too little {self.fault} to matter.", None
        if outcome.p_value >= _CLEAR:
            return f"Only a weak sign of {self.fault}.", None
        if self.is_allowed_for(fit):
            return f"The standard errors allow for the {self.fault}.", None
        return f"Clear {self.fault}.", Note(self.code, self.advice(fit, outcome))


def _on_spread(fit: Regression, _: Finding) -> str:
    return (
        "The spread of the residuals changes with the predictors, so the standard errors may be "
        f'wrong. Use with_vcov("HC3"), or try {fit.remedies["unequal_variance"]}.'
    )


def _on_normality(fit: Regression, _: Finding) -> str:
    harm = "p-values and intervals are only approximate"
    if fit.df_residual >= _MANY_ROWS:
        harm = "prediction intervals are off, though with this many rows the tests hardly suffer"
    return (
        f"The residuals are far from normal, so {harm}. Look for outliers or skew in plot(), and "
        "consider transforming the response."
    )


def _on_curvature(fit: Regression, outcome: Finding) -> str:
    return (
        f"The model misses a curve, which would explain {outcome.size:.0%} of what is left. Look "
        f"at plot(), and try {fit.remedies['curvature']}."
    )


def _on_autocorrelation(_: Regression, outcome: Finding) -> str:
    return (
        f"Neighbouring rows have similar residuals (correlation about {outcome.size:.2f}), so the "
        'standard errors may be too small. For rows in time order use with_vcov("HAC"); for rows '
        "sorted by group, add the group or cluster on it; if sorted by the response, ignore this."
    )


def _on_dispersion(fit: Regression, outcome: Finding) -> str:
    name = fit.family.name
    return (
        f"The response varies {outcome.statistic:.3g} times as much as the {name} family allows, "
        f'so the standard errors are too small. Use family="quasi{name}" or with_vcov("HC0").'
    )


def _is_robust(fit: Regression) -> bool:
    return not fit.estimates.errors.is_classical


CHECKS = {
    "breusch_pagan": Check(
        "Breusch-Pagan",
        "unequal_variance",
        "unequal variance",
        residual_tests.breusch_pagan,
        0.2,
        _on_spread,
        applies=lambda fit: fit.family.outcome == "measurement",
        is_allowed_for=_is_robust,
    ),
    "shapiro_wilk": Check(
        "Shapiro-Wilk",
        "non_normal",
        "non-normality",
        residual_tests.shapiro_wilk,
        0.05,
        _on_normality,
        applies=lambda fit: fit.family.is_normal,
    ),
    "reset": Check("RESET", "curvature", "curvature", residual_tests.reset, 0.01, _on_curvature),
    "durbin_watson": Check(
        "Durbin-Watson",
        "autocorrelation",
        "positive autocorrelation",
        durbin_watson,
        0.1,
        _on_autocorrelation,
        is_allowed_for=lambda fit: fit.options.errors.kind in ("HAC", "cluster"),
    ),
    "dispersion": Check(
        "Dispersion",
        "overdispersion",
        "overdispersion",
        residual_tests.dispersion,
        0.25,
        _on_dispersion,
        applies=lambda fit: not fit.family.has_dispersion,
        is_allowed_for=_is_robust,
    ),
}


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


def influence_notes(fit: Regression, rows: Parts[FittedRows], inflated_by: float) -> Iterator[Note]:
    """`inflated_by` is the overdispersion, which would otherwise make every row look extreme."""
    strong, lone = rows.reduce(
        partial(_outstanding, fit.scale * inflated_by**0.5),
        lambda one, other: (one[0] + other[0], one[1] + other[1]),
    )
    if strong.count:
        is_one = strong.count == 1
        yield Note(
            "influential_rows",
            f"{strong} {'moves' if is_one else 'each move'} the fit a long way (Cook's distance "
            f"{'' if is_one else 'up to '}{strong.worst[0][0]:.3g}). Check the values, and see "
            f"whether the conclusions hold without {'it' if is_one else 'them'}.",
        )
    if lone.count:
        yield Note(
            "full_leverage",
            f"{lone} {'decides' if lone.count == 1 else 'each decide'} a coefficient alone, as the "
            "only row of a level does, so no other row checks it. Merge rare levels.",
        )


def _outstanding(scale: float, fitted: FittedRows) -> tuple[_Rows, _Rows]:
    rows = Influence(scale, fitted)
    distances = rows.cooks_distance

    def named(positions: np.ndarray) -> _Rows:
        worst = positions[np.argsort(-distances[positions], kind="stable")[:_MOST_NAMED]]
        labels = map(repr, rows.index[worst].tolist())
        return _Rows(len(positions), tuple(zip(distances[worst], labels, strict=True)))

    return named(np.flatnonzero(distances > _LARGE_COOK)), named(np.flatnonzero(rows.hat == 1))


def collinearity_notes(fit: Regression) -> Iterator[Note]:
    """Pass over terms that are precise anyway, and those that share a column, as x and x:g do."""
    schema, blurred, p_values = fit.schema, {}, fit.estimates.coefficients().p_values
    sources = [
        {name for v in term.term for name in schema.predictors[v].sources}
        for term in fit.layout.terms
    ]
    for term, own in zip(fit.layout.terms, sources, strict=True) if fit.layout.intercept else ():
        columns = fit.solution.kept[kept_positions(fit, term)]
        if not len(columns) or sum(bool(own & other) for other in sources) > 1:
            continue
        if p_values[columns].min() > _WEAK:
            blurred[term.label] = inflation(fit, term) ** (1 / len(columns))
    if names := [label for label, factor in blurred.items() if factor > _LARGE_INFLATION]:
        yield Note(
            "collinearity",
            f"{listing(names, 5)} can hardly be told from the other predictors, which widen the "
            f"standard errors up to {max(blurred.values()) ** 0.5:,.1f} times. Predictions do not "
            "suffer; to read the coefficients, see vif() and drop or combine terms.",
        )
