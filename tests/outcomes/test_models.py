"""What must hold of the models of counts, classes and times, whatever R says."""

import re
import sqlite3
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy

import statreg as sr
from tests.outcomes.record_models import HERE, STUDY, TIMES, fitted

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

RESPONSES = {"negative_binomial": "visits", "polr": "pain", "multinom": "care", "coxph": TIMES}
CLASSES = ("polr", "multinom")
every_kind = pytest.mark.parametrize("kind", RESPONSES)


def model_of(kind, terms="arm + age + stage", data=STUDY, **options):
    return fitted(kind, f"{RESPONSES[kind]} ~ {terms}", options, data)


def statistics(table, term):
    frame = table.to_frame() if hasattr(table, "to_frame") else table
    return frame["statistic"][frame.index.str.endswith(term)].to_numpy()


@every_kind
@pytest.mark.parametrize("column", ["age * 1e-150", "age * 1e150", "age + 1e9"])
def test_units_do_not_matter(kind, column):
    plain, scaled = model_of(kind), model_of(kind, data=STUDY.assign(age=STUDY.eval(column)))
    assert scaled.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-10)
    np.testing.assert_allclose(
        statistics(scaled.tidy(), "age"), statistics(plain.tidy(), "age"), 1e-6
    )


@every_kind
def test_an_aliased_column_is_named_and_changes_nothing(kind):
    data = STUDY.assign(twice=2 * STUDY.age + 1)
    plain, wide = model_of(kind), model_of(kind, "arm + age + twice + stage", data)
    assert "twice follows from age" in dict(wide.notes)["aliased"]
    np.testing.assert_allclose(wide.tidy().dropna(), plain.tidy(), rtol=1e-6)
    assert wide.anova().to_frame()["df"]["twice"] == 0
    with pytest.warns(sr.StatregWarning, match="cannot be estimated for 2 rows"):
        wide.predict(data[:2].assign(twice=0))


@every_kind
@pytest.mark.parametrize("errors", [{}, {"vcov": "HC0"}, {"cluster": "site"}])
def test_statsmodels_agrees(kind, errors):
    offset = "" if kind == "multinom" else " + offset(dose / 9)"
    check = model_of(kind, f"arm + age + stage{offset}", **errors).crosscheck()
    assert check.agrees and len(check.to_frame()) >= 5


def test_statsmodels_agrees_on_late_entry_and_strata():
    formula = "Surv(entry, time, died) ~ arm + age + strata(stage)"
    assert sr.coxph(formula, STUDY, weights="count", ties="breslow").crosscheck().agrees
    with pytest.raises(sr.StatregError, match='ties="breslow"'):
        sr.coxph(formula, STUDY, weights="count").crosscheck()


@every_kind
@pytest.mark.parametrize("errors", [{}, {"vcov": "HC0"}])
def test_term_tests_are_tests_between_models(kind, errors):
    large, small = model_of(kind, **errors), model_of(kind, "arm + I(age / 2)")
    between = sr.anova(small, large).to_frame()["statistic"].iloc[1]
    if errors:
        hypotheses = [f"{name} = 0" for name in large.coef.index if "stage" in name]
        assert between == pytest.approx(large.test(hypotheses).to_frame()["statistic"].item())
    else:
        assert between == pytest.approx(2 * (large.log_likelihood - small.log_likelihood))
    if errors or kind != "negative_binomial":
        assert statistics(large.anova(2), "stage") == pytest.approx(between)
        assert statistics(large.drop1(), "stage") == pytest.approx(between)
    with pytest.raises(sr.StatregError, match="not nested"):
        sr.anova(model_of(kind, "dose"), large)


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("errors", [{}, {"vcov": "HC1"}, {"cluster": "site"}])
def test_weights_count_rows(kind, errors):
    data = STUDY.assign(count=STUDY["count"] - 1)
    weighted = model_of(kind, data=data, weights="count", **errors)
    repeated = model_of(kind, data=data.loc[data.index.repeat(data["count"])], **errors)
    np.testing.assert_allclose(weighted.tidy(), repeated.tidy(), rtol=1e-6)
    np.testing.assert_allclose(weighted.glance(), repeated.glance(), rtol=1e-6)
    assert weighted.nobs == repeated.nobs
    with pytest.raises(sr.StatregError, match="repeated rows"):
        sr.evaluate(weighted)
    assert sr.evaluate(repeated, folds=2).to_frame().loc["nobs"].iloc[0] == weighted.nobs


