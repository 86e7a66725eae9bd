"""Shortcuts for long files change neither the table nor the warnings."""

import warnings
from unittest.mock import Mock

import pandas as pd
import pytest

import statreg as sr
from statreg._files import delimited

ROWS = [f'{at},{at / 7:.3f},"g, {at % 3}",{at % 2 == 0}' for at in range(300)]


def outcome(path, skip):
    with warnings.catch_warnings(record=True, action="always") as caught:
        return sr.read_table(path, skip=skip), sorted(str(warning.message) for warning in caught)


@pytest.mark.parametrize(("end", "skip"), [("\n", None), ("\r\n", None), ("\r", None), ("\n", [9])])
@pytest.mark.parametrize(
    ("middle", "tail"),
    [
        ([""], []),
        ([",,,", ""], [",,,"]),
        ([], ["", "Source: a survey", "Made in May,,,"]),
        (["7,,,", ""], ["A4,,,"]),
        (["", "8,word,,True"], ["300"]),
        (['9,1,"two', "", 'lines",True'], []),
        ([""], ["Total,6407.143,,"]),
        (["7,1.5", '8,2,"a, b"', "NA,NA,NA,NA"], ["Total,6410.643", "", "Source: us"]),
        (["id,x,g,flag", "  "], []),
    ],
)
def test_empty_lines_and_remarks(tmp_path, monkeypatch, middle, tail, end, skip):
    path = tmp_path / "long.csv"
    lines = ["A title", "", "id,x,g,flag", *ROWS[:250], *middle, *ROWS[250:], *tail, ""]
    path.write_bytes(end.join(lines).encode())
    table, messages = outcome(path, skip)
    monkeypatch.setattr(delimited, "read_in_bulk", Mock(side_effect=delimited.IrregularError))
    expected, expected_messages = outcome(path, skip)
    pd.testing.assert_frame_equal(table, expected)
    assert messages == expected_messages and len(table) >= 299


def test_a_total_and_short_rows_do_not_make_every_cell_text(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited.grid, "read_records", Mock(side_effect=AssertionError))
    (path := tmp_path / "long.csv").write_text(
        "\n".join(["id,x,g,flag", *ROWS, "7,0", "Total,6407"])
    )
    table, messages = outcome(path, None)
    assert (len(table), table["id"].dtype, len(messages)) == (301, "int64", 2)
