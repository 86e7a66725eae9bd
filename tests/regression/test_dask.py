"""A Dask frame gives the fit in memory, on threads and on a cluster of two processes."""

import os
import warnings
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import statreg as sr

ROWS = 3000
MODELS = [
    ("y ~ x + g", {}),
    ("y ~ scale(x) * factor(k) + poly(z, 2) + offset(z)", {"weights": "w", "subset": "z < 0.9"}),
    ("y ~ x + I(2 * x) + I(x + z / 1e4)", {"vcov": "HC3"}),
    ("y ~ x + z", {"vcov": "HAC", "lags": 4}),
    ("y ~ x + g", {"cluster": ["firm", "year"]}),
    ("y > 1 ~ x + g", {"family": "binomial"}),
    ("k ~ x + offset(z)", {"family": "quasipoisson", "cluster": "firm"}),
]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x, z = rng.normal(50, 2, ROWS), rng.random(ROWS)
    g = rng.choice(["b", "c"], ROWS)
    g[-40:] = "a"  # the reference level, in the last partition alone
    frame = {
        "y": (x - 50) / 2 + z + (g == "a") + rng.normal(size=ROWS),
        "x": np.where(rng.random(ROWS) < 0.02, np.nan, x),
        "z": z,
        "g": g,
        "k": rng.integers(0, 3, ROWS),
        "w": rng.integers(0, 4, ROWS),
        "firm": rng.integers(0, 40, ROWS),
        "year": np.arange(ROWS) // 100,
    }
    return pd.DataFrame(frame)


def partitioned(rows):
    """Uneven partitions, of which the first and a later one are empty."""
    ends = [0, 0, 700, 701, 701, 2000, ROWS]
    pieces = [rows.iloc[start:stop] for start, stop in pairwise(ends)]
    return dd.from_delayed(list(map(dask.delayed, pieces)), meta=rows.iloc[:0])


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as running,
        Client(running, set_as_default=False) as client,
    ):
        yield client


def fitted(formula, data, options):
    return (sr.glm if "family" in options else sr.fit)(formula, data, **options)


def assert_same(model, reference):
    pd.testing.assert_frame_equal(model.tidy(), reference.tidy(), rtol=1e-9, atol=1e-12)
    pd.testing.assert_series_equal(model.glance(), reference.glance(), rtol=1e-9, atol=1e-12)
    assert model.notes == reference.notes


@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_on_threads(rows, formula, options):
    assert_same(fitted(formula, partitioned(rows), options), fitted(formula, rows, options))


def test_on_a_cluster(rows, cluster):
    for formula, options in MODELS[1], MODELS[4], MODELS[5]:
        with dask.config.set(scheduler=cluster):
            assert_same(fitted(formula, partitioned(rows), options), fitted(formula, rows, options))


def test_a_lost_worker_changes_nothing(rows, cluster, tmp_path):
    def load(number):
        with (tmp_path / "loads").open("a") as log:
            print(number, file=log)
        if number == 3 and (tmp_path / "loads").read_text().count("3") == 2:
            (tmp_path / "lost").touch()
            os._exit(1)  # in the second pass over the rows
        return rows.iloc[number * 500 : (number + 1) * 500]

    frame = dd.from_delayed([dask.delayed(load)(n) for n in range(6)], meta=rows.iloc[:0])
    # Not through dask.config: a client in there keeps old versions from starting a new worker.
    with Client(cluster.scheduler.address):
        model = sr.fit("y ~ x + z", frame, vcov="HC1")
        assert (tmp_path / "lost").exists()
        assert_same(model, sr.fit("y ~ x + z", rows, vcov="HC1"))
    cluster.wait_for_workers(2, timeout=60)


def test_prediction_is_lazy(rows):
    model, calls = sr.fit("y ~ poly(z, 2) + x + g", rows), []

    def counted(part):
        calls.append(len(part))
        return part

    frame = partitioned(rows)
    lazy = model.predict(frame.map_partitions(counted, meta=frame._meta))
    assert isinstance(lazy, dd.Series) and not calls
    pd.testing.assert_series_equal(lazy.compute(), model.predict(rows))


def test_the_summary_owns_up_to_approximate_quartiles(rows):
    rows = pd.concat([rows.assign(y=rows.y + shift / 1e3) for shift in range(4)], ignore_index=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error", sr.StatregWarning)
        ours, exact = (str(sr.fit("y ~ x", d).summary()) for d in (dd.from_pandas(rows, 6), rows))
    assert "approximate" in ours and "approximate" not in exact
    assert ours.split("Coefficients")[1] == exact.split("Coefficients")[1]
    quartiles = [[float(x) for x in text.split("Max")[1].split()[:5]] for text in (ours, exact)]
    np.testing.assert_allclose(*quartiles, atol=0.005)


@pytest.mark.parametrize(
    "call",
    [
        lambda d: sr.fit("y ~ ns(z, df = 3)", d),
        lambda d: sr.rpart("y ~ x", d, xval=0).fitted,
        lambda d: sr.fit("y ~ x", d).residuals(),
        lambda d: sr.fit("y ~ x", d).model_matrix(),
    ],
)
def test_what_needs_all_rows_says_what_to_do(rows, call):
    with pytest.raises(sr.StatregError, match=r"compute\(\)|knots"):
        call(partitioned(rows))
