"""The same tree from Python and from machine code, on any number of threads."""

import _thread
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import statreg as sr
from statreg.tree._growing import grower, threads
from statreg.tree._growing.kernels.engine import _fingerprint
from statreg.tree._growing.kernels.layout import STOP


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


def test_compiled_code_is_found_in_the_folder_that_numba_is_given(tmp_path):
    def would_load():
        code = (
            "from statreg.tree._growing.kernels import engine; print(engine.worth_compiling(1e6))"
        )
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment).strip()

    assert would_load() == b"False"
    (folder,) = tmp_path.iterdir()
    (folder / f"grow_{_fingerprint()}.nbi").touch()
    assert would_load() == b"True"


def test_the_sort_is_stable_with_gaps_last():
    rng = np.random.default_rng(0)
    values = [0.0, -0.0, np.nan, 1.0, np.nextafter(1, 2), -1.0, np.nextafter(-1, 0), 1e300, 5e-324]
    column = rng.choice(values, 5000)
    assert np.array_equal(grower.sorted_rows(column), np.argsort(column, kind="stable"))


@pytest.fixture
def hearing_ctrl_c():
    """A shell starts its background jobs deaf to Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_tells_the_running_kernels_to_stop(mixed, monkeypatch, hearing_ctrl_c):
    stopped, grow = threading.Event(), grower.Grower.grow

    def interrupted(self, chosen, share, signals):
        if chosen is None:
            _thread.interrupt_main()
            for _ in range(6000):
                if signals[STOP] or stopped.wait(0.01):
                    break
            with pytest.raises(InterruptedError):
                grow(self, chosen, share, signals)
            stopped.set()
        return grow(self, chosen, share, signals)

    monkeypatch.setattr(grower.Grower, "grow", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sr.rpart("y ~ a + b + c", mixed(50_000))
    assert stopped.wait(60)


def test_progress_shows_only_when_wanted(iris, capsys):
    sr.rpart("Species ~ .", iris)
    assert capsys.readouterr() == ("", "")
    sr.rpart("Species ~ .", iris, progress=True)
    out, err = capsys.readouterr()
    assert not out and "Growing trees" in err
