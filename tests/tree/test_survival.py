"""Survival trees where R has no answer: late entry, bad input, and the curves of the leaves."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

FORMULA = "Surv(time, died) ~ x + z + g"


def test_splitting_a_row_in_time_changes_no_risk(small):
    small = small.assign(start=0.0)
    halves = pd.concat(
        [small.assign(time=small.time / 2, died=0), small.assign(start=small.time / 2)]
    )
    options = {"maxdepth": 1, "xval": 0}
    whole = sr.rpart("Surv(time, died) ~ g", small, **options)
    split = sr.rpart("Surv(start, time, died) ~ g", halves, **options)
    assert split.nodes.split.equals(whole.nodes.split) and len(whole.nodes) == 3
    assert_allclose(split.nodes.value, whole.nodes.value)
    assert split.score(halves) == pytest.approx(whole.score(small))
    assert_allclose(split.survfit().at(2), whole.survfit().at(2))
    assert len(split.plot_survival().axes) == 2
    with pytest.raises(sr.StatregError, match="R's rpart fails"):
        split.to_r()


def test_times_that_differ_by_rounding_are_one(small):
    nudged = small.assign(time=np.where(small.index % 2, small.time, np.nextafter(small.time, 99)))
    assert_allclose(sr.rpart(FORMULA, nudged).nodes.value, sr.rpart(FORMULA, small).nodes.value)


@pytest.mark.parametrize("formula", [FORMULA, "cbind(time, died) ~ x + z + g"])
def test_residuals_of_rates_are_those_of_a_poisson_model(small, formula):
    tree = sr.rpart(formula, small)
    expected = small.died - tree.residuals()
    assert_allclose(tree.residuals("pearson"), tree.residuals() / np.sqrt(expected))
    deviances = (tree.residuals("deviance") ** 2).groupby(tree.predict_node()).sum()
    assert_allclose(deviances, tree.nodes.deviance[deviances.index])
    assert (np.sign(tree.residuals("deviance")) == np.sign(tree.residuals())).all()


def test_only_new_rows_get_a_log_rank_test(small):
    tree, new = sr.rpart(FORMULA, small[:90], cp=0.05), small[90:]
    with pytest.raises(sr.StatregError, match=r"survfit\(new_data\)"):
        tree.survfit().test()
    assert tree.survfit().plot().axes[0].get_title("right") == ""
    assert "chosen_groups" in [note.code for note in tree.survfit().notes]
    by_hand = sr.survfit("Surv(time, died) ~ leaf", new.assign(leaf=tree.predict_node(new)))
    assert tree.survfit(new).test().inline() == by_hand.test().inline()


def test_each_panel_shows_its_own_leaf(small):
    tree = sr.rpart(FORMULA, small, cp=0.03)
    figure, rules = tree.plot_survival(labels={"time": "Years"}), tree.rules().to_frame()
    assert figure.get_supxlabel() == "Years"
    for ax, node in zip(figure.axes, rules.value.sort_values().index, strict=True):
        assert f"Node {node}:" in ax.get_title("left")
        times, heights = next(x for x in ax.lines if x.get_label() == f"Node {node}").get_data()
        own = sr.survfit("Surv(time, died) ~ 1", small[tree.predict_node() == node])
        assert_allclose(heights, own.at(times).estimate)
    bushy = sr.rpart(FORMULA, small, cp=0, minsplit=4, xval=0)
    with pytest.raises(sr.StatregError, match=r"prune\(leaves=16\)"):
        bushy.plot_survival()
    assert 1 < len(bushy.prune(leaves=16).plot_survival().axes) <= 16


def test_partial_dependence_is_the_average_prediction(small):
    tree = sr.rpart(FORMULA, small)
    ax = tree.plot_effect("x").axes[0]
    x, risks = ax.lines[0].get_data()
    assert ax.get_ylabel() == "Relative risk" and risks[-1] > risks[0]
    assert_allclose(risks[[0, -1]], [tree.predict(small.assign(x=at)).mean() for at in x[[0, -1]]])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("Surv(time - 0.25, died) ~ x", {}, "not above zero"),
        ("Surv(time, time, died) ~ x", {}, "not above the start"),
        ("Surv(time, died == 7) ~ x", {}, "no event"),
        ("time ~ x", {"method": "exp"}, r"Surv\(time, event\)"),
        ("Surv(time, died) ~ x", {"method": "poisson"}, 'Use method="exp"'),
        ("z ~ Surv(time, died)", {}, "before the ~"),
    ],
)
def test_refusals(small, formula, options, words):
    with pytest.raises(sr.StatregError, match=words):
        sr.rpart(formula, small, **options)


def test_rows_without_time_can_be_left_out(small):
    tree = sr.rpart("Surv(time - 0.25, died) ~ g", small, subset="time > 0.25")
    assert tree.nobs == (small.time > 0.25).sum()


def test_other_trees_have_no_curves(iris):
    with pytest.raises(sr.StatregError, match="need a survival tree"):
        sr.rpart("Species ~ .", iris).plot_survival()


def test_partitions_are_refused_and_predicted(small):
    parts = pytest.importorskip("dask.dataframe").from_pandas(small, npartitions=3)
    with pytest.raises(sr.DataError, match=r"\.compute\(\)"):
        sr.rpart(FORMULA, parts)
    tree = sr.rpart(FORMULA, parts.compute())
    assert_allclose(tree.predict(parts).compute(), tree.predict(small))
