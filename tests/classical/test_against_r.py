import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

R = json.loads(Path(__file__).with_name("tests.json").read_text("utf-8"))
STEPS = np.arange(1, 15)
NAMES = {
    "sr": sr,
    "cars": sr.datasets.load("mtcars"),
    "air": sr.datasets.load("airquality"),
    "few": pd.DataFrame(R["few"]),
    "more": {"x": STEPS, "y": np.sin(STEPS) + STEPS / 9},
}


def printed(lines):
    return [line.rstrip() for line in lines if line.strip()]


@pytest.mark.parametrize("call", R["tests"])
def test_printout_and_p_value(call):
    result, recorded = eval(f"sr.{call}", NAMES), R["tests"][call]
    ours = str(result).split("\nEffect size:")[0].split("\nNotes:")[0]
    assert printed(ours.splitlines()) == printed(recorded["lines"])
    if recorded["p_value"] is not None:
        assert result.to_frame().p_value.item() == pytest.approx(recorded["p_value"], 1e-9, 0)


def test_odds_ratio_agrees_as_far_as_r_solves_for_it():
    row = sr.crosstab("~ vs + am", NAMES["cars"]).test("fisher", level=0.9).to_frame().iloc[0]
    ours = row[["estimate", "conf_low", "conf_high", "p_value"]]
    np.testing.assert_allclose(ours, R["odds_ratio"], rtol=2e-4)
