"""The sparse factorization against dense linear algebra, and the shapes that it chooses."""

import numpy as np
import pytest

from statreg._models.mixed.numerics.elimination import TooLarge
from statreg._models.mixed.numerics.system import Shape, System, cell_sums


def layouts(rows=900):
    rng = np.random.default_rng(0)
    pupil, item, time = (rng.integers(0, count, rows) for count in (300, 130, 3))
    subject = pupil // 6
    return {
        "single": ([pupil], [3]),
        "wide": ([subject], [8]),
        "nested": ([pupil // 40, pupil, pupil // 5], [1, 2, 2]),
        "sparsely crossed": ([pupil, item], [1, 1]),
        "densely crossed": ([subject, item // 8], [2, 3]),
        "crossed within subjects": ([subject, subject * 3 + time, pupil], [2, 1, 1]),
        "nested and crossed": ([pupil, subject, item, time], [1, 2, 1, 1]),
    }


def system_of(codes, widths):
    shape = Shape.of([int(own.max()) + 1 for own in codes], range(len(codes)), widths)
    meetings = {pair: shape.meetings(pair, codes) for pair in shape.pairs}
    return System(shape, {pair: keys for pair, (keys, _) in meetings.items()}), meetings


@pytest.mark.parametrize("name", layouts())
def test_factorization_is_that_of_the_dense_matrix(name):
    codes, widths = layouts()[name]
    system, meetings = system_of(codes, widths)
    rng, rows, order = np.random.default_rng(1), len(codes[0]), system.order
    columns = [rng.normal(size=(width, rows)) for width in widths]
    z = np.zeros((order.size, rows))
    for grouping, own in enumerate(columns):
        z[order.effects(grouping, codes[grouping]), np.arange(rows)] = own
    dense = z @ z.T + np.eye(order.size)
    factor = system.factor(
        {
            (g, h): cell_sums(columns[g], columns[h], at, len(keys))
            for (g, h), (keys, at) in meetings.items()
        }
    )
    inverse, right = np.linalg.inv(dense), rng.normal(size=(3, order.size))
    assert factor.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1], rel=1e-12)
    np.testing.assert_allclose(factor.solve(right), right @ inverse, atol=1e-11)
    entries = factor.inverse_entries()
    for (g, h), (_, at) in meetings.items():
        wanted = inverse[order.effects(g, codes[g])[:, None], order.effects(h, codes[h])]
        np.testing.assert_allclose(entries[system.places[g, h]][..., at], wanted, atol=1e-12)


def test_nested_groupings_need_memory_in_proportion_to_their_levels():
    pupil = np.arange(120_000)
    subject = pupil // 6
    for codes in (
        [pupil // 60_000, pupil, pupil // 4],
        [subject, pupil // 2, subject * 2 + pupil % 2],
    ):
        order = system_of(codes, [1, 1, 1])[0].order
        assert order.entries + sum(places.size for places in order.updates) < 12 * order.size


def test_a_large_crossing_is_refused_from_counts():
    codes = list(np.random.default_rng(0).integers(0, 20_000, (2, 100_000)))
    with pytest.raises(TooLarge):
        system_of(codes, [1, 1])
