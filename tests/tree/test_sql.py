"""to_sql() predicts as predict() does, in SQLite and in DuckDB."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import statreg as sr


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def answers(expression, data):
    rows = data.astype(object).where(data.notna(), None).to_numpy().tolist()
    kinds = ("DOUBLE" if dtype.kind in "fiu" else "TEXT" for dtype in data.dtypes)
    columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in zip(data, kinds, strict=True))
    for library in (sqlite3, duckdb):
        with closing(library.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE rows ({columns})")
            database.executemany(
                f"INSERT INTO rows VALUES ({', '.join('?' * data.shape[1])})", rows
            )
            yield [row[0] for row in database.execute(f"SELECT {expression} FROM rows").fetchall()]


def assert_same_predictions(tree, data):
    expected = tree.predict(data, unseen="missing").tolist()
    for answer in answers(tree.to_sql(), data):
        assert answer == (expected if tree.method == "class" else pytest.approx(expected, 1e-14))


@pytest.mark.parametrize("response", ["y", "kind"])
@pytest.mark.parametrize(
    "options", [{}, {"usesurrogate": 0}, {"usesurrogate": 1, "maxsurrogate": 1}]
)
def test_missing_values_and_unseen_levels(mixed, response, options):
    formula = f"{response} ~ a + b + c + g + o"
    tree = sr.rpart(formula, mixed(300), cp=0.001, minsplit=8, xval=0, **options)
    new = mixed(150, seed=1, gaps=0.4)
    assert_same_predictions(tree, new.assign(g=new.g.astype(object).replace("u", "new")))


def test_names_and_levels_stay_text():
    levels = ["it's", '"; DROP TABLE rows; --', "100%", "back\\slash", "몸"]
    data = pd.DataFrame({'a "b"': levels * 12, "select": np.arange(60.0) % 7})
    data["y"] = np.where(data['a "b"'].isin(levels[:2]) & (data["select"] < 5), "o'clock", "=1")
    tree = sr.rpart("y ~ .", data, minsplit=4)
    assert tree.score(data) == 1
    assert_same_predictions(tree, data)


@pytest.mark.parametrize(
    "terms", ["log(hp) + I(wt^2)", "factor(cyl) + I(hp / gear)", "I(wt > 3) + abs(qsec - 18)"]
)
def test_expressions(cars, terms):
    assert_same_predictions(sr.rpart(f"mpg ~ {terms}", cars, minsplit=4, cp=0), cars)


def test_a_deep_tree_and_a_root(cars):
    data = pd.DataFrame({"x": np.arange(31.0), "y": 4.0 ** np.arange(31)})
    assert_same_predictions(sr.rpart("y ~ x", data, minsplit=2, cp=0), data)
    assert_same_predictions(sr.rpart("mpg ~ wt", cars, cp=1), cars)


def test_a_predictor_without_sql_is_named(cars):
    with pytest.raises(sr.StatregError, match=r"ns\(wt, 3\)"):
        sr.rpart("mpg ~ ns(wt, 3)", cars).to_sql()


def test_probabilities_and_nodes(mixed):
    tree = sr.rpart("kind ~ a + b + c + g + o", mixed(300), cp=0.001, xval=0)
    new = mixed(80, seed=1, gaps=0.4)
    for name, expected in tree.predict_proba(new).items():
        for answer in answers(tree.to_sql(probability_of=name), new):
            assert answer == pytest.approx(expected.tolist(), 1e-14)
    for answer in answers(tree.to_sql(node=True), new):
        assert answer == tree.predict_node(new).tolist()
    with pytest.raises(sr.StatregError, match="is not a class"):
        tree.to_sql(probability_of="none")


def test_without_surrogates_only_incomplete_rows_differ(mixed):
    tree = sr.rpart("y ~ a + b + c + g", mixed(300), cp=0.001, xval=0)
    new, short = mixed(80, seed=1).dropna(), tree.to_sql(node=True, surrogates=False)
    assert len(short) < len(tree.to_sql(node=True)) / 2
    for answer in answers(short, new):
        assert answer == tree.predict_node(new).tolist()


def test_logarithms_use_what_postgresql_has(cars):
    tree = sr.rpart("mpg ~ log2(hp)", cars)
    assert "LOG2" not in tree.to_sql()
    assert_same_predictions(tree, cars)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_zoned_times(zone):
    times = pd.date_range("2024-03-09", periods=90, freq="h", tz=zone)
    data = pd.DataFrame({"time": times, "y": np.arange(90) // 30})
    tree = sr.rpart("y ~ time", data)
    query = f"SELECT {tree.to_sql()} FROM data"
    with closing(sqlite3.connect(":memory:")) as database:
        data.to_sql("data", database)
        for rows in (database.execute(query).fetchall(), duckdb.sql(query).fetchall()):
            assert [row[0] for row in rows] == data.y.tolist()


def test_a_cut_in_the_repeated_hour_is_refused():
    times = pd.date_range("2024-11-03 00:30", periods=40, freq="3min", tz="America/New_York")
    with pytest.raises(sr.StatregError, match="clock shows twice"):
        sr.rpart("y ~ time", {"time": times, "y": np.arange(40) // 20}).to_sql()
