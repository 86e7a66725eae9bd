"""Figures and printouts, against those that record_models.py and record_printouts.R wrote."""

import json

import numpy as np
import pytest

import statreg as sr
from tests.outcomes.record_models import HERE, MODELS, STUDY, TIMES, fitted
from tools.compare_outcomes_with_r import TOLERANCES, differences

ANSWERS = json.loads((HERE / "models.json").read_text("utf-8"))
R = json.loads((HERE / "printouts.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("case", "answer"), list(zip(MODELS, ANSWERS, strict=True)), ids=list(map(str, MODELS))
)
def test_figures_are_rs(case, answer):
    found = dict(differences(case[0], fitted(*case), STUDY, answer))
    assert len(found) >= 5
    assert {name: size for name, size in found.items() if not size <= TOLERANCES[case[0]]} == {}


@pytest.mark.parametrize(
    ("kind", "formula"),
    [
        ("negative_binomial", "visits ~ arm + age"),
        ("polr", "pain ~ arm + dose"),
        ("coxph", f"{TIMES} ~ arm + age + I(2 * age) + arm:strata(stage) + strata(stage)"),
    ],
)
def test_each_line_of_rs_summary_starts_one_of_ours(kind, formula):
    ours = iter(line.split() for line in str(fitted(kind, formula, {}).summary()).splitlines())
    theirs = [line.split() for line in R[kind]]
    for words in filter(None, theirs[theirs.index([], 1) :]):
        assert any(line[: len(words)] == words for line in ours), words


def test_tests_between_models_are_rs():
    probit = fitted("polr", "pain ~ age + arm", {"link": "probit"})
    assert probit.anova(2).to_frame()["statistic"]["arm"] == pytest.approx(R["probit_test"])
    counts = fitted("negative_binomial", "visits ~ age + arm", {})
    for model, expected in ((probit, R["probit_test"]), (counts, R["counts_test"])):
        table = sr.anova(model, model.update("~ age")).to_frame()
        assert table["statistic"].iloc[1] == pytest.approx(expected)
    cox = sr.coxph(f"{TIMES} ~ arm + stage + strata(site)", STUDY)
    np.testing.assert_allclose(cox.anova().to_frame()["statistic"], R["cox_terms"], rtol=1e-6)


def test_hazards_are_relative_to_rs_reference_row():
    model = sr.coxph(f"{TIMES} ~ arm + age", STUDY, weights="count")
    np.testing.assert_allclose(model.predict(scale="link")[:6], R["cox_linear"], rtol=1e-6)


def test_profile_intervals():
    np.testing.assert_allclose(
        sr.polr("pain ~ arm + dose", STUDY).confint(), R["profile"], atol=1e-4
    )
    cox = sr.coxph(f"{TIMES} ~ arm + dose", STUDY)
    assert cox.confint().equals(cox.confint(method="wald"))
    for limit in cox.confint(method="profile").loc["dose"]:
        held = cox.update(f"~ arm + offset({limit} * dose)")
        assert 2 * (cox.log_likelihood - held.log_likelihood) == pytest.approx(3.841459)
