"""Two-stage least squares, against its textbook formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def statistic(result):
    return result.to_frame().statistic.iloc[-1]


@pytest.mark.parametrize("controls", ["x", "0 + x", "x * kind + product"])
def test_weighted_estimates_and_tests_follow_the_formulas(panel, controls):
    model = sr.fit(f"y ~ {controls} + offset(w) | price ~ tax + cost", panel, weights="w")
    first = sr.fit(f"price ~ {controls} + tax + cost", panel, weights="w")
    roots = np.sqrt(panel.w.to_numpy())[:, None]
    x, z = model.model_matrix().to_numpy() * roots, first.model_matrix().to_numpy() * roots
    y, projection = (panel.y - panel.w).to_numpy() * roots[:, 0], z @ np.linalg.pinv(z)
    bread = np.linalg.inv(x.T @ projection @ x)
    coef = bread @ x.T @ projection @ y
    left = y - x @ coef
    assert_allclose(model.coef, coef)
    assert_allclose(model.residuals("pearson"), left, atol=1e-10)
    assert_allclose(model.vcov(), bread * (left @ left) / (len(y) - len(coef)), atol=1e-12)
    scores = projection @ x * left[:, None]
    assert_allclose(model.with_vcov("HC0").vcov(), bread @ scores.T @ scores @ bread, atol=1e-12)
    tests = model.diagnose().to_frame().statistic
    assert tests["weak_instruments"] == pytest.approx(statistic(first.test(["tax", "cost"])))
    assert tests["sargan"] == pytest.approx(len(y) * left @ projection @ left / (left @ left))
    panel["v"] = first.residuals()
    control = sr.fit(f"y ~ {controls} + price + v + offset(w)", panel, weights="w")
    assert tests["wu_hausman"] == pytest.approx(statistic(control.test("v")))
    assert model.crosscheck().agrees


def test_absorbing_equals_dummies_among_the_controls(panel):
    model = sr.fit("y ~ x | firm + year | price + price:x ~ tax * cost + tax:x", panel, vcov="HC1")
    dummies = model.update(". ~ . + firm + factor(year) | 0")
    assert_allclose(model.tidy(), dummies.tidy().loc[model.coef.index], rtol=1e-7)
    assert_allclose(model.predict(panel.drop(columns=["tax", "cost"])), dummies.fitted)
    assert_allclose(model.diagnose().to_frame(), dummies.diagnose().to_frame(), rtol=1e-6)
    assert model.with_vcov(cluster=["firm", "year"]).crosscheck().agrees


def test_first_stages_share_the_rows_and_errors(panel):
    panel.loc[:10, "y"] = np.nan
    panel["dear"] = np.where(panel.price > 0, "yes", "no")
    model = sr.fit("y ~ x | firm | dear ~ tax + kind", panel, cluster="firm")
    (name, stage), rows = *model.first_stage().items(), panel[11:]
    expected = sr.fit('I(dear == "yes") ~ x + tax + kind | firm', rows, cluster="firm")
    assert name == "dearyes"
    assert_allclose(stage.tidy(), expected.tidy())
    weak = model.diagnose().to_frame().loc["weak_instruments"]
    assert_allclose(weak, stage.test(["tax", "kindb", "kindc"]).to_frame().iloc[0, 1:])


def test_a_weak_first_stage_warns(panel):
    with pytest.warns(sr.StatregWarning, match="instruments are weak: the first-stage F for price"):
        sr.fit("y ~ x | price ~ kind", panel)
    assert sr.fit("y ~ x | price ~ tax", panel).notes == ()


def test_instruments_that_move_two_variables_alike_are_weak(panel):
    panel["fee"] = 2 * panel.price + np.random.default_rng(1).normal(size=len(panel))
    with pytest.warns(sr.StatregWarning, match="net of the other endogenous"):
        model = sr.fit("y ~ x | price + fee ~ tax + cost", panel)
    assert all(statistic(m.test(["tax", "cost"])) > 50 for m in model.first_stage().values())
    net = [
        panel.assign(left=sr.fit(f"{one} ~ x | {other} ~ tax + cost", panel).residuals())
        for one, other in (("price", "fee"), ("fee", "price"))
    ]
    by_hand = [2 * statistic(sr.fit("left ~ x + tax + cost", d).test(["tax", "cost"])) for d in net]
    assert model.diagnose().to_frame().statistic["weak_instruments"] == pytest.approx(min(by_hand))


def test_wu_hausman_counts_only_what_the_instruments_leave_free(panel):
    panel["rest"] = panel.cost - panel.price
    model = sr.fit("y ~ x | price + rest ~ tax + cost", panel)
    same = sr.fit("y ~ x + cost | price ~ tax", panel)
    assert_allclose(*(m.diagnose().to_frame().loc["wu_hausman"] for m in (model, same)))
    exact = sr.fit("y ~ x | price ~ I(2 * price)", panel)
    assert np.isnan(exact.diagnose().to_frame().statistic["wu_hausman"])


def test_an_invalid_instrument_is_told_by_sargan(panel):
    model = sr.fit("I(y + cost) ~ x | price ~ tax + cost", panel)
    assert [note.code for note in model.diagnose().notes] == ["instruments_disagree"]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x | price + cost ~ tax", "too few instruments: 1 for 2"),
        ("y ~ x | kind ~ tax", "too few instruments: 1 for 2"),
        ("y ~ x | firm | price ~ founded", "0 for 1.*founded adds nothing"),
        ("y ~ x | price ~ I(2 * x)", r"I\(2 \* x\) adds nothing"),
        ("y ~ x | firm | founded ~ tax", "founded is constant, or does not vary"),
        ("y ~ x | I(2 * x) ~ tax", "not identified"),
    ],
)
def test_a_model_that_is_not_identified_is_an_error(panel, formula, words):
    with pytest.raises(sr.DataError, match=words):
        sr.fit(formula, panel)


def test_idle_instruments_and_aliased_controls_change_nothing(panel):
    with pytest.warns(sr.StatregWarning, match="instrument founded adds nothing"):
        model = sr.fit("y ~ x + I(-x) + region | firm | price ~ founded + tax + cost", panel)
    plain = sr.fit("y ~ x | firm | price ~ tax + cost", panel)
    assert_allclose(model.tidy().dropna(), plain.tidy(), rtol=1e-8)
    assert_allclose(model.diagnose().to_frame(), plain.diagnose().to_frame(), rtol=1e-7)


def test_terms_get_wald_tests_and_nothing_rests_on_sums_of_squares(panel):
    model = sr.fit("y ~ x + kind | price ~ tax", panel)
    tests = model.anova(type=2).to_frame().statistic
    assert tests["kind"] == pytest.approx(statistic(model.test(["kindb", "kindc"])))
    assert "RSS" not in str(model.test("x")) and np.isnan(model.aic)
    smaller = model.update(". ~ . - kind")
    for ask in (
        model.anova,
        model.step,
        model.drop1,
        model.best_subsets,
        model.influence,
        lambda: sr.anova(smaller, model),
    ):
        with pytest.raises(sr.StatregError, match=r"(?i)two-stage least squares"):
            ask()
    assert "instrumented by tax" in sr.report(model).to_markdown()
