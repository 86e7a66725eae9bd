"""The same tree from Python and from machine code, on any number of threads."""

import _thread
import signal
import threading

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg.tree._growing import grower, scans, threads
from statreg.tree._growing.kernels import engine as kernels_engine


def best_gain(x, y, least):
    """Try every cut."""
    sides = (x < cut for cut in np.unique(x))
    return max(
        len(y) * y.var() - left.sum() * y[left].var() - (~left).sum() * y[~left].var()
        for left in sides
        if min(left.sum(), (~left).sum()) >= least
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_split_is_the_best_of_all_cuts(mixed, engine, seed):
    data = mixed(90, seed, gaps=0)
    risk = sr.rpart("y ~ a + b + c", data, maxdepth=1, cp=0, xval=0).nodes.deviance
    gains = [best_gain(data[name].to_numpy(), data.y.to_numpy(), 7) for name in "abc"]
    assert risk[1] - risk[2] - risk[3] == pytest.approx(max(gains))


@pytest.mark.parametrize("response", ["y", "kind"])
def test_engine_and_threads_change_nothing(mixed, monkeypatch, response):
    def summary(size, compiled, n_jobs):
        monkeypatch.setattr(threads, "worth_compiling", lambda _: compiled)
        formula = f"{response} ~ a + b + c + g + o"
        return str(sr.rpart(formula, mixed(size), cp=0.002, xval=4, n_jobs=n_jobs).summary())

    assert summary(300, False, 1) == summary(300, True, 1)
    assert summary(20_000, True, 1) == summary(20_000, True, 3)


@pytest.mark.parametrize("response", ["y", "kind"])
def test_threads_that_share_one_tree_change_nothing(mixed, monkeypatch, response):
    monkeypatch.setattr(threads, "_STEPS_WORTH_THREADS", 0)
    monkeypatch.setattr(threads, "_ROWS_WORTH_A_THREAD", 100)
    data = mixed(8_000).assign(w=np.arange(8_000) % 4)

    def summary(n_jobs):
        formula = f"{response} ~ a + b + c + g + o"
        return str(sr.rpart(formula, data, weights="w", cp=3e-4, xval=0, n_jobs=n_jobs).summary())

    assert summary(3) == summary(1)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("response", ["y", "kind"])
def test_ceilings_from_bins_change_nothing(mixed, monkeypatch, response, gaps):
    data = mixed(8_000, gaps=gaps)
    data.loc[data.a.nlargest(8).index, "y"] += 40  # the best cut lies deep inside the last bin

    def summary():
        return str(sr.rpart(f"{response} ~ a + b + c + g + o", data, cp=2e-4, xval=3).summary())

    kept = summary()
    monkeypatch.setattr(scans, "_ROWS_IN_CACHE", 0)
    assert summary() == kept


@pytest.mark.parametrize("first, second", [("g", "h"), ("h", "g"), ("x", "g"), ("g", "x")])
def test_the_first_of_tied_predictors_wins_with_a_note(first, second):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = rng.permutation(60) % 6
        data = pd.DataFrame({"x": x, "g": np.where(x < 3, "a", "b"), "h": x.astype(str)})
        data["y"] = rng.normal(size=60) + 9 * (x < 3)
        tree = sr.rpart(f"y ~ {first} + {second}", data, cp=0.5, xval=0)
        assert tree.nodes.variable[1] == first
        (note,) = tree.notes
        assert note.code == "tied_splits" and f"{second} splits exactly as well" in note.message


@pytest.fixture
def compiled_kernels(monkeypatch):
    """The names of the kernels that ran as machine code."""
    names, dispatcher = set(), kernels_engine._dispatcher
    monkeypatch.setattr(
        kernels_engine,
        "_dispatcher",
        lambda kernel: names.add(kernel.__name__) or dispatcher(kernel),
    )
    return names


def test_a_small_tree_compiles_nothing_whatever_ran_before(mixed, iris, compiled_kernels):
    sr.rpart("y ~ a + b + c", mixed(50_000))
    compiled_kernels.clear()
    sr.rpart("Species ~ .", iris).predict(iris)
    assert not compiled_kernels


def test_a_tree_compiles_only_the_steps_that_it_takes(mixed, compiled_kernels):
    sr.rpart("y ~ a + b + c", mixed(20_000, gaps=0))
    assert "cut_by_means" in compiled_kernels
    assert not compiled_kernels & {"cut_by_tallies", "tally_levels", "place_the_rest"}


def test_the_sort_is_stable_with_gaps_last():
    rng = np.random.default_rng(0)
    values = [0.0, -0.0, np.nan, 1.0, np.nextafter(1, 2), -1.0, np.nextafter(-1, 0), 1e300, 5e-324]
    column = rng.choice(values, 5000)
    order, has_ties = grower.stable_order(column)
    assert np.array_equal(order, np.argsort(column, kind="stable")) and has_ties
    assert not grower.stable_order(np.array([np.nan, np.nextafter(1, 2), 1.0, np.nan]))[1]


@pytest.fixture
def hearing_ctrl_c():
    """A shell starts its background jobs deaf to Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_the_growing_trees(mixed, monkeypatch, hearing_ctrl_c):
    heard, stopped, grow = threading.Event(), threading.Event(), grower.Grower.grow

    def interrupted(self, chosen, share):
        if chosen is None:
            _thread.interrupt_main()
            heard.wait(60)
            with pytest.raises(InterruptedError):
                grow(self, chosen, share)
            stopped.set()
        return grow(self, chosen, share)

    monkeypatch.setattr(grower.Grower, "grow", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sr.rpart("y ~ a + b + c", mixed(50_000))
    heard.set()
    assert stopped.wait(60)


def test_progress_shows_only_when_wanted(iris, capsys):
    sr.rpart("Species ~ .", iris)
    assert capsys.readouterr() == ("", "")
    sr.rpart("Species ~ .", iris, progress=True)
    out, err = capsys.readouterr()
    assert not out and "Growing trees" in err
