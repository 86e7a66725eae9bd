import pickle
import re

import numpy as np
import pandas as pd
import pytest

import statreg as sr

CARS = sr.datasets.load("mtcars")
SMALL = sr.fit("mpg ~ wt", CARS)
LARGE = sr.fit("mpg ~ wt * hp + factor(cyl)", CARS, vcov="HC3")
LOGIT = sr.glm("am ~ hp", CARS, family="binomial")


def rows_of(result):
    """Give each label's cells, and the line below a coefficient as its label with a prime."""
    rows, label = {}, ""
    for first, *cells in result._blocks()[0].rows:
        label = first or f"{label}'"
        rows[label] = cells
    return rows


def test_estimates_errors_stars_and_fit():
    rows = rows_of(sr.compare(SMALL, LARGE))
    assert rows["wt"] == ["-5.344***", "-7.306**"]
    assert rows["wt'"] == ["(0.559)", "(2.101)"]
    assert rows["cyl: 6"] == ["", "-1.259"]
    assert rows["R²"] == ["0.753", "0.888"]
    assert rows["AIC"] == ["166.0", "148.7"]
    assert rows["Observations"] == ["32", "32"]
    assert rows["Std. errors"] == ["classical", "HC3"]


def test_frame_holds_each_tidy_table():
    frame = sr.compare(SMALL, LARGE, names=["a", "b"]).to_frame()
    pd.testing.assert_frame_equal(frame.loc["b"], LARGE.tidy())


def test_intervals_digits_and_own_stars():
    result = sr.compare(SMALL, intervals=True, digits=1, stars={"+": 0.1})
    rows = rows_of(result)
    assert (rows["wt"], rows["wt'"], rows["R²"]) == (["-5.3+"], ["[-6.5, -4.2]"], ["0.75"])
    assert "+ p < 0.1." in str(result)
    assert "*" not in str(sr.compare(SMALL, stars=False))


def test_small_coefficients_keep_their_digits():
    assert rows_of(sr.compare(sr.fit("mpg ~ hp + I(hp^2)", CARS)))["hp squared"] == ["0.00042***"]


def test_ratios_for_some_models():
    rows = rows_of(sr.compare(LOGIT, LOGIT, exponentiate=[False, True], intervals=True))
    low, high = np.exp(LOGIT.tidy().loc["hp", ["conf_low", "conf_high"]])
    assert rows["hp"] == ["-0.0081", "0.992"]
    assert rows["hp'"][1] == f"[{low:.3f}, {high:.3f}]"
    assert rows["Estimates"] == ["", "odds ratio"]


def test_labels_reach_interactions_and_omit_takes_terms():
    result = sr.compare(LARGE, labels={"wt": "Weight"}, omit=["factor(cyl)", "(Intercept)"])
    assert result.to_frame().loc["(1)"].index.tolist() == ["Weight", "hp", "Weight × hp"]
    assert rows_of(result)["cyl"] == ["Yes"]
    assert "Not shown: hp." in str(sr.compare(LARGE, omit="hp"))


def test_an_interaction_shares_its_row_in_either_order():
    rows = rows_of(sr.compare(sr.fit("mpg ~ wt * hp", CARS), sr.fit("mpg ~ hp * wt", CARS)))
    assert rows["wt × hp"] == ["0.028***", "0.028***"]
    assert "hp × wt" not in rows


def test_dict_names_the_columns():
    assert sr.compare(sr.fit_each("mpg ~ wt", CARS, by="am"))._blocks()[0].header == ("", "0", "1")


def test_aliased_coefficient_is_marked():
    result = sr.compare(sr.fit("mpg ~ wt + I(2 * wt)", CARS))
    assert rows_of(result)["2 × wt"] == ["NA"]
    assert "NA: cannot be estimated." in str(result)


def test_a_coefficient_that_the_order_of_terms_identifies_has_no_stars():
    result = sr.compare(sr.fit("mpg ~ hp + wt + I(2 * wt)", CARS))
    assert (rows_of(result)["wt"], rows_of(result)["hp"]) == (["NA"], ["-0.032**"])
    assert result.to_frame().loc[("(1)", "wt"), "estimate"] == pytest.approx(-3.87783)


def test_levels_against_different_references_keep_apart():
    whole, part = (sr.fit("mpg ~ factor(cyl)", CARS, subset=s) for s in (None, "cyl > 4"))
    rows = rows_of(sr.compare(whole, part))
    assert rows["cyl: 8 (versus 4)"] == ["-11.564***", ""]
    assert rows["cyl: 8 (versus 6)"] == ["", "-4.643***"]
    coded = (sr.fit("mpg ~ factor(cyl)", CARS, contrasts={"cyl": c}) for c in ("sum", "helmert"))
    firsts = [
        cells for words, cells in rows_of(sr.compare(*coded)).items() if "contrast 1" in words
    ]
    assert len(firsts) == 4 and all("" in cells for cells in firsts)


