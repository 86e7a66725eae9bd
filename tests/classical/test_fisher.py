import itertools
import math

import numpy as np
import pytest
from scipy.stats.contingency import odds_ratio

import statreg as sr
from statreg._classical.fisher import exact_p_value, simulated_p_value


def by_brute_force(counts):
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)

    def arrangements(table):
        return math.factorial(rows.sum()) // math.prod(map(math.factorial, table.ravel()))

    cells = list(itertools.product(*(range(total + 1) for total in columns)))
    choices = [[row for row in cells if sum(row) == total] for total in rows[:-1]]
    tables = (
        np.vstack([top, columns - np.sum(top, axis=0)]) for top in itertools.product(*choices)
    )
    ways = [arrangements(table) for table in tables if table.min() >= 0]
    return sum(way for way in ways if way <= arrangements(counts)) / sum(ways)


@pytest.mark.parametrize("shape", [(2, 3), (3, 2), (2, 7), (3, 3), (3, 5), (4, 3)])
def test_enumeration_agrees_with_brute_force(shape):
    counts = np.random.default_rng(shape).integers(0, 3, shape) + np.eye(*shape, dtype=int)
    assert exact_p_value(counts) == pytest.approx(by_brute_force(counts), rel=1e-10)


@pytest.mark.parametrize(
    "cells", [(5, 0, 0, 5), (0, 5, 5, 1), (7, 3, 2, 9), (900, 2000, 1100, 2100)]
)
@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_the_odds_ratio_agrees_with_scipy(cells, alternative):
    table = sr.crosstab("~ a + b", {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, weights=list(cells))
    row = table.test("fisher", alternative=alternative).to_frame().iloc[0]
    theirs = odds_ratio(np.reshape(cells, (2, 2)))
    expected = [theirs.statistic, *theirs.confidence_interval(alternative=alternative)]
    np.testing.assert_allclose(row[["estimate", "conf_low", "conf_high"]], expected, rtol=1e-6)


def test_simulation_agrees_with_enumeration():
    counts = np.array([[12, 5, 9], [4, 11, 8], [7, 7, 3]])
    assert simulated_p_value(counts, 0) == pytest.approx(exact_p_value(counts), abs=0.003)


def test_a_large_table_is_simulated_with_a_seed_and_says_so(monkeypatch):
    monkeypatch.setattr("statreg._classical.fisher._MOST_WORK", 1_000)
    table = sr.crosstab("~ gear + carb", sr.datasets.load("mtcars"))
    first, again, other = (table.test("fisher", seed=seed) for seed in (1, 1, 2))
    assert str(first) == str(again) and not first.to_frame().equals(other.to_frame())
    assert [note.code for note in first.notes] == ["simulated"]
    assert "seed=1" in str(first) and "simulated" in first.to_markdown()
