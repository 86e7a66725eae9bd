import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr
from statreg._inference import folds


def scores(data, count=4):
    return sr.fit("Ozone ~ Temp", data, weights="Day %% 7").cross_validate(count, seed=3).to_frame()


@pytest.fixture
def air():
    return sr.datasets.load("airquality")


def test_a_frame_in_memory_keeps_its_folds(air):
    used = air[air.Ozone.notna() & (air.Day % 7 > 0)]
    held = np.random.default_rng(3).permutation(len(used)) % 4 == 0
    model = sr.fit("Ozone ~ Temp", used[~held], weights="Day %% 7")
    assert_allclose(scores(air).mae[1], (model.predict(used[held]) - used.Ozone[held]).abs().mean())


@pytest.mark.parametrize("partitions", [1, 4, 9, 30])
def test_partitions_get_the_folds_of_a_frame_in_memory(air, partitions):
    pd.testing.assert_frame_equal(scores(dd.from_pandas(air, partitions), 2), scores(air, 2))


def test_long_frames_get_even_folds_in_any_partitioning(air, monkeypatch):
    monkeypatch.setattr(folds, "_RUN", 15)
    few, many = (scores(dd.from_pandas(air, partitions)) for partitions in (4, 9))
    pd.testing.assert_frame_equal(few, many)
    assert np.ptp(few.nobs) <= 1
