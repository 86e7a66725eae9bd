"""Write models.json, R's answers for these models of the study. It needs Rscript on PATH.

PYTHONPATH=. python tests/outcomes/record_models.py
"""

import json
import warnings
from pathlib import Path

import pandas as pd

import statreg as sr
from tools.compare_outcomes_with_r import ask_r

HERE = Path(__file__).parent
STUDY = pd.read_csv(HERE / "study.csv").assign(time=lambda d: d.months)
TIMES, LATE = "Surv(time, died)", "Surv(entry, time, died)"
MODELS = [
    ("negative_binomial", "visits ~ arm * age + offset(log(dose))", {}),
    ("negative_binomial", "visits ~ stage + dose", {"weights": "count", "link": "sqrt"}),
    ("negative_binomial", "visits ~ arm + age", {"cluster": "site"}),
    ("polr", "pain ~ arm * stage + age", {"weights": "count"}),
    ("polr", "pain ~ arm + offset(age / 50)", {"link": "probit"}),
    ("polr", "pain ~ arm + ns(age, 2)", {"link": "cloglog", "vcov": "HC1"}),
    ("polr", "pain ~ arm + age", {"cluster": ["site", "entry"]}),
    ("multinom", "care ~ arm * dose + stage", {"weights": "count"}),
    ("multinom", "pain ~ arm + dose", {"cluster": "site"}),
    ("multinom", "care ~ 0 + stage + dose", {"vcov": "HC0"}),
    ("coxph", f"{TIMES} ~ arm + age + stage", {}),
    ("coxph", f"{TIMES} ~ arm + ns(age, 2) + strata(stage)", {"weights": "share"}),
    ("coxph", f"{LATE} ~ arm * age + offset(dose / 9)", {"ties": "breslow", "weights": "count"}),
    ("coxph", f"{LATE} ~ age + dose + strata(arm, stage)", {"cluster": "site"}),
]


def fitted(kind, formula, options, data=STUDY):
    with warnings.catch_warnings(action="ignore", category=sr.StatregWarning):
        if kind == "negative_binomial":
            return sr.glm(formula, data, family=kind, **options)
        return getattr(sr, kind)(formula, data, **options)


if __name__ == "__main__":
    answers = ask_r([(case[0], STUDY, fitted(*case).to_r()) for case in MODELS])
    assert all(answer["figures"] for answer in answers), [a["doubts"] for a in answers]
    lines = ",\n".join(json.dumps(answer["figures"]) for answer in answers)
    (HERE / "models.json").write_text(f"[\n{lines}\n]\n", "utf-8")
