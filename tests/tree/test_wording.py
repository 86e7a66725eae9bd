"""What a tree tells its reader is what it does."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._cli import main


def notes(tree):
    return {note.code: note.message for note in tree.notes}


def stump(values):
    return sr.rpart("y ~ x", {"x": np.repeat(values, 10), "y": np.repeat([0, 5], 10)}, xval=0)


def test_the_picture_shows_the_whole_cut():
    texts = [text.get_text() for text in stump([1525, 1528]).plot().axes[0].texts]
    assert {"< 1526.5", "≥ 1526.5"} <= set(texts)
    assert {"≤ 0.3", "> 0.3"} <= {
        text.get_text() for text in stump([0.2, 0.4]).plot().axes[0].texts
    }


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("start", "decimals"), [(1, 1), (-9, 2), (15251, 0), (15251, 3), (10**12 + 1, 0)]
)
def test_a_shown_cut_routes_every_value_of_the_precision(start, decimals, kind):
    if kind is np.float32 and start > 1e6:
        start = 10**5 + 1
    recorded = (start + np.arange(9)) / 10**decimals
    held = recorded.astype(kind)
    for low, high in [(0, 1), (0, 2), (1, 3), (0, 3), (2, 8), (1, 7), (4, 6)]:
        tree = stump(held[[low, high]])
        is_low = (tree.predict_node({"x": held}) == 2).tolist()
        rule = tree.rules().to_frame().rule[2]
        assert [eval(rule, {"x": x}) for x in recorded] == is_low, rule


def test_merged_rules_route_unseen_values():
    rng = np.random.default_rng(1)
    x = rng.choice(np.arange(0, 4000, 2), 300) / 10
    tree = sr.rpart("y ~ x", {"x": x, "y": np.sin(x / 15)}, cp=0.001, xval=0)
    grid = pd.DataFrame({"x": np.arange(4000) / 10})
    rules, leaves = tree.rules().to_frame().rule, tree.predict_node(grid)
    assert any(re.search(r"< x |x <= ", rule) for rule in rules)
    assert all(grid.eval(rule).equals(leaves == node) for node, rule in rules.items())


def test_the_rules_name_what_decides_for_missing_values(iris):
    tree = sr.rpart("Species ~ .", iris, maxdepth=1)
    sentence = re.search(r"Without Petal.Length, (.*?branch)", " ".join(str(tree.rules()).split()))[
        1
    ]
    row = iris[:1].assign(**{"Petal.Length": np.nan})
    names = re.findall(r"by ([\w.]+)", sentence)
    assert len(names) == 3
    for name in names:
        assert tree.paths(row).decided_by[0] == f"surrogate {name}"
        row[name] = np.nan
    assert tree.predict_node(row).item() == tree.nodes.n[[2, 3]].idxmax()
    stuck = sr.rpart("Species ~ .", iris, maxdepth=1, usesurrogate=0)
    assert "Without Petal.Length, a row stops" in str(stuck.rules())


def test_priors_and_losses_are_told(penguins):
    formula, data = "sex ~ body_mass", penguins.dropna()
    assert not {"prior", "loss"} & set(notes(sr.rpart(formula, data)))
    assert "reweighted" in notes(sr.rpart(formula, data, prior=[0.8, 0.2]))["prior"]
    tree = sr.rpart(formula, data, loss=[[0, 4], [1, 0]])
    assert "least costly" in notes(tree)["loss"]
    shares = (data.sex == "male").groupby(tree.predict_node()).mean()
    assert tree.nodes.probability_male[shares.index].tolist() == pytest.approx(shares.tolist())
    assert f"Cost by the loss matrix: {tree.residuals().sum():g}," in str(tree.confusion())


@pytest.mark.parametrize("option", ["prior", "loss"])
def test_the_advice_for_a_rare_class_gives_a_tree(option):
    at = np.arange(600)
    data = {"x": at // 100, "y": np.where((at >= 400) & (at % 7 == 0), "fraud", "fine")}
    message = notes(sr.rpart("y ~ x", data))["root_only"]
    assert "fraud is rare (4.7%)" in message
    value = json.loads(re.search(rf"{option}=(\[.*?\])(?:, or|\.)", message)[1])
    assert "fraud" in set(sr.rpart("y ~ x", data, **{option: value}).fitted)


def test_pruning_says_when_no_subtree_has_that_size(air):
    tree = sr.rpart("y ~ x", {"x": np.arange(100), "y": np.repeat([0, 5, 0, 5, 0], 20)})
    sizes = (tree.cp_table().to_frame().nsplit + 1).tolist()
    assert 4 not in sizes and 5 in sizes
    pruned = tree.prune(leaves=4)
    assert f"has 4 leaves, so this one has {pruned.nodes.leaf.sum()}. The next has 5." in str(
        pruned
    )
    assert "no larger one" in str(tree.prune(leaves=9))
    assert "other_size" not in notes(tree.prune(leaves=5)) | notes(pruned.prune(leaves=1))


def test_the_command_line_gives_probabilities(iris, tmp_path, capsys):
    iris.to_csv(tmp_path / "iris.csv", index=False)
    main(["tree", "Species ~ .", str(tmp_path / "iris.csv"), "--format", "json"])
    leaf = json.loads(capsys.readouterr().out)["nodes"][3]
    assert (leaf["node"], leaf["probability_versicolor"]) == (6, pytest.approx(49 / 54))
