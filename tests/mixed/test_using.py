"""Prediction, comparison, and the questions that come through the contract."""

import contextlib
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error::statreg.StatregWarning")


@pytest.fixture(scope="module")
def model(trial):
    return sr.lmer("y ~ arm * time + task + (time | id) + (1 | id:task)", trial)


@pytest.fixture(scope="module")
def logistic(trial):
    return sr.glmer("cbind(hits, n - hits) ~ task + time + (1 | id)", trial, family="binomial")


def test_new_and_missing_groups(model, trial):
    rows = trial.head(3).assign(id=[1, 99, np.nan])
    own, typical = model.predict(rows[:1]).iloc[0], model.predict(rows, random=False).to_numpy()
    with pytest.raises(sr.DataError, match=r"'99:read'.*unseen=\"population\""):
        model.predict(rows)
    assert_allclose(model.predict(rows, unseen="population"), [own, *typical[1:]])
    assert_allclose(model.predict(rows.iloc[[0, 2]]), [own, np.nan])
    with pytest.raises(sr.DataError, match="random=False"):
        model.predict(rows.drop(columns="id"))
    assert_allclose(model.predict(rows.drop(columns="id"), random=False), typical)
    assert own != pytest.approx(typical[0])


def test_groups_may_be_of_any_type_and_in_any_order(trial):
    expected = sr.lmer("y ~ time + (time | id)", trial).fitted
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(trial.id, "D")
    unused = pd.Categorical(trial.id.astype(str), [str(n) for n in range(30, 0, -1)])
    for ids in (trial.id.astype(str), trial.id / 7, dates, unused):
        shuffled = trial.assign(id=ids).sample(frac=1, random_state=0)
        model = sr.lmer("y ~ time + (time | id)", shuffled)
        assert_allclose(model.predict(shuffled).sort_index(), expected, atol=1e-5)


def test_a_dask_frame_gives_the_same_fit(trial):
    dask = pytest.importorskip("dask.dataframe")
    formula = "y ~ task + scale(x) + (time | id) + (1 | rater) + (1 | id:task)"
    parts = dask.from_pandas(trial, npartitions=4)
    whole, split = (sr.lmer(formula, data, weights="w") for data in (trial, parts))
    assert_allclose(split.tidy(), whole.tidy(), rtol=1e-5)
    assert_allclose(split.glance(), whole.glance(), rtol=1e-5)
    pd.testing.assert_frame_equal(split.random_effects(), whole.random_effects(), atol=1e-5)
    assert_allclose(split.predict(parts).compute(), whole.predict(trial), rtol=1e-5)
    assert str(split.summary()).split()[:60] == str(whole.summary()).split()[:60]
    with pytest.raises(sr.DataError, match="in memory"):
        sr.glmer("k ~ (1 | id)", parts, family="poisson")


def test_shares_of_variance(trial):
    model = sr.lmer("y ~ arm + time + (time | id)", trial)
    level, slope, both, residual = model.variances().to_frame().variance
    random = (level + 2 * both * trial.time + slope * trial.time**2).mean()
    fixed = model.predict(random=False).var()
    total = fixed + random + residual
    assert_allclose(
        model.glance()[["icc", "marginal_r_squared", "conditional_r_squared"]],
        [random / (random + residual), fixed / total, (fixed + random) / total],
    )


@pytest.mark.parametrize(
    ("smaller", "larger", "is_nested"),
    [
        ("(time || id)", "(time | id)", True),
        ("(1 | id) + (1 | id:task)", "(0 + task | id)", True),
        ("time + (1 | id)", "poly(time, 2) + (1 | site/id)", True),
        ("(1 | site)", "time + (1 | id)", False),
        ("(time | id)", "task + arm + (1 | id)", False),
        ("arm + (1 | id)", "task + (1 | id)", False),
    ],
)
def test_only_nested_models_are_compared(trial, smaller, larger, is_nested):
    models = [sr.lmer(f"y ~ {right}", trial) for right in (smaller, larger)]
    if is_nested:
        assert sr.anova(*models).to_frame().statistic.iloc[1] > 0
    else:
        with pytest.raises(sr.StatregError, match="not nested"):
            sr.anova(*models)


def test_models_on_different_rows_are_refitted_on_the_shared_ones(trial):
    formulas = "y ~ time + (1 | id)", "y ~ time + x + (1 | id) + (1 | rater)"
    given, complete = (
        sr.anova(*(sr.lmer(formula, data) for formula in formulas)).to_frame()
        for data in (trial, trial.dropna())
    )
    pd.testing.assert_frame_equal(given, complete)


def test_update_and_step_keep_the_random_terms(trial):
    model = sr.lmer("y ~ time + w + n + (1 | id)", trial)
    assert (
        model.update(". ~ . - w - n - (1 | id) + (time | id)").formula == "y ~ time + (time | id)"
    )
    candidates = [f"y ~ time{more} + (1 | id)" for more in ("", " + w", " + n", " + w + n")]
    best = min(candidates, key=lambda formula: sr.lmer(formula, trial, reml=False).aic)
    # In these units, REML's criterion would keep every term.
    chosen = sr.lmer(model.formula, trial.assign(w=trial.w / 1e6, n=trial.n / 1e6)).step()
    assert chosen.formula == best != model.formula
    assert "REML" in str(chosen)


