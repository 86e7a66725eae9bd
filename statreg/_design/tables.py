"""A frame from any library, read one column at a time, and only when that column is needed."""

from __future__ import annotations

import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design.dtypes import is_all_midnight, to_value, with_dates
from statreg._design.values import Factor, Numbers
from statreg._errors import DataError, suggestion

_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
# Copying this little takes no time, and guards even against edits that go behind a frame's back,
# into a numpy array whose memory it has borrowed.
_FEW_ROWS, _FEW_CELLS = 10_000, 1_000_000
_EDITABLE = (list, np.ndarray, pd.Series, pd.api.extensions.ExtensionArray)


@dataclass(frozen=True)
class Table:
    """A snapshot of the user's frame: later edits of the original do not reach a column once read.

    `attached` holds per-row arrays that were given beside the frame, which `.` never stands for.
    """

    names: tuple[str, ...]
    index: pd.Index
    native: Any
    read: Callable[[Any, int], pd.Series]
    attached: Mapping[str, pd.Series] = field(default_factory=dict)
    given: Mapping[str, Numbers | Factor] = field(default_factory=dict)  # see `with_values`
    labels: Mapping[str, str] = field(default_factory=dict)  # words for columns, by name
    is_from_model_file: bool = False  # and so lacks the columns that the model did not use
    _series: dict[str, pd.Series] = field(default_factory=dict, repr=False)
    _values: dict[str, Numbers | Factor] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.index)

    def __contains__(self, name: str) -> bool:
        return name in self._positions or name in self.attached or name in self.given

    @cached_property
    def _positions(self) -> dict[str, int | None]:
        uses = Counter(self.names)
        return {name: i if uses[name] == 1 else None for i, name in enumerate(self.names)}

    def hint(self, name: str) -> str:
        """Say what to do about a name that is no column, after a space; or nothing."""
        unsaved = (
            " A model's file holds only the columns that it uses. Give the whole data with "
            "update(data=...)."
        )
        return suggestion(name, self.names) + unsaved * self.is_from_model_file

    def series(self, name: str) -> pd.Series:
        if name in self.attached:
            return self.attached[name]
        if name not in self._series:
            if name not in self._positions:
                raise DataError(f"The data has no column {name!r}.{self.hint(name)}")
            if (position := self._positions[name]) is None:
                raise DataError(f"The data has several columns named {name!r}. Rename or drop one.")
            column = self.read(self.native, position)
            if len(column) != len(self):
                raise DataError(
                    f"Column {name!r} has {len(column):,} values, and most others have "
                    f"{len(self):,}. Give every column one value for each row."
                )
            self._series[name] = column.copy() if len(column) <= _FEW_ROWS else column
        return self._series[name]

    def value(self, name: str) -> Numbers | Factor:
        """Convert a column, with all times as seconds."""
        if name in self.given:
            return self.given[name]
        if name in self.attached:
            return to_value(self.attached[name], name)
        if name not in self._values:
            self._values[name] = to_value(self.series(name), name)
        return self._values[name]

    def release(self, names: Iterable[str]) -> None:
        """Free the converted copies of some columns. They are made again if needed."""
        for name in names:
            self._values.pop(name, None)

    def column(self, name: str) -> Numbers | Factor:
        """Convert a column, with times that all fall on midnight as dates."""
        value = self.value(name)
        return with_dates(value) if isinstance(value, Numbers) and is_all_midnight(value) else value

    def take(self, rows: Ints) -> Table:
        """Return some of the rows, as a table of their own."""
        attached = {name: column.iloc[rows] for name, column in self.attached.items()}
        given = {name: value.take(rows) for name, value in self.given.items()}
        return Table(
            self.names, self.index[rows], (self, rows), _read_taken, attached, given, self.labels
        )

    def with_values(self, values: Mapping[str, Numbers | Factor]) -> Table:
        """Return the same rows with other values in some columns, to ask what if."""
        return replace(self, given={**self.given, **values})

    def without(self, name: str) -> Table:
        """Hide a column from `.`, though a formula may still name it."""
        kept = [position for position, other in enumerate(self.names) if other != name]
        names = tuple(self.names[position] for position in kept)
        attached = {**self.attached, name: self.series(name)}
        return Table(names, self.index, (self, kept), _read_kept, attached, labels=self.labels)

    def with_attached(self, arrays: Mapping[str, Any]) -> Table:
        aligned = {name: self._aligned(name, array) for name, array in arrays.items()}
        return replace(self, attached={**self.attached, **aligned}) if aligned else self

    def _aligned(self, name: str, array: Any) -> pd.Series:
        """Match a Series to the rows by label, as pandas would, and anything else by position."""
        role = name.strip("()")
        if isinstance(array, pd.Series) and self.read is not _read_narwhals:
            labels = array.index
            if labels.equals(self.index):
                return array.copy()
            if labels.is_unique and self.index.isin(labels).all():
                return array.reindex(self.index)
            if not labels.equals(pd.RangeIndex(len(self))):
                raise DataError(
                    f"The labels of the Series given as {role} do not match the data's index. "
                    "Give it the same index, or pass its .to_numpy() to match rows by position."
                )
        column = as_series(array, role)
        if len(column) != len(self):
            raise DataError(
                f"{role} has {len(column):,} values and the data has {len(self):,} rows. "
                "Give one for each row, including rows that will be dropped."
            )
        return column

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_values": {}}


def blank_table(rows: int) -> Table:
    return Table((), pd.RangeIndex(rows), None, _read_pandas)


