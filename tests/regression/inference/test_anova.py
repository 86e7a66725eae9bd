import numpy as np
import pandas as pd
import pytest

import statreg as sr


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_the_type_is_in_view_in_every_format(cars, kind):
    for model in (sr.fit("mpg ~ wt", cars), sr.glm("am ~ wt", cars, family="binomial")):
        table = model.anova(type=kind)
        for text in (str(table), table.to_markdown(), table.to_html(), table.to_latex()):
            assert f"Type {'I' * kind} tests" in text
        assert list(table.to_frame().index) == ["wt", "Residuals"]


def test_type_one_says_that_it_stays_classical_and_the_others_name_their_errors(cars):
    model = sr.fit("mpg ~ wt + hp", cars, vcov="HC3")
    assert "classical" in str(model.anova())
    for table in (model.anova(type=2), model.anova(type=3), model.test("wt")):
        assert "Standard errors: HC3" in str(table)
        assert table.to_frame().p_value.iloc[0] == pytest.approx(model.tidy().p_value["wt"])


def test_clustered_tests_have_the_summarys_degrees_of_freedom(air):
    model = sr.glm("Ozone ~ Wind + Temp", air, family="poisson", cluster="Day")
    expected = model.tidy().p_value[["Wind", "Temp"]]
    np.testing.assert_allclose(model.anova(type=2).to_frame().p_value[:2], expected)
    smaller = model.update(". ~ . - Temp")
    assert sr.anova(smaller, model).to_frame().p_value.iloc[1] == pytest.approx(expected["Temp"])


def test_a_test_that_too_few_clusters_cannot_give_is_blank_and_explained(cars):
    with pytest.warns(sr.StatregWarning, match="too few"):
        table = sr.fit("mpg ~ factor(carb)", cars, cluster="gear").anova(type=2)
    assert table.to_frame().p_value.isna().all()
    assert "too few clusters" in str(table)


@pytest.mark.parametrize("scheme", ["treatment", "helmert", "poly"])
def test_type_three_does_not_depend_on_the_coding(cars, scheme):
    coded = sr.fit("mpg ~ factor(cyl) * C(factor(am), sum)", cars, contrasts={"cyl": "sum"})
    model = sr.fit("mpg ~ factor(cyl) * I(am == 1)", cars, contrasts={"cyl": scheme})
    np.testing.assert_allclose(model.anova(type=3).to_frame(), coded.anova(type=3).to_frame())


@pytest.mark.parametrize(("x", "y"), [(1e300, 1), (1e-300, 1), (1, 1e300), (1, 1e-300)])
def test_units_change_no_test(cars, x, y):
    def statistics(data):
        model = sr.fit("mpg ~ wt * factor(am) + twice", data)
        results = [model.anova(type=kind) for kind in (1, 2, 3)]
        results += [model.test(["wt = 0", "factor(am)1 = 0"]), model.pairwise("am")]
        results += [sr.anova(sr.fit(f"mpg ~ {term}", data), model) for term in ("wt", "I(-wt)")]
        return np.concatenate([result.to_frame().statistic for result in results])

    scaled = cars.assign(wt=cars.wt * x, twice=cars.twice * x, mpg=cars.mpg * y)
    np.testing.assert_allclose(statistics(scaled), statistics(cars), rtol=1e-9)


def test_a_large_offset_changes_no_test(cars):
    def statistics(origin):
        data = cars.assign(time=np.arange(32.0) + origin)
        model = sr.fit("mpg ~ time + wt + twice + hp", data, vcov="HC1")
        smaller = sr.fit("mpg ~ time", data), sr.fit("mpg ~ I(time + 1) + I(wt - hp)", data)
        results = model.anova(type=2), *(sr.anova(other, model) for other in smaller)
        return np.concatenate([result.to_frame().statistic for result in results])

    np.testing.assert_allclose(statistics(1.7e9), statistics(0), rtol=1e-9)


def test_a_submodel_that_the_link_forbids_leaves_the_other_tests(cars):
    table = sr.glm("mpg ~ 0 + wt + hp", cars, family="gamma").anova()
    assert table.to_frame().p_value.isna().tolist() == [True, False, True]
    assert "fit failed" in str(table)


