"""Large fits, whose factors are summed by group and whose rows are shared among threads."""

import numpy as np
import pandas as pd
import pytest

import statreg as sr

ROWS = 20_000
pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def conditioned(condition, rows=ROWS, columns=8):
    """Columns off centre, whose centred singular values run from 1 down to 1/condition."""
    rng = np.random.default_rng(0)
    rotation, _ = np.linalg.qr(rng.normal(size=(columns, columns)))
    x = rng.normal(size=(rows, columns)) * np.geomspace(1, 1 / condition, columns) @ rotation + 3
    frame = pd.DataFrame(x).add_prefix("x")
    return frame.assign(y=x @ rng.normal(size=columns) + rng.normal(size=rows))


def mixed():
    rng, frame = np.random.default_rng(1), conditioned(10)
    return frame.assign(
        g=rng.choice([f"g{i:02}" for i in range(30)], ROWS),
        h=rng.choice(list("abcdefghij"), ROWS),
        w=rng.uniform(0, 2, ROWS) * (rng.random(ROWS) < 0.9),
    )


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x0 + g + h", {}),
        ("y ~ 0 + g + x0:h + x1", {"weights": "w"}),
        ("y ~ x0 * g + offset(x1)", {"vcov": "HC3"}),
        ("y ~ x0 + I(2 * x0) + g + I(g == 'g07')", {"cluster": "h"}),
        ("I(x0 + x1 + y / 1e4) ~ x0 + x1 + h", {}),
        ("y > mean(y) ~ x0 + x1 + g", {"family": "binomial"}),
    ],
)
def test_group_sums_agree_with_dummy_columns(formula, options):
    function, data = sr.glm if "family" in options else sr.fit, mixed()
    model = function(formula, data, **options)
    ours = model.tidy().dropna(subset="estimate")
    columns = model.model_matrix()[ours.index].set_axis(range(len(ours)), axis=1).add_prefix("c")
    lead = "0" if "~ 0" in formula else "1"
    terms = [lead, *columns.columns[int(lead) :], *(["offset(x1)"] if "offset" in formula else [])]
    dense = function(
        f"{formula.split('~')[0]} ~ {' + '.join(terms)}", data.join(columns), **options
    )
    theirs = dense.tidy().set_axis(ours.index)
    size = np.maximum(theirs.estimate.abs(), theirs.std_error)
    assert ((ours.estimate - theirs.estimate).abs() / size).max() < 1e-10
    np.testing.assert_allclose(ours.std_error, theirs.std_error, rtol=1e-10)


@pytest.mark.parametrize("condition", [10, 1e5])
@pytest.mark.parametrize("options", [{}, {"vcov": "HC3"}, {"vcov": "HAC"}])
def test_threads_change_no_bit(condition, options):
    data = conditioned(condition, rows=70_000)
    one, many = (sr.fit("y ~ .", data, n_jobs=n, **options).tidy() for n in (1, 3))
    assert one.equals(many)


def test_a_wide_fit_agrees_with_numpy():
    data = conditioned(3, rows=2000, columns=200)
    model = sr.fit("y ~ .", data)
    np.testing.assert_allclose(
        model.coef, np.linalg.lstsq(model.model_matrix(), data.y, rcond=None)[0], atol=1e-9
    )
