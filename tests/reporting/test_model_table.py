"""model_table against the models' own tidy tables, tests and refits."""

import pickle

import numpy as np
import pytest

import statreg as sr

PENGUINS = sr.datasets.load("penguins").assign(heavy=lambda d: (d.body_mass > 4000) * 1)
PENGUINS["early"] = PENGUINS.year == 2007
LOGIT = sr.glm("heavy ~ bill_len + island + sex + early", PENGUINS, family="binomial")


def rows_of(result):
    return {first: cells for first, *cells in result._blocks()[0].rows}


def cell(row):
    return "{:.2f} ({:.2f} to {:.2f})".format(*row[["estimate", "conf_low", "conf_high"]])


def test_rows_by_variable_and_level():
    result = sr.model_table(LOGIT, labels={"island": "Island", "sexmale": "Males"}, digits=2)
    table, rows, ratios = result._blocks()[0], rows_of(result), LOGIT.tidy(exponentiate=True)
    assert list(rows) == [
        *("bill_len", "Island", "Biscoe", "Dream", "Torgersen", "sex", "female", "Males"),
        *("early", "Observations", "Events"),
    ]
    assert table.header == ("", "OR (95% CI)", "p") and table.indented == (2, 3, 4, 6, 7)
    assert rows["Biscoe"] == ["Reference", ""]
    assert rows["Males"][0] == cell(ratios.loc["sexmale"])
    assert rows["early"][0] == cell(ratios.loc["earlyTRUE"])
    assert rows["Events"][0] == str(PENGUINS.dropna().heavy.sum())
    joint = result.to_frame().loc[("(1)", "island"), "p_value"]
    assert joint == LOGIT.anova(type=2).to_frame().loc["island", "p_value"]


def test_crude_fits_share_the_rows_and_the_options():
    options = {"weights": "bill_dep", "cluster": "flipper_len"}
    model = sr.fit("body_mass ~ bill_len + I(bill_len^2) + island * sex", PENGUINS, **options)
    crude = sr.model_table(model, crude=True).to_frame().loc["Crude"]
    for right in ("bill_len + I(bill_len^2)", "island"):
        alone = sr.fit(f"body_mass ~ {right}", PENGUINS.dropna(), **options).tidy().iloc[1:]
        np.testing.assert_allclose(crude.loc[alone.index, alone.columns], alone)
    assert not any(":" in name for name in crude.index)


@pytest.mark.parametrize("scheme", ["sum", "poly", "helmert"])
def test_any_contrasts_give_differences_from_the_first_level(scheme):
    formula = "body_mass ~ bill_len + species * sex + island"
    coded = sr.fit(formula, PENGUINS, contrasts=dict.fromkeys(["species", "sex", "island"], scheme))
    result, plain = sr.model_table(coded), sr.fit(formula, PENGUINS).tidy()
    names = ["islandDream", "speciesChinstrap:sexmale", "speciesGentoo:sexmale"]
    found = result.to_frame().loc["(1)"].loc[names, plain.columns]
    np.testing.assert_allclose(found, plain.loc[names])
    assert "Gentoo × male" in rows_of(result)
    assert "sex averaged over its levels" in str(result)


def test_a_spline_is_one_row_and_an_omitted_factor_folds():
    model = sr.fit("body_mass ~ ns(bill_dep, 3) + factor(year) + sex", PENGUINS)
    rows = rows_of(sr.model_table(model, omit=["year", "(Intercept)"]))
    assert list(rows) == ["bill_dep (spline)", "year", "sex", "female", "male", "Observations"]
    assert (rows["bill_dep (spline)"], rows["year"]) == (["", "< 0.001"], ["Yes", ""])


def test_each_model_has_its_own_reference_and_scale():
    other = sr.glm("heavy ~ relevel(factor(island), 'Dream')", PENGUINS, family="binomial")
    result = sr.model_table({"A": LOGIT, "B": other}, exponentiate=[True, False])
    rows = rows_of(result)
    assert rows["Biscoe"][0] == rows["Dream"][2] == "Reference"
    assert "B: Coefficients are on the log odds scale." in str(result)
    assert "The models use different rows." in str(result)


def test_what_the_data_cannot_tell_apart_has_no_estimate():
    rows = rows_of(sr.model_table(sr.fit("body_mass ~ sex + bill_len + I(2 * bill_len)", PENGUINS)))
    assert rows["bill_len"] == rows["2 × bill_len"] == ["Not estimable", ""]
    assert rows["male"][1] == "< 0.001"


def test_events_of_grouped_rows_and_the_level_that_is_the_event():
    doses = {"dead": [1, 4, 9], "alive": [19, 16, 11], "dose": [1, 2, 3]}
    rows = rows_of(sr.model_table(sr.glm("cbind(dead, alive) ~ dose", doses, family="binomial")))
    assert (rows["Events"][0], rows["Trials"][0]) == ("14", "60")
    assert str(sr.model_table(sr.glm("sex ~ bill_len", PENGUINS, family="binomial"))).startswith(
        "sex: male"
    )


def test_inline_and_spreadsheets(tmp_path):
    result = pickle.loads(pickle.dumps(sr.model_table(LOGIT)))
    ratio = LOGIT.tidy(exponentiate=True).loc["sexmale"]
    assert result.inline("sexmale").startswith(f"OR {ratio.estimate:.2f}, 95% CI")
    result.save(tmp_path / "t.csv")
    assert f"male,{ratio.estimate},{ratio.conf_low}," in (tmp_path / "t.csv").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"omit": "iland"}, "Did you mean 'island'"),
        ({"crude": "yes"}, "crude"),
        ({"digits": 0.5}, "whole"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(sr.StatregError, match=words):
        sr.model_table(LOGIT, **options)


@pytest.mark.filterwarnings("ignore:.*clusters")
@pytest.mark.parametrize("differing", ["weights", "cluster", "column"])
def test_models_share_a_crude_column_only_if_their_values_agree(differing):
    cars = sr.datasets.load("mtcars")

    def fitted(formula, values):
        if differing == "column":
            return sr.fit(formula, cars.assign(wt=cars.wt * values))
        return sr.fit(formula, cars, **{differing: values.to_numpy()})

    first, same, other = (fitted("mpg ~ wt + hp", own) for own in (cars.cyl, cars.cyl, cars.gear))
    assert "Crude" in sr.model_table(first, same, crude=True).to_frame().index
    found = sr.model_table(first, other, crude=True).to_frame().loc[("(2), crude", "wt")]
    alone = fitted("mpg ~ wt", cars.gear).tidy().loc["wt"]
    np.testing.assert_allclose(found[alone.index].astype(float), alone)


@pytest.mark.parametrize(
    ("terms", "words", "is_said"),
    [
        ("0 + island + bill_len", "is that all its coefficients are 0", True),
        ("island + bill_len", "is that all its coefficients are 0", False),
        ("ns(bill_len, 3) * sex", "(spline) with all its terms at 0", True),
        ("scale(bill_len) * sex", "with all its terms", False),
    ],
)
def test_the_note_says_what_zero_means(terms, words, is_said):
    table = sr.model_table(sr.fit(f"body_mass ~ {terms}", PENGUINS))._blocks()[0]
    assert (words in table.footnotes[0]) == is_said
