"""Surv(), strata() and survfit. record_curves.R wrote R's answers."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreg as sr

HERE = Path(__file__).parent
STUDY = pd.read_csv(HERE / "study.csv")
CASES = json.loads((HERE / "curves.json").read_text("utf-8"))
FORMULA = "Surv(months, died) ~ arm"


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['formula']} {case['weights']}")
def test_curves_are_rs(case):
    curves = sr.survfit(case["formula"], STUDY, weights=case["weights"] or None)
    times, expected = [1, 6.5, 12, 20], np.array(case["at"], float)
    if "entry" in case["formula"]:  # R counts those at risk at the next time that a row ends
        groups = (rows for _, rows in STUDY.groupby("arm"))
        expected[:, 0] = [((g.entry < t) & (t <= g.months)).sum() for g in groups for t in times]
    np.testing.assert_allclose(curves.at(times), expected, rtol=1e-9)
    if "strata" not in case["formula"]:  # R repeats the call before each of its levels
        assert "\n".join(case["printed"]) in str(curves)
    if case["test"]:
        test = curves.test()
        np.testing.assert_allclose(test.to_frame().iloc[0][["statistic", "p_value"]], case["test"])
        assert (
            " ".join(case["test_printed"]).split()
            == str(test).split()[-len(" ".join(case["test_printed"]).split()) :]
        )


def test_whole_weights_count_rows_in_the_test():
    repeated = STUDY.loc[STUDY.index.repeat(STUDY["count"])]
    weighted = sr.survfit(FORMULA, STUDY, weights="count").test().to_frame()
    np.testing.assert_allclose(weighted, sr.survfit(FORMULA, repeated).test().to_frame())


def test_splitting_a_row_in_time_changes_nothing():
    early = STUDY.assign(start=0.0, months=STUDY.months / 2, died=0)
    split = pd.concat([early, STUDY.assign(start=STUDY.months / 2)])
    whole, parts = sr.survfit(FORMULA, STUDY), sr.survfit("Surv(start, months, died) ~ arm", split)
    np.testing.assert_allclose(parts.at([0, 3, 20]), whole.at([0, 3, 20]))
    np.testing.assert_allclose(parts.test().to_frame(), whole.test().to_frame())


def test_a_median_on_a_step_is_its_middle_and_the_end_is_unknown():
    curves = sr.survfit(
        "Surv(t, e) ~ g", {"t": [1, 2, 3, 4] * 2, "e": [1] * 6 + [0] * 2, "g": list("aaaabbbb")}
    )
    assert curves.to_frame()["median"].tolist() == [2.5, 2]
    np.testing.assert_equal(curves.at(9)["estimate"].to_numpy(), [0, np.nan])


def test_times_that_differ_by_rounding_are_ties():
    curves = sr.survfit("Surv(t, e) ~ 1", {"t": [0.1 + 0.2, 0.3, 1], "e": [1, 0, 1]})
    assert curves.at(0.5)["estimate"].item() == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ("died", "died = 1 was taken as the event, and 0"),
        ("died + 1", "died + 1 = 2 was taken as the event, and 1"),
        ("died == 1", "an event where died == 1"),
    ],
)
def test_a_note_names_the_event(status, words):
    curves = sr.survfit(f"Surv(months, {status}) ~ 1", STUDY)
    assert words in dict(curves.notes)["event_value"]
    assert curves.to_frame()["events"].item() == STUDY.died.sum()


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Surv(months - 3, died) ~ 1", "time is negative in"),
        ("Surv(months, entry, died) ~ 1", "stop is not after the start"),
        ("Surv(months, 0 * died) ~ 1", "no event"),
        ("Surv(months, pain) ~ 1", "as in pain == 4"),
        ("Surv(died, months) ~ 1", "The time comes first"),
        ("Surv(months, care) ~ 1", 'as in care == "'),
        ("Surv(care, died) ~ 1", "length of time"),
        ('Surv(months, died, type = "left") ~ 1', "censored on the right"),
        ("months ~ arm", r"Surv\(time, event\)"),
        ("Surv(months, died) ~ arm * stage", r"a \+ b"),
    ],
)
def test_bad_times_are_refused(formula, words):
    with pytest.raises(sr.StatregError, match=words):
        sr.survfit(formula, STUDY)


def test_the_remedies_work():
    sr.survfit("Surv(months - 3, died) ~ 1", STUDY, subset="months >= 3")
    sr.survfit('Surv(months, care == "none") ~ cut(age, 3)', STUDY)
    with pytest.warns(sr.StatregWarning, match=r"cut\(age, 3\)"):
        sr.survfit("Surv(months, died) ~ age", STUDY)


def test_other_models_send_times_to_the_survival_models():
    with pytest.raises(sr.FormulaError, match="survfit"):
        sr.glm(FORMULA, STUDY, family="binomial")


def test_a_dask_frame_is_refused():
    dd = pytest.importorskip("dask.dataframe")
    with pytest.raises(sr.DataError, match="compute"):
        sr.survfit(FORMULA, dd.from_pandas(STUDY, npartitions=2))


def test_the_plot_counts_those_at_risk_in_the_readers_words():
    curves = pickle.loads(pickle.dumps(sr.survfit(FORMULA, STUDY)))
    (ax,) = curves.plot(labels={"armdrug": "$Drug$", "months": "Months"}).axes
    texts = [text.get_text() for text in ax.texts]
    drug = STUDY.months[STUDY.arm == "drug"]
    assert texts[texts.index("$Drug$") + 1 :] == [str((drug >= t).sum()) for t in ax.get_xticks()]
    assert ax.get_xlabel() == "Months"


def test_a_papers_table_has_the_survival_at_chosen_times(tmp_path):
    data = {"weeks": [1, 2, 3, 4] * 2, "e": [1] * 6 + [0] * 2, "g": list("aaaabbbb")}
    curves = sr.survfit("Surv(weeks, e) ~ g", data, times=[9, 1])
    lines = [" ".join(line.split()) for line in str(curves).split("\n")]
    assert "g N Events Median, weeks (95% CI) At 1 week At 9 weeks" in lines
    assert "a 4 4 2.50 (1.00 to NR) 75.0 (42.6 to 100.0) 0.0" in lines
    assert "b 4 2 2.00 (1.00 to NR) 75.0 (42.6 to 100.0) –" in lines
    curves.save(tmp_path / "a.csv")
    saved = pd.read_csv(tmp_path / "a.csv").filter(like="At 1 week")
    np.testing.assert_allclose(saved, 100 * curves.at(1)[["estimate", "conf_low", "conf_high"]])


def test_all_curves_mark_their_censored_times_or_none_does():
    data = {"t": range(1, 501), "e": [1, 0] * 250, "g": ["a"] * 450 + ["b"] * 50}
    (ax,) = sr.survfit("Surv(t, e) ~ g", data).plot().axes
    assert [line.get_marker() for line in ax.lines] == ["None", "None"]


def test_a_report_captions_the_plot():
    curves = sr.survfit(FORMULA, STUDY, labels={"arm": "Treatment"})
    assert "Figure 1. Survival by treatment, with 95%" in str(sr.report(curves.plot(), sections=[]))


@pytest.mark.parametrize(
    ("time", "labels", "heading"),
    [
        ("months", {"months": "Follow-up (days)"}, "Median, days ("),
        ("months", {"months": "Years since the day of surgery"}, "Median, years ("),
        ("months", {"months": "Time since the visit at 2 years"}, "Median ("),
        ("months / 12", {}, "Median ("),
        ("months / 12", {"months": "Follow-up (months)"}, "Median ("),
    ],
)
def test_the_table_names_only_a_unit_that_it_is_sure_of(time, labels, heading):
    assert heading in str(sr.survfit(f"Surv({time}, died) ~ 1", STUDY, times=[1], labels=labels))
