"""Notes and refusals, and that each remedy works."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    row = np.arange(200)
    g, (level, slope, between) = row // 10, rng.normal(size=(3, 20))
    x, noise, e = rng.normal(size=(3, 200))
    y = level[g] + (1 + slope[g]) * x + e
    counts = rng.poisson(np.exp(2 + level[g] / 2 + noise))
    columns = {"row": row, "g": g, "x": x, "y": y, "noise": noise, "between": between[g]}
    f = np.array(list("abcd"))[row % 4]
    # Centred within groups, so that the groups' variance is estimated as zero.
    flat = noise - pd.Series(noise).groupby(g).transform("mean")
    return pd.DataFrame(columns).assign(f=f, three=row % 3, counts=counts, flat=flat)


def notes(model):
    return dict(model.notes)


def test_a_sound_model_has_no_notes_whatever_its_units(data):
    with warnings.catch_warnings(action="error"):
        plain = sr.lmer("y ~ x + (x | g)", data)
        huge = sr.lmer("y ~ x + (x | g)", data.assign(x=data.x * 1e7 + 1e9, y=data.y * 1e-9))
    assert not plain.notes and not huge.notes
    columns = ["statistic", "df"]
    assert_allclose(huge.tidy().loc["x", columns], plain.tidy().loc["x", columns], rtol=1e-6)
    assert_allclose(huge.fitted * 1e9, plain.fitted, atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "cause", "simpler"),
    [
        ("flat ~ x + (1 | g)", r"variance of \(Intercept\) .* g is zero", "flat ~ x"),
        (
            "I(between * x + between + flat) ~ x + (x | g)",
            r"correlation of \(Intercept\) and x .* is \+1",
            "~ x + (1 | g) + (0 + x | g)",
        ),
        ("I(between + flat) ~ (f | g)", "vary in only", "~ 1 + (1 | g) + (1 | g:f)"),
    ],
)
def test_a_singular_fit_names_its_bound_and_a_simpler_formula(data, formula, cause, simpler):
    model = sr.lmer(formula, data)
    message = notes(model)["singular_fit"]
    assert re.search(cause, message)
    function, advised, outcome = re.search(
        r"With (\w+)\(\), the formula (.*) (is simpler|gives the same)", message
    ).groups()
    assert advised.endswith(simpler)
    other = getattr(sr, function)(advised, data)
    assert other.df_residual > model.df_residual
    if outcome == "gives the same":
        assert_allclose(other.tidy().iloc[:, :4], model.tidy().iloc[:, :4], rtol=1e-6, atol=1e-9)
        assert not model.random_effects().estimate.any()


@pytest.mark.parametrize(
    ("formula", "code", "mended"),
    [
        ("y ~ x + (1 | g) + (1 | three)", "few_groups", "y ~ x + factor(three) + (1 | g)"),
        ("y ~ x + (1 | g) + (1 | row)", "group_per_row", "y ~ x + (1 | g)"),
        ("y ~ between + (between | g)", "slope_between_groups", "y ~ between + (1 | g)"),
        ("y ~ factor(g) + (1 | g)", "groups_also_fixed", "y ~ (1 | g)"),
        ("y ~ x + (1 | g) + (x | g)", "variances_confounded", "y ~ x + (x | g)"),
        ("between ~ x + (1 | g)", "perfect_fit", "y ~ x + (1 | g)"),
    ],
)
def test_a_model_that_was_not_meant_warns(data, formula, code, mended):
    with pytest.warns(sr.StatregWarning):
        assert code in notes(sr.lmer(formula, data))
    assert not sr.lmer(mended, data).notes


def test_a_group_for_every_row_leaves_the_fixed_effects_as_they_are(data):
    with_rows, without = (sr.lmer(f"y ~ x + (1 | g){r}", data) for r in (" + (1 | row)", ""))
    assert_allclose(with_rows.tidy(), without.tidy(), rtol=1e-4)


def test_a_term_for_rows_takes_up_overdispersion(data):
    assert "overdispersion" in notes(sr.glmer("counts ~ x + (1 | g)", data, family="poisson"))
    with warnings.catch_warnings(action="error"):
        mended = sr.glmer("counts ~ x + (1 | g) + (1 | row)", data, family="poisson")
    assert list(notes(mended)) == ["group_per_row"]


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("y > 0 ~ y + (1 | g)", "separation"),
        ("between > 0 ~ x + (1 | g)", "groups_decide_outcome"),
        ("y > 0 ~ x + (1 | row)", "group_per_row"),
    ],
)
def test_events_that_cannot_be_modelled_warn(data, formula, code):
    with pytest.warns(sr.StatregWarning):
        assert code in notes(sr.glmer(formula, data, family="binomial"))


def test_aliased_columns_are_left_out_of_both_parts(data):
    model = sr.lmer("y ~ x + I(2 * x) + (x + I(2 * x) | g)", data)
    assert [code for code, _ in model.notes] == ["aliased", "aliased"]
    assert_allclose(model.tidy().dropna(), sr.lmer("y ~ x + (x | g)", data).tidy(), rtol=1e-6)


def test_rows_of_weight_zero_do_not_count(data):
    weighted = sr.lmer("y ~ x + (x | g)", data, weights="(row >= 13) * (1 + three)")
    fewer = sr.lmer("y ~ x + (x | g)", data[13:], weights="1 + three")
    assert_allclose(weighted.glance(), fewer.glance(), rtol=1e-5)
    assert_allclose(weighted.tidy(), fewer.tidy(), rtol=1e-4)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x", "no random term"),
        ("y ~ x | g", "in parentheses"),
        ("y ~ x + (1 | gg)", "no column 'gg'"),
        ("y ~ x + (0 | g)", "Nothing varies"),
        ("y ~ x + (x | 1)", "after the bar"),
        ("y ~ (x || g) + (1 | g)", r"\(1 \| g\) twice"),
        ("y ~ x + (1 | I(g > 99))", "only the group"),
        ("y ~ x + (0 + I(0 * x) | g)", "zero in every row"),
        ("x ~ I(2 * x) + (1 | g)", "No variance is left"),
    ],
)
def test_refusals(data, formula, words):
    with pytest.raises(sr.StatregError, match=words):
        sr.lmer(formula, data)


def test_refusals_of_other_families(data):
    with pytest.raises(sr.StatregError, match=r"use lmer\(\)"):
        sr.glmer("y ~ (1 | g)", data, family="gaussian")
    with pytest.raises(sr.DataError, match="whole counts"):
        sr.glmer("abs(y) ~ (1 | g)", data, family="poisson")


def test_more_variances_than_rows_are_refused(data):
    few = data.assign(level=(data.row % 10).astype(str)).head(50)
    with pytest.raises(sr.DataError, match="55 variances and correlations, which 50 rows"):
        sr.lmer("y ~ x + (level | g)", few)
    few = data.head(24).assign(level=list("uvwxyz") * 4)
    with pytest.raises(sr.DataError, match="21 variances and correlations, which 24 rows"):
        sr.glmer("y > 0 ~ x + (level | g)", few, family="binomial")


def test_an_offset_that_the_usual_link_cannot_bear(data):
    with pytest.raises(sr.DataError, match="any offset is on the link's scale"):
        sr.glmer("y > 0 ~ x + offset(1e6 * noise) + (1 | g)", data, family="binomial")


def test_a_large_crossing_is_refused():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 20_000, (2, 100_000))
    with pytest.raises(sr.DataError, match="cross so much"):
        sr.lmer("y ~ (1 | a) + (1 | b)", {"a": a, "b": b, "y": rng.normal(size=len(a))})


def test_the_formula_for_error_strata_gives_the_classical_f_tests():
    """In a balanced split plot, each F is a ratio of mean squares of an ordinary ANOVA."""
    rng = np.random.default_rng(1)
    row = np.arange(72)
    data = pd.DataFrame({"id": row // 6, "phase": row // 2 % 3, "arm": row // 6 % 2}).astype(str)
    data["y"] = 2 * rng.normal(size=12)[row // 6] + rng.normal(size=36)[row // 2] + rng.random(72)
    with pytest.raises(sr.FormulaError) as refusal:
        sr.fit("y ~ arm * phase + Error(id/phase)", data)
    advised = re.search("the formula (.*) and call", str(refusal.value))[1]
    ours = sr.lmer(advised, data).anova().to_frame()
    table = sr.fit("y ~ arm * phase + id + id:phase", data).anova().to_frame()
    squares = table.sum_sq / table.df
    errors = ["id", "phase:id", "phase:id"]
    assert_allclose(ours.statistic, squares[ours.index].to_numpy() / squares[errors], rtol=1e-5)
    assert_allclose(ours.df_denominator, table.df[errors], rtol=1e-5)
