"""survfit, and the curves that it returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statreg._contract.estimates import check_level
from statreg._design import (
    Factor,
    FollowUp,
    Labels,
    Needs,
    Request,
    Training,
    Variable,
    categories,
    follow_up,
    is_strata,
    learn,
    require_events,
    require_times,
    time_words,
)
from statreg._design.follow_up import time_node
from statreg._design.operators import vector
from statreg._design.quantities import Quantity
from statreg._document.blocks import Printout, Table
from statreg._document.console import matrix_lines
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult, note_blocks
from statreg._document.rounding import p_clause
from statreg._errors import Caution, DataError, FormulaError, Note, StatregError, warn
from statreg._inference.words import group_words
from statreg._models.survival.curves import Curve
from statreg._models.survival.log_rank import log_rank
from statreg._models.survival.picture import plot_curves
from statreg._models.survival.risk_sets import checked_times, combined, refuse_partitions
from statreg._models.survival.table import curves_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MANY_VALUES = 12
_MOST_GROUPS = 1_000


def survfit(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    variables: Mapping[str, Any] | None = None,
    times: Any = None,
    level: float = 0.95,
    labels: Mapping[str, str] | None = None,
) -> SurvivalCurves:
    """Estimate the share still without an event at each time, by Kaplan and Meier's method.

    Parameters
    ----------
    formula : str
        ``"Surv(time, event) ~ group"``, or ``~ 1`` for one curve. The event is coded as 0 and 1, as
        1 and 2, or as false and true, where the second value is the event.
        ``Surv(start, stop, event)`` is for rows that enter late.
    data : DataFrame
    weights, subset, variables
        As in `fit`. Whole weights count rows; others get robust errors, as in R.
    times : list of numbers, optional
        Gives a paper's table in place of R's printout, with the survival at these times.
    level : float
        Of the confidence intervals.
    labels : dict, optional
        Words for columns, and for levels under names such as ``"sexmale"``.

    Returns
    -------
    result
        Each group's n, events, and median time with its interval. It has `at`, `test` and `plot`.

    Examples
    --------
    >>> import statreg as sr
    >>> trial = {"weeks": [3, 5, 6, 8, 9, 12], "died": [1, 1, 0, 1, 1, 0]}
    >>> print(sr.survfit("Surv(weeks, died) ~ 1", trial).to_frame())
         n  events  median  conf_low  conf_high
    All  6     4.0     8.0       5.0        NaN
    """
    check_level(level)
    request = Request.of(formula, data, weights, subset, None, variables)
    refuse_partitions(request)
    training = learn(request, Needs(coefficients=False, times=True))
    curves = SurvivalCurves(training, level, labels, times)
    warn(curves.notes)
    return curves


class SurvivalCurves(TableResult):
    """A Kaplan-Meier curve for each group, made by `survfit`. `notes` holds remarks on them."""

    def __init__(
        self, training: Training, level: float, labels: Mapping[str, str] | None, times: Any = None
    ) -> None:
        schema, frame = training.schema, training.frames.sample
        require_times(schema.response.node)
        require_events(schema, frame)
        if schema.offsets or any(len(term) > 1 for term in schema.formula.terms):
            raise FormulaError("survfit takes groups alone. For their combinations, write a + b.")
        self._schema, self._level, self._labels = schema, level, Labels.of(schema, labels)
        self._call = f"(formula = {training.request.formula})"
        rows = np.arange(len(frame))[frame.counted]
        self._times = _taken(follow_up(frame), rows)
        self._weights = frame.weights_or_ones[rows]
        self._variables = [schema.predictors[label] for (label,) in schema.formula.terms]
        self._factors = [
            categories(vector(frame.predictors[v.label])).take(rows) for v in self._variables
        ]
        groups = self._groups(self._variables)
        if len(groups.levels) > _MOST_GROUPS:
            raise DataError(
                f"The formula makes {len(groups.levels):,} groups. Cut a number into a few, as in "
                "cut(age, 3), or use coxph()."
            )
        self._are_counts = frame.has_whole_weights
        members = np.split(np.argsort(groups.codes, kind="stable"), groups.counts().cumsum()[:-1])
        self._curves = {
            name: Curve.of(
                _taken(self._times, own), self._weights[own], robust=not self._are_counts
            )
            for name, own in zip(groups.levels, members, strict=True)
        }
        self.notes = (*training.notes, *self._findings())
        medians = pd.DataFrame(map(self._medians, self._curves.values()), list(self._curves))
        survival = None if times is None else self.at(np.unique(checked_times(times)))
        for_reader = partial(self._table, medians, survival, labels)
        table = for_reader({})
        shown = Printout(self._printed(medians, training), (table,)) if times is None else table
        super().__init__(medians, [shown, *note_blocks(self.notes)], for_reader=for_reader)

    def _table(
        self,
        medians: pd.DataFrame,
        survival: pd.DataFrame | None,
        own: Mapping[str, str] | None,
        given: Mapping[str, str],
    ) -> Table:
        """Its own labels overrule those that a report has given."""
        labels = self._labels.overruled(given).overruled(own)
        return curves_table(
            medians,
            survival,
            self._words(self._variables, labels),
            self._by(labels),
            time_node(self._schema),
            labels,
            self._level,
            ("N" if self._times.start is None else "Rows") + ", weighted" * (not self._are_counts),
        )

    def at(self, times: Any) -> pd.DataFrame:
        """Return the number at risk and the estimate, with its interval, by group and time.

        Beyond a group's last time the estimate is unknown, and NaN, unless it has reached zero.

        Examples
        --------
        >>> import statreg as sr
        >>> trial = {"weeks": [3, 5, 6, 8, 9, 12], "died": [1, 1, 0, 1, 1, 0]}
        >>> print(sr.survfit("Surv(weeks, died) ~ 1", trial).at([4, 8]).round(3))
                    at_risk  estimate  std_error  conf_low  conf_high
        group time...
        All   4.0       5.0     0.833      0.152     0.583        1.0
              8.0       3.0     0.444      0.222     0.167        1.0
        """
        when, pieces = checked_times(times), {}
        for name, curve in self._curves.items():
            steps = curve.step_at(when)
            is_known = (when <= curve.follow_up.stop.max()) | (curve.survival[steps] == 0)
            figures = curve.survival, curve.survival * curve.log_errors, *curve.limits(self._level)
            columns = [
                curve.at_risk(when),
                *(np.where(is_known, x[steps], np.nan) for x in figures),
            ]
            names = ("at_risk", "estimate", "std_error", "conf_low", "conf_high")
            pieces[name] = pd.DataFrame(dict(zip(names, columns, strict=True)), when)
        return pd.concat(pieces, names=["group", "time"])

    def test(self) -> TableResult:
        """Test that the groups share one curve, by the log-rank test, within any `strata()`.

        Examples
        --------
        >>> import statreg as sr
        >>> trial = {"weeks": [3, 5, 6, 8, 9, 12], "died": [1] * 6, "arm": list("aaabbb")}
        >>> sr.survfit("Surv(weeks, died) ~ arm", trial).test().inline()
        'χ²(1) = 5.05, p = .025'
        """
        compared = [v for v in self._variables if not is_strata(v.node)]
        groups = self._groups(compared)
        if len(groups.levels) < 2:
            raise StatregError(
                "There is one group, so nothing to compare. Name groups after the ~."
            )
        if not self._are_counts:
            raise StatregError(
                "The log-rank test counts rows, and these weights are not whole numbers. Fit "
                "coxph() with the same formula and weights, and read its robust score test."
            )
        strata = self._groups([v for v in self._variables if is_strata(v.node)])
        words, call = self._words(compared, self._labels), f"Call:\nsurvdiff{self._call}"
        return log_rank(self._times, self._weights, groups, strata, words, call)

    def plot(self, *, labels: Mapping[str, str] | None = None, ax: Axes | None = None) -> Figure:
        """Draw the curves with their confidence bands, over the numbers at risk.

        A tick on a curve is a censored time. Where a curve has over 200, none are drawn.

        Examples
        --------
        >>> import statreg as sr
        >>> trial = {"weeks": [3, 5, 6, 8, 9, 12], "died": [1, 1, 0, 1, 1, 0]}
        >>> figure = sr.survfit("Surv(weeks, died) ~ 1", trial).plot(labels={"weeks": "Weeks"})
        >>> figure.savefig("survival.png")
        """
        words = self._labels.overruled(labels)
        time = time_words(self._schema, words)
        curves = list(zip(self._words(self._variables, words), self._curves.values(), strict=True))
        try:
            name = (
                "Stratified log-rank"
                if any(is_strata(v.node) for v in self._variables)
                else "Log-rank"
            )
            remark = f"{name} {p_clause(self.test().to_frame()['p_value'].iloc[0])}"
        except StatregError:  # the curves can be drawn without it
            remark = ""
        return plot_curves(curves, self._level, time, self._by(words), remark, ax)

    def _groups(self, variables: list[Variable]) -> Factor:
        """Label the groups as R does."""
        if not variables:
            return Factor(np.zeros(len(self._weights), dtype=np.intp), ("All",))
        factors = [
            own if is_strata(v.node) else replace(own, levels=_prefixed(v.name, own))
            for v, own in zip(self._variables, self._factors, strict=True)
            if v in variables
        ]
        return combined(list(factors), len(self._weights))

    def _words(self, variables: list[Variable], labels: Labels) -> list[str]:
        """Name the groups for a reader."""
        rows = np.unique(self._groups(variables).codes, return_index=True)[1]
        cells = [
            np.array(group_words(labels, v, own.levels), object)[own.codes[rows]]
            for v, own in zip(self._variables, self._factors, strict=True)
            if v in variables
        ]
        return [", ".join(cell) for cell in zip(*cells, strict=True)] or ["All"]

    def _by(self, labels: Labels) -> list[Quantity]:
        return [Quantity.of(labels, variable.node) for variable in self._variables]

    def _findings(self) -> Iterator[Note]:
        for variable, factor in zip(self._variables, self._factors, strict=True):
            if (
                variable.kind != "factor"
                and (n := np.count_nonzero(factor.counts())) > _MANY_VALUES
            ):
                yield Caution(
                    "many_groups",
                    f"{variable.label} is a number with {n:,} values, and each got its own curve. "
                    f"Group them, as in cut({variable.label}, 3), or use coxph().",
                )

    def _medians(self, curve: Curve) -> dict[str, float]:
        low, high = curve.limits(self._level)
        return {
            "n": len(curve.weights) if (self._weights == 1).all() else curve.weights.sum(),
            "events": float(curve.weights @ curve.follow_up.event),
            "median": curve.median(curve.survival),
            "conf_low": curve.median(low),
            "conf_high": curve.median(high),
        }

    def _printed(self, medians: pd.DataFrame, training: Training) -> str:
        level = f"{self._level:g}"
        headings = ["n", "events", "median", f"{level}LCL", f"{level}UCL"]
        columns = [format_numbers(medians[name], 3, nan="NA") for name in medians]
        if self._times.start is not None:
            sizes = [c.at_risk(np.unique(c.follow_up.stop)) for c in self._curves.values()]
            headings[:1] = "n.max", "n.start"
            columns[:1] = (format_numbers(map(pick, sizes), 3) for pick in (max, itemgetter(0)))
        if self._times.start is not None or (self._weights != 1).any():
            headings.insert(0, "records")
            columns.insert(0, [str(len(curve.weights)) for curve in self._curves.values()])
        lines = [f"Call: survfit{self._call}", ""]
        if dropped := training.counts.dropped:
            noun = "observation" if dropped == 1 else "observations"
            lines.append(f"   {dropped} {noun} deleted due to missingness ")
        names = list(self._curves) if self._variables else ["[1,]"]
        return "\n".join(lines + matrix_lines(names, headings, columns))


def _taken(times: FollowUp, rows: np.ndarray) -> FollowUp:
    start = None if times.start is None else times.start[rows]
    return FollowUp(start, times.stop[rows], times.event[rows])


def _prefixed(name: str, factor: Factor) -> tuple[str, ...]:
    return tuple(f"{name}={level}" for level in factor.levels)
