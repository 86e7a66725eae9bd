"""The projection, the count of effects and the dropping of rows, against dense dummies."""

import numpy as np
import pytest

from statreg import DataError
from statreg._lstsq import Dense, Design, Problem
from statreg._models.panel.numerics import projection, redundancy, sparse_systems
from statreg._models.panel.numerics.dropping import drop_perfect_fits, tally
from statreg._models.panel.numerics.groups import Groups, rows_in
from statreg._models.panel.numerics.solution import PanelDesign
from statreg._models.panel.numerics.within import solve_within
from statreg._parts import InMemory


def groups_of(*factors):
    codes = [np.unique(factor, return_inverse=True)[1] for factor in factors]
    return Groups.of(codes, tuple(int(own.max()) + 1 for own in codes))


def random_groups(random, rows):
    """Crossed, nested, interacted and disconnected factors."""
    island = random.integers(random.integers(1, 4), size=rows)
    factors = [island * 100 + random.integers(random.integers(2, 40), size=rows)]
    for _ in range(random.integers(4)):
        fresh = random.integers(random.integers(1, 15), size=rows)
        kinds = [fresh, fresh + 100 * island, factors[-1] // 3, factors[-1] % 3 * 100 + fresh]
        factors.append(kinds[random.integers(4)])
    return groups_of(*factors)


def solved(groups, columns, response, weights=None, threads=1):
    width = len(columns) + 1
    plain = Design(len(response), width, True, (Dense(range(1, width), (columns,)),), (), threads)
    design = PanelDesign.of(plain, groups, plain)
    problem = InMemory(Problem(design, response, weights))
    solution = solve_within(problem, len(response), 1e-7)
    return solution, solution.predict(design)


def chain(workers, firms, random):
    """Workers who seldom move, and then to a neighbouring firm."""
    steps = (random.random((workers, 6)) < 0.05) * random.choice([-1, 1], (workers, 6))
    firm = (random.integers(firms, size=(workers, 1)) + steps.cumsum(axis=1)).clip(0, firms)
    return groups_of(np.arange(workers).repeat(6), firm.ravel(), np.tile(np.arange(6), workers))


@pytest.mark.parametrize("seed", range(60))
def test_slopes_fitted_values_and_rank_are_those_of_dummies(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(200, 500))
    groups = random_groups(random, rows)
    dummies = groups.dummies().toarray()
    columns = random.normal(size=(3, rows)) + random.normal(size=(3, dummies.shape[1])) @ dummies.T
    response = columns.sum(axis=0) + random.normal(size=rows)
    weights = np.exp(random.normal(size=rows) * (seed % 4))
    solution, fitted = solved(groups, columns, response, weights)
    whole, roots = np.hstack([columns.T, dummies]), np.sqrt(weights)
    coef = np.linalg.lstsq(whole * roots[:, None], response * roots, rcond=1e-11)[0]
    np.testing.assert_allclose(solution.coef[1:], coef[:3], rtol=1e-9)
    np.testing.assert_allclose(fitted * roots, whole @ coef * roots, atol=1e-6)
    assert redundancy.redundancy(groups).rank == np.linalg.matrix_rank(dummies)


@pytest.mark.parametrize("seed", range(40))
def test_slack_shows_which_new_rows_have_a_prediction(seed):
    random = np.random.default_rng(seed)
    groups = random_groups(random, 60)
    new = Groups.of([random.integers(size, size=50) for size in groups.sizes], groups.sizes)
    known, asked = groups.dummies().toarray(), new.dummies().toarray()
    in_span = np.abs(asked - asked @ np.linalg.pinv(known, 1e-10) @ known).max(axis=1) < 1e-8
    found = redundancy.redundancy(groups)
    assert found.rank == np.linalg.matrix_rank(known)
    assert ((np.abs(new.spread(found.slack)) < 1e-8) == in_span).all()


def test_rank_is_an_upper_bound_where_levels_are_too_many_to_count(monkeypatch):
    monkeypatch.setattr(redundancy, "MOST_COUNTED", 0)
    for seed in range(30):
        groups = random_groups(np.random.default_rng(seed), 200)
        found = redundancy.redundancy(groups)
        assert found.rank >= np.linalg.matrix_rank(groups.dummies().toarray())
        assert np.abs(groups.spread(found.slack)).max() < 1e-12


@pytest.mark.parametrize("most_fill", [projection._MOST_FILL, 0])
def test_absorbed_columns_are_told_from_slight_variation_in_a_long_chain(monkeypatch, most_fill):
    monkeypatch.setattr(projection, "_MOST_FILL", most_fill)
    random = np.random.default_rng(1)
    groups = chain(8000, 400, random)
    absorbed = [groups.spread(random.normal(size=sum(groups.sizes)).cumsum()) for _ in range(3)]
    x, slight, noise = random.normal(size=(3, len(groups.codes)))
    columns = np.array([x, absorbed[0], absorbed[1] - 2 * x, absorbed[2] + 1e-3 * slight])
    solution, _ = solved(groups, columns, x + slight + noise)
    assert solution.aliased.tolist() == [2, 3] and solution.absorbed.tolist() == [2]
    plain, _ = solved(groups, np.array([x, 1e-3 * slight]), x + slight + noise)
    np.testing.assert_allclose(solution.coef[[1, 4]], plain.coef[1:], rtol=1e-8)


def test_no_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr(projection, "_MOST_FILL", 0)
    monkeypatch.setattr(sparse_systems, "MOST_STEPS", 20)
    random = np.random.default_rng(1)
    groups = chain(2000, 100, random)
    with pytest.raises(DataError, match="did not converge"):
        solved(groups, random.normal(size=(1, 12_000)), random.normal(size=12_000))


def test_threads_change_no_digit():
    random = np.random.default_rng(2)
    groups = groups_of(*(random.integers(size, size=600_000) for size in (50_000, 900, 5)))
    x, y = random.normal(size=(2, 600_000))
    one, two = (solved(groups, x[None], y, threads=threads)[1] for threads in (1, 2))
    assert (one == two).all()


@pytest.mark.parametrize("seed", range(30))
def test_dropping_equals_a_search_row_by_row(seed):
    random = np.random.default_rng(seed)
    groups, outcome = random_groups(random, 150), random.random(150) < 0.4
    marks = [None, outcome, ~outcome][: 1 + seed % 3]
    stays, earlier = np.ones(150, dtype=bool), None
    while not np.array_equal(stays, earlier):
        earlier = stays.copy()
        for members in groups.dummies().toarray().T > 0:
            own = members & stays
            if own.sum() == 1 or not all(marked[own].any() for marked in marks[1:]):
                stays &= ~members
    rows = (groups, marks) if len(groups.sizes) > 1 else None
    dropped = drop_perfect_fits(groups.sizes, tally(groups, marks), rows)
    assert (rows_in(groups, dropped.levels) == ~stays).all()
    assert sum(dropped.singletons + dropped.constant) == (~stays).sum()
