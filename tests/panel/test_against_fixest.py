"""Clustered errors, dropped rows, effects and tests of instruments, as fixest recorded them."""

import json
from pathlib import Path

import numpy as np
import pytest

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
CASES = json.loads(Path(__file__).with_name("fixest.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_figures_are_fixests(case):
    options = case["options"] or {}
    fitter, rtol = (sr.glm, 2e-4) if "family" in options else (sr.fit, 1e-7)
    model = fitter(case["formula"], sr.datasets.load(case["data"]), **options)
    tidy = model.tidy()
    assert list(tidy.index) == list(case["coef"]) and model.nobs == case["nobs"]
    np.testing.assert_allclose(tidy.estimate, list(case["coef"].values()), rtol=rtol)
    np.testing.assert_allclose(tidy.std_error, case["errors"], rtol=rtol)
    for factor, theirs in case.get("effects", {}).items():
        ours = model.fixed_effects().set_index("factor").loc[factor]
        assert list(ours.level) == list(theirs)
        np.testing.assert_allclose(ours.estimate, list(theirs.values()), atol=1e-3)
    for name, theirs in case.get("tests", {}).items():
        if name.startswith("ivwald"):
            ours = model._fit.tests.first_stages[name.split("::")[1]].statistic
        else:
            ours = model.diagnose().to_frame().statistic[{"wh": "wu_hausman"}.get(name, name)]
        assert ours == pytest.approx(theirs, rel=rtol)
