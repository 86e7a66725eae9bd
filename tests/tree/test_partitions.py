"""A tree on a Dask frame is the tree in memory, whatever the partitions."""

import os

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._cli import main
from statreg.tree._growing.partitioned import folds, forest

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

PREDICTORS = "a + b + c + g + o"


@pytest.fixture
def rows(mixed):
    """With gaps, and few enough distinct values."""
    rng, data = np.random.default_rng(1), mixed(3_000).round({"a": 2, "c": 1})
    data["b"] = data.b.fillna(0)
    data.loc[5, "a"] = np.inf
    return data.assign(
        y=data.y.mask(data.index == 7),
        w=rng.choice([0, 0.75, 1, 2.5], len(data)),
        time=rng.uniform(1, 3, len(data)),
        events=rng.poisson(np.exp(data.y / 2)),
        high=(data.y > 1) * 1,
        fold=rng.choice(list("pqr"), len(data)),
    )


def parted(rows, count=3):
    return dd.from_pandas(rows, npartitions=count)


def assert_same(one, other):
    assert str(one.summary()) == str(other.summary())
    pd.testing.assert_frame_equal(one.nodes, other.nodes, rtol=1e-9)
    pd.testing.assert_frame_equal(one.cp_table().to_frame(), other.cp_table().to_frame(), rtol=1e-9)
    assert one.notes == other.notes


@pytest.mark.parametrize(
    "response, options",
    [
        ("y", {}),
        ("I(y + 1e4)", {"weights": "w", "usesurrogate": 1, "surrogatestyle": 1}),
        ("y", {"subset": "time > 1.5", "cost": {"b": 2}, "maxdepth": 3, "usesurrogate": 0}),
        ("kind", {"prior": [0.2, 0.3, 0.5], "loss": [[0, 1, 2], [3, 0, 1], [1, 1, 0]]}),
        ("high", {"method": "class", "split": "information", "weights": "w"}),
        ("factor(high)", {"maxsurrogate": 0}),
        ("high", {"pruning": "optimal"}),
        ("cbind(time, events)", {"weights": "w", "shrink": 0.5}),
    ],
)
def test_few_values_give_the_tree_in_memory(rows, response, options):
    formula, options = f"{response} ~ {PREDICTORS}", {"xval": 3, "seed": 4} | options
    tree, exact = (sr.rpart(formula, data, **options) for data in (parted(rows), rows))
    assert len(tree.nodes) > 3
    assert_same(tree, exact)
    pd.testing.assert_series_equal(tree.predict(rows), exact.predict(rows))


def test_wide_levels_take_more_passes_and_change_nothing(rows, monkeypatch):
    monkeypatch.setattr(forest, "_PIECE_BYTES", 150_000)
    formula = f"y ~ {PREDICTORS}"
    assert_same(sr.rpart(formula, parted(rows, 2), xval=2), sr.rpart(formula, rows, xval=2))


def test_fold_labels_are_a_column_or_an_array(rows):
    def table(data, xval):
        return sr.rpart("y ~ b + g", data, xval=xval, maxdepth=2).cp_table().to_frame()

    expected = table(rows, rows.fold.to_numpy())
    for data, xval in [(rows, "fold"), (parted(rows), "fold"), (parted(rows), rows.fold)]:
        pd.testing.assert_frame_equal(table(data, xval), expected)
    gaps = rows.assign(fold=rows.fold.mask(rows.index == 9))
    for data, xval, cause in [(gaps, "fold", "none missing"), (rows, "fould", "names no column")]:
        for frame in (data, parted(data)):
            with pytest.raises(sr.StatregError, match=cause):
                table(frame, xval)


def test_many_values_are_cut_at_quantiles_whatever_the_partitions(mixed, monkeypatch):
    monkeypatch.setattr(folds, "_RUN", 7_000)
    rows, new, formula = mixed(50_000, gaps=0), mixed(20_000, 1, gaps=0), f"y ~ {PREDICTORS}"
    tree, exact = (sr.rpart(formula, data, xval=2) for data in (parted(rows, 2), rows))
    (note,) = tree.notes
    assert note.code == "quantile_cuts" and "a and c" in note.message
    assert tree.score(new) == pytest.approx(exact.score(new), abs=0.005)
    counts = tree.predict_node(rows).value_counts()
    assert counts.to_dict() == tree.nodes.n[tree.nodes.leaf].to_dict()
    uneven = dd.concat([parted(rows[:1], 1), parted(rows[:0], 1), parted(rows[1:], 3)])
    assert_same(sr.rpart(formula, uneven, xval=2), tree)


def test_a_value_that_many_rows_share_is_parted_from_the_next():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=20_000) * (rng.random(20_000) < 0.5)
    rows = pd.DataFrame({"x": x, "y": x > 0})
    tree = sr.rpart("y ~ x", parted(rows), xval=0, method="class")
    assert tree.score(rows) == 1


def test_the_result_is_an_ordinary_tree_that_predicts_lazily(rows, tmp_path):
    formula, frame, calls = f"kind ~ {PREDICTORS}", parted(rows), []
    tree, exact = (sr.rpart(formula, data, xval=2).prune(leaves=4) for data in (frame, rows))
    assert str(tree) == str(exact) and tree.to_sql() == exact.to_sql()
    assert str(tree.confusion()) == str(exact.confusion())
    assert tree.score(rows) == exact.score(rows)
    sr.save_model(tree, tmp_path / "tree.statreg")
    assert str(sr.load_model(tmp_path / "tree.statreg")) == str(exact)
    sr.report(tree).save(tmp_path / "tree.html")
    counted = frame.map_partitions(lambda part: calls.append(1) or part, meta=frame._meta)
    for member in ("predict", "predict_proba", "predict_node"):
        calls.clear()
        lazy = getattr(tree, member)(counted)
        assert not calls
        assert lazy.compute().equals(getattr(exact, member)(rows))
    with pytest.raises(sr.StatregError, match=r"compute\(\)"):
        tree.stability()


def test_the_command_takes_a_folder(rows, tmp_path, capsys):
    table = rows[["y", "a", "b"]].replace(np.inf, 0)
    parted(table).to_parquet(tmp_path / "parts", write_index=False)
    table.to_parquet(tmp_path / "whole.parquet")
    printed = []
    for name in ("parts", "whole.parquet"):
        assert not main(["tree", "y ~ .", str(tmp_path / name), "--xval", "2"])
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and "xerror" in printed[0]


def test_a_lost_worker_changes_nothing(rows, tmp_path):
    distributed, rows = pytest.importorskip("distributed"), rows[["y", "a", "b"]][:900]

    def load(number):
        with (tmp_path / "loads").open("a") as log:
            print(number, file=log)
        if number == 2 and (tmp_path / "loads").read_text().count("2") == 7:
            (tmp_path / "lost").touch()
            os._exit(1)  # while the tree grows
        return rows.iloc[number * 300 : (number + 1) * 300]

    frame = dd.from_delayed([dask.delayed(load)(n) for n in range(3)], meta=rows.iloc[:0])
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster):
        tree = sr.rpart("y ~ a + b", frame, xval=2, maxdepth=3)
    assert (tmp_path / "lost").exists()
    assert_same(tree, sr.rpart("y ~ a + b", rows, xval=2, maxdepth=3))