@pytest.mark.parametrize("kind", ["negative_binomial", *CLASSES])
def test_dask_gives_the_same(kind):
    parted = dd.from_pandas(STUDY.sort_values("pain").reset_index(drop=True), npartitions=3)
    one, other = (model_of(kind, data=data, cluster="site") for data in (STUDY, parted))
    np.testing.assert_allclose(other.tidy(), one.tidy(), rtol=1e-6)
    assert sorted(other.predict(parted).compute()) == pytest.approx(sorted(one.predict(STUDY)))


def test_cox_refuses_dask_with_the_remedy():
    with pytest.raises(sr.DataError, match="compute"):
        model_of("coxph", data=dd.from_pandas(STUDY, npartitions=2))


@pytest.mark.parametrize("kind", CLASSES)
def test_effects_are_changes_in_each_classs_probability(kind):
    model = model_of(kind, "arm * age")
    drug, control = (model.predict_proba(STUDY.assign(arm=arm)) for arm in ("drug", "control"))
    np.testing.assert_allclose(drug.sum(axis=1), 1)
    found = model.effects("arm").to_frame()
    np.testing.assert_allclose(found["estimate"], (drug - control).mean())
    # With one factor alone, the multinomial's probabilities are shares, with binomial errors.
    shares = model_of("multinom", "arm").means("arm").to_frame()
    sizes = np.tile(STUDY.arm.value_counts().sort_index(), 3)
    expected = np.sqrt(shares["estimate"] * (1 - shares["estimate"]) / sizes)
    np.testing.assert_allclose(shares["std_error"], expected)


@every_kind
def test_standardized_coefficients_are_those_of_scaled_columns(kind):
    found = model_of(kind, "age + dose").tidy(standardize=True)
    np.testing.assert_allclose(found, model_of(kind, "scale(age) + scale(dose)").tidy(), rtol=1e-5)


@every_kind
def test_a_model_without_terms_fits(kind):
    model = model_of(kind, "1")
    assert np.isfinite(model.aic) and "Call:" in str(model.summary())
    assert model.step(scope="~ age").formula.endswith("~ age")
    assert model.glance()["null_deviance"] == pytest.approx(model.glance()["deviance"])


@every_kind
def test_missing_predictors_give_missing_predictions(kind):
    rows = STUDY[:3].assign(age=[50, np.nan, 60], stage=["I", "I", None])
    assert model_of(kind).predict(rows).isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("kind", "rare", "words"),
    [
        ("polr", "pain == 4 and site < 9", "Where rare is 'TRUE', pain is always '4'"),
        ("multinom", "care != 'none' and site < 5", "Where rare is 'TRUE', care is never 'none'"),
        ("coxph", "died == 0 and site < 5", "rare orders the events"),
        ("negative_binomial", "visits == 0 and site < 9", "rare"),
    ],
)
def test_an_infinite_estimate_names_its_variable(kind, rare, words):
    notes = dict(model_of(kind, "age + rare + arm", STUDY.assign(rare=STUDY.eval(rare))).notes)
    assert words in notes["separation"] and "age" not in notes["separation"]


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("polr", "pain + share / 9"),
        ("multinom", "(care == 'none') + share / 9"),
        ("coxph", "-time"),
    ],
)
def test_complete_separation_is_told(kind, column):
    model = model_of(kind, "oracle + arm", STUDY.assign(oracle=STUDY.eval(column)))
    assert "oracle" in dict(model.notes)["separation"]
    assert "cannot be relied on" in f"{model.summary()}{model.anova(2)}"


def test_counts_that_poisson_fits_get_its_estimates():
    data = STUDY.assign(visits=np.random.default_rng(0).binomial(6, 0.5, len(STUDY)))
    model, poisson = (
        model_of("negative_binomial", data=data),
        sr.glm("visits ~ arm + age + stage", data, family="poisson"),
    )
    assert (
        model.glance()["theta"] == np.inf
        and 'family="poisson"' in dict(model.notes)["not_overdispersed"]
    )
    pd.testing.assert_frame_equal(model.tidy(), poisson.tidy())
    assert "Theta:  Inf" in str(model.summary()) and model.crosscheck().agrees


