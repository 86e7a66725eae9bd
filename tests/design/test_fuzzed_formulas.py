"""A few of the random formulas of tools/fuzz_formulas.py, and faults that it has found."""

import contextlib
import random

import pytest

import statreg as sr
from tools.fuzz_formulas import KINDS, check, formula, sample_data

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

DATA = sample_data()


@pytest.mark.parametrize("kind", KINDS)
def test_a_random_formula_gives_our_error_or_a_model_that_holds_together(kind):
    rng, fitted = random.Random(kind), 0
    for _ in range({"fit": 200, "lmer": 40, "glmer": 25}.get(kind, 60)):
        with contextlib.suppress(sr.StatregError):
            check(kind, formula(rng, kind), DATA)
            fitted += 1
    assert fitted >= 3


@pytest.mark.parametrize("groups", ["rep(1:4, 6)", "I(k + rep(1:4, 6))"])
def test_groups_made_from_row_positions_are_refused(groups):
    with pytest.raises(sr.FormulaError, match="row positions"):
        sr.fit(f"y ~ z | g^{groups}", DATA)
    with pytest.raises(sr.FormulaError, match="row positions"):
        sr.lmer(f"y ~ z + (1 | {groups})", DATA)


def test_a_term_that_is_also_absorbed_survives_an_update():
    model = sr.fit("y ~ g * x | g + k", DATA)
    expected = sr.fit("y ~ g * x + z | g + k", DATA).coef
    assert model.update("~ . + z").coef.to_dict() == pytest.approx(expected.to_dict(), nan_ok=True)


@pytest.mark.parametrize(
    ("call", "in_r"),
    [
        ('gsub("k|kg", "", s)', ["12", "3\n", "٣4"]),
        ('gsub("k|kg", "", s, perl = TRUE)', ["12g", "3\n", "٣4"]),
        ('gsub("3$", "", s)', ["12kg", "3\n", "٣4"]),
        (r'gsub("\\d", "", s)', ["kg", "\n", "٣"]),
    ],
)
def test_patterns_match_as_in_r(call, in_r):
    data = {"s": ["12kg", "3\n", "٣4"] * 2, "y": [1, 2, 3] * 2}
    coef = sr.fit(f"y ~ 0 + {call}", data).coef.sort_values()
    assert [name.rpartition(")")[2] for name in coef.index] == in_r
