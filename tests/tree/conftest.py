import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg.tree import _fit
from statreg.tree._growing import threads


@pytest.fixture(params=["plain", "compiled"])
def engine(request, monkeypatch):
    """Run the test on the kernels' Python source, and on their machine code."""
    for module in (threads, _fit):
        monkeypatch.setattr(module, "worth_compiling", lambda _: request.param == "compiled")


@pytest.fixture
def iris():
    return sr.datasets.load("iris")


@pytest.fixture
def penguins():
    return sr.datasets.load("penguins")


@pytest.fixture
def cars():
    cars = sr.datasets.load("mtcars")
    gears = pd.Categorical(cars.gear.astype(int).astype(str), ordered=True)
    return cars.assign(w=np.tile([1, 2, 3, 0.5], 8), gears=gears)


@pytest.fixture
def air():
    air = sr.datasets.load("airquality")
    month = pd.Categorical(air.Month.astype(str))
    return air.assign(w=np.resize([1, 2, 0, 3, 1], 153), month=month, days=1 + air.Day / 10)


@pytest.fixture
def mixed():
    """Make rows of numbers and factors, with gaps, and a response of each kind."""

    def make(size, seed=0, gaps=0.1):
        rng = np.random.default_rng(seed)
        x, codes = rng.normal(size=(3, size)), rng.integers(0, 6, (2, size))
        y = x[0] * x[1] + np.sin(codes[0]) + 0.3 * codes[1] + 0.5 * rng.normal(size=size)
        predictors = pd.DataFrame(
            {
                "a": x[0],
                "b": x[1].round(1),
                "c": x[0] + x[2],
                "g": pd.Categorical.from_codes(codes[0], list("uvwxyz")),
                "o": pd.Categorical.from_codes(codes[1], list("fedcba"), ordered=True),
            }
        )
        return predictors.mask(rng.random(predictors.shape) < gaps).assign(
            y=y, kind=np.array(["lo", "mid", "hi"])[np.digitize(y, [0.3, 1.3])]
        )

    return make


def trial(size, per_unit):
    """The same rows as in record_more.R."""
    at = np.arange(1, size + 1)

    def draw(step):
        return at * at * step % 10007 / 10007

    x, g = np.round(40 + 30 * draw(31), 1), np.array(list("abcd"))[(4 * draw(57)).astype(int)]
    life = (0.01 + draw(101)) * np.where(x > 55, 4, 10) * np.where(g == "b", 0.5, 1)
    end = 0.5 + 12 * draw(211)
    return pd.DataFrame(
        {
            "time": np.ceil(np.minimum(life, end) * per_unit) / per_unit,
            "died": (life <= end).astype(int),
            "x": np.where(at % 17 == 0, np.nan, x),
            "z": np.round(x + 20 * draw(307)),
            "g": g,
            "w": 1 + at % 3,
            "o": at % 5 / 10,
        }
    )


@pytest.fixture
def small():
    return trial(150, 4)


@pytest.fixture
def large():
    """Over 1,000 times of events."""
    return trial(2500, 1e5)
