"""Seeded data for the benchmarks."""

import numpy as np
import pandas as pd


def _frame(matrix, **others):
    columns = {f"x{number + 1}": column for number, column in enumerate(matrix)}
    return pd.DataFrame(columns | others)


def linear(rows, columns=20, seed=0):
    """Columns that are neither centred nor of one scale."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows))
    y = rng.normal(size=columns) @ x + rng.normal(scale=3, size=rows)
    return _frame(x * rng.uniform(1, 10, (columns, 1)) + rng.uniform(0, 100, (columns, 1)), y=y)


def wide(rows):
    return linear(rows, min(2000, rows // 5))


def mostly_noise(rows):
    """200 columns, of which ten matter."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(min(200, rows // 5), rows))
    return _frame(x, y=x[:10].sum(axis=0) + rng.normal(size=rows))


def clustered(rows):
    return linear(rows).assign(g=np.random.default_rng(1).integers(0, 1000, rows))


def logistic(rows):
    frame = linear(rows)
    return frame.assign(y=(frame.y + np.random.default_rng(1).logistic(0, 4, rows) > 0) * 1.0)


def five_numbers(rows):
    return logistic(rows)[["y", "x1", "x2", "x3", "x4", "x5"]]


def collinear(rows):
    frame = linear(rows)
    return frame.assign(x20=frame.x1 + frame.x2 + 1e-4 * frame.x20)


def with_factor(rows):
    rng, frame = np.random.default_rng(1), linear(rows, 10)
    codes = rng.integers(0, 200, rows)
    levels = [f"g{number:03}" for number in range(200)]
    effects = rng.normal(size=200)[codes]
    return frame.assign(y=frame.y + effects, g=pd.Categorical.from_codes(codes, levels))


def survey(rows):
    """Numbers, a count, a factor, identifiers, and gaps in the last column."""
    rng, frame = np.random.default_rng(1), linear(rows, 10).round(4)
    frame.insert(0, "id", [f"p{number}" for number in range(rows)])
    frame.insert(1, "arm", rng.choice(["control", "low dose", "high dose"], rows))
    frame.insert(2, "visits", rng.poisson(3, rows))
    return frame.assign(y=frame.y.mask(rng.random(rows) < 0.05))


def assay(rows):
    return linear(rows, 1999)


def friedman(rows, seed=0):
    """Friedman's first test function."""
    rng = np.random.default_rng(seed)
    x = rng.random((10, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return _frame(x, y=y + rng.normal(size=rows))


def friedman_classes(rows):
    frame = friedman(rows)
    return frame.assign(
        y=pd.cut(frame.y, [-np.inf, 12, 17, np.inf], labels=list("abc")).cat.as_unordered()
    )


def friedman_factors(rows):
    frame = friedman(rows)
    order = np.random.default_rng(1).permutation(20)
    levels = [f"g{number:02}" for number in range(20)]
    for name in ("x4", "x5", "x6"):
        frame[name] = pd.Categorical.from_codes(order[(frame[name] * 20).astype(int)], levels)
    return frame


def friedman_missing(rows):
    frame = friedman(rows)
    gaps = np.random.default_rng(1).random(frame.shape) < 0.1
    gaps[:, -1] = False
    return frame.mask(gaps)


def _in_groups(rows, **sizes):
    """Five predictors, and the groups of each row with a standard normal effect for each."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5, rows))
    codes = {name: rng.integers(0, max(2, rows // size), rows) for name, size in sizes.items()}
    effects = [rng.normal(size=own.max() + 1)[own] for own in codes.values()]
    groups = {name: pd.Categorical(own) for name, own in codes.items()}
    return _frame(x, y=rng.normal(size=5) @ x / 2, **groups), effects, rng


def random_slopes(rows):
    frame, (level,), rng = _in_groups(rows, g=20)
    slope = 0.15 * level + rng.normal(0, 0.5, rows)[frame.g.cat.codes]
    return frame.assign(y=frame.y + level + slope * frame.x1 + rng.normal(size=rows))


def crossed_groups(rows):
    frame, (first, second), rng = _in_groups(rows, g=25, h=68)
    return frame.assign(y=frame.y + first + second / 2 + rng.normal(size=rows))


def logistic_groups(rows):
    frame, (level,), rng = _in_groups(rows, g=20)
    return frame.assign(y=(frame.y + level + rng.logistic(size=rows) > 0) * 1.0)


def _panel(firm):
    """Five numbers that go with the effects of workers, firms and years."""
    rng, (worker, year) = np.random.default_rng(1), np.indices(firm.shape).reshape(2, -1)
    groups = {"worker": worker, "firm": firm.ravel(), "year": year}
    effect = sum(rng.normal(size=codes.max() + 1)[codes] for codes in groups.values())
    x = rng.normal(size=(5, firm.size)) + 0.3 * effect
    return _frame(x, y=0.1 * x.sum(axis=0) + effect + rng.normal(size=firm.size), **groups)


def linked_panel(rows):
    """Ten years, in each of which a worker is at a random firm."""
    return _panel(np.random.default_rng(0).integers(rows // 200, size=(rows // 10, 10)))


def weakly_linked_panel(rows):
    """Each year 5% of the workers move, to one of the 40 nearest firms on a ring."""
    rng, shape, firms = np.random.default_rng(0), (rows // 10, 10), rows // 200
    steps = (rng.random(shape) < 0.05) * rng.integers(1, 21, shape) * rng.choice([-1, 1], shape)
    steps[:, 0] = rng.integers(firms, size=len(steps))
    return _panel(steps.cumsum(axis=1) % firms)


def count_panel(rows):
    frame = linked_panel(rows)
    return frame.assign(y=np.random.default_rng(2).poisson(np.exp(0.3 * frame.y)) * 1.0)


def _with_predictor(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5, rows))
    return x, 0.2 * x.sum(axis=0), rng


def tied_times(rows):
    """Whole days, for up to three years."""
    x, eta, rng = _with_predictor(rows)
    death, loss = rng.exponential(500 * np.exp(-eta)), rng.uniform(0, 1095, rows)
    return _frame(x, y=np.ceil(np.minimum(death, loss)), event=(death < loss) * 1.0)


def ratings(rows):
    x, eta, rng = _with_predictor(rows)
    return _frame(x, y=np.digitize(eta + rng.logistic(size=rows), [-1, 0, 1]) * 1.0)


def overdispersed(rows):
    x, eta, rng = _with_predictor(rows)
    return _frame(x, y=rng.negative_binomial(2, 2 / (2 + 3 * np.exp(eta))) * 1.0)