def test_overdispersion_leads_to_the_negative_binomial():
    poisson = sr.glm("visits ~ arm + age + stage", STUDY, family="poisson")
    assert 'family="negative_binomial"' in dict(poisson.notes)["overdispersion"]
    model = model_of("negative_binomial")
    assert model.notes == ()
    test = sr.anova(poisson, model).to_frame().iloc[1]
    assert test["statistic"] == pytest.approx(2 * (model.log_likelihood - poisson.log_likelihood))
    assert test["df"] == 1 and test["p_value"] < 1e-10


def test_text_has_no_order_and_the_message_shows_how_to_give_one():
    with pytest.raises(sr.DataError, match="no order of its own") as error:
        sr.polr("care ~ age", STUDY)
    response = str(error.value).partition("as in ")[2].partition(", or make")[0]
    assert sr.polr(f"{response} ~ age", STUDY).cutpoints().index[0] == "home|hospital"
    assert "alphabetical_order" in dict(sr.polr("factor(care) ~ age", STUDY).notes)


def test_the_reference_class_is_named_and_can_be_changed():
    note = dict(model_of("multinom").notes)["outcome"]
    assert "compared with 'home'" in note
    model = sr.multinom(f"{note.partition('write ')[2].rstrip('.')} ~ age", STUDY)
    assert model.coef.index[0] == "home:(Intercept)"


@pytest.mark.parametrize(
    ("function", "formula", "options", "words"),
    [
        (sr.polr, "died ~ age", {}, 'family="binomial"'),
        (sr.polr, "dose ~ age", {}, r"cut\(dose, 4\)"),
        (sr.polr, "pain ~ age", {"vcov": "HC3"}, "no HC3 errors"),
        (sr.multinom, "care ~ offset(age)", {}, "as a term"),
        (sr.multinom, "cbind(died, count) ~ age", {}, "counts as weights"),
        (sr.coxph, "time ~ age", {}, r"Surv\(time, event\)"),
        (sr.coxph, f"{TIMES} ~ age", {"subset": "died == 0"}, "no event"),
        (sr.coxph, f"{TIMES} ~ age + cluster(site)", {}, 'cluster="id"'),
        (sr.glm, "visits ~ age | site", {"family": "negative_binomial"}, r"factor\(g\)"),
    ],
)
def test_what_cannot_be_fitted_names_a_remedy(function, formula, options, words):
    with pytest.raises(sr.StatregError, match=words):
        function(formula, STUDY, **options)


def test_proportional_odds_are_tested_against_free_slopes():
    """With one factor, free slopes fit each cell, as the multinomial model does."""
    ordered, free = model_of("polr", "stage"), sr.multinom("pain ~ stage", STUDY)
    found = ordered.diagnose().to_frame()["statistic"]["proportional_odds"]
    assert found == pytest.approx(ordered.deviance - free.deviance)


def test_a_broken_assumption_names_its_term():
    rng, n = np.random.default_rng(3), 1500
    d = pd.DataFrame({"x": rng.normal(size=n), "g": rng.choice(["a", "b"], n), "died": 1})
    d["time"] = rng.exponential(np.exp(-d.x / 9)) ** np.where(d.g == "a", 1, 0.5)
    d["pain"] = np.digitize((d.x + rng.logistic(size=n)) * np.where(d.g == "a", 1, 2), [-1, 0, 1])
    for kind in ("polr", "coxph"):
        (note,) = model_of(kind, "x + g", d).diagnose().notes
        assert re.search(r"\bg\b", note.message) and not re.search(r"\bx\b", note.message)
        assert model_of(kind).diagnose().notes == ()
        text = str(
            sr.report(
                model_of(kind, "x + g", d), labels={"g": "Group"}, sections=["summary", "appendix"]
            )
        )
        assert "are only averages" in " ".join(text.split()) and "\nGroup " in text
    assert model_of("coxph", "x + strata(g)", d[d.g == "a"]).diagnose().notes == ()


