"""Compare fit and glm with a live R on seeded random formulas and models.

    python tools/compare_regression_with_r.py [--count 600] [--first 0]

Needs Rscript on PATH, with jsonlite, sandwich and lmtest. Exits 1 on any unexplained difference.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from random_models import random_problem

import statreg as sr

RTOL = 1e-7
NOISE = re.compile(r"\d\.\d+e-1[1-9]")
# Where statreg warns of these, the figures of both sides are rounding noise or not yet settled.
UNSTABLE = {"separation", "not_converged", "perfect_fit", "constant_response"}


def ask_r(problems):
    with tempfile.TemporaryDirectory() as name:
        folder, listed = Path(name), []
        for seed, problem in problems.items():
            for rows, file in ((problem.data, f"{seed}.csv"), (problem.new, f"{seed}-new.csv")):
                rows = rows.assign(flag=np.where(rows.flag, "TRUE", "FALSE"))
                rows.to_csv(folder / file, index=False)
            errors = {"vcov": problem.r_vcov} if problem.r_vcov else {}
            listed.append({"id": seed, "call": problem.r_call, **errors})
        (folder / "problems.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return json.loads((folder / "answers.json").read_text("utf-8"))


def differs(ours, theirs):
    theirs = np.array(
        [np.nan if x == "NA" else float(x) for x in np.ravel(np.array(theirs, object))]
    )
    ours = np.ravel(np.asarray(ours, dtype=float))
    if ours.shape != theirs.shape:
        return True
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1e-3)
    return not np.allclose(ours, theirs, rtol=RTOL, atol=1e-9 * scale, equal_nan=True)


def printed(lines):
    start = next(i for i, line in enumerate(lines) if re.match("(Weighted )?Res|(No )?Coef", line))
    return [line.rstrip() for line in lines[start:] if line.strip()]


def text_verdict(model, theirs):
    theirs = printed(theirs)
    ours = printed(str(model.summary()).splitlines())[: len(theirs)]
    if ours == theirs:
        return None
    lines = [line for line in ours if line not in theirs] + [t for t in theirs if t not in ours]
    tiny = 1e-13 * model.fitted.abs().max()
    has_zero = (np.abs([*model.coef.dropna(), *model.residuals()]) < tiny).any()
    if has_zero and any(NOISE.search(line) for line in lines):
        return "explained: the summary prints rounding noise where the exact value is zero"
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    return "the summaries differ\n" + "\n".join(f"  us {a}\n  R  {b}" for a, b in pairs[:4])


def figures_of(problem, model, answer):
    figures = {name: getattr(model, name) for name in ("coef", "nobs", "deviance", "fitted")}
    figures["pearson"] = model.residuals("pearson")
    # Squared, because a deviance residual near zero is the root of a rounding error.
    figures["signed_squares"] = model.residuals() * model.residuals().abs()
    figures["std_error"] = model.tidy().std_error[model.coef.notna()]
    if model.df_residual:
        figures |= {"aic": model.aic, "bic": model.bic}
    if "null_deviance" in answer:
        figures["null_deviance"] = model.null_deviance
    if answer.get("predicted"):
        figures["predicted"] = model.predict(problem.new)
    if answer.get("upper"):
        figures["upper"] = model.predict_interval(problem.new, kind="prediction").upper
    # A row of full leverage makes HC2 to HC4 zero over zero, and leaves noise in the others.
    if "robust" in answer and float(answer["leverage"]) < 1 - 1e-9:
        robust = model.with_vcov(**problem.errors)
        figures["robust"] = robust.tidy().std_error[model.coef.notna()]
    return figures


def is_at_maximum(model):
    """Is Newton's next step under a hundredth of a standard error?"""
    kept = model.coef.notna().to_numpy()
    pulls = (model.residuals("pearson") ** 2 / model.residuals("working")).fillna(0)
    score = np.asarray(model.model_matrix())[:, kept].T @ pulls.to_numpy() / model.dispersion
    return score @ np.asarray(model.vcov())[np.ix_(kept, kept)] @ score < 1e-4


def verdict(problem, answer):
    function = sr.glm if "family" in problem.options else sr.fit
    try:
        model = function(problem.formula, problem.data, **problem.options)
    except sr.StatregError as error:
        return "both refuse" if "error" in answer else f"only statreg refuses: {error}"
    if "supply starting values" in answer.get("error", ""):
        if unstable := UNSTABLE & {note.code for note in model.notes}:
            return f"explained: R finds no start, and statreg warns of {min(unstable)}"
        if is_at_maximum(model):
            return "explained: R finds no start, and statreg's score is zero"
    if "error" in answer:
        return f"only R refuses: {answer['error']}"
    if list(model.coef.index) != answer["names"]:
        return f"names {list(model.coef.index)}, R has {answer['names']}"
    if unstable := UNSTABLE & {note.code for note in model.notes}:
        if "not_converged" in unstable and answer["converged"]:
            return "only R converges"
        return f"explained: statreg warns of {min(unstable)}"
    try:
        figures = figures_of(problem, model, answer)
    except sr.StatregError as error:
        return f"only statreg refuses: {error}"
    if wrong := [name for name, ours in figures.items() if differs(ours, answer[name])]:
        return f"{wrong} differ"
    return text_verdict(model, answer["summary"]) or "agrees"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    problems = {seed: random_problem(seed) for seed in range(args.first, args.first + args.count)}
    tally = Counter()
    for (seed, problem), answer in zip(problems.items(), ask_r(problems), strict=True):
        result = verdict(problem, answer)
        if not result.startswith(("agrees", "both refuse", "explained")):
            print(f"seed {seed}, {len(problem.data)} rows: {problem.r_call} {problem.errors}")
            print(result)
            result = "unexplained"
        tally[result] += 1
    for result, count in tally.most_common():
        print(f"{count:5} {result}")
    return int("unexplained" in tally)


if __name__ == "__main__":
    sys.exit(main())
