"""Whatever pandas or R writes comes back whole, or with a message that names the cause."""

import csv
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import statreg as sr
from statreg._files.reading import Options
from statreg._files.source import Source
from statreg._files.table import read

SEEDED = settings(max_examples=40, derandomize=True, deadline=None, database=None)
FROM_R = Path(__file__).with_name("from_r")
AWKWARD = pd.DataFrame(
    {
        "the place": ["Paris, TX", 'the "big" one', None, "a;b\\c\nd"],
        "x": [1.5, None, -2e-20, 1e5],
        "count": [1, 20, 300, 4],
        "flag": pd.array([True, False, None, True]),
        "day": pd.to_datetime(["2024-01-02", None, "1960-05-06", "2024-12-31"]),
    }
)


def as_r_writes(frame, sep=" ", mark=".", quote='\\"', corner=(), row_names=True):
    def cell(value):
        if pd.isna(value):
            return "NA"
        if isinstance(value, str):
            return '"' + value.replace('"', quote) + '"'
        if isinstance(value, float):  # to 15 digits, in the shorter notation
            digits = float(f"{value:.15g}")
            fixed = np.format_float_positional(digits, trim="-")
            scientific = np.format_float_scientific(digits, trim="-", exp_digits=2)
            return min(fixed, scientific, key=len).replace(".", mark)
        return str(value).upper().removesuffix(" 00:00:00")

    rows = enumerate(frame.astype(object).to_numpy().tolist(), 1)
    lines = [[*corner, *frame.columns], *([str(at)] * row_names + row for at, row in rows)]
    return "".join(sep.join(map(cell, line)) + "\n" for line in lines)


R_WRITERS = {
    "write.csv": lambda d: as_r_writes(d, ",", quote='""', corner=[""]),
    "write.csv2": lambda d: as_r_writes(d, ";", ",", quote='""', corner=[""]),
    "write.table": as_r_writes,
    "write.table.tabs": lambda d: as_r_writes(d, "\t", row_names=False),
}
WRITERS = R_WRITERS | {
    "to_csv": lambda d: d.to_csv(),
    "to_csv, no index": lambda d: d.to_csv(index=False, lineterminator="\r\n"),
    "to_csv, tabs": lambda d: d.to_csv(index=False, sep="\t"),
    "to_csv, semicolons": lambda d: d.to_csv(sep=";", decimal=","),
    "to_csv, all quoted": lambda d: d.to_csv(index=False, quoting=csv.QUOTE_ALL),
}

# Text that spells a number, a boolean or a missing value is not told from one, and spaces at its
# ends are dropped. So each word has an x in it, and no space at its ends.
_PIECES = st.sampled_from([*"ab1 ,;|\t\n\"'#\\é몸.-", "Total", "12", "NA"])
_PART = st.lists(_PIECES, max_size=3).map("".join)
WORDS = st.builds(lambda start, end: f"{start}x{end}".strip(), _PART, _PART)
KINDS = [
    ("int64", st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(0, 3000)),
    ("float64", st.none() | st.floats(allow_nan=False).map(lambda x: float(f"{x:.14g}"))),
    ("float64", st.none() | st.integers(-9999, 9999).map(lambda x: x / 1000)),
    ("boolean", st.none() | st.booleans()),
    (
        "datetime64[us]",
        st.none() | st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2200").date()),
    ),
    (object, st.none() | WORDS),
    (object, st.sampled_from(["x", "yes", "no"])),
]


@st.composite
def frames(draw):
    rows = draw(st.integers(1, 7))
    columns = {}
    for name in draw(st.lists(WORDS, min_size=1, max_size=4, unique=True)):
        dtype, values = draw(st.sampled_from(KINDS))
        columns[name] = pd.Series(draw(st.lists(values, min_size=rows, max_size=rows)), dtype=dtype)
    return pd.DataFrame(columns)


def contents(frame):
    return [
        (name, [None if pd.isna(x) else x for x in cells.tolist()]) for name, cells in frame.items()
    ]


def read_text(text, **options):
    return read(Source("a.csv", ".csv", text.encode()), Options(**options))


@pytest.mark.parametrize("writer", R_WRITERS)
def test_r_writes_what_is_imitated_here_and_it_is_read(writer):
    path = FROM_R / f"{writer}.txt"
    assert R_WRITERS[writer](AWKWARD) == path.read_text()
    with warnings.catch_warnings(action="error"):
        assert contents(sr.read_table(path)) == contents(AWKWARD)


@pytest.mark.parametrize("writer", WRITERS)
@SEEDED
@given(frame=frames())
def test_a_frame_comes_back_whole_or_with_a_message(writer, frame):
    # With its separator unused, a lone column "a;b" over "1;2" is the same file as two columns.
    is_lone = frame.shape[1] == 1 and writer in ("to_csv, no index", "to_csv, tabs")
    assume(not (is_lone and re.search("[,;|\t ]", frame.columns[0])))
    try:
        reading = read_text(WRITERS[writer](frame))
    except sr.DataError as error:
        said = [str(error)]
    else:
        if contents(reading.frame) == contents(frame):
            return
        said = [doubt.message for doubt in reading.doubts]
    assert any(re.search(r"[Ll]ine \d|sep=|write.csv", message) for message in said)


@pytest.mark.parametrize("writer", ["write.csv", "write.csv2", "to_csv"])
@SEEDED
@given(frame=frames())
def test_a_frame_with_row_labels_comes_back_whole_once_its_format_is_given(writer, frame):
    sep, mark = ";," if writer == "write.csv2" else ",."
    reading = read_text(WRITERS[writer](frame), sep=sep, decimal=mark, skip=0)
    assert contents(reading.frame) == contents(frame)


@SEEDED
@given(frame=frames(), writer=st.sampled_from(list(WRITERS)))
def test_pandas_numbers_are_those_of_the_text(frame, writer):
    def outcome(**options):
        try:
            reading = read_text(WRITERS[writer](frame), **options)
        except sr.DataError as error:
            return str(error).split("Give")[0]
        return contents(reading.frame), list(reading.frame.dtypes), len(reading.doubts)

    # With a line to leave out, every cell is read as text first.
    assert outcome() == outcome(dropped=frozenset([999]))
