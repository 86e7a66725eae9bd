"""Figures and printouts against R's, as record_inference.R and record_effects.R wrote them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreg as sr

CASES = {
    expression: case
    for name in ("inference.json", "effects.json")
    for expression, case in json.loads(Path(__file__).with_name(name).read_text("utf-8")).items()
}


def printed(lines):
    return [line.rstrip() for line in lines if line.strip()]


@pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
@pytest.mark.parametrize("expression", CASES)
def test_agrees_with_r(expression, cars, air, penguins):
    case = CASES[expression]
    result = eval(
        expression,
        {name: getattr(sr, name) for name in sr.__all__}
        | {"cars": cars, "air": air, "penguins": penguins},
    )
    frame = result if isinstance(result, pd.DataFrame) else result.to_frame()
    for column, figures in case["figures"].items():
        ours = frame[column]
        if len(ours) > len(figures):  # R's tables of deviance have no such row
            ours = ours.drop("Residuals")
        np.testing.assert_allclose(ours, np.array(figures, float), rtol=case["rtol"])
    theirs, ours = printed(case["lines"]), printed(str(result).splitlines())
    remaining = iter(ours)  # R's lines must come in R's order
    assert [line for line in theirs if line not in remaining] == []
