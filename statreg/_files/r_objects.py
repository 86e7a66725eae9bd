"""R's own files. rdata parses them; columns are made here, where their attributes are at hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statreg._errors import DataError, listing
from statreg._extras import require
from statreg._files.reading import Doubt, Options, Reading
from statreg._files.source import Source
from statreg._files.typed import with_labels, with_value_labels

# These classes leave a column's values as they are, or are dealt with by its attributes.
_PLAIN = {"AsIs", "ts", "labelled", "haven_labelled"}
_DTYPES = {"b": "boolean", "i": "Int32", "U": "string", "O": "string"}


class _Object:
    """A parsed R object, whose attributes and parts are converted when asked for."""

    def __init__(self, parsed: Any, convert: Any) -> None:
        self._parsed, self._convert = parsed, convert
        self.attributes = dict(self._pairs(parsed.attributes))
        self.classes = list(map(str, self.get("class", ())))
        self.is_list = parsed.info.type.name == "VEC"

    def get(self, attribute: str, default: Any = None) -> Any:
        return self.attributes[attribute].values() if attribute in self.attributes else default

    def values(self) -> Any:
        return self._convert(replace(self._parsed, attributes=None))

    def series(self) -> pd.Series:
        values = self.values()
        if self.is_list:
            return pd.Series(values, dtype=object)
        if values.dtype.kind == "f":  # R's NA is a NaN on which numpy warns
            values = np.where(np.isnan(values), np.nan, values)
        return pd.Series(values, dtype=_DTYPES.get(values.dtype.kind))

    def parts(self) -> list[tuple[str, "_Object"]]:
        if not self.is_list:
            return list(self._pairs(self._parsed))  # the objects of an .RData file
        parts = [_Object(part, self._convert) for part in self._parsed.value]
        return list(zip(map(str, self.get("names", range(len(parts)))), parts, strict=True))

    def _pairs(self, pair: Any) -> Iterator[tuple[str, "_Object"]]:
        while pair is not None and pair.info.type.name == "LIST":
            yield pair.tag and self._convert(pair.tag), _Object(pair.value[0], self._convert)
            pair = pair.value[1]


def read_r(source: Source, options: Options) -> Reading:
    rdata = require("rdata", extra="rds", purpose="Reading R's files")
    parsed = rdata.parser.parse_data(source.read(), extension=source.suffix.replace("ata", "a"))
    converter = rdata.conversion.SimpleConverter(default_encoding=options.encoding)
    held = _Object(parsed.object, converter.convert)
    objects = [("", held)] if "data.frame" in held.classes else held.parts()
    frames = {name: part for name, part in objects if "data.frame" in part.classes}
    if len(frames) != 1:
        found = f"the data frames {listing(frames)}" if frames else "no data frame"
        raise DataError(f"{source.name} holds {found}. In R, save one data frame with saveRDS().")
    _, table = frames.popitem()
    index = table.get("row.names")
    if np.ma.is_masked(index):  # R stores 1 to n as NA and n
        index = pd.RangeIndex(1, abs(index[1]) + 1)
    names, columns, labels, doubts = [], [], dict[str, str](), list[Doubt]()
    for name, column in table.parts():
        if "data.frame" in column.classes or np.prod(column.get("dim", [0])[1:]) != 1:
            message = f"Column {name!r} is a matrix or a data frame, and was left out."
            doubts.append(Doubt(f"{message} In R, spread it with do.call(data.frame, d)."))
        else:
            names.append(name)
            labels.setdefault(name, " ".join(filter(None, column.get("label", ()))))
            columns.append(_values(name, column, doubts).array)
    frame = pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
    return Reading(with_labels(frame, labels), tuple(doubts))


def _values(name: str, column: _Object, doubts: list[Doubt]) -> pd.Series:
    classes, zone = column.classes, str(column.get("tzone", [""])[0]) or "UTC"
    if "POSIXlt" in classes:
        parts = {key: part.series() for key, part in column.parts()}
        clock = {"year": parts["year"] + 1900, "month": parts["mon"] + 1, "day": parts["mday"]}
        clock |= {"hour": parts["hour"], "minute": parts["min"], "second": parts["sec"]}
        times = pd.to_datetime(pd.DataFrame(clock).astype(float))
        return times.dt.tz_localize(zone, ambiguous=parts["isdst"].to_numpy(int, na_value=0) > 0)
    if "integer64" in classes:  # the bits of whole numbers, stored as doubles
        whole = np.array(column.values(), dtype=np.float64).view(np.int64)
        return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
    values = column.series()
    if "Date" in classes:
        return pd.to_datetime(values.astype(float), unit="D")
    if "POSIXct" in classes:
        return pd.to_datetime(values.astype(float), unit="s", utc=True).dt.tz_convert(zone)
    if "factor" in classes:
        if "contrasts" in column.attributes:
            message = f"Column {name!r} is a factor with contrasts of its own, which were not kept."
            doubts.append(Doubt(f"{message} Choose them with contrasts= in the fit.", name))
        levels = column.attributes["levels"].series()  # addNA() makes NA one of them
        levels = levels.fillna("<NA>" if "NA" in set(levels) else "NA").tolist()
        codes = values.to_numpy(int, na_value=0) - 1
        return pd.Series(pd.Categorical.from_codes(codes, levels, ordered="ordered" in classes))
    if column.is_list or (classes and _PLAIN.isdisjoint(classes)):
        message = f"Column {name!r} has R's class {[*classes, 'list'][0]}, of which only the bare"
        doubts.append(Doubt(f"{message} values were read.", name))
        return values
    # The package haven keeps the missing codes and value labels of SPSS and Stata.
    missing = set(column.get("na_values", ()))
    labels = column.attributes.get("labels")
    words = (
        dict(zip(labels.values(), map(str, labels.get("names", ())), strict=False))
        if labels
        else {}
    )
    if (limits := column.get("na_range")) is not None:
        missing |= {code for code in [*values.dropna(), *words] if limits[0] <= code <= limits[1]}
    words = {code: word for code, word in words.items() if code not in missing}
    values = values.mask(values.isin(missing))
    return with_value_labels(name, values, words, doubts) if words else values
