"""A tree's pictures and rules, as their reader sees them."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import statreg as sr


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.findobj(Text))


def boxes(figure):
    return figure.axes[0].patches


@pytest.fixture(scope="module")
def large():
    x = np.random.default_rng(0).normal(size=60)
    return sr.rpart("y ~ x", {"x": x, "y": x}, cp=0, minsplit=2, minbucket=1, xval=0)


def test_depth_chooses_how_much_is_drawn(large):
    tree = large.prune(leaves=46)
    depths = np.log2(tree.nodes.index).astype(int)
    assert len(boxes(tree.plot())) < len(depths)
    for depth in (0, 2, 30):
        assert len(boxes(tree.plot(depth=depth))) == (depths <= depth).sum()
    with pytest.raises(sr.StatregError, match="depth"):
        tree.plot(depth=-1)


def test_a_depth_too_great_names_one_that_fits(large, monkeypatch):
    monkeypatch.setattr("statreg.tree._pictures.diagram._MOST_ASKED", 8)
    with pytest.raises(sr.StatregError, match="depth=") as error:
        large.plot(depth=30)
    depth = int(re.search(r"depth=(\d+)", str(error.value))[1])
    assert len(boxes(large.plot(depth=depth))) == 15


def test_counts_are_those_of_the_leaves(iris):
    tree = sr.rpart("Species ~ .", iris)
    texts = [text.get_text() for text in tree.plot(counts=True).axes[0].texts]
    for _, row in pd.crosstab(tree.predict_node(iris), iris.Species).iterrows():
        assert "  ".join(map(str, row)) in texts
        assert f"{row.sum()} rows ({row.sum() / 150:.0%})" in texts


@pytest.mark.parametrize("count", [3, 10, 14])
def test_each_class_has_its_own_colour(count):
    x = np.repeat(np.arange(count), 25)
    tree = sr.rpart("y ~ x", {"x": x, "y": [f"c{k}" for k in x]}, xval=0)
    leaves = np.array(boxes(tree.plot()))[tree.nodes.leaf]
    assert len({box.get_facecolor() for box in leaves}) == count


def test_colours_of_ones_own(iris, cars):
    tree = sr.rpart("Species ~ .", iris)
    for colors in (["red", "blue", "k"], {"setosa": "red"}):
        assert boxes(tree.plot(colors=colors))[1].get_facecolor() == (1, 0.5, 0.5, 1)
        points = tree.plot_partition(colors=colors).axes[0].collections
        assert any(tuple(own.get_facecolor()[:1, :3].flat) == to_rgb("red") for own in points)
    means = sr.rpart("mpg ~ wt", cars)
    highest = boxes(means.plot(colors=["blue", "red"]))[means.nodes.value.argmax()]
    assert highest.get_facecolor() == (1, 0.5, 0.5, 1)
    for colors, message in (
        (["red"], "1 for 3 classes"),
        ({"setosa": "rouge"}, "'rouge' is no colour"),
        ({"rose": "red"}, "'rose', which is no class"),
    ):
        with pytest.raises(sr.StatregError, match=message):
            tree.plot(colors=colors)


def test_labels_reach_every_picture_and_the_rules(cars):
    cars = cars.assign(heavy=cars.wt > 3.2)
    cars.attrs["labels"] = {"mpg": "Economy", "cyl": "Cylinders"}
    tree = sr.rpart("mpg ~ factor(cyl) + heavy", cars, minsplit=4, cp=0)
    labels = {"heavy": "Over $\\bad{$", "cyl4": "four"}
    figures = [
        tree.plot(labels=labels),
        tree.plot_partition("factor(cyl)", "heavy", labels=labels),
        tree.plot_importance(labels=labels),
    ]
    shown = [*map(words, figures), str(tree.rules(labels=labels))]
    for text in shown:
        assert "Cylinders" in text and "Over $\\bad{$" in text
        assert not re.search(r"factor|cyl\b|mpg|heavy|TRUE", text)
    assert all(word in shown[at] for at in (0, 1, 3) for word in ("Economy", "four", "Yes"))
    for figure in figures:
        figure.savefig(io.BytesIO())
    assert tree.rules(labels=labels).to_frame().rule.str.contains("factor(cyl)", regex=False).all()


def test_two_columns_with_one_label_keep_their_own_conditions(iris):
    labels = {"Petal.Length": "Petal", "Petal.Width": "Petal"}
    rules = str(sr.rpart("Species ~ .", iris).rules(labels=labels))
    assert "Petal (Petal.Length) >= 2.45 and Petal (Petal.Width) < 1.75" in rules


def test_many_misclassified_rows_are_hollow_and_have_no_rings():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(800, 2)), columns=["a", "b"])
    data["y"] = np.where(data.a + data.b + rng.normal(size=800) > 0, "up", "down")
    tree = sr.rpart("y ~ a + b", data)
    points = tree.plot_partition("a", "b").axes[0].collections[2:]
    assert sum(len(own.get_offsets()) for own in points) == 800
    hollow = [own for own in points if (own.get_facecolor() == 1).all()]
    assert sum(len(own.get_offsets()) for own in hollow) == (tree.predict() != data.y).sum()


def test_the_cp_plot_is_filled_by_the_errors_to_choose_among():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    tree = sr.rpart("y ~ x", {"x": x, "y": 0.3 * x + rng.normal(size=2000)}, cp=0.002)
    table, (bottom, top) = tree.cp_table().to_frame(), tree.plot_cp().axes[0].get_ylim()
    low, high = (table.xerror - table.xstd).min(), (table.xerror + table.xstd).max()
    assert bottom < low < high < top and high - low > 0.6 * (top - bottom)


def test_large_and_tiny_numbers_are_written_in_full():
    data = {"x": np.arange(40) * 1e-9, "y": np.repeat([250_000.0, 1_500_000.0], 20)}
    texts = {text.get_text() for text in sr.rpart("y ~ x", data).plot().axes[0].texts}
    assert {"250,000", "1,500,000", "< 0.0000000195"} <= texts


def test_the_partition_places_rows_by_their_own_classes_and_not_by_their_words():
    cars = sr.datasets.load("mtcars").assign(frugal=lambda d: d.mpg > 20)
    for response in ("frugal", "I(mpg > 20)"):
        tree = sr.rpart(f"{response} ~ wt + hp", cars, method="class")
        figure = tree.plot_partition("wt", "hp")
        counts = [len(own.get_offsets()) for own in figure.axes[0].collections]
        assert counts[-5:-1] == [1, 17, 0, 14]  # each class, misclassified and then not
