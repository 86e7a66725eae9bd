"""One pandas column, of any dtype, to a Value."""

import unicodedata
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statreg._design.clock import SECONDS_PER_DAY, seconds_since_1970
from statreg._design.values import (
    Factor,
    Kind,
    Numbers,
    as_text,
    labelled,
)
from statreg._document.blocks import encodable
from statreg._document.numbers import format_number
from statreg._errors import DataError

_NUMERIC_KINDS: dict[str, Kind] = {"f": "number", "i": "integer", "u": "integer", "b": "logical"}
_OBJECT_KINDS: dict[str, Kind] = {"integer": "integer", "boolean": "logical", "empty": "number"}
_OBJECT_KINDS |= dict.fromkeys(("floating", "mixed-integer-float", "decimal"), "number")


def numeric_kind(column: pd.Series) -> Kind | None:
    """Return the kind where the dtype alone settles it."""
    return _NUMERIC_KINDS.get(column.dtype.kind)


def to_value(column: pd.Series, name: str) -> Numbers | Factor:
    """Convert a column. Every time comes out as "datetime": only all rows can tell a date."""
    dtype = column.dtype
    if kind := numeric_kind(column):
        if isinstance(dtype, np.dtype):
            return Numbers(np.asarray(column.values, dtype=float), kind)
        return Numbers(column.to_numpy(dtype=float, na_value=np.nan), kind)
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categorical(column.array, name)
    if isinstance(dtype, pd.ArrowDtype) and (
        dtype.kind in "mM" or hasattr(dtype.pyarrow_dtype, "index_type")
    ):
        return to_value(column.array.__arrow_array__().to_pandas(date_as_object=False), name)
    if isinstance(dtype, pd.PeriodDtype):
        return _from_times(column.dt.to_timestamp())
    if dtype.kind == "M":
        return _from_times(column)
    if dtype.kind == "m":
        return _from_durations(column)
    return _from_objects(column, name)


def with_dates(value: Numbers) -> Numbers:
    """Count days instead of seconds."""
    return Numbers(value.values / SECONDS_PER_DAY, "date")


def is_all_midnight(value: Numbers) -> bool:
    """Tell date-times that are really dates, for which pandas has no dtype."""
    is_naive = value.kind == "datetime" and value.zone is None
    return is_naive and not (value.values % SECONDS_PER_DAY > 0).any()


def _from_categorical(column: pd.Categorical, name: str) -> Factor:
    categories = pd.Series(column.categories)
    value = to_value(categories, name)
    labels = as_text(value)
    named = labelled(column.codes.astype(np.intp), [labels.levels[code] for code in labels.codes])
    return replace(named, declared=True, ordered=bool(column.ordered))


def _from_times(column: pd.Series) -> Numbers:
    zone = column.dt.tz
    times = column if zone is None else column.dt.tz_convert(None)
    return Numbers(seconds_since_1970(times.to_numpy()), "datetime", zone)


def _from_date_objects(items: list[date], name: str) -> Numbers:
    zoned = [item for item in items if isinstance(item, datetime) and item.tzinfo is not None]
    if not zoned:
        return Numbers(seconds_since_1970(np.array(items, dtype="M8[us]")), "datetime")
    if len(zoned) < len(items):
        raise DataError(
            f"Column {name!r} mixes times with and without a time zone. Give all of them one."
        )
    zone = zoned[0].tzinfo if len({str(item.tzinfo) for item in zoned}) == 1 else UTC
    return Numbers(np.array([item.timestamp() for item in zoned]), "datetime", zone)


def _from_durations(column: pd.Series) -> Numbers:
    return Numbers(pd.to_timedelta(column).to_numpy() / np.timedelta64(1, "D"), "duration")


def _from_objects(column: pd.Series, name: str) -> Numbers | Factor:
    try:
        codes, found = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise _unusable(name, "lists or other containers") from error
    if isinstance(column.dtype, pd.StringDtype):
        return _from_text(codes, found.to_numpy(dtype=object).tolist())
    distinct = pd.Series(found.to_numpy(dtype=object), dtype=object)
    content = infer_dtype(distinct, skipna=True)
    if content == "string":
        if encodable(text := " ".join(distinct)) != text:  # pandas 2 takes all such text for one
            return _from_objects(column.map(encodable, na_action="ignore"), name)
        # numpy's strings and an enum's members become plain ones.
        return _from_text(codes, list(map(str.__str__, distinct.tolist())))
    if content in _OBJECT_KINDS or all(isinstance(x, Real | Decimal | np.bool_) for x in distinct):
        try:
            value = Numbers(distinct.to_numpy(dtype=float), _OBJECT_KINDS.get(content, "number"))
        except OverflowError:
            raise _unusable(name, "numbers beyond 1e308") from None
    elif all(isinstance(item, date | np.datetime64) for item in distinct):
        value = _from_date_objects(distinct.tolist(), name)
    elif content in ("timedelta", "timedelta64"):
        value = _from_durations(distinct)
    elif content in ("complex", "bytes"):
        raise _unusable(name, "complex numbers" if content == "complex" else "bytes")
    else:
        return _from_labels(codes, [_label(item) for item in distinct])
    return replace(value, values=np.append(value.values, np.nan)[codes])


def _from_text(codes: np.ndarray, distinct: list[str]) -> Factor:
    text = " ".join(distinct)
    if unicodedata.is_normalized("NFC", text) and encodable(text) == text:
        return Factor(codes, tuple(distinct), declared=False)
    return _from_labels(codes, distinct)


def _from_labels(codes: np.ndarray, labels: list[str]) -> Factor:
    # An accent typed as one character or as two is the same level.
    return labelled(codes, [unicodedata.normalize("NFC", encodable(label)) for label in labels])


def _label(item: object) -> str:
    if isinstance(item, bool | np.bool_):
        return "TRUE" if item else "FALSE"
    return format_number(item, 15) if isinstance(item, float) else str(item)


def _unusable(name: str, content: str) -> DataError:
    return DataError(
        f"Column {name!r} holds {content}. Convert it to numbers, text, booleans or dates."
    )
