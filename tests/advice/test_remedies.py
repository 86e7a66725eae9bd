"""Each message that names a remedy, and the call that follows it."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import statreg as sr


def table(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split(" => ") for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize(("broken", "words", "mended"), table("formulas.txt"))
def test_a_formula_that_follows_its_remedy_fits(broken, words, mended, d, follow):
    follow(lambda: sr.fit(broken, d), words, lambda: sr.fit(mended, d))


@pytest.mark.parametrize(("broken", "words", "mended"), table("calls.txt"))
def test_a_call_that_follows_its_remedy_runs(broken, words, mended, d, follow):
    names = {name: getattr(sr, name) for name in sr.__all__} | {"np": np, "pd": pd, "d": d}
    names["far"] = dd.from_pandas(d[["x", "y"]], 2)
    names["two_ways"] = d.assign(a=d.serial % 20, b=d.serial // 6)
    follow(lambda: eval(broken, names), words, lambda: eval(mended, names))


def test_words_are_not_sent_to_as_numeric(d):
    for call in (lambda: sr.fit("y ~ log(g)", d), lambda: sr.rpart("g ~ x", d, method="anova")):
        with pytest.raises(sr.DataError) as caught:
            call()
        assert "as.numeric" not in str(caught.value)