def test_labels_by_variable_leave_the_frame_as_it_is():
    cars = CARS.copy()
    cars.attrs["labels"] = {"mpg": "Economy", "wt": "Weight", "drat": "Axle"}
    result = sr.compare(
        sr.fit("mpg ~ wt + factor(cyl)", cars), labels={"cyl": "Cylinders", "z": ""}
    )
    assert {"Weight", "Cylinders: 6"} <= set(rows_of(result))
    assert "Dependent variable: Economy." in str(result)
    assert result.to_frame().loc["(1)"].index[1:3].tolist() == ["wt", "factor(cyl)6"]


def test_a_footer_of_ones_choice():
    added = {"Controls": [False, "Yes"], "Mean": [20.09062, None]}
    options = {"omit": "cyl", "statistics": ["r_squared", "nobs"], "rows": added}
    table = sr.compare(SMALL, LARGE, **options)._blocks()[0]
    assert table.rows[table.rules_above[0] :] == (
        ("cyl", "No", "Yes"),
        ("Controls", "No", "Yes"),
        ("Mean", "20.09", ""),
        ("R²", "0.753", "0.888"),
        ("Observations", "32", "32"),
        ("Std. errors", "classical", "HC3"),
    )


def test_one_notation_and_numbers_in_a_spreadsheet(tmp_path):
    model = sr.fit("I(mpg * 1e9) ~ wt + I(hp * 1e14)", CARS)
    assert not re.search(r"\de[-+]", str(sr.compare(model)))
    sr.compare(SMALL).save(tmp_path / "t.csv")
    assert f"wt,{SMALL.coef['wt']}" in (tmp_path / "t.csv").read_text("utf-8-sig")


def test_an_error_beside_a_ratio_names_its_scale():
    result = sr.compare(LOGIT, exponentiate=True, digits=5)
    estimate, error = LOGIT.tidy().loc["hp", ["estimate", "std_error"]]
    assert rows_of(result)["hp'"] == [f"({np.exp(estimate) * error:.5f})"]
    assert "a ratio's is on its own scale" in str(result)


def test_clusters_are_counted():
    rows = rows_of(sr.compare(SMALL, sr.fit("mpg ~ wt", CARS, cluster="qsec")))
    assert rows["Std. errors"] == ["classical", "clustered by qsec"]
    assert rows["Clusters"] == ["", "30"]


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (SMALL, sr.fit("mpg ~ wt", CARS, subset="cyl > 4"), "different rows"),
        (sr.fit("mpg ~ wt", CARS[:16]), sr.fit("mpg ~ wt", CARS[16:]), "different rows"),
        (SMALL, sr.fit("log(mpg) ~ wt", CARS), "The responses differ"),
        (sr.fit("am ~ hp", CARS), LOGIT, "for counts and for measurements"),
        (SMALL, sr.fit("mpg ~ 0 + wt", CARS), "about zero"),
    ],
)
def test_footnote_where_models_do_not_compare(one, other, words):
    assert words in str(sr.compare(one, other))
    assert words not in str(sr.compare(one, one))
    assert words not in str(sr.compare(one, other, statistics=["nobs"]))


def test_shared_errors_are_told_in_the_note_even_where_the_clusters_differ():
    models = [sr.fit("mpg ~ wt", CARS, cluster="qsec", subset=s) for s in (None, "cyl > 4")]
    result = sr.compare(*models, statistics=["nobs"])
    assert "The errors are clustered by qsec." in str(result)
    assert "Std. errors" not in rows_of(result) and rows_of(result)["Clusters"] == ["30", "20"]


def test_responses_that_differ_head_their_columns():
    table = sr.compare(SMALL, LARGE, LOGIT, labels={"mpg": "Economy"})._blocks()[0]
    assert table.flat_header() == ("", "Economy: (1)", "Economy: (2)", "am: (3)")


@pytest.mark.parametrize("table", [sr.compare, sr.model_table])
@pytest.mark.parametrize("omit", [(), "cyl"])
def test_dummies_count_as_fixed_effects(table, omit):
    dummies, absorbed = (sr.fit(f"mpg ~ wt {own}", CARS) for own in ("+ factor(cyl)", "| cyl"))
    rows = rows_of(table(SMALL, dummies, absorbed, omit=omit))
    assert list(filter(None, rows["cyl fixed effects"])) == ["No", "Yes", "Yes"]
    assert "Yes" not in rows.get("cyl", ())


def test_instruments_are_named_with_their_strength():
    one, two = (sr.fit(f"mpg ~ 1 | {own} ~ disp + carb", CARS) for own in ("wt", "wt + hp"))
    result = sr.compare(SMALL, one, two, labels={"wt": "Weight"})
    strengths = [m.diagnose().to_frame().statistic["weak_instruments"] for m in (one, two)]
    assert rows_of(result)["First-stage F"] == ["", *(f"{f:.1f}" for f in strengths)]
    assert "Weight is instrumented by disp and carb in column (2). Weight and hp" in str(result)
    assert "conditional F" in str(result) and "conditional F" not in str(sr.compare(one))


