"""Every line of formulas.txt gives R's design matrix, fit and predictions."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statreg as sr
from statreg._design.functions import FUNCTIONS

pytestmark = pytest.mark.usefixtures("quiet")

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "formulas.json").read_text("utf-8"))

# R fits these, though hardly as they were meant.
REFUSED = {
    "y ~ cbind(x, h)": "needs numbers",
    "y ~ bs(x, df = 2)": "df must be a whole number from 3",
    "y ~ bs(x, knots = c(0, 5))": "strictly between",
    "y ~ bs(k, knots = 0:4, degree = 1)": "strictly between",
    "y ~ ns(k, knots = c(0, 2))": "strictly between",
}
# R drops the excluded rows in the fit, yet predicts them as the level NA.
PREDICTED_OTHERWISE = {'y ~ factor(gna, exclude = "u")'}
FITTED = [text for text, r in RECORDED.items() if r != "error" and text not in REFUSED]
POSITIONAL = re.compile(r"rep\(|seq_|[~,] seq\((?!0, 1, 0\.1|0, 10)|1:60|1:length")


def fingerprint(columns):
    return (2 + np.sin(np.arange(1, len(columns) + 1))) @ np.asarray(columns)


@pytest.mark.parametrize("formula", FITTED)
def test_design_and_predictions_are_rs(formula, recorded_data):
    r, training, new = RECORDED[formula], recorded_data[:60], recorded_data[60:]
    model = sr.fit(formula, training)
    assert list(model.coef.index) == r["names"]
    assert model.nobs == r["nobs"]
    assert_allclose(fingerprint(model.model_matrix()), r["columns"], rtol=1e-9, atol=1e-9)
    assert_allclose(fingerprint(model.fitted), r["fitted"], rtol=1e-9, atol=1e-9)
    if POSITIONAL.search(formula):
        with pytest.raises(sr.DataError, match="row positions"):
            model.predict(training)
        return
    for label in model.fitted.index[[0, 4]]:
        assert_allclose(model.predict(training.loc[[label]]), model.fitted[label], rtol=1e-9)
    if "new" in r and formula not in PREDICTED_OTHERWISE:
        assert_allclose(model.predict(new), np.array(r["new"], dtype=float), rtol=1e-7)


@pytest.mark.parametrize("formula", [text for text, r in RECORDED.items() if r == "error"])
def test_what_r_refuses_is_refused(formula, data):
    with pytest.raises(sr.StatregError):
        sr.fit(formula, data)


@pytest.mark.parametrize(("formula", "message"), REFUSED.items())
def test_what_r_only_lets_pass_is_refused(formula, message, data):
    assert RECORDED[formula] != "error"
    with pytest.raises(sr.StatregError, match=message):
        sr.fit(formula, data)


def test_the_record_is_up_to_date():
    lines = (HERE / "formulas.txt").read_text("utf-8").splitlines()
    assert list(RECORDED) == [line for line in lines if line and not line.startswith("#")]


def test_every_function_is_compared_with_r_and_documented():
    names = {name for name in FUNCTIONS if not name.startswith("[")}
    of_times = [path.read_text("utf-8") for path in HERE.parent.glob("outcomes/record_*.R")]
    in_formulas = re.findall(r'"(Surv\(.*?)"', " ".join(of_times))
    assert names - set(re.findall(r"([\w.]+)\(", " ".join([*FITTED, *in_formulas]))) == set()
    page = (HERE.parents[1] / "docs" / "reference" / "formulas.md").read_text("utf-8")
    assert names - set(re.findall(r"`([\w.]+)[(`]", page)) == set()


@pytest.mark.parametrize("formula", FITTED)
def test_a_saved_model_prints_and_predicts_the_same(formula, recorded_data, tmp_path):
    model, new = sr.fit(formula, recorded_data[:60]), recorded_data[60:]
    sr.save_model(model, tmp_path / "m.statreg")
    loaded = sr.load_model(tmp_path / "m.statreg")
    if model.df_residual > 5:
        assert str(loaded.summary()) == str(model.summary())
    try:
        expected = model.predict(new)
    except sr.StatregError:
        with pytest.raises(sr.StatregError):
            loaded.predict(new)
    else:
        np.testing.assert_array_equal(loaded.predict(new), expected)
