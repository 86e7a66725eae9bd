"""Warnings that must come, and warnings that must not."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from numpy.testing import assert_allclose

import statreg as sr
from statreg._models.regression import statsmodels_fit

pytestmark = pytest.mark.filterwarnings("error::statreg.StatregWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def chicks(rng):
    chick, time = np.divmod(np.arange(24 * 6), 6)
    weight = 8 * time + 10 * rng.normal(size=24)[chick] + rng.normal(size=len(time))
    return pd.DataFrame({"weight": weight, "Time": time, "Chick": chick, "Diet": chick // 8})


def order_dependent(model):
    return set(model.coef.index[model._fit.order_dependent])


def test_a_factor_that_is_constant_within_subjects_is_warned_of(chicks):
    formula = "weight ~ Time + factor(Diet) + factor(Chick)"
    with pytest.warns(sr.StatregWarning, match=r"Diet\) cannot be told apart from factor\(Chick"):
        model = sr.fit(formula, chicks, cluster="Chick")
    assert {"factor(Diet)1", "factor(Diet)2", "factor(Chick)9"} <= order_dependent(model)
    assert not {"(Intercept)", "Time", "factor(Chick)1"} & order_dependent(model)
    assert (model.tidy().dropna(subset="estimate").std_error >= 0).all()
    assert "one way" not in str(model.notes)
    assert "errors_vanish" in [note.code for note in model.notes]
    assert "cannot be told apart" in " ".join(str(model.anova()).split())


@pytest.mark.parametrize(
    "terms",
    [
        "factor(Diet) * factor(Time) + factor(Chick)",
        "factor(Diet) / factor(Chick)",
        "0 + factor(Diet) + factor(Chick)",
        "I(Diet / 1e9) + factor(Chick)",
        "I(Diet + 1e6) + factor(Chick)",
    ],
)
def test_so_is_any_term_that_is_constant_within_subjects(chicks, terms):
    with pytest.warns(sr.StatregWarning, match="against variation within them"):
        sr.fit(f"weight ~ {terms}", chicks)


def test_the_mixed_model_that_is_named_tests_between_subjects(chicks):
    with pytest.warns(sr.StatregWarning, match=r"lmer\(\) with \(1 \| Chick\)"):
        within = sr.fit("weight ~ factor(Diet) + Time + factor(Chick)", chicks)
    mixed = sr.lmer("weight ~ factor(Diet) + Time + (1 | Chick)", chicks)
    means = sr.fit("weight ~ factor(Diet)", chicks.groupby("Chick").mean())
    wrong, ours, right = (m.anova().to_frame().statistic.iloc[0] for m in (within, mixed, means))
    assert_allclose(ours, right, rtol=1e-4)
    assert wrong > 100 * right


def test_what_the_data_identifies_is_not_warned_of(chicks):
    assert not order_dependent(sr.fit("weight ~ Time + factor(Diet)", chicks, cluster="Chick"))
    for diet, time in [(1, 0), (0, 1), (2, 5)]:
        gap = f"!(Diet == {diet} & Time == {time})"
        model = sr.fit("weight ~ factor(Diet) * factor(Time)", chicks, subset=gap)
        assert bool(order_dependent(model)) == (diet * time == 0)
    sr.fit("weight ~ 0 + I(Time > 2) + factor(Diet):I(Chick %% 2 == 0)", chicks)
    model = sr.fit("weight ~ I(Chick / 1e12) + Time + I(2 * Time)", chicks)
    assert order_dependent(model) == {"Time"}


def test_few_clusters_are_not_sent_to_a_finer_grouping_or_a_factor(chicks):
    with pytest.warns(sr.StatregWarning, match="too few") as caught:
        sr.fit("weight ~ factor(Diet)", chicks, subset="Chick < 16", cluster="Chick")
    assert not any(word in str(caught[0].message) for word in ("finer", "as a factor"))


def test_single_events_over_an_exposure_are_not_overdispersed(rng):
    x = rng.normal(size=500)
    until = rng.exponential(np.exp(-x / 2))
    data = {"x": x, "years": np.minimum(until, 1), "died": until < 1}
    model = sr.glm("died ~ x + offset(log(years))", data, family="poisson")
    assert (model.residuals("pearson") ** 2).mean() > 2
    assert "overdispersion" not in [note.code for note in model.diagnose().notes]


def test_weights_that_count_equal_rows_are_not_overdispersion(rng):
    x = rng.integers(3, size=2000)
    table = pd.DataFrame({"x": x, "y": rng.poisson(2 + x)}).value_counts().reset_index()
    sr.glm("y ~ factor(x)", table, family="poisson", weights="count")


def test_errors_that_do_not_need_whole_counts_get_no_warning(rng):
    data = {"x": rng.normal(size=200), "y": rng.integers(2, size=200), "w": rng.uniform(1, 3, 200)}
    with pytest.warns(sr.StatregWarning, match='whole counts.*vcov="HC0"'):
        sr.glm("y ~ x", data, family="binomial", weights="w")
    sr.glm("y ~ x", data, family="binomial", weights="w", vcov="HC0")
    rates = data | {"y": rng.poisson(data["w"]) / data["w"]}
    sr.glm("y ~ x", rates, family="poisson", weights="w")


@pytest.mark.parametrize("time", ["date", "number", "index"])
def test_newey_west_errors_on_shuffled_rows_are_warned_of(rng, time):
    days = np.arange(1, 81) if time == "number" else pd.date_range("2020-01-01", periods=80)
    data = pd.DataFrame({"day": days, "x": rng.normal(size=80), "y": rng.normal(size=80).cumsum()})
    data, formula = (data.set_index("day"), "y ~ x") if time == "index" else (data, "y ~ day")
    shuffled = data.sample(frac=1, random_state=0)
    with pytest.warns(sr.StatregWarning, match="out of order. Sort the rows by"):
        sr.fit(formula, shuffled, vcov="HAC")
    for ordered in (shuffled.sort_values("day"), data[::-1]):
        sr.fit(formula, ordered, vcov="HAC")


def test_a_day_that_goes_round_is_not_out_of_order():
    sr.fit("Temp ~ Day", sr.datasets.load("airquality").drop(columns="Month"), vcov="HAC")


def test_a_score_counts_the_rows_that_it_leaves_out():
    air = sr.datasets.load("airquality")
    model = sr.glm("Temp > 80 ~ Ozone", air, family="binomial")
    with pytest.warns(sr.StatregWarning, match="leaves out 37 of the 153 rows"):
        score = model.score(air)
    assert model.score(air.dropna(subset="Ozone")) == score
    sr.fit("Ozone ~ Temp", air).score(air)


@pytest.mark.parametrize("name", ["Gamma", "inverse.gaussian"])
def test_families_have_rs_spellings(name):
    cars = sr.datasets.load("mtcars")
    ours = name.lower().replace(".", "_")
    assert sr.glm("mpg ~ wt", cars, family=name).aic == sr.glm("mpg ~ wt", cars, family=ours).aic


@pytest.mark.parametrize("name", ["negbinomial", "multinomial", "lognormal"])
def test_a_family_is_not_suggested_for_its_spelling_alone(name):
    with pytest.raises(sr.StatregError) as caught:
        sr.glm("carb ~ wt", sr.datasets.load("mtcars"), family=name)
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize("dispersion", [1e-5, 1e-9, 1e-11])
def test_a_precise_gamma_fit_keeps_its_likelihood_and_agrees(rng, dispersion):
    x = rng.uniform(size=200)
    data = {"x": x, "y": np.exp(1 + x) * rng.gamma(1 / dispersion, dispersion, 200)}
    model = sr.glm("y ~ x", data, family="gamma", link="log")
    assert model.crosscheck().agrees
    spread = model.fitted * np.sqrt(model.deviance / 200)  # so narrow a gamma is normal
    normal = scipy.stats.norm.logpdf(data["y"], model.fitted, spread).sum()
    assert_allclose(model.log_likelihood, normal, rtol=20 * dispersion**0.5)


def test_a_large_crosscheck_is_announced_before_its_matrix_is_built(rng, monkeypatch):
    data = {"g": np.arange(100_000) % 1000, "y": rng.normal(size=100_000)}
    model = sr.fit("y ~ factor(g)", data)
    monkeypatch.setattr(statsmodels_fit, "pd", None)  # so that going on would fail otherwise
    with pytest.raises(sr.StatregWarning, match="about 6 GB"):
        model.crosscheck()


def test_a_tree_names_the_option_for_unseen_levels_and_then_the_rows(chicks):
    tree = sr.rpart("weight ~ factor(Diet) + Time", chicks)
    new = pd.DataFrame({"Diet": [1, 7], "Time": 3}, index=["p", "q"])
    with pytest.raises(sr.DataError, match='unseen="missing"'):
        tree.predict(new)
    with pytest.warns(sr.StatregWarning, match="missing in.*'q'"):
        assert tree.predict(new, unseen="missing").notna().all()


def test_an_exposure_without_its_log_is_named():
    cars = sr.datasets.load("mtcars").assign(logged=lambda d: np.log(d.hp))
    with pytest.warns(sr.StatregWarning) as caught:
        sr.glm("carb ~ wt + offset(hp)", cars, family="poisson")
    assert "write offset(log(hp))" in str(caught[0].message)
    for offset in ("log(hp)", "logged"):
        assert not sr.glm(f"carb ~ wt + offset({offset})", cars, family="poisson").notes
