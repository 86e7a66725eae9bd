"""A model with absorbed effects answers as the one with dummies does, or refuses."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def codes(model):
    return {note.code: note.message for note in model.notes}


def both(data, start, family=None, **options):
    def fitted(formula, rows):
        if family is None:
            return sr.fit(formula, rows, **options)
        return sr.glm(formula, rows, family=family, **options)

    model = fitted(f"{start} | firm + year", data)
    return model, fitted(
        start.replace("~", "~ firm + factor(year) +"), data.loc[model.fitted.index]
    )


@pytest.mark.parametrize(
    ("start", "family", "options"),
    [
        ("y ~ x * kind", None, {}),
        ("y ~ x + product + offset(tax)", None, {"weights": "w", "vcov": "HC1"}),
        ("y ~ poly(x, 2) + kind", None, {"vcov": "HAC", "contrasts": {"kind": "sum"}}),
        ("count ~ x + kind + offset(log(w))", "poisson", {}),
        ("count ~ x + product", "quasipoisson", {"weights": "w"}),
        ("event ~ x + kind", "binomial", {"link": "probit", "vcov": "HC0"}),
        ("cbind(count, w) ~ x + kind", "binomial", {}),
        ("amount ~ x + kind", "gamma", {}),
    ],
)
def test_answers_equal_those_with_dummies(panel, start, family, options):
    panel.loc[[3, 50], "x"] = panel.x[[3, 50]] if "poly" in start else np.nan
    model, dummies = both(panel, start, family, **options)
    names, terms = model.coef.index, model.anova(type=2).to_frame().index

    def same(ask, rows=slice(None)):
        assert_allclose(ask(model), ask(dummies).loc[rows], rtol=1e-6, atol=1e-9)

    same(lambda m: m.tidy(), names)
    same(lambda m: m.tidy(standardize=True), names)
    same(lambda m: m.vcov()[names], names)
    same(lambda m: m.model_matrix()[names])
    same(lambda m: m.glance()[["df_residual", "deviance", "log_likelihood", "aic", "bic"]])
    same(lambda m: m.fitted)
    same(lambda m: m.residuals())
    same(lambda m: m.predict(panel.loc[model.fitted.index].assign(x=0.5)))
    same(lambda m: m.anova().to_frame(), terms)
    same(lambda m: m.anova(type=2).to_frame(), terms)
    same(lambda m: m.anova(type=3).to_frame(), terms)
    same(lambda m: m.test(f"{names[0]} = 0.1").to_frame())
    same(lambda m: m.pairwise(terms[1], adjust="none").to_frame())
    same(lambda m: m.effects("x").to_frame()[["estimate"]])
    same(lambda m: m.effects("x", scale="link").to_frame()[["estimate", "std_error"]])
    same(lambda m: sr.anova(m.update(f". ~ . - {terms[-2]}"), m).to_frame().reset_index(drop=True))
    same(lambda m: m.drop1().to_frame(), model.drop1().to_frame().index)
    same(lambda m: m.add1("~ . + cost").to_frame())
    assert model.crosscheck().agrees


def test_errors_of_average_effects_are_near_those_with_dummies(panel):
    for start, family, rtol in ("count ~ x", "poisson", 1e-4), ("event ~ x", "binomial", 0.05):
        # Far from zero, errors that took the effects as known would be many times too large.
        pair = both(panel.assign(x=panel.x + 50), start, family)
        assert_allclose(*(m.effects("x").to_frame().std_error for m in pair), rtol=rtol)


def test_profile_intervals_and_the_null_deviance_keep_the_effects(panel):
    model, dummies = both(panel[panel.region == 0], "count ~ x", "poisson")
    assert_allclose(model.confint(), dummies.confint().loc[["x"]], rtol=1e-5)
    assert model.null_deviance == pytest.approx(dummies.update(". ~ . - x").deviance)


def test_parts_add_up_to_the_prediction(panel):
    model = sr.glm("count ~ x + offset(log(w)) | firm + year", panel, family="poisson")
    for parts in model.predict_terms(), model.predict_terms(panel):
        total = parts.sum(axis=1) + parts.attrs["constant"] + np.log(panel.w)
        assert_allclose(total, model.predict(scale="link"))


def test_a_loaded_model_knows_its_effects_and_dropped_rows(panel, tmp_path):
    panel = panel.drop(range(1, 8))
    model = sr.fit("y ~ x + founded | firm + region^year", panel)
    sr.save_model(model, tmp_path / "m.statreg", rows=True)
    loaded = sr.load_model(tmp_path / "m.statreg")
    pd.testing.assert_frame_equal(loaded.fixed_effects(), model.fixed_effects())
    pd.testing.assert_series_equal(loaded.residuals(), model.residuals())
    pd.testing.assert_series_equal(loaded.predict(panel), model.predict(panel))


def test_means_stand_at_the_average_effect(panel):
    model, dummies = both(panel, "y ~ x + kind")
    assert_allclose(model.means("kind").to_frame(), dummies.means("kind").to_frame(), rtol=1e-7)
    assert "fixed effects of firm and year" in str(model.means("kind"))


def test_r_squared_within_and_overall(panel):
    model, dummies = both(panel, "y ~ x", weights="w")
    within = 1 - dummies.deviance / dummies.update(". ~ . - x").deviance
    assert model.glance()["within_r_squared"] == pytest.approx(within)
    assert model.r_squared == pytest.approx(dummies.r_squared)
    assert model.adj_r_squared == pytest.approx(dummies.adj_r_squared)


def test_unlinked_levels_count_as_with_dummies_and_give_no_prediction(panel):
    panel["year"] += 100 * (panel.region < 2)
    model, dummies = both(panel, "y ~ x")
    assert model.df_residual == dummies.df_residual and "effects_not_unique" in codes(model)
    effects = model.fixed_effects().set_index("level").estimate
    assert effects["2000"] == effects["2100"] == 0
    by_hand = effects[panel.firm].values + effects[panel.year.astype(str)].values
    assert_allclose(by_hand + model.coef["x"] * panel.x, dummies.fitted)
    with pytest.warns(sr.StatregWarning, match="no rows link"):
        new = model.predict({"firm": ["f0", "f0"], "year": [2100, 2000], "x": [0, 0]})
    assert new.isna().tolist() == [False, True]


def test_levels_may_be_of_any_type_and_be_combined(panel):
    expected = sr.fit("y ~ x + paste(region, year)", panel).coef["x"]
    for year in (
        panel.year,
        panel.year / 7,
        panel.year * 10**11,
        panel.year.astype(str),
        panel.year.astype("category"),
        pd.to_datetime(panel.year.astype(str)),
    ):
        data = panel.assign(year=year)
        model = sr.fit("y ~ x | region^year", data)
        assert model.coef["x"] == pytest.approx(expected)
        assert_allclose(model.predict(data[::-7]), model.fitted[::-7])
    assert sr.fit("y ~ x | region^year", panel).fixed_effects().level[1] == "0_2001"
    with pytest.raises(sr.DataError, match="16 digits"):
        sr.fit("y ~ x | id", panel.assign(id=2**60 + panel.year))


def test_dropped_rows_are_counted_and_predicted_as_nan(panel):
    panel = panel.drop(range(1, 8))
    panel.loc[panel.firm == "f1", "count"] = 0
    panel.loc[panel.firm == "f2", "w"] = 0
    panel.loc[0, "kind"] = "A only here"
    model = sr.glm("count ~ x + kind | firm", panel, family="poisson", weights="w")
    notes = codes(model)
    assert model.nobs == 296 and list(model.coef.dropna().index) == ["x", "kindb", "kindc"]
    assert notes["singletons"].startswith("1 row was") and "rows_dropped" not in notes
    assert notes["constant_groups"].startswith("8 rows") and notes["zero_weights"].startswith("8 ")
    with pytest.warns(sr.StatregWarning, match="dropped from the fit"):
        predicted = model.predict(panel[1:])
    assert predicted.dropna().index.equals(model.fitted.index)


def test_new_levels_are_refused_and_missing_ones_give_nan(panel):
    model = sr.fit("y ~ x | firm", panel)
    with pytest.raises(sr.DataError, match=r"firm has the level 'F1'.*Did you mean 'f1'"):
        model.predict({"x": [0], "firm": ["F1"]})
    with pytest.raises(sr.DataError, match="no column 'firm'"):
        model.predict({"x": [0]})
    with pytest.warns(sr.StatregWarning, match="counts as missing in 1 row"):
        assert model.predict({"x": [0], "firm": ["F1"]}, unseen="missing").isna().all()
    assert model.predict({"x": [0, 0], "firm": ["f1", None]}).isna().tolist() == [False, True]


def test_absorbed_predictors_are_nan_and_named_with_their_factor(panel):
    panel["age"] = panel.year - panel.founded
    with pytest.warns(sr.StatregWarning) as caught:
        model = sr.fit("y ~ x + founded + age + I(x + year) + kind | firm + year", panel)
    said = " ".join(str(warning.message) for warning in caught)
    assert "effects of firm absorb founded" in said and "firm and year absorb age" in said
    assert "I(x + year) follows from x," in said
    plain = sr.fit("y ~ x + kind | firm + year", panel)
    assert_allclose(model.tidy().dropna(), plain.tidy(), rtol=1e-8)
    assert_allclose(model.pairwise("kind").to_frame(), plain.pairwise("kind").to_frame(), rtol=1e-7)
    assert model.effects("founded").to_frame().estimate.isna().all()
    assert model.plot_fit("x").axes
    with pytest.warns(sr.StatregWarning, match="cannot be estimated for 1 row, first row 5"):
        model.predict(panel.assign(founded=panel.founded + (panel.index == 5)))


def test_columns_far_from_zero_or_in_extreme_units_keep_their_digits(panel):
    expected = sr.fit("y ~ x | firm + year", panel, cluster="firm").tidy().statistic["x"]
    for x, y in (panel.x + 1.7e9, panel.y + 1e6), (panel.x * 1e-150, panel.y * 1e150):
        model = sr.fit("y ~ x | firm + year", panel.assign(x=x, y=y), cluster="firm")
        assert model.tidy().statistic["x"] == pytest.approx(expected, rel=1e-6)


def test_a_response_that_the_effects_explain_is_a_perfect_fit(panel):
    model = sr.fit("founded ~ x | firm + year", panel)
    assert "perfect_fit" in codes(model) and np.isnan(model.glance()["within_r_squared"])
    assert "No Coefficients" in str(sr.fit("y ~ 1 | firm", panel).summary())


@pytest.mark.parametrize("periods", [3, 5, 10])
def test_the_stated_bias_of_short_logistic_panels_is_that_of_a_simulation(periods):
    random = np.random.default_rng(periods)
    unit = np.arange(60_000) // periods
    x = random.normal(size=len(unit))
    y = x + random.normal(size=len(unit))[unit] + random.logistic(size=len(unit)) > 0
    model = sr.glm("y ~ x | unit", {"y": y, "x": x, "unit": unit}, family="binomial")
    stated = int(re.search(r"roughly (\d+)%", codes(model)["short_groups"])[1]) / 100
    assert stated == pytest.approx(model.coef["x"] - 1, rel=0.3)


def test_absorbing_a_measurement_warns_or_leaves_nothing(panel):
    with pytest.warns(sr.StatregWarning, match="endogenous ~ tax"):
        sr.fit("y ~ price | tax", panel.assign(tax=panel.tax.round(2)))
    with pytest.raises(sr.DataError, match="If tax is an instrument"):
        sr.fit("y ~ price | tax", panel)
    with pytest.raises(sr.DataError, match="never varies within a level of firm"):
        sr.glm("I(region > 2) ~ x | firm", panel, family="binomial")


def test_a_glm_that_does_not_converge_is_an_error(panel, monkeypatch):
    monkeypatch.setattr("statreg._models.glm.irls.MOST_ITERATIONS", 2)
    assert sr.glm("count ~ x | firm", panel, family="poisson").crosscheck().agrees
    monkeypatch.setattr("statreg._models.panel.estimators._MOST_ITERATIONS", 2)
    with pytest.raises(sr.DataError, match="did not converge"):
        sr.glm("count ~ x | firm", panel, family="poisson")


def test_what_needs_the_dummies_is_refused_with_a_formula_that_works(panel):
    model = sr.fit("y ~ x | firm + region^year", panel)
    for ask in (
        model.influence,
        model.dfbetas,
        model.boxcox,
        model.plot,
        model.diagnose,
        lambda: model.predict_interval(panel),
    ):
        with pytest.raises(sr.StatregError, match="coefficient for each absorbed") as refusal:
            ask()
    dummies = sr.fit(str(refusal.value).split("enough, fit ")[1], panel, vcov="HC3")
    assert dummies.coef["x"] == pytest.approx(model.coef["x"])
    with pytest.raises(sr.StatregError, match=r'HC3 errors need.*vcov="HC1"'):
        model.with_vcov("HC3")
    with pytest.raises(sr.StatregError, match="absorb different factors"):
        sr.anova(dummies, model)
    with pytest.raises(sr.StatregError, match=r"evaluate\(model\)"):
        model.cross_validate()
    rmse = sr.evaluate(model, dummies, folds=4).to_frame().loc["rmse"]
    assert rmse.iloc[0] == pytest.approx(rmse.iloc[1], rel=0.02)


def test_update_and_step_keep_add_and_remove_sections(panel):
    pooled = sr.fit("y ~ x + kind", panel)
    within = pooled.update(". ~ . | firm").update(". ~ . + price | . + year")
    assert within.formula == "y ~ x + kind + price | firm + year"
    assert within.step().formula == "y ~ x + price | firm + year"
    best = within.best_subsets().to_frame().iloc[1]
    assert best.aic == pytest.approx(sr.fit(best.formula, panel).aic) == within.step().aic
    assert repr(within.update(". ~ . | 0")) == repr(sr.fit("y ~ x + kind + price", panel))
    assert sr.fit("y ~ . | firm", panel[["y", "x", "firm"]]).coef.index.tolist() == ["x"]
    each = sr.fit_each("cbind(y, price) ~ x | firm", panel, by="region")
    alone = sr.fit("price ~ x | firm", panel[panel.region == 3])
    assert_allclose(each["3: price"].tidy(), alone.tidy())


def test_documents_name_the_effects_and_no_intercept(panel):
    model = sr.fit("y ~ x | firm + region^year", panel, cluster="firm")
    table = str(sr.compare(sr.fit("y ~ x", panel), model))
    assert re.search(r"region × year fixed effects +No +Yes", table) and "Within R²" in table
    for text in (str(sr.model_table(model)), sr.report(model).to_markdown(), str(model.summary())):
        assert "Intercept" not in text and "firm" in text
    within = f"left, the variables account for {model.glance()['within_r_squared']:.1%}"
    assert within in " ".join(str(sr.report(model)).split())


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ price + x | tax + x", r"write y ~ x \| price ~ tax\."),
        (
            "y ~ price + log(w) + x | x + tax + cost + log(w)",
            r"log\(w\) \+ x \| price ~ tax \+ cost",
        ),
        ("y ~ price + x | . - price + tax", "For instruments"),
        ("y ~ price * x | tax * x", "For instruments"),
        ("y ~ x | price | tax", "too many parts"),
        ("y ~ x | firm[x]", "absorbs no slopes"),
        ("y ~ x | firm:year", r"a\^b"),
        ("y ~ x | price ~ tax + x", "x is both a control and an instrument"),
        ("y ~ x | price ~ 1", "Name variables"),
        ("y ~ x | frim", "Did you mean 'firm'"),
    ],
)
def test_misspelt_sections_show_the_form(panel, formula, words):
    with pytest.raises(sr.FormulaError, match=words):
        sr.fit(formula, panel)


def test_other_kinds_refuse_sections(panel):
    for fitter in (sr.rpart, sr.lmer):
        with pytest.raises(sr.FormulaError):
            fitter("y ~ x | firm", panel)
    with pytest.raises(sr.FormulaError, match="no instruments"):
        sr.glm("count ~ x | price ~ tax", panel, family="poisson")


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + kind | firm", {"cluster": "firm", "weights": "w"}),
        ("y ~ x + founded | firm", {"cluster": "year"}),
        ("y ~ x | region^year | price ~ tax + kind", {"cluster": ["firm", "year"]}),
        ("y ~ x | price ~ tax + cost", {"vcov": "HC1"}),
        ("count ~ x | firm", {"family": "poisson", "cluster": "region"}),
    ],
)
def test_partitions_give_the_same_model(panel, formula, options):
    dask = pytest.importorskip("dask.dataframe")
    panel = panel.drop(range(1, 8)).sample(frac=1, random_state=0).reset_index(drop=True)
    fitter, parts = (
        sr.glm if "family" in options else sr.fit,
        dask.from_pandas(panel, npartitions=3),
    )
    whole, split = (fitter(formula, data, **options) for data in (panel, parts))
    assert_allclose(split.tidy(), whole.tidy(), rtol=1e-7)
    assert str(split.summary()) == str(whole.summary())
    assert_allclose(split.predict(parts).compute(), whole.predict(panel), rtol=1e-7)
    with pytest.raises(sr.DataError, match="only one factor"):
        sr.fit("y ~ x | firm + year", parts)


def test_the_command_line_reads_the_absorbed_columns_and_instruments(panel, tmp_path):
    panel.to_csv(tmp_path / "panel.csv", index=False)
    formula = "y ~ x | firm + year | price ~ tax"
    command = [sys.executable, "-m", "statreg", "fit", formula, tmp_path / "panel.csv"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert str(sr.fit(formula, panel).summary()) in printed