def test_means_are_for_a_typical_group_and_effects_for_all(logistic, trial):
    means = logistic.means("task", scale="response")
    grid = {"task": ["draw", "read", "sum"], "time": [trial.time.mean()] * 3}
    assert_allclose(means.to_frame().estimate, logistic.predict(grid, random=False))
    assert "typical group" in str(means)
    effects = logistic.effects("task")
    draw, read = (logistic.predict(trial.assign(task=task)) for task in ("draw", "read"))
    assert_allclose(effects.to_frame().estimate[0], np.average(read - draw, weights=trial.n))
    assert "averaged over the groups" in str(effects)


@pytest.mark.parametrize(
    ("random", "options"),
    [
        ("(time | id)", {}),
        ("(time || id)", {"reml": False, "weights": "w"}),
        ("(1 | site/id)", {}),
        ("(1 | id) + (1 | rater)", {}),
    ],
)
def test_statsmodels_agrees(trial, random, options):
    assert sr.lmer(f"y ~ task + time + {random}", trial, **options).crosscheck().agrees


def test_a_crosscheck_notices_a_wrong_variance(trial):
    model = sr.lmer("y ~ time + (1 | id)", trial)
    model._fit.terms[0].root[:] *= 1.05
    assert not model.crosscheck().agrees


def test_the_r_code_names_the_family(logistic):
    assert 'family = binomial(link = "logit")' in logistic.to_r()


def test_pictures(model, logistic):
    for own in (model, logistic):
        assert len(own.plot().axes) == 4
    figure = model.plot_random_effects(labels={"time": "Week"})
    assert [ax.get_title() for ax in figure.axes] == ["Intercept", "Intercept", "Week"]
    figure = model.plot_random_effects(labels={"time": "eGFR"})
    assert figure.axes[-1].get_title() == "eGFR"
    effects = (
        model.random_effects()
        .query("group == 'id'")
        .pivot(index="level", columns="term", values="estimate")
    )
    order = [label.get_text() for label in figure.axes[1].get_yticklabels()]
    assert_allclose(figure.axes[2].lines[-1].get_xdata(), effects.time[order])


def test_a_pickle_predicts_the_same(model, trial):
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(trial), model.fitted)


@pytest.mark.parametrize(
    ("random", "together"), [("(1 | site/id)", "site"), ("(1 | task) + (time | id)", "id")]
)
def test_evaluate_keeps_a_groups_rows_in_one_fold(trial, random, together):
    with pytest.warns(sr.StatregWarning) if "task" in random else contextlib.nullcontext():
        model = sr.lmer(f"y ~ time + {random}", trial)
    held_out = sr.evaluate(model, folds=3, names=["mixed"]).predictions
    assert (held_out.fold.groupby(trial[together]).nunique() == 1).all()
    first = held_out.fold == 1
    with warnings.catch_warnings(action="ignore"):
        refit = sr.lmer(model.formula, trial[~first])
    assert_allclose(held_out.mixed[first], refit.predict(trial[first], unseen="population"))


def test_confusion_counts_the_groups_effects(logistic, trial):
    said_yes = logistic.confusion().to_frame().iloc[:, 1].sum()
    assert said_yes == trial.n[logistic.fitted > 0.5].sum()


def test_tables_show_the_groups_and_what_reml_cannot_compare(model, trial):
    lines = [" ".join(line.split()) for line in str(sr.model_table(model)).splitlines()]
    slope = model.variances().to_frame().query("term == 'time'").std_dev.iloc[0]
    assert "Groups: id 18" in lines
    assert f"SD of time by id {slope:.3g}" in lines
    assert f"ICC {model.glance().icc:.3f}" in lines
    assert "REML" in str(sr.compare(model, model.update(". ~ . - task")))
    assert "REML" not in str(sr.compare(model, model.update(". ~ . - (1 | id:task)")))


def test_a_report_says_how_much_the_groups_differ(model, logistic):
    text = " ".join(str(sr.report(model, labels={"id": "Person"})).split())
    slope = model.variances().to_frame().query("term == 'time'").std_dev.iloc[0]
    assert "by person (18 in all) and person × task (54 in all) account for" in text
    assert f"account for {model.glance().icc:.0%} of the variation" in text
    assert f"standard deviation (SD) of {slope:.3g}." in text
    assert "on the logit scale" in " ".join(str(sr.report(logistic)).split())


def test_a_report_claims_no_average_difference_from_an_interaction_alone(trial):
    crossing = np.where(trial.arm == "a", 1, -1) * (trial.time - 1.5)
    data = trial.assign(y=trial.y + 2 * crossing + (trial.arm == "b"))
    model = sr.lmer("y ~ arm * factor(time) + (1 | id)", data)
    assert model.anova().to_frame().p_value["arm"] > 0.05
    text = " ".join(str(sr.report(model)).split())
    assert (
        "differed by arm at some values of the other variables (p < 0.001), but not clearly" in text
    )