def is_dask(data: object) -> bool:
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(data, module.DataFrame)


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        own = data.copy(deep=not _COPIES_ON_WRITE and data.size <= _FEW_CELLS)
        return Table(
            _names(own.columns.tolist()), own.index, own, _read_pandas, labels=_labels(own)
        )
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if is_dask(data):
        raise DataError(
            "This needs all rows at once, and those of a Dask frame stay in their partitions. "
            "Use a frame in memory, such as data.sample(frac=0.01).compute()."
        )
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        raise DataError("The data is a lazy frame. Call .collect() on it first.")
    if not isinstance(frame, narwhals.DataFrame):
        is_path = isinstance(data, str | PathLike)
        remedy = "Read a file with read_table(path)." if is_path else "Convert it to one."
        raise DataError(
            "The data must be a pandas, polars or Arrow frame, or a dict of columns, not a "
            f"{type(data).__name__}. {remedy}"
        )
    snapshot = frame.clone().to_native()
    return Table(_names(frame.columns), pd.RangeIndex(len(frame)), snapshot, _read_narwhals)


def as_series(array: Any, name: str) -> pd.Series:
    """Copy one column that was given on its own."""
    if _library(array) in ("polars", "pyarrow") and not hasattr(array, "columns"):
        return _to_pandas(array).copy()
    if isinstance(array, np.ndarray) and array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    is_frame = hasattr(array, "columns") and not isinstance(array, pd.Series)
    if is_frame or getattr(array, "ndim", 1) != 1 or isinstance(array, Mapping | set):
        raise DataError(f"{name!r} must be one column of values. Give each column its own name.")
    return pd.Series(array, copy=True)


def _library(data: object) -> str:
    return type(data).__module__.partition(".")[0]


def _names(labels: Iterable[object]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", str(label)) for label in labels)


def _labels(frame: pd.DataFrame) -> dict[str, str]:
    given = frame.attrs.get("labels")
    if not isinstance(given, Mapping):
        return {}
    return {
        name: str(words) for name, words in zip(_names(given), given.values(), strict=True) if words
    }


def _from_mapping(data: Mapping[Any, Any]) -> Table:
    columns = tuple(list(c) if isinstance(c, Iterator | ValuesView) else c for c in data.values())
    sized = [
        column for column in columns if hasattr(column, "__len__") and not isinstance(column, str)
    ]
    lengths = Counter(map(len, sized)).most_common(1)
    rows = lengths[0][0] if lengths else int(bool(columns))
    labels = [c.index for c in sized if isinstance(c, pd.Series) and len(c) == rows]
    if not all(index.equals(labels[0]) for index in labels):
        raise DataError(
            "The Series in the dict have different indexes. Align them with pd.DataFrame(data)."
        )
    index = labels[0] if labels else pd.RangeIndex(rows)
    # A mapped file may be larger than memory, so only the columns that are read get copied.
    columns = tuple(
        c.copy() if isinstance(c, _EDITABLE) and not isinstance(c, np.memmap) else c
        for c in columns
    )
    return Table(_names(data), index, (_names(data), columns, rows), _read_mapping)


def _read_mapping(native: tuple[tuple[str, ...], tuple[Any, ...], int], position: int) -> pd.Series:
    names, columns, rows = native
    column = columns[position]
    if type(column) is np.ndarray and column.ndim == 1:
        return pd.Series(column, copy=False)  # already a copy
    return as_series([column] * rows if pd.api.types.is_scalar(column) else column, names[position])


def _read_taken(native: tuple[Table, Ints], position: int) -> pd.Series:
    table, rows = native
    return table.series(table.names[position]).iloc[rows]


def _read_kept(native: tuple[Table, list[int]], position: int) -> pd.Series:
    table, kept = native
    return table.series(table.names[kept[position]])


def _read_pandas(frame: pd.DataFrame, position: int) -> pd.Series:
    label = frame.columns[position]
    column = frame[label] if isinstance(label, str) else frame.iloc[:, position]
    return column if _COPIES_ON_WRITE else column.copy()


def _read_narwhals(native: Any, position: int) -> pd.Series:
    import narwhals

    frame = narwhals.from_native(native, eager_only=True)
    return _to_pandas(frame.get_column(frame.columns[position]).to_native())


def _to_pandas(column: Any) -> pd.Series:
    if _library(column) != "pyarrow":
        return _through_numpy(column)
    # Arrow's own conversion keeps dictionaries and time zones, but makes floats of some integers.
    if column.null_count and pd.ArrowDtype(column.type).kind in "iu":
        return pd.Series(pd.arrays.ArrowExtensionArray(column))
    return column.to_pandas(date_as_object=False)


def _through_numpy(native: Any) -> pd.Series:
    """Convert a polars column without pyarrow, which may not be installed."""
    import narwhals

    column = narwhals.from_native(native, series_only=True)
    dtype = column.dtype
    if isinstance(dtype, narwhals.Enum):
        return pd.Series(pd.Categorical(column.to_numpy(), categories=list(dtype.categories)))
    if dtype.is_nested() or dtype in (narwhals.Int128, narwhals.UInt128):
        return pd.Series(column.to_list(), dtype=object)
    if dtype.is_integer() and column.null_count():
        filled, missing = column.fill_null(0).to_numpy(), column.is_null().to_numpy()
        return pd.Series(pd.arrays.IntegerArray(filled, missing))
    series = pd.Series(column.to_numpy(), copy=False)
    if zone := getattr(dtype, "time_zone", None):
        return series.dt.tz_localize("UTC").dt.tz_convert(zone)
    return series
