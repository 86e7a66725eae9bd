"""Shortcuts for long files change neither the table nor the warnings."""

import warnings

import pandas as pd
import pytest

import statreg as sr
from statreg._files import delimited

ROWS = [f'{at},{at / 7:.3f},"g, {at % 3}",{at % 2 == 0}' for at in range(300)]


def outcome(path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        return sr.read_table(path), sorted(str(warning.message) for warning in caught)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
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
    ],
)
def test_empty_lines_and_remarks(tmp_path, monkeypatch, middle, tail, end):
    path = tmp_path / "long.csv"
    lines = ["A title", "", "id,x,g,flag", *ROWS[:250], *middle, *ROWS[250:], *tail, ""]
    path.write_bytes(end.join(lines).encode())
    table, messages = outcome(path)
    monkeypatch.setattr(delimited, "_read_if_regular", lambda *_: None)
    expected, expected_messages = outcome(path)
    pd.testing.assert_frame_equal(table, expected)
    assert messages == expected_messages and len(table) >= 300