def test_effects_of_a_linear_model_share_the_rows_of_its_coefficients():
    model = sr.fit("mpg ~ wt + am + factor(vs) + factor(cyl) + cut(hp, 2)", CARS)
    rows = rows_of(sr.compare(model, model.effects(), omit="(Intercept)", statistics=[]))
    assert rows.pop("Estimates") == ["coefficients", "marginal effects"]
    assert len(rows) == 12 and all(left == right != "" for left, right in rows.values())


@pytest.mark.parametrize("ratio", [False, True])
def test_effects_keep_their_figures_and_get_95_percent_intervals(ratio):
    options = {"by": "vs", "ratio": ratio}
    result = sr.compare(LOGIT.effects(level=0.5, **options), labels={"hp": "Power"})
    expected, columns = LOGIT.effects(**options).to_frame(), ["estimate", "p_value", "conf_low"]
    np.testing.assert_allclose(result.to_frame()[columns], expected[columns])
    shown = rows_of(result)["Power, at vs = 1'"][0]
    assert float(shown.strip("()")) == pytest.approx(expected.std_error[1], abs=5e-4)


def test_effects_in_a_report_are_one_table_in_words():
    effects = LARGE.effects(["wt", "cyl"], level=0.9)
    text = str(sr.report(effects, labels={"wt": "Weight", "cyl": "Cylinders"}))
    figures = effects.to_frame().loc[0, ["estimate", "conf_low", "conf_high"]]
    assert re.search(r"Weight +{:.2f} \({:.2f} to {:.2f}\)".format(*figures), text)
    assert "Cylinders: 6 (versus 4)" in text and "90% CI" in text and "dY/dX" not in text


def test_effects_keep_their_model_under_a_caption_but_not_in_a_pickle():
    effects = SMALL.effects().with_caption("Slopes")
    assert rows_of(sr.compare(effects))["wt"] == ["-5.344***"]
    packed = pickle.dumps(effects)
    assert str(pickle.loads(packed)) == str(effects) and b"Valiant" not in packed


def test_omit_reaches_effects():
    rows = rows_of(sr.compare(LARGE.effects(), omit=["cyl", "hp"]))
    assert rows["cyl"] == ["Yes"] and "wt" in rows and not {"hp", "cyl: 6"} & set(rows)


def test_shuffled_rows_are_the_same_rows():
    shuffled = sr.fit("mpg ~ hp", CARS.sample(frac=1, random_state=1))
    assert "different rows" not in str(sr.compare(SMALL, shuffled))


@pytest.mark.parametrize(
    ("models", "options", "words"),
    [
        ((), {}, "at least one model"),
        (([SMALL],), {}, r"compare\(\*models\)"),
        ((SMALL.summary(),), {}, "takes models"),
        ((SMALL,), {"names": ["a", "b"]}, "1 name"),
        ((SMALL,), {"omit": "wtt"}, "Did you mean 'wt'"),
        ((SMALL,), {"labels": {"wt": "(Intercept)"}}, "both named"),
        ((SMALL,), {"labels": ["wt"]}, "takes a dict"),
        ((SMALL,), {"labels": {"hpp": "Power"}}, "no column or coefficient"),
        ((SMALL,), {"statistics": ["r2"]}, "none of these models has"),
        ((SMALL,), {"rows": {"Controls": "No"}}, "list of 1 cell"),
        ((LOGIT.effects(),), {"exponentiate": True}, "ratio=True"),
        ((sr.fit("mpg ~ wt | cyl", CARS),), {"omit": "z"}, "They have wt"),
        ((SMALL,), {"digits": -1}, "whole number"),
        ((SMALL,), {"stars": [0.05]}, "stars takes"),
        ((SMALL,), {"exponentiate": [True, False]}, "exponentiate takes"),
    ],
)
def test_bad_options_are_named(models, options, words):
    with pytest.raises(sr.StatregError, match=words):
        sr.compare(*models, **options)


def test_likelihoods_of_different_strata_or_weights_are_said_not_to_compare():
    warning = "do not compare between different weights or strata"
    plain, within = (sr.coxph(f"Surv(qsec, am) ~ hp{own}", CARS) for own in ("", " + strata(vs)"))
    text = str(sr.compare(plain, within))
    assert warning in text and "(2): Stratified by vs." in text
    crude = str(sr.model_table(within, crude=True))
    assert "Stratified by vs. Crude: each variable alone and without strata," in crude
    assert warning not in str(sr.compare(within, within.update(". ~ . + drat")))
    counts = [sr.glm("carb ~ wt", CARS, family="poisson", weights=own) for own in (None, "gear")]
    assert warning in str(sr.compare(*counts))
    assert warning not in str(sr.compare(SMALL, sr.fit("mpg ~ wt", CARS, weights="gear")))
