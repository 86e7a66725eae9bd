from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def trial():
    """18 people at 6 sites, in three tasks at four times, with some rows lost."""
    return pd.read_csv(Path(__file__).with_name("trial.csv"))
