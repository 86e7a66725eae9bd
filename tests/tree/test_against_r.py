"""Trees against R's printouts and figures, as record_trees.R and record_more.R wrote them."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statreg as sr
from statreg.tree._growing.folds import draw_folds

CASES = json.loads(Path(__file__).with_name("trees.json").read_text("utf-8"))
MORE = json.loads(Path(__file__).with_name("more.json").read_text("utf-8"))


def assert_printed(result, lines):
    """R's lines must stand in one piece. The call before them and the notes after are ours."""
    ours = [line.rstrip() for line in str(result).splitlines() if line.strip()]
    theirs = [line.rstrip() for line in lines if line.strip()]
    start = ours.index(theirs[0]) if theirs else 0
    assert ours[start : start + len(theirs)] == theirs


def grown(arguments, data):
    return eval(
        f"grow({arguments})", {"grow": lambda text, **options: sr.rpart(text, data, **options)}
    )


@pytest.mark.parametrize("arguments", CASES)
def test_agrees_with_r(arguments, engine, request):
    r = CASES[arguments]
    data = request.getfixturevalue(r["data"])
    tree = grown(arguments, data)
    assert_printed(tree, r["print"])
    assert_printed(tree.cp_table(), r["printcp"])
    assert_printed(tree.summary(), r["summary"])
    assert_printed(tree.prune(cp=0.06), r["pruned"])
    assert_allclose(tree.cp_table().to_frame().iloc[:, : len(r["table"][0])], r["table"], rtol=1e-9)
    assert tree.importance.to_dict() == pytest.approx(r["importance"], rel=1e-9)
    new = data.mask(np.add.outer(np.arange(len(data)), np.arange(data.shape[1])) % 3 == 1)[:30]
    predicted = (tree.predict_proba if tree.method == "class" else tree.predict)(new)
    assert_allclose(np.ravel(predicted), np.ravel(r["predicted"]), rtol=1e-9)


@pytest.mark.parametrize("arguments", MORE["cases"])
def test_survival_snipping_and_residuals_agree_with_r(arguments, request):
    r = MORE["cases"][arguments]
    tree = grown(arguments, request.getfixturevalue(r["data"]))
    assert_printed(tree, r["print"])
    assert_printed(tree.cp_table(), r["printcp"])
    assert_printed(tree.summary(), r["summary"])
    assert_allclose(tree.cp_table().to_frame().iloc[:, :3], r["table"], rtol=1e-9)
    assert_printed(tree.snip(r["snip"]), r["snipped"])
    assert_printed(tree.snip(r["snip"]).prune(cp=0.025), r["then_pruned"])
    for kind, expected in r["residuals"].items():
        assert_allclose(tree.residuals(kind)[:25], expected, rtol=1e-9)
    held_out = tree.xpred()[:25]
    assert_allclose(held_out.columns, r["cps"], rtol=1e-6)
    if tree.method == "class":
        held_out = held_out.apply(lambda column: column.cat.codes + 1)
    assert_allclose(held_out, r["xpred"], rtol=1e-9)


def test_leaf_curves_and_concordance_agree_with_r(small):
    tree, r = sr.rpart("Surv(time, died) ~ x + z + g", small, cp=0.03), MORE["leaves"]
    for name in ("estimate", "conf_low", "at_risk"):
        assert_allclose(tree.survfit().at(1)[name], r[name], rtol=1e-9)
    assert tree.score(small) == pytest.approx(r["concordance"])
    scores = sr.evaluate(tree, data=small).to_frame()
    assert scores.loc["concordance"].tolist() == pytest.approx([r["concordance"], 0.5])


def test_iris(iris):
    tree = sr.rpart("Species ~ .", iris)
    assert tree.nodes.split[[2, 6]].tolist() == ["Petal.Length< 2.45", "Petal.Width< 1.75"]
    assert (tree.predict(iris) != iris.Species).sum() == 6


def test_folds_are_those_of_set_seed():
    """R: set.seed(42); sample(rep(1:10, length.out = 12))"""
    assert (draw_folds(12, 10, 42) + 1).tolist() == [1, 5, 2, 9, 2, 4, 8, 6, 10, 3, 1, 7]
