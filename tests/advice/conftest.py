import warnings

import numpy as np
import pandas as pd
import pytest

import statreg as sr


@pytest.fixture
def d():
    rng, row = np.random.default_rng(0), np.arange(120)
    x, z = rng.uniform(1, 9, 120), rng.normal(size=120)
    g = np.array(list("abc"))[row % 3]
    columns = {
        "x": x,
        "z": z,
        "y": np.exp(1 + x / 5 + rng.normal(size=120) / 5),
        "g": g,
        "n": rng.poisson(1.5, 120),
        "won": rng.binomial(1, 0.5, 120),
        "gap": np.where(row % 7, z, np.nan),
        "void": np.nan,
        "one": 1.0,
        "same": "s",
        "id": [f"p{at}" for at in row],
        "serial": row,
        "sloppy": np.where(row % 2, g, np.char.upper(g)),
        "code": pd.Categorical((row % 3 + 2) * 2),
        "unused": pd.Categorical(g, list("abcd")),
        "size": pd.Categorical(g, ordered=True),
        "digits": (row % 4).astype(str),
        "day": pd.date_range("2020-01-01", periods=120),
        "at": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=120), "s"),
        "dmy": pd.date_range("2020-01-01", periods=120).strftime("%d/%m/%Y"),
        "a b": z,
        "2x": z,
        "unit": row // 6,
        "tax": x + rng.normal(size=120),
    }
    return pd.DataFrame(columns)


@pytest.fixture
def follow():
    """Check that a call names a remedy, and that with the remedy nothing complains any more."""

    def said(call):
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                result = call()
            except sr.StatregError as error:
                return str(error), ""
        notes = (note.message for note in getattr(result, "notes", ()))
        raised = (str(w.message) for w in caught if w.category is sr.StatregWarning)
        return " ".join(raised), " ".join(notes)

    def check(broken, words, mended):
        assert words in " ".join(said(broken))
        complaints, notes = said(mended)
        assert not complaints and words not in notes

    return check