def test_an_exact_fit_has_no_tests(cars):
    with pytest.warns(sr.StatregWarning):
        model = sr.fit("mpg ~ wt + hp", cars.iloc[[0, 2, 4]])
    for table in (model.anova(), model.anova(type=2), model.test("wt")):
        assert table.to_frame().p_value.isna().all()
        assert "no residual degrees of freedom" in str(table)


def test_an_unknown_type_is_refused(cars):
    with pytest.raises(sr.StatregError, match="choices are 1, 2, 3"):
        sr.fit("mpg ~ wt", cars).anova(type="II")


@pytest.mark.parametrize(
    "other",
    [
        lambda air: air,
        lambda air: air.sample(frac=1, random_state=0),
        lambda air: air.dropna(subset="Ozone"),
    ],
)
def test_models_on_different_rows_are_refitted_in_either_order(air, other):
    small, large = sr.fit("Ozone ~ Wind", other(air)), sr.fit("Ozone ~ Wind + Solar.R", air)
    expected = sr.anova(sr.fit("Ozone ~ Wind", air.dropna()), large)
    table = sr.anova(large, small)
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame())
    assert str(table) == str(sr.anova(small, large))
    assert "refitted here on the 111 rows" in str(table)
    assert "refitted" not in str(expected)


def test_equally_many_but_different_rows_are_noticed():
    data = pd.DataFrame({"y": [1, 0, 0, 1, 3, 2, 5], "x": [3, 1, 4, 1, 5, 9, 2]}, index=[0] * 7)
    row = np.arange(7)
    table = sr.anova(sr.fit("y ~ 1", data, subset=row != 1), sr.fit("y ~ x", data, subset=row != 2))
    assert table.to_frame().df_residual.tolist() == [4, 3]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda d: sr.fit("mpg ~ hp + disp", d), "not nested.*for wt"),
        (lambda d: sr.fit("mpg ~ hp", d), "not nested"),
        (lambda d: sr.fit("mpg ~ 0 + wt + hp + disp", d), r"not nested.*\(Intercept\)"),
        (lambda d: sr.fit("mpg ~ wt + hp + offset(qsec)", d), "not nested.*offset"),
        (lambda d: sr.fit("mpg ~ wt + hp", d.assign(wt=d.qsec)), "not nested"),
        (lambda d: sr.fit("log(mpg) ~ wt + hp", d), "differ in their response"),
        (lambda d: sr.fit("mpg ~ wt + hp", d, weights="carb"), "differ in their weights"),
        (lambda d: sr.glm("mpg ~ wt + hp", d, family="gamma"), "different kinds"),
        (lambda d: sr.fit("mpg ~ wt + hp", d.reset_index()[1:]), "no row in common"),
        (lambda d: "mpg ~ wt + hp", "two or more models"),
    ],
)
def test_models_that_cannot_be_compared_are_refused(cars, other, message):
    with pytest.raises(sr.StatregError, match=message):
        sr.anova(sr.fit("mpg ~ wt", cars), other(cars))


def test_a_comparison_says_whose_errors_it_uses(cars):
    small, large = sr.fit("mpg ~ wt", cars), sr.fit("mpg ~ wt + hp", cars)
    assert "Standard errors: HC2" in str(sr.anova(small, large.with_vcov("HC2")))
    assert "tests are classical" in str(sr.anova(small.with_vcov("HC2"), large))
    with pytest.raises(sr.StatregError, match="different standard errors"):
        sr.anova(small, large, sr.fit("mpg ~ wt * hp", cars, vcov="HC2"))


def test_a_robust_comparison_is_the_test_of_the_same_restriction(cars):
    large = sr.fit("mpg ~ wt + qsec + drat", cars, vcov="HC3", weights="w")
    small = sr.fit("mpg ~ I(wt + qsec) + offset(2 * drat)", cars, weights="w")
    expected = large.test(["wt = qsec", "drat = 2"]).to_frame().statistic.iloc[0]
    assert sr.anova(small, large).to_frame().statistic.iloc[1] == pytest.approx(expected)
