import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def panel():
    """40 firms over 8 years, with a price that shares the noise of sales, and two instruments."""
    random = np.random.default_rng(0)
    firm, year = np.indices((40, 8)).reshape(2, -1)
    effect = random.normal(size=40)[firm] / 2 + random.normal(size=8)[year] / 4
    x, tax, cost, noise, shock = random.normal(size=(5, len(firm)))
    x, price = x + effect, tax + cost / 2 + noise + shock
    return pd.DataFrame(
        {
            **{"firm": [f"f{n}" for n in firm], "year": 2000 + year, "region": firm % 5},
            **{"x": x, "tax": tax, "cost": cost, "price": price},
            "kind": random.choice(list("abc"), len(firm)),
            "product": random.choice(list("abcdefghijk"), len(firm)),
            "founded": random.integers(1950, 1999, 40)[firm],
            "w": random.integers(1, 5, len(firm)),
            "y": x - price + effect + noise,
            "count": random.poisson(np.exp(1 + x / 3 + effect)),
            "event": (x / 2 + random.logistic(size=len(firm)) > 0) * 1,
            "amount": random.gamma(20, (5 + np.tanh(x)) / 20),
        }
    )
