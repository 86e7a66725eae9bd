"""Putting a model to work. record_prediction.R prints R's figures."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

CARS = sr.datasets.load("mtcars")
PENGUINS = sr.datasets.load("penguins")
R_LOWER = [17.0622828341, 15.9277392281, 13.6798320204]
R_TERMS = [-0.18564694722, 0.431522724936, -0.165229081084, -0.154743351293]
MODELS = {
    "linear": lambda: sr.lm("body_mass ~ bill_len + species", PENGUINS),
    "glm": lambda: sr.glm("sex ~ bill_len + species", PENGUINS, family="binomial"),
    "tree": lambda: sr.rpart("body_mass ~ bill_len + species", PENGUINS),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_without_data_the_rows_used_are_predicted(model):
    assert model.predict().to_dict() == model.fitted.to_dict()
    assert len(model.predict()) == model.nobs < len(PENGUINS)


def test_a_series_is_one_row(model):
    pd.testing.assert_series_equal(
        model.predict(PENGUINS.iloc[200]), model.predict(PENGUINS[200:201])
    )


def test_a_dask_frame_is_predicted_lazily(model):
    lazy = model.predict(dd.from_pandas(PENGUINS, 3))
    pd.testing.assert_series_equal(lazy.compute(), model.predict(PENGUINS))


def test_an_unseen_level_costs_its_own_rows_if_asked(model):
    new = pd.DataFrame({"bill_len": 40.0, "species": ["Adelie", "Emperor", None]}, list("abc"))
    with pytest.raises(sr.DataError, match=r"'Emperor'.*unseen=\"missing\""):
        model.predict(new)
    with pytest.warns(sr.StatregWarning, match=r"'Emperor'.*1 row \('b'\)"):
        found = model.predict(new, unseen="missing")
    assert_allclose(found, model.predict(new.loc[list("acc")]))


def test_update_fits_the_same_model_to_other_rows(model):
    later = PENGUINS[PENGUINS.year > 2007]
    assert str(model.update(data=later).predict()) == str(
        model.update(subset="year > 2007").predict()
    )
    assert model.update(weights="as.numeric(year > 2007)").predict(later[:1]).notna().all()
    with pytest.raises(sr.StatregError, match="needs a change"):
        model.update()


def test_update_keeps_the_options_and_the_terms():
    options = {"weights": "carb", "contrasts": {"cyl": "sum"}, "vcov": "HC1", "subset": "hp > 60"}
    narrow = CARS[["mpg", "wt", "cyl", "carb", "hp"]].astype({"cyl": "category"})
    model = sr.fit("mpg ~ .", narrow, **options).update(data=narrow[5:].assign(extra=CARS.qsec))
    pd.testing.assert_frame_equal(model.tidy(), sr.fit("mpg ~ .", narrow[5:], **options).tidy())


def test_a_pruned_tree_is_pruned_again():
    tree = sr.rpart(
        "species ~ bill_len + bill_dep", PENGUINS, cp=0, minsplit=2, cost={"bill_dep": 2}
    )
    assert tree.prune(leaves=3).update(data=PENGUINS[::2]).nodes.leaf.sum() == 3
    assert "cost" not in tree.update(". ~ . - bill_dep").to_r()


def test_an_array_does_not_follow_the_model_to_other_data():
    model = sr.fit("mpg ~ wt", CARS, weights=CARS.carb.to_numpy())
    with pytest.raises(sr.DataError, match="weights belongs to its old rows"):
        model.update(data=CARS[::-1])
    assert_allclose(model.update(data=CARS[::-1], weights="carb").coef, model.coef)


@pytest.mark.parametrize("weights", ["carb", "carb * 1", [4, 4, 1]])
def test_prediction_intervals_follow_the_weights_of_the_new_rows(weights):
    model = sr.fit("mpg ~ wt", CARS, weights="carb")
    found = model.predict_interval(CARS[:3], kind="prediction", weights=weights)
    assert_allclose(found.lower, R_LOWER, rtol=1e-9)


def test_terms_are_rs_and_add_up_to_the_prediction():
    model = sr.glm(
        "carb ~ poly(wt, 2) + factor(am) * hp + offset(log(gear))", CARS, family="poisson"
    )
    parts = model.predict_terms(CARS)
    assert list(parts) == ["poly(wt, 2)", "factor(am)", "hp", "factor(am):hp"]
    assert_allclose(parts.iloc[0], R_TERMS, rtol=1e-7)
    total = parts.sum(axis=1) + parts.attrs["constant"] + np.log(CARS.gear)
    assert_allclose(total, model.predict(CARS, scale="link"))
    gaps = model.predict_terms(CARS[:1].assign(am=None)).isna()
    assert gaps.iloc[0].tolist() == [False, True, False, True]


def test_paths_end_where_prediction_does_and_say_what_decided():
    air = sr.datasets.load("airquality")
    tree = sr.rpart("Ozone ~ Temp + Wind + factor(Month)", air)
    rows = air[:40].astype(float)
    rows.iloc[::2, rows.columns.get_loc("Temp")] = np.nan
    rows.iloc[::10] = np.nan
    steps = tree.paths(rows)
    assert steps.groupby("row").node.last().tolist() == tree.predict_node(rows).tolist()
    first = steps.groupby("row").first()
    assert first.decided_by[:3].tolist() == ["the majority", "Temp", "surrogate Wind"]
    assert first.condition.iloc[1] == "Temp < 82.5"
    assert list(tree.prune(leaves=1).paths(rows)) == ["row", "node", "condition", "decided_by"]
