"""Each message that names a remedy, and the call that follows it."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import statreg as sr


def table(*names):
    lines = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in names).split("\n")
    return [line.split(" => ") for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize(("broken", "words", "mended"), table("formulas.txt"))
def test_a_formula_that_follows_its_remedy_fits(broken, words, mended, d, follow):
    follow(lambda: sr.fit(broken, d), words, lambda: sr.fit(mended, d))


@pytest.mark.parametrize(
    ("broken", "words", "mended"), table("calls.txt", "models.txt", "outcomes.txt", "questions.txt")
)
def test_a_call_that_follows_its_remedy_runs(
    broken, words, mended, d, follow, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(sr, name) for name in sr.__all__}
    names |= {"np": np, "pd": pd, "dd": dd, "d": d}
    names["many"] = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)), columns=[*"xyz"])
    names["many"]["team"] = [f"t{row % 150}" for row in range(3000)]
    names["far"] = dd.from_pandas(d[["x", "y"]], 2)
    names["two_ways"] = d.assign(a=d.serial % 20, b=d.serial // 6)
    follow(lambda: eval(broken, names), words, lambda: eval(mended, names))


def test_words_are_not_sent_to_as_numeric(d):
    for call in (lambda: sr.fit("y ~ log(g)", d), lambda: sr.rpart("g ~ x", d, method="anova")):
        with pytest.raises(sr.DataError) as caught:
            call()
        assert "as.numeric" not in str(caught.value)


def test_hazards_that_cross_are_mended_by_strata_or_by_periods():
    rng, arm = np.random.default_rng(0), np.arange(400) % 2
    shift = rng.normal(size=400)
    early = rng.exponential(np.exp(-1.0 * arm - shift / 2))
    time = np.where(early < 0.5, early, 0.5 + rng.exponential(np.exp(arm - shift / 2)))
    data = pd.DataFrame({"time": time, "arm": arm, "x": shift, "event": 1, "start": 0, "late": 0})
    (note,) = sr.coxph("Surv(time, event) ~ x + arm", data).diagnose().notes
    assert "strata()" in note.message and "Surv(start, stop, event)" in note.message
    assert not sr.coxph("Surv(time, event) ~ x + strata(arm)", data).diagnose().notes
    before = data.assign(time=np.minimum(time, 0.5), event=1 * (time <= 0.5))
    split = pd.concat([before, data[time > 0.5].assign(start=0.5, late=1)])
    by_period = sr.coxph("Surv(start, time, event) ~ x + arm + arm:late", split)
    assert not by_period.diagnose().notes
    np.testing.assert_allclose(by_period.coef, [0.5, 1, -2], atol=0.4)


def test_odds_that_are_not_proportional_are_fitted_better_by_multinom():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    data = {"x": x, "y": (rng.gumbel(size=(400, 3)) + np.outer(x, [0, 2, 1])).argmax(axis=1)}
    ordered = sr.polr("factor(y) ~ x", data)
    assert "multinom()" in ordered.diagnose().notes[0].message
    assert sr.multinom("factor(y) ~ x", data).aic < ordered.aic - 10
