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
    ("broken", "words", "mended"), table("calls.txt", "models.txt", "questions.txt")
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