def test_splitting_rows_in_time_changes_no_cox_model():
    early = STUDY.assign(start=0.0, time=STUDY.time / 2, died=0)
    split = pd.concat([early, STUDY.assign(start=STUDY.time / 2)], ignore_index=True)
    whole = model_of("coxph", "arm + age + strata(stage)", cluster="site")
    parts = sr.coxph("Surv(start, time, died) ~ arm + age + strata(stage)", split, cluster="site")
    np.testing.assert_allclose(parts.tidy(), whole.tidy())
    np.testing.assert_allclose(*(m.predict_survival(STUDY, [0, 9, 99]) for m in (parts, whole)))
    assert whole.predict_survival(STUDY[:1], [0, 99]).iloc[0].fillna(-1).tolist() == [1, -1]


def test_matched_pairs_are_a_logistic_model_of_differences():
    rng, pairs = np.random.default_rng(0), 12_000
    x = rng.normal(size=(pairs, 2)) + np.array([0.4, 0])
    d = pd.DataFrame({"x": x.ravel(), "died": [1, 0] * pairs, "pair": np.arange(pairs).repeat(2)})
    cox = model_of("coxph", "x + strata(pair)", d.assign(time=1))
    logistic = sr.glm("y ~ 0 + x", {"y": [1] * pairs, "x": x[:, 0] - x[:, 1]}, family="binomial")
    np.testing.assert_allclose(cox.tidy().iloc[:, :2], logistic.tidy().iloc[:, :2], rtol=1e-5)


def test_strata_stay_in_searches_and_absorb_what_is_constant_in_them():
    model = model_of("coxph", "arm + dose + I(site^2) + strata(site)")
    assert "I(site^2) is constant within each stratum" in dict(model.notes)["aliased"]
    assert model.step().formula == f"{TIMES} ~ arm + strata(site)"
    assert all("strata" in text for text in model.best_subsets().to_frame()["formula"])
    with pytest.raises(sr.StatregError, match="different strata"):
        sr.anova(model, model_of("coxph", "arm"))


def test_a_kind_has_no_method_for_what_it_cannot_answer():
    assert not hasattr(sr.MultinomialModel, "predict_terms")
    assert not any(hasattr(kind, "plot_fit") for kind in (sr.OrderedModel, sr.CoxModel))
    model = model_of("coxph")
    terms = model.predict_terms(STUDY)
    np.testing.assert_allclose(
        terms.sum(axis=1) + terms.attrs["constant"], model.predict(scale="link")
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["glm", "visits ~ age", "--family", "negative_binomial"], "Theta:"),
        (["polr", "pain ~ age", "--link", "probit"], "Intercepts:"),
        (
            ["multinom", "care ~ age", "--predict", HERE / "study.csv", "--probabilities"],
            "hospital",
        ),
        (["coxph", "Surv(months, died) ~ age + strata(arm)", "--ties", "breslow"], "Concordance="),
        (["survfit", "Surv(months, died) ~ arm", "--format", "json"], "median"),
    ],
)
def test_each_is_a_command(arguments, words):
    command = [sys.executable, "-m", "statreg", *arguments[:2], HERE / "study.csv", *arguments[2:]]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=HERE.parents[1])
    assert done.returncode == 0 and words in done.stdout, done.stderr


def test_strata_have_no_effect_to_report():
    model = model_of("coxph", "arm + age + strata(stage)")
    assert model.effects().to_frame()["variable"].tolist() == ["arm", "age"]
    text = " ".join(str(sr.report(model)).split())
    assert "association with stage" not in text and "each stratum of stage" in text


def test_a_cox_models_sql_predicts():
    model, database = model_of("coxph", "arm * age + strata(stage)"), sqlite3.connect(":memory:")
    STUDY.to_sql("study", database)
    found = pd.read_sql(f"SELECT {model.to_sql()} FROM study", database).squeeze()
    np.testing.assert_allclose(found, model.predict(STUDY))


@pytest.mark.parametrize("unit", [1e6, 1e9])
def test_huge_counts_keep_their_theta(unit):
    model = model_of("negative_binomial", "age", STUDY.assign(visits=(STUDY.visits + 1) * unit))
    means = model.fitted.to_numpy()
    # Such counts are as good as gamma variables, whose shape is theta.
    shape = scipy.stats.gamma.fit((STUDY.visits + 1) * unit / means, floc=0)[0]
    assert model.glance()["theta"] == pytest.approx(shape, rel=1e-3) and model.notes == ()
