"""The training data as arrays and text, for a model that is saved with its rows."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from statreg._design import Factor, Table, as_table
from statreg._design.dtypes import to_value
from statreg._errors import DataError

Column = tuple[Any, ...]  # the name of its form, and then its parts


def pieces_of(table: Table, used: Collection[str]) -> tuple[Any, ...]:
    """Return the row labels, the used columns in their order, and those given beside the data."""
    index = table.index
    names = [name if isinstance(name, str | int) else None for name in index.names]
    labels = tuple(
        (name, _column(pd.Series(index.get_level_values(at)))) for at, name in enumerate(names)
    )
    own, attached = (
        {name: _column(table.series(name)) for name in names if name in used}
        for names in (table.names, table.attached)
    )
    return (
        labels,
        own,
        attached,
        {name: words for name, words in table.labels.items() if name in used},
    )


def table_from(
    row_labels: tuple[tuple[str, Column], ...],
    own: Mapping[str, Column],
    attached: Mapping[str, Column],
    labels: Mapping[str, str],
) -> Table:
    levels = [pd.Index(_series(column), name=name) for name, column in row_labels]
    index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    frame = pd.DataFrame(
        {name: _series(column) for name, column in own.items()}, pd.RangeIndex(len(index))
    )
    beside = {name: _series(column) for name, column in attached.items()}
    table = as_table(frame.set_axis(index))
    return replace(table, attached=beside, labels=labels, is_from_model_file=True)


def _column(series: pd.Series) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufmM":
        return "array", series.to_numpy()
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return "categories", codes, _column(pd.Series(dtype.categories)), bool(dtype.ordered)
    if dtype.kind in "iu":
        return "whole", series.to_numpy(f"{dtype.kind}8", na_value=0), series.isna().to_numpy()
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", _column(series.dt.tz_convert(None)), dtype.tz
    value = to_value(series, str(series.name))
    if isinstance(value, Factor):
        return "text", value.codes, value.levels, value.declared, value.ordered
    return value.kind, value.values, value.zone


def _series(column: Column) -> pd.Series:
    match column:
        case "array" | "number", values, *_:
            return pd.Series(values)
        case "categories", codes, categories, ordered:
            return pd.Series(pd.Categorical.from_codes(codes, _series(categories), ordered))
        case "whole", values, missing:
            return pd.Series(pd.arrays.IntegerArray(values, missing))
        case "zoned", times, zone:
            return _series(times).dt.tz_localize("UTC").dt.tz_convert(zone)
        case "text", codes, levels, declared, ordered:
            text = pd.Series(pd.Categorical.from_codes(codes, list(levels), ordered))
            return text if declared else text.astype(object).infer_objects()
        case "integer" | "logical" as kind, values, _:
            return pd.Series(values).astype("Int64" if kind == "integer" else "boolean")
        case "datetime", seconds, zone:
            times = "array", np.rint(seconds * 1e6).astype("M8[us]")
            return _series(times if zone is None else ("zoned", times, zone))
        case "duration", days, _:
            return pd.Series(pd.to_timedelta(days, unit="D"))
    raise ValueError("A column has no known form.")


def zone_name(zone: tzinfo) -> str | float:
    """Return a time zone's name, or the seconds by which a fixed one is ahead of UTC."""
    if (offset := zone.utcoffset(None)) is not None:
        return offset.total_seconds()
    if isinstance(name := getattr(zone, "key", None) or getattr(zone, "zone", None), str):
        return name
    raise DataError(f"The time zone {zone} has no name. Convert to one such as 'Europe/Paris'.")


def zone_named(name: str | float) -> tzinfo:
    return ZoneInfo(name) if isinstance(name, str) else timezone(timedelta(seconds=name))
