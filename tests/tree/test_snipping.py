"""A snipped tree is a tree like any other."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import statreg as sr


@pytest.fixture
def tree(air):
    return sr.rpart("Ozone ~ Solar.R + Wind + Temp", air)


def test_the_cp_table_describes_what_is_left(tree):
    snipped = tree.snip(3)
    for row in snipped.cp_table().to_frame().itertuples():
        nodes = snipped.prune(leaves=row.nsplit + 1).nodes
        assert nodes.leaf.sum() == row.nsplit + 1
        assert nodes.deviance[nodes.leaf].sum() / nodes.deviance[1] == pytest.approx(row.rel_error)
    assert row.nsplit + 1 == snipped.nodes.leaf.sum() < tree.nodes.leaf.sum()
    assert "xerror" not in snipped.cp_table().to_frame() and "snipped at node 3" in str(snipped)
    for ask in (snipped.stability, snipped.xpred, lambda: snipped.prune(rule="1se")):
        with pytest.raises(sr.StatregError, match=r"before snip\(\)"):
            ask()


def test_it_saves_updates_and_exports(tree, air, tmp_path):
    snipped = tree.prune(cp=0.018).snip({2})
    sr.save_model(snipped, tmp_path / "tree.statreg")
    loaded = sr.load_model(tmp_path / "tree.statreg")
    assert str(loaded) == str(snipped) == str(loaded.update(data=air))
    assert str(loaded.snip(6)) == str(snipped.snip(6))
    assert snipped.update(data=air[::2]).nodes.leaf[2]
    *_, prune, snip = loaded.to_r().splitlines()
    assert "prune(model, cp = 0.018" in prune and snip == "model <- snip.rpart(model, 2)"
    with closing(sqlite3.connect(":memory:")) as database:
        air.drop(columns="month").to_sql("air", database)
        answers = pd.read_sql(f"SELECT {loaded.to_sql()} AS y FROM air", database)
    assert answers.y.tolist() == pytest.approx(snipped.predict(air).tolist())
    assert set(snipped.predict_node()) == set(snipped.nodes.index[snipped.nodes.leaf])


def test_leaves_the_root_and_absent_nodes(tree):
    assert str(tree.snip([5])) == str(tree.snip([])) == str(tree)
    root = tree.snip([1, 2])
    assert root.nodes.index.tolist() == [1] and "Lower" not in str(root)
    assert root.to_r().endswith("snip.rpart(model, 1)")
    with pytest.raises(sr.StatregError, match=r"no node 99\. The nodes that split are 1, 2, 3"):
        tree.snip([2, 99])
    with pytest.raises(sr.StatregError, match="nodes"):
        tree.snip(2.5)
