"""When a test's outcome is a problem, and what to do about it.

With enough rows every test rejects, so a problem must be both clear and large enough to matter.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from statreg._errors import Note, listing
from statreg._models.regression import dispersion
from statreg._models.regression.diagnostics import curves, residual_tests
from statreg._models.regression.diagnostics.durbin_watson import durbin_watson, robust_p_value
from statreg._models.regression.diagnostics.residual_tests import Finding
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.order import follows_response
from statreg._models.regression.record import Regression
from statreg._parts import Parts

Rows = Parts[FittedRows]

_CLEAR, _WEAK = 0.01, 0.05  # p-values
_MANY_ROWS = 100  # from here on, estimates are near normal whatever the residuals are
_LEAST_CURVE = 0.01  # of the residual variation
_MOST_CURVES_NAMED = 5


@dataclass(frozen=True)
class Check:
    """`test` is R's, and is shown. Since it raises false alarms, `second_look` has the last word.

    That gives a sturdier finding, or the reason why the test means nothing for this model.
    """

    title: str
    code: str  # of its note
    fault: str  # what it looks for, in a few words
    test: Callable[[Regression, Rows], Finding]
    second_look: Callable[[Regression, Rows, Finding], Finding | str]
    least_size: float
    advice: Callable[[Regression, Finding], str]
    applies: Callable[[Regression], bool] = lambda _: True
    is_allowed_for: Callable[[Regression], bool] = lambda _: False  # by the kind of standard error

    def judge(self, fit: Regression, rows: Rows, first: Finding) -> tuple[str, Note | None]:
        """Return a few words for the table, and a note if there is something to do."""
        if first.p_value >= _WEAK:
            return f"No sign of {self.fault}.", None
        if first.size < self.least_size:
            return f"Too little {self.fault} to matter.", None
        if isinstance(second := self.second_look(fit, rows, first), str):
            return second, None
        if self.is_allowed_for(fit):
            return f"The standard errors allow for {self.fault}.", None
        if first.p_value >= _CLEAR:
            return f"Only a weak sign of {self.fault}.", None
        if not (second.p_value < _CLEAR and second.size >= self.least_size):
            return f"A stricter test finds no clear {self.fault}.", None
        return f"Clear {self.fault}.", Note(self.code, self.advice(fit, second))


def _spread_again(fit: Regression, rows: Rows, first: Finding) -> Finding:
    return replace(first, p_value=residual_tests.breusch_pagan(fit, rows, levelled=True).p_value)


def _normality_again(fit: Regression, rows: Rows, _: Finding) -> Finding:
    return residual_tests.shapiro_wilk(fit, rows, levelled=True)


def _reset_again(fit: Regression, rows: Rows, first: Finding) -> Finding:
    powers = curves.powers_of(fit)
    assert powers is not None
    return replace(first, p_value=max(2 * first.p_value, _curve_again(fit, rows, powers, 2)))


def _curve_again(fit: Regression, rows: Rows, columns: curves.Columns, tests: int) -> float:
    """Where the model's own errors are classical, the weaker robust test need only agree."""
    p_value = curves.robust_p_value(fit, rows, columns)
    return p_value * (_CLEAR / _WEAK if fit.estimates.errors.is_classical else tests)


def _order_again(fit: Regression, rows: Rows, first: Finding) -> Finding | str:
    if follows_response(fit) and not fit.is_time_series:
        return "Means nothing here: the rows are sorted by the response."
    if fit.family.is_normal:
        return first
    return replace(first, p_value=robust_p_value(fit, rows))


def _dispersion_again(fit: Regression, _: Rows, first: Finding) -> Finding | str:
    if (found := dispersion.Dispersion.of(fit)) is None:
        return "Means nothing here: no row has more than one event."
    return Finding(found.ratio, found.p_value, found.ratio - 1)


def _on_spread(fit: Regression, _: Finding) -> str:
    # HC3 is undefined where a row decides its own fit.
    has_lone_row = any(1 in counts.values() for counts in fit.training.counts.levels.values())
    return (
        "The spread of the residuals changes with the predictors, so the standard errors may be "
        f'wrong. Use with_vcov("{"HC1" if has_lone_row else "HC3"}").'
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
        "sorted by group, cluster by the group."
    )


def _on_dispersion(fit: Regression, outcome: Finding) -> str:
    return dispersion.advice(fit, outcome.statistic, 'with_vcov("HC0")')


def _is_robust(fit: Regression) -> bool:
    return not fit.estimates.errors.is_classical


CHECKS = {
    "breusch_pagan": Check(
        "Breusch-Pagan",
        "unequal_variance",
        "unequal variance",
        residual_tests.breusch_pagan,
        _spread_again,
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
        _normality_again,
        0.05,
        _on_normality,
        applies=lambda fit: fit.family.is_normal,
        is_allowed_for=_is_robust,
    ),
    "reset": Check(
        "RESET", "curvature", "curvature", curves.reset, _reset_again, _LEAST_CURVE, _on_curvature
    ),
    "durbin_watson": Check(
        "Durbin-Watson",
        "autocorrelation",
        "positive autocorrelation",
        durbin_watson,
        _order_again,
        0.1,
        _on_autocorrelation,
        is_allowed_for=lambda fit: fit.options.errors.kind in ("HAC", "cluster"),
    ),
    "dispersion": Check(
        "Dispersion",
        "overdispersion",
        "overdispersion",
        residual_tests.dispersion,
        _dispersion_again,
        dispersion.LEAST_EXCESS,
        _on_dispersion,
        applies=dispersion.has_fixed_variance,
        is_allowed_for=_is_robust,
    ),
}


def clear_curves(
    fit: Regression, rows: Rows, tested: dict[curves.Curve, Finding]
) -> list[curves.Curve]:
    """Find the terms that are clearly curved. They share the chance of a false alarm with RESET."""
    tests = 2 * len(tested)
    # A yes or no is mostly noise, so the same curve explains less of it.
    least = _LEAST_CURVE / 2 if fit.family.outcome == "event" else _LEAST_CURVE
    likely = [c for c, own in tested.items() if own.p_value * tests < _CLEAR and own.size >= least]
    likely = sorted(likely, key=lambda curve: -tested[curve].size)[:_MOST_CURVES_NAMED]
    return [curve for curve in likely if _curve_again(fit, rows, curve, tests) < _CLEAR]


def curve_note(
    fit: Regression, clear: list[curves.Curve], tested: dict[curves.Curve, Finding]
) -> Note:
    first, *others = clear
    term = first.remedy(fit.training)
    also = f" Then look again at {listing(curve.label for curve in others)}." if others else ""
    return Note(
        "curvature",
        f"The effect of {first.label} is not a straight line: a curve would explain "
        f"{tested[first].size:.0%} of what is left. Write {term} in its place.{also}",
    )
