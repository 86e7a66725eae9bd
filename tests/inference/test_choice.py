"""Choosing and checking terms, against R's output and against fits made one by one."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._inference.choice import subsets
from statreg._inference.choice.submodels import Swept

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

R = json.loads(Path(__file__).with_name("choice.json").read_text("utf-8"))
CARS = sr.datasets.load("mtcars").assign(
    cyl=lambda d: d.cyl.astype(int).astype("category"), w=lambda d: d.carb / 2
)
each_case = pytest.mark.parametrize("case", R["cases"], ids=lambda c: c["formula"] + c["family"])


def model_of(case):
    weights = "w" if case["weighted"] else None
    if case["family"]:
        return sr.glm(case["formula"], CARS, family=case["family"].lower(), weights=weights)
    return sr.fit(case["formula"], CARS, weights=weights)


def lines(text):
    return [line.rstrip() for line in text if line.strip()]


def random_data(seed, rows=60):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 5)) + rng.normal(size=(rows, 1))
    d = pd.DataFrame(x * [1, 100, 1e-3, 1, 1] + [0, 0, 0, 1e3, 0], columns=list("abcde"))
    d["f"], d["g"] = rng.choice(list("pqr"), rows), rng.choice(list("stuv"), rows)
    d["y"] = x @ rng.normal(size=5) / 2 + (d.f == "p") * d.a + rng.normal(size=rows)
    return d


@each_case
def test_single_terms_print_as_in_r(case):
    model = model_of(case)
    for ours, theirs in ((model.drop1(), case["drop1"]), (model.add1(case["scope"]), case["add1"])):
        expected = lines(theirs)[3:]
        assert lines(str(ours).splitlines())[3:][: len(expected)] == expected


@each_case
def test_the_path_is_that_of_r(case):
    if not case["steps"]:
        with pytest.raises(sr.StatregError, match="no likelihood"):
            model_of(case).step()
        return
    path = model_of(case).step(scope=case["scope"]).steps
    assert lines(str(path).splitlines()) == lines(case["steps"])


@each_case
def test_dfbetas_are_those_of_r(case):
    assert np.allclose(model_of(case).dfbetas()[:4], case["dfbetas"], rtol=1e-6, atol=1e-9)


@each_case
def test_the_picture_of_terms_has_the_parts_and_errors_of_r(case):
    model = model_of(case)
    band, points = model.plot_terms().axes[0].collections[:2]
    assert np.allclose(points.get_offsets()[:4, 1], case["partial"], rtol=1e-5)
    if "0 + cyl" not in case["formula"]:
        x, y = band.get_paths()[0].vertices.T
        first = model.tidy().iloc[1]
        critical = (first.conf_high - first.estimate) / first.std_error
        assert np.ptp(y[x == x.max()]) / 2 == pytest.approx(critical * case["error"], 1e-5)


def test_a_row_that_decides_a_coefficient_has_no_dfbetas_for_it():
    row = sr.fit("mpg ~ wt + I(carb == 8)", CARS).dfbetas().loc["Maserati Bora"]
    assert np.array_equal(row, [0, 0, np.nan], equal_nan=True)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("start", "scope"),
    [
        ("y ~ .", None),
        ("y ~ 1", "~ (a + b + c + f + g)^2"),
        ("y ~ (a + b + f + g)^2", "~ . + c * d"),
        ("y ~ a + f:g", "~ . + b + f + I(a + b)"),
    ],
)
def test_sweeping_takes_the_path_of_refits(start, scope, seed, monkeypatch):
    model = sr.fit(start, random_data(seed, 30 if seed % 2 else 80))
    swept = model.step(scope=scope, k=1 + seed / 2)
    monkeypatch.setattr(Swept, "of", lambda *_: None)
    refitted = model.step(scope=scope, k=1 + seed / 2)
    assert swept.formula == refitted.formula
    pd.testing.assert_frame_equal(swept.steps.to_frame(), refitted.steps.to_frame(), rtol=1e-8)


def test_a_scope_may_be_a_model():
    small, large = sr.fit("mpg ~ hp", CARS), sr.fit("mpg ~ wt * hp + log(qsec)", CARS)
    expected = small.step(scope="~ wt * hp + log(qsec)").formula
    assert small.step(scope=large).formula == expected != small.formula
    assert large.step(scope={"lower": small}, k=100).formula == "mpg ~ hp"
    assert list(small.add1(large).to_frame().index) == ["<none>", "wt", "log(qsec)"]


def test_the_path_belongs_to_the_chosen_model():
    model = sr.fit("mpg ~ wt + drat", CARS)
    assert model.step().with_vcov("HC3").steps.to_frame().change.tolist() == ["", "- drat"]
    for other in (model, model.step().update("~ . + hp")):
        with pytest.raises(sr.StatregError, match="did not come from a search"):
            _ = other.steps


def test_a_saved_model_keeps_its_path(tmp_path):
    chosen = sr.fit("mpg ~ wt + drat", CARS).step()
    sr.save_model(chosen, tmp_path / "m.statreg")
    assert str(sr.load_model(tmp_path / "m.statreg").steps) == str(chosen.steps)


def test_single_terms_follow_robust_errors():
    large = sr.fit("mpg ~ wt + cyl", CARS, vcov="HC3")
    expected = large.anova(type=2).to_frame().loc["cyl", "p_value"]
    for table in (large.drop1(), large.update("~ wt").add1("~ . + cyl")):
        assert table.to_frame().loc["cyl", "p_value"] == pytest.approx(expected)
        assert "HC3" in str(table)


def test_add1_uses_the_rows_that_all_candidates_have():
    air = sr.datasets.load("airquality")
    table = sr.fit("Ozone ~ Wind", air).add1("~ . + Temp + Solar.R")
    expected = sr.fit("Ozone ~ Wind", air.dropna()).add1("~ . + Temp + Solar.R")
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame())
    assert "5 rows" in str(table)


def test_drop1_of_a_mixed_model_compares_likelihoods():
    model = sr.lmer("mpg ~ wt + hp + (1 | cyl)", CARS)
    large, small = (sr.lmer(f"mpg ~ {x} + (1 | cyl)", CARS, reml=False) for x in ("wt + hp", "wt"))
    row = model.drop1().to_frame().loc["hp"]
    assert row.statistic == pytest.approx(2 * (large.log_likelihood - small.log_likelihood), 1e-5)
    assert row.aic == pytest.approx(small.aic, 1e-6)


@pytest.mark.parametrize(
    ("terms", "family", "seed"),
    [
        ("a b c d e f g", None, 0),
        ("a b c d e f g", None, 1),
        ("a b f g a:f b:g a:b", None, 2),
        ("a b I(a+b) c f", None, 3),
        ("a b c f a:f", "binomial", 4),
    ],
)
def test_best_subsets_are_those_of_brute_force(terms, family, seed):
    d, terms = random_data(seed), terms.split()

    def fit(chosen):
        right = " + ".join(chosen)
        return sr.glm(f"y > 0 ~ {right}", d, family=family) if family else sr.fit(f"y ~ {right}", d)

    least = [
        min(
            fit(chosen).deviance
            for chosen in itertools.combinations(terms, size)
            if all(part in chosen for term in chosen for part in term.split(":"))
        )
        for size in range(1, len(terms) + 1)
    ]
    assert fit(terms).best_subsets().to_frame().deviance.tolist() == pytest.approx(least)
    assert fit(terms).best_subsets(max_terms=3).to_frame().deviance.tolist() == pytest.approx(
        least[:3]
    )


def test_subsets_share_their_rows_and_have_mallows_cp():
    air = sr.datasets.load("airquality")
    full, one = sr.fit("Ozone ~ .", air), sr.fit("Ozone ~ Temp", air.dropna())
    row = full.best_subsets().to_frame().loc[1]
    assert (row.formula, row.aic) == (one.formula, pytest.approx(one.aic))
    assert row.cp == pytest.approx(one.deviance / full.sigma**2 - 111 + 2 * 2)


def test_too_many_subsets_are_refused_with_a_remedy(monkeypatch):
    monkeypatch.setattr(subsets, "_MOST_SWEPT", 100)
    model = sr.fit("mpg ~ . - w", CARS)
    with pytest.raises(sr.StatregError, match="smaller max_terms"):
        model.best_subsets()
    assert len(model.best_subsets(max_terms=2).to_frame()) == 2


def test_boxcox_is_that_of_mass():
    profile = sr.fit("mpg ~ wt + cyl", CARS).boxcox()
    assert np.allclose(profile.to_frame().log_likelihood, R["boxcox"], rtol=1e-9)
    assert "response log(mpg)" in " ".join(str(profile).split())


@pytest.mark.parametrize("noise", [1e-3, 1])
def test_boxcox_finds_the_peak_and_limits_of_a_weighted_likelihood(noise):
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"x": rng.uniform(5, 30, 200), "w": rng.uniform(1, 3, 200)})
    d["y"] = (d.x + noise * rng.normal(size=200)) ** (1 / 0.33)

    def height(power):
        fitted = sr.fit("z ~ x", d.assign(z=(d.y**power - 1) / power), weights="w")
        return fitted.log_likelihood + (power - 1) * np.log(d.y).sum()

    peak, low, high = sr.fit("y ~ x", d, weights="w").boxcox().best
    assert low < 0.33 < high
    assert [height(peak) - height(end) for end in (low, high)] == pytest.approx([1.9207] * 2, 0.02)
    assert height(peak) > max(height(peak + side * (high - low) / 20) for side in (-1, 1))


def test_dask_rows_give_the_same_choices():
    dd = pytest.importorskip("dask.dataframe")
    d = random_data(0)
    split, whole = (sr.fit("y ~ a + b + f", own) for own in (dd.from_pandas(d, npartitions=2), d))
    for ask in (lambda m: m.drop1(), lambda m: m.add1("~ . + c"), lambda m: m.best_subsets()):
        pd.testing.assert_frame_equal(ask(split).to_frame(), ask(whole).to_frame())


@pytest.mark.parametrize(
    ("formula", "ask", "message"),
    [
        ("mpg ~ wt", lambda m: m.add1("~ ."), "no term to add"),
        ("mpg ~ wt", lambda m: m.add1(3), "scope takes"),
        ("mpg ~ wt", lambda m: m.add1("~ . + hpp"), "Did you mean 'hp'"),
        ("mpg ~ wt", lambda m: m.best_subsets(max_terms=0), "max_terms=0"),
        ("mpg ~ 1", lambda m: m.best_subsets(), "no terms"),
        ("mpg ~ wt:hp", lambda m: m.plot_terms(), "plot_effect"),
        ("am ~ wt", lambda m: m.boxcox(), "above zero"),
        ("mpg ~ offset(wt)", lambda m: m.boxcox(), "offset"),
    ],
)
def test_bad_input(formula, ask, message):
    with pytest.raises(sr.StatregError, match=message):
        ask(sr.fit(formula, CARS))


def test_searches_show_progress(capsys):
    model = sr.fit("mpg ~ wt + hp", CARS)
    for ask in (model.step, model.best_subsets, model.boxcox, model.drop1):
        ask(progress=True)
        assert capsys.readouterr().err
