"""Awkward but ordinary data and formulas, in fit, glm and rpart alike."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import statreg as sr

REGRESSIONS = pytest.mark.parametrize("fit", [sr.fit, partial(sr.glm, family="gamma")])
MODELS = pytest.mark.parametrize("fit", [sr.fit, partial(sr.glm, family="gamma"), sr.rpart])


def message(model, code):
    [note] = [note for note in model.notes if note.code == code]
    return note.message


def test_a_square_needs_i(cars):
    assert sr.fit("mpg ~ hp + I(hp^2)", cars).coef["I(hp^2)"] == pytest.approx(0.0004208156)
    with pytest.warns(sr.StatregWarning, match=r"I\(hp\^2\)"):
        assert list(sr.fit("mpg ~ hp^2", cars).coef.index) == ["(Intercept)", "hp"]


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("mpg ~ hp / wt", "nesting_of_numbers"),
        ("mpg ~ hp - wt", "operator_without_effect"),
        ("mpg ~ hp + mpg", "response_as_predictor"),
        ("mpg ~ hp + wt > 150", "condition_spans_terms"),
        ("mpg ~ hp * offset(wt)", "offset_misplaced"),
        ("mpg ~ as.numeric(factor(cyl))", "factor_as_numbers"),
    ],
)
def test_a_formula_that_means_something_else_warns(cars, formula, code):
    with pytest.warns(sr.StatregWarning) as caught:
        model = sr.fit(formula, cars)
    assert message(model, code) in [str(warning.message) for warning in caught]


@MODELS
@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda cars: cars, {"weights": "wt - 3"}, "'Mazda RX4' is negative"),
        (lambda cars: cars, {"weights": "0 * wt"}, "All weights are zero"),
        (lambda cars: cars.replace(21.0, np.inf), {}, "mpg is infinite.*Mazda RX4"),
        (lambda cars: cars[:0], {}, "no rows"),
        (lambda cars: cars.assign(mpg=np.nan), {}, "No row is complete: mpg is missing in 32"),
        (lambda cars: cars.assign(wt=cars.wt.astype(str)), {}, r"as.numeric\(wt\).*factor\(wt\)"),
        (
            lambda cars: cars.assign(wt=["n/a", "1,200", *cars.wt[2:].astype(str)]),
            {},
            "'n/a' and '1,200'",
        ),
    ],
)
def test_unusable_data_names_the_cause(cars, fit, change, options, cause):
    with pytest.raises(sr.DataError, match=cause):
        fit("mpg ~ wt", change(cars), **options)


@pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
def test_the_remedies_for_measurements_in_text_work(cars):
    text = cars.assign(wt=["n/a", *cars.wt[1:].astype(str)])
    slope = sr.fit("mpg ~ wt", cars[1:]).coef["wt"]
    assert sr.fit("mpg ~ as.numeric(wt)", text).coef.iloc[1] == pytest.approx(slope)
    assert len(sr.fit("mpg ~ factor(wt)", text).coef) == text.wt.nunique()


def test_a_few_codes_in_text_are_a_factor(cars):
    model = sr.fit("mpg ~ cyl", cars.assign(cyl=cars.cyl.astype(int).astype(str)))
    assert list(model.coef.index) == ["(Intercept)", "cyl6", "cyl8"]
    assert model.predict({"cyl": [4, 8]}).tolist() == pytest.approx([26.663636, 15.1])


@MODELS
def test_the_log_of_a_negative_drops_rows_and_warns(cars, fit):
    with pytest.warns(sr.StatregWarning, match=r"log\(wt - 2\) has no value in 4 rows"):
        assert fit("mpg ~ log(wt - 2)", cars).nobs == 28


@REGRESSIONS
def test_dropped_rows_are_charged_to_their_columns(fit):
    air = sr.datasets.load("airquality")
    model = fit("Ozone ~ log(Solar.R)", air, weights=air.Wind.mask(air.index == air.index[0]))
    costs = "Ozone is missing in 37, Solar.R is missing in 7 and weights is missing in 1"
    assert model.nobs == 110 and costs in message(model, "rows_dropped")


@MODELS
@pytest.mark.filterwarnings("ignore:With 32 coefficients")
def test_a_text_value_for_each_row_warns(cars, fit):
    with pytest.warns(sr.StatregWarning, match="name has 32 levels"):
        fit("mpg ~ name", cars.assign(name=cars.index))


@MODELS
@pytest.mark.parametrize("other", ["manual", "Manual ", "Ｍanual"])
def test_levels_that_look_alike_warn(cars, fit, other):
    data = cars.assign(box=["Manual", other, "auto", "auto"] * 8)
    with pytest.warns(sr.StatregWarning, match=f"'{other}'"):
        fit("mpg ~ box", data)


@REGRESSIONS
def test_one_level_is_refused_and_unused_ones_are_dropped(fit):
    iris = sr.datasets.load("iris")
    with pytest.raises(sr.DataError, match="Species has only the level 'setosa'"):
        fit("Sepal.Width ~ Species", iris[:50])
    assert list(fit("Sepal.Width ~ Species", iris[50:]).coef.index)[1:] == ["Speciesvirginica"]


@MODELS
def test_an_unseen_level_is_named_with_the_known_ones(fit):
    model = fit("Sepal.Width ~ Species", sr.datasets.load("iris"))
    with pytest.raises(sr.DataError, match=r"Species has the level 'Setosa'.*'virginica'"):
        model.predict({"Species": ["Setosa"]})


@REGRESSIONS
def test_every_new_row_keeps_its_label(cars, fit):
    model = fit("mpg ~ wt + hp", cars)
    new = pd.DataFrame({"hp": ["110", "93", "93"], "wt": [None, 2.32, 2.32]}, index=["b", "a", "a"])
    predicted, expected = model.predict(new), model.fitted["Datsun 710"]
    assert predicted.index.equals(new.index)
    assert predicted.tolist() == pytest.approx([np.nan, expected, expected], nan_ok=True)


@MODELS
@pytest.mark.parametrize(
    ("formula", "advice", "spot"),
    [
        ("mpg ~ hp + wgt", "Did you mean.*wt", "wgt"),
        ("mpg ~ lgo(hp)", "Did you mean.*log", "lgo(hp)"),
        ("mpg ~ poly(hp, 2, rav = TRUE)", "Did you mean.*raw", "rav = TRUE"),
        ("mpg ~ np.log(hp)", r"R spells np.log\(\) as log\(\)", "np.log(hp)"),
        ('mpg ~ Q("a b")', "backticks", 'Q("a b")'),
        ("mpg ~ __import__('os')", "", ""),
    ],
)
def test_a_faulty_formula_is_underlined(cars, fit, formula, advice, spot):
    with pytest.raises(sr.FormulaError, match=advice or ".") as caught:
        fit(formula, cars)
    *_, shown, marks = str(caught.value).splitlines()
    underlined = "".join(letter for letter, mark in zip(shown, marks, strict=False) if mark == "^")
    assert underlined and (underlined in spot or spot in underlined)


def test_habits_from_statsmodels_that_r_shares(cars):
    assert len(sr.fit("mpg ~ C(cyl)", cars).coef) == 3
    assert list(sr.fit("mpg ~ I(hp**2)", cars).coef.index)[1] == "I(hp^2)"


def test_a_misspelt_option_gets_the_nearest_name(cars):
    with pytest.raises(sr.StatregError, match=r"Did you mean.*binomial"):
        sr.glm("am ~ wt", cars, family="binomal")


def test_a_misspelt_column_of_a_dask_frame_gets_the_nearest_name(cars):
    import dask.dataframe as dd

    with pytest.raises(sr.FormulaError, match=r"Did you mean.*wt"):
        sr.fit("mpg ~ wtt", dd.from_pandas(cars, npartitions=2))


@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ I(wt * 1e-320)",
        "mpg ~ cbind(wt, 1e-320)",
        "mpg ~ I(floor(wt) * 1e-320) + 0",
        "I(mpg * 1e300) ~ I(wt * 1e-300)",
    ],
)
def test_numbers_too_small_for_a_float_are_refused(cars, formula):
    with pytest.raises(sr.DataError, match="too small"):
        sr.fit(formula, cars)


@pytest.mark.parametrize("terms", ["poly(x, 4, raw = TRUE)", "x + I(x^2) + I(x^3) + I(x^4)"])
def test_whole_powers_are_exact(terms):
    model = sr.fit(f"y ~ {terms}", {"x": range(200), "y": np.sin(np.arange(200))})
    assert model.model_matrix().to_numpy().tolist() == [
        [x**p for p in range(5)] for x in range(200)
    ]
