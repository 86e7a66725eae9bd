"""A file that is read to be scored keeps each of its rows, and the cells to keep as typed."""

import pandas as pd
import pytest

import statreg as sr
from statreg._files.reading import Options
from statreg._files.source import Source
from statreg._files.table import read


def every_row(text, *keep):
    return read(Source("new.csv", ".csv", text.encode()), Options(every_row=True, keep=keep))


@pytest.mark.parametrize("other", [",", "id,x", "NA,NA"])
def test_a_row_that_is_no_data_stays_with_missing_cells(other):
    reading = every_row(f"Title\nid,x\n1,2.5\n{other}\n\n3,4.5\n,\n\n")
    assert reading.frame.fillna(0).to_dict("list") == {"id": [1, 0, 3, 0], "x": [2.5, 0, 4.5, 0]}
    assert not reading.doubts


def test_totals_and_remarks_stay_with_missing_cells():
    reading = every_row("id,x\na,1\nb,2\nTotal,3\nSource: us\n", "id")
    assert reading.frame["x"].fillna(0).tolist() == [1, 2, 0, 0]
    assert reading.kept["id"].tolist() == ["a", "b", "Total", "Source: us"]


def test_an_empty_line_of_a_single_column_is_a_row():
    assert every_row("x\n1\n\n3\n\n").frame["x"].fillna(0).tolist() == [1, 0, 3]


def test_kept_cells_are_as_typed_even_where_the_model_takes_them_as_numbers():
    reading = every_row("id;x\n007;1,50\n;\nNA;2e0\n", "id", "x")
    assert reading.kept.to_dict("list") == {"id": ["007", "", "NA"], "x": ["1,50", "", "2e0"]}
    assert reading.frame["x"].dropna().tolist() == [1.5, 2]
    assert reading.kept.index.equals(reading.frame.index)


def test_kept_cells_are_as_typed_in_a_file_of_full_rows():
    assert every_row("id,x\n007,1\nNA,2\n", "id").kept["id"].tolist() == ["007", "NA"]


def test_a_column_to_keep_must_exist():
    with pytest.raises(sr.DataError, match=r"no column 'ID'\. Did you mean 'id'"):
        every_row("id,x\n1,2\n", "ID")


def test_a_file_with_types_keeps_its_values():
    pytest.importorskip("pyarrow")
    data = pd.DataFrame({"id": ["007", None], "x": [1.5, None]})
    reading = read(
        Source("new", ".parquet", data.to_parquet()), Options(every_row=True, keep=["id"])
    )
    pd.testing.assert_frame_equal(reading.kept, data[["id"]])
