"""Data that was read wrongly, or met with a remedy that failed."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error::statreg.StatregWarning")

AMOUNTS = np.arange(1, 31) * 87.5
Y = np.sin(AMOUNTS)
SPELLINGS = {
    "dollars": lambda x: f"${x:,.2f}",
    "percent": lambda x: f"{x:g}%",
    "euros": lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "."),
    "decimal comma": lambda x: f"{x:.1f}".replace(".", ","),
    "swiss": lambda x: f"{x:,.2f}".replace(",", "'"),
    "unit": lambda x: f"{x:g} kg",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("term", ["x", "I(1 * x)", "as.numeric(x)", "I(x > 5)"])
def test_the_remedy_for_amounts_reads_them(spelling, term):
    data = {"y": Y, "x": list(map(SPELLINGS[spelling], AMOUNTS))}
    if term == "as.numeric(x)":
        data["x"][:3] = map(str, AMOUNTS[:3].astype(int))
    with pytest.raises((sr.DataError, sr.StatregWarning)) as caught:
        sr.fit(f"y ~ {term}", data)
    call = re.search(r"as\.numeric\(gsub.*?x\)+", str(caught.value))[0]
    assert_allclose(sr.fit(f"y ~ {call}", data).model_matrix().iloc[3:, 1], AMOUNTS[3:])


def test_mixed_units_are_not_stripped():
    data = {"y": Y, "x": [f"{x:g} {'kg' if x < 900 else 'g'}" for x in AMOUNTS]}
    with pytest.raises(sr.DataError, match="of one unit") as caught:
        sr.fit("y ~ x", data)
    assert "as.numeric" not in str(caught.value)


@pytest.mark.parametrize("name", ["frailty", "categorical", "sigmoid", "mod", "cov", "zscore"])
def test_a_function_is_not_suggested_for_a_few_shared_letters(name):
    with pytest.raises(sr.FormulaError) as caught:
        sr.fit(f"y ~ {name}(x)", {"y": Y, "x": AMOUNTS})
    assert "Did you mean" not in str(caught.value)


@pytest.fixture
def long_ids():
    rows = np.arange(1200)
    return pd.DataFrame({"id": 1234567890123456000 + rows // 30, "y": np.sin(rows)})


@pytest.mark.parametrize(
    "subset", ["id == {}", "id != {}", "{} < id", "id %in% c({}, 5)", "id %% 2 == 1"]
)
def test_long_ids_are_not_compared_after_rounding(long_ids, subset):
    with pytest.raises(sr.DataError, match="astype"):
        sr.fit("y ~ 1", long_ids, subset=subset.format(1234567890123456001))


def test_long_ids_are_compared_as_text(long_ids):
    text = long_ids.astype({"id": str})
    with pytest.raises(sr.DataError, match="quote"):
        sr.fit("y ~ 1", text, subset="id != 1234567890123456001")
    assert sr.fit("y ~ 1", text, subset='id == "1234567890123456001"').nobs == 30


@pytest.mark.parametrize(
    ("term", "subset", "kind"),
    [
        ("I(id - 1234567890123456000)", None, int),
        ("I(id - min(id))", None, int),
        ("I(-id %/% 10)", None, "Int64"),
        ("I(as.numeric(id) - 1234567890123456000)", None, str),
        ("1", "id - 1234567890123456000 < 20", int),
    ],
)
def test_long_ids_are_not_rounded_in_silence(long_ids, term, subset, kind):
    with pytest.warns(sr.StatregWarning) as caught:
        sr.fit(f"y ~ {term}", long_ids.astype({"id": kind}), subset=subset)
    assert any("x - x.min()" in str(warning.message) for warning in caught)


def test_long_ids_are_exact_as_clusters_and_once_subtracted_in_the_data(long_ids):
    model = sr.fit("y ~ k", long_ids.assign(k=long_ids.id - long_ids.id.min()), cluster="id")
    assert model.model_matrix().k.nunique() == 40
    assert "40" in str(model.summary())


def test_r_code_joins_accents_before_it_makes_levels():
    apart = unicodedata.normalize("NFD", "café")
    code = sr.fit("y ~ g", {"y": Y, "g": [apart, "café", "tea"] * 10}).to_r()
    assert code.index('data$g[data$g %in% "cafe\\U{301}"] <- "café"') < code.index("factor(")


@pytest.mark.parametrize("rows", [100, 400_000])
def test_later_edits_of_a_dict_do_not_reach_the_model(rows):
    data = dict(zip("xyz", np.random.default_rng(0).normal(size=(3, rows)), strict=True))
    model, expected = sr.fit("y ~ x", data), sr.fit("y ~ x + z", data).coef
    for column in data.values():
        column **= 2
    assert_allclose(model.update(". ~ . + z").coef, expected)
