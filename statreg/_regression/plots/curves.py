"""The numbers behind plot_fit: the data's columns, and the fitted mean along one of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import Factor, Numbers, Scope, Table, as_text, evaluate_rows, sort_text
from statreg._document.numbers import format_number
from statreg._errors import StatregError, listing, suggestion
from statreg._formula import Name
from statreg._regression.matrix import design_of, incomplete
from statreg._regression.prediction import interval_of_mean
from statreg._regression.record import Fit


@dataclass(frozen=True)
class Column:
    """Some rows of a column of the data. For categories, a value is a position in `labels`."""

    name: str
    kind: str
    values: Floats
    labels: tuple[str, ...] | None  # None for a quantity
    cells: Any = None  # for each label, what the data holds
    zone: tzinfo | None = None

    @cached_property
    def typical(self) -> float:
        """The mean, or the commonest category."""
        present = self.values[~np.isnan(self.values)]
        if self.labels is None:
            return float(present.mean())
        return float(np.bincount(present.astype(np.intp)).argmax())

    def as_data(self, values: Floats) -> Any:
        """Turn values back into a column that the model can predict from."""
        if self.labels is not None:
            return self.cells[values.astype(np.intp)]
        if self.kind == "duration":
            return pd.to_timedelta(values, unit="D")
        if self.kind == "date":
            return pd.to_datetime(values, unit="D")
        if self.kind == "datetime":
            return pd.to_datetime(values, unit="s", utc=True).tz_convert(self.zone)
        return values

    def describe(self, value: float) -> str:
        if self.labels is not None:
            return self.labels[int(value)]
        if self.kind in ("date", "datetime"):
            time = self.as_data(np.array([value]))[0]
            return str(time.date() if self.kind == "date" else time.round("s"))
        return format_number(value, 4)


def column_named(fit: Fit, name: str) -> str:
    """Accept a column, or a variable that is made from one, such as log(hp) or factor(cyl)."""
    if not isinstance(name, str):
        raise StatregError(f"plot_fit takes the name of a column, not a {type(name).__name__}.")
    variable = fit.schema.predictors.get(name)
    sources = [] if variable is None else fit.schema.learned.row_columns(variable.node)
    return sources[0] if len(sources) == 1 else name


def require_predictor(fit: Fit, name: str) -> None:
    columns = fit.schema.predictor_columns
    if name not in columns:
        raise StatregError(
            f"The model has no predictor {name!r}.{suggestion(name, columns)} It is made from "
            f"{listing(columns) if columns else 'no column'}."
        )


def read_column(fit: Fit, table: Table, rows: Ints, name: str, most_categories: int = 0) -> Column:
    """Numbers count as categories if the model treats them so, or there are few enough."""
    learned = fit.schema.learned
    is_known = name in learned.columns
    whole = Scope(table, learned).evaluate(Name(name)) if is_known else table.column(name)
    value = whole.take(rows)
    if isinstance(value, Factor):
        used = [value.levels[code] for code in np.flatnonzero(value.counts())]
        labels = tuple(used) if value.declared else sort_text(used)
        codes = value.codes_in(labels)
        cells = np.array(labels, dtype=object)
        return Column(name, "factor", np.where(codes < 0, np.nan, codes), labels, cells)
    assert isinstance(value, Numbers)
    quantity = Column(name, value.kind, value.values, None, zone=value.zone)
    level_counts = (
        len(variable.levels)
        for variable in fit.schema.predictors.values()
        if name in learned.row_columns(variable.node)
    )
    most = max([most_categories, 2 * (value.kind == "logical"), *level_counts])
    if not most or len(distinct := pd.unique(value.values[~value.missing()])) > most:
        return quantity
    distinct = np.sort(distinct)
    positions = np.where(value.missing(), np.nan, np.searchsorted(distinct, value.values))
    text = as_text(Numbers(distinct, value.kind, value.zone))
    labels = tuple(text.levels[code] for code in text.codes)
    return Column(name, value.kind, positions, labels, quantity.as_data(distinct))


def fitted_band(fit: Fit, grid: Mapping[str, Any], level: float) -> tuple[Floats, Floats, Floats]:
    """Return the mean and the ends of its interval, as NaN where the data cannot tell."""
    solution, link = fit.solution, fit.family.link
    frame = evaluate_rows(fit.schema, grid, unseen="missing")
    with np.errstate(all="ignore"):
        block = design_of(fit.layout, frame, 1).block(slice(None), solution.shift)
        eta = solution.shifted_coef @ block + (0.0 if frame.offset is None else frame.offset)
        eta[incomplete(frame) | ~solution.is_estimable(block) | ~np.isfinite(eta)] = np.nan
        errors = fit.covariance.errors_of_whitened(solution.whiten(block))
        margins = fit.covariance.critical_value(level) * errors
        return link.inverse(eta), *interval_of_mean(link, eta, margins)
