"""Fit seeded random mixed models here and in a live lme4, and list the differences.

python tools/compare_mixed_with_r.py [COUNT] [FIRST_SEED]

Needs Rscript on PATH, with lmerTest and jsonlite. Fails if statreg's log-likelihood is ever lower
than lme4's by more than 1e-4, or if other figures differ where both found the same optimum.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from random_mixed_models import problem

import statreg as sr

LOWER, SAME, CLOSE = 1e-4, 1e-6, 0.01


def ask_r(seeds):
    with tempfile.TemporaryDirectory() as name:
        folder, problems = Path(name), []
        for seed in seeds:
            formula, frame, options = problem(seed)
            frame.to_csv(folder / f"{seed}.csv", index=False, float_format="%.17g")
            problems.append({"seed": seed, "formula": formula, "options": options})
        (folder / "problems.json").write_text(json.dumps(problems))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return json.loads((folder / "answers.json").read_text())


def differences(model, r):
    """Yield each figure's largest relative difference."""

    def gap(ours, theirs, unit=None):
        theirs = np.array(theirs, dtype=float)
        gaps = np.abs(ours - theirs) / (theirs if unit is None else unit)
        return float(gaps.to_numpy().max(initial=0))

    table = model.tidy().loc[r["names"]]
    yield "estimate", gap(table.estimate, r["estimate"], table.std_error)
    yield "std_error", gap(table.std_error, r["std_error"])
    if "df" in r:
        yield "df", gap(table.df, r["df"])
        for type, theirs in enumerate(r["anova"] if len(table) == len(model.coef) else [], 1):
            tests = model.anova(type).to_frame()
            yield f"type {type} F", gap(tests.statistic, theirs["statistic"], 1 + tests.statistic)
            yield f"type {type} df", gap(tests.df_denominator, theirs["df"])


def verdict(seed, r):
    formula, frame, options = problem(seed)
    model = (sr.glmer if "family" in options else sr.lmer)(formula, frame, **options)
    if "error" in r:
        return "lme4 gave no fit"
    lead = model.log_likelihood - r["log_likelihood"]
    if lead < -LOWER or "not_converged" in dict(model.notes):
        print(f"{seed}: {formula} {options}: {lead:+.2g} in the log-likelihood, {model.notes}")
        return "FAILED"
    if lead > LOWER:
        return "higher than lme4"
    if abs(lead) > SAME or not r["regular"]:
        return "same likelihood"
    if far := {name: round(size, 3) for name, size in differences(model, r) if not size < CLOSE}:
        print(f"{seed}: {formula} {options}: {far}")
        return "FAILED"
    return "same likelihood, errors and tests"


def main():
    count, first = (int(word) for word in (*sys.argv[1:], *("300", "0")[len(sys.argv) - 1 :]))
    seeds = range(first, first + count)
    warnings.simplefilter("ignore", sr.StatregWarning)
    answers = ask_r(seeds)
    tally = Counter(map(verdict, seeds, answers))
    print(dict(tally), f"; singular in lme4: {sum(r.get('singular', 0) for r in answers)}", sep="")
    return int("FAILED" in tally)


if __name__ == "__main__":
    sys.exit(main())
