"""Formats that store their columns' types: Parquet, Feather, Stata, SPSS and SAS."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from statreg._errors import listing
from statreg._extras import require
from statreg._files.reading import Doubt, Options, Reading
from statreg._files.source import Source

_READSTAT = {".zsav": "sav", ".xpt": "xport"}  # the other readers are named after their ending


def read_arrow(source: Source, options: Options) -> Reading:
    require("pyarrow", extra="parquet", purpose="Reading Parquet and Feather files")
    read = pd.read_feather if source.suffix in (".feather", ".arrow") else pd.read_parquet
    return Reading(read(source.for_library()))


def read_labelled(source: Source, options: Options) -> Reading:
    readstat = require("pyreadstat", extra="spss", purpose="Reading Stata, SPSS and SAS files")
    read = getattr(readstat, "read_" + _READSTAT.get(source.suffix, source.suffix[1:]))
    # These files name their own encoding, except for old ones.
    encoding = {} if options.encoding == Options.encoding else {"encoding": options.encoding}
    with tempfile.TemporaryDirectory() as folder:
        path = source.content
        if isinstance(path, bytes):
            (path := Path(folder, "table")).write_bytes(source.read())
        frame, about = read(str(path), dates_as_pandas_datetime=True, **encoding)
    frame = frame.replace("", np.nan)
    doubts: list[Doubt] = []
    for name, labels in about.variable_value_labels.items():
        frame[name] = with_value_labels(name, frame[name], labels, doubts)
    return Reading(with_labels(frame, about.column_names_to_labels), tuple(doubts))


def with_value_labels(
    name: str, codes: pd.Series, labels: Mapping[Any, str], doubts: list[Doubt]
) -> pd.Series:
    """Make a factor of a column of codes, if each has a label."""
    # Stata's missing values .a to .z can have labels too.
    used = set(codes.dropna())
    is_text = any(isinstance(code, str) for code in used)
    labels = {c: word for c, word in labels.items() if isinstance(c, str) == is_text and c == c}
    if labels and used <= set(labels):
        levels = dict.fromkeys(labels[code] for code in sorted(labels))
        return codes.map(labels).astype(pd.CategoricalDtype(list(levels)))
    if labelled := [f"{code} ({labels[code]})" for code in labels if code in used]:
        message = (
            f"Column {name!r} was kept as codes, because only some have labels: "
            f"{listing(labelled)}. Leave out any code that stands for a missing answer."
        )
        doubts.append(Doubt(message, name))
    return codes


def with_labels(frame: pd.DataFrame, labels: Mapping[str, str | None]) -> pd.DataFrame:
    if given := {name: words for name, words in labels.items() if words}:
        frame.attrs["labels"] = given
    return frame
