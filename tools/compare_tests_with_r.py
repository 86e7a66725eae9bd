"""Compare the everyday tests' figures and printouts with a live R, on seeded random data.

    python tools/compare_tests_with_r.py [--count 300] [--first 0]

Each data set goes through every test. Needs Rscript on PATH, with jsonlite. Exits 1 on any
difference. The tables for Fisher's test are kept small enough for R to enumerate.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import statreg as sr

SIZES = (3, 4, 5, 6, 8, 9, 10, 12, 20, 30, 49, 50, 60, 98, 100, 150, 400, 1289, 1290, 1291, 3000)
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")


class Problem(NamedTuple):
    seed: int
    python: str
    call: str
    effect: str = "NULL"


def random_frame(rng):
    n = rng.choice(SIZES)
    two, several = (
        rng.choice(2, n, p=rng.dirichlet([8, 8])),
        rng.integers(rng.integers(2, 6), size=n),
    )
    b = rng.standard_t(5, n)
    a = (
        rng.choice([0, 0.3, -1, 4]) * b
        + rng.choice([0, 0.5, -2]) * two
        + rng.normal(size=n) * (1 + two)
    )
    decimals, unit = rng.choice([0, 1, 9, 9]), rng.choice([1, 1, 1, 2.0**-20, 2.0**20])
    frame = pd.DataFrame({"a": a, "b": b}).round(decimals) * unit
    frame["g"] = np.array(rng.choice([["treated", "Control"], ["b", "a long name"]]))[two]
    frame["h"] = several * 5
    cuts = np.sort(np.quantile(a, rng.random(rng.integers(1, 4))))
    frame["k"] = np.digitize(a + rng.normal(size=n), cuts)
    frame["w"] = rng.integers(0, 6, n)
    if rng.random() < 0.4:
        for name in "abgh":
            frame[name] = frame[name].mask(rng.random(n) < 0.08)
    return frame, float(unit)


def problems_of(seed, rng, frame, unit):
    side = rng.choice(["two.sided", "less", "greater"])
    mu, level = float(rng.choice([0, 0, 1, -0.25])) * unit, rng.choice([0.95, 0.9, 0.999])
    equal, correct = rng.random(2) < 0.5
    sided, shifted = f"alternative='{side}'", f"alternative='{side}', mu={mu!r}"
    r_equal, r_correct = f"var.equal={str(equal)[0]}", f"correct={str(correct)[0]}"
    calls = []
    for formula, x in (("a ~ g", None), ("a ~ 1", "d$a"), ("Pair(a, b) ~ 1", "d$a - d$b")):
        calls.append((
            f"sr.t_test('{formula}', d, {shifted}, level={level}, equal_var={equal})",
            f"t.test({formula}, d, {shifted}, conf.level={level}, {r_equal})",
            f"standardized({x} - {mu!r})" if x else f"cohens_d(d$a, d$g, {mu!r})",
        ))  # fmt: skip
        calls.append((
            f"sr.wilcox_test('{formula}', d, {shifted})",
            f"wilcox.test({formula}, d, {shifted})",
            f"signed_share({x} - {mu!r})" if x else f"dominance(d$a, d$g, {mu!r})",
        ))  # fmt: skip
    calls.append((
        f"sr.oneway_test('a ~ h', d, equal_var={equal})",
        f"oneway.test(a ~ h, d, {r_equal})",
        "r_squared(d$a, d$h)",
    ))  # fmt: skip
    ranked = "with(na.omit(d[c('a', 'h')]), r_squared(rank(a), h))"
    calls.append(("sr.kruskal_test('a ~ h', d)", "kruskal.test(a ~ h, d)", ranked))
    for method in ("pearson", "spearman", "kendall"):
        calls.append((
            f"sr.cor_test('~ a + b', d, method='{method}', {sided}, level={level})",
            f"cor.test(~ a + b, d, method='{method}', {sided}, conf.level={level})",
        ))  # fmt: skip
    for formula, weights in (("~ g + I(a > 0)", ""), ("~ g + k", "w"), ("~ factor(h) + k", "")):
        ours = f"sr.crosstab('{formula}', d, weights={weights or None!r})"
        table = f"xtabs({weights} {formula}, d)"
        size = f"cramers_v({table})"
        calls.append((ours, table))
        calls.append((f"{ours}.test(correct={correct})", f"chisq.test({table}, {r_correct})", size))
        if "I(" in formula:
            theirs = f"fisher.test({table}, {sided}, conf.level={level})"
            calls.append((f"{ours}.test('fisher', {sided}, level={level})", theirs, size))
        elif len(frame) <= 60:
            calls.append((f"{ours}.test('fisher')", f"fisher.test({table}, workspace=2e7)", size))
    return [Problem(seed, *call) for call in calls]


def ask_r(frames, problems):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, frame in frames.items():
            # In hexadecimal, R reads the very same numbers, and so finds the same ties.
            exact = {c: frame[c].map(float.hex, na_action="ignore") for c in "ab"}
            frame.assign(**exact).to_csv(folder / f"{seed}.csv", index=False)
        (folder / "problems.json").write_text(json.dumps([p._asdict() for p in problems]))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return json.loads((folder / "answers.json").read_text("utf-8"))


def r_part(lines):
    """A table's test names its variables, where R names the call that made the table."""
    text = "\n".join(lines).split("\nEffect size:")[0].split("\nNotes:")[0]
    is_of_table = "Chi-squared test" in text or "Fisher" in text
    kept = [line.rstrip() for line in text.splitlines() if line.strip()]
    return [line for line in kept if not (is_of_table and line.startswith("data:"))]


def same_but_for_rounding(ours, theirs):
    """Allow a figure on the edge between two roundings, or noise in the place of zero."""
    ours, theirs = " ".join(ours), " ".join(theirs)
    if NUMBER.sub("", ours).split() != NUMBER.sub("", theirs).split():
        return False
    pairs = zip(NUMBER.findall(ours), NUMBER.findall(theirs), strict=True)
    return all(math.isclose(float(x), float(y), rel_tol=1e-3, abs_tol=1e-13) for x, y in pairs)


def compare(problem, frame, answer):
    """Return the outcome, and any differences."""
    figures = {
        name: float(text.replace("NA", "NaN"))
        for name, text in (answer.get("figures") or {}).items()
    }
    undefined = "error" in answer or math.isnan(figures.get("p_value", 0))
    try:
        result = eval(problem.python, {"sr": sr, "d": frame})
    except sr.StatregError as error:
        if undefined:
            return "neither answers", []
        return f"only R answers: {re.sub(r'^[^ ]+ (has|does) ', '', str(error))[:42]}", []
    if undefined:
        return f"only statreg answers: {answer.get('error', 'NaN')[:40]}", []
    codes = {note.code for note in result.notes}
    if "empty_levels" in codes:
        # R's effect size is NaN, and it gives no odds ratio for the two by two cells that remain.
        figures = {"p_value": figures["p_value"]}
    if "simulated" in codes:
        ours, p = result.to_frame().p_value.iloc[0], figures["p_value"]
        close = abs(ours - p) < 4.5 * math.sqrt(p * (1 - p) / 1e5) + 2e-5
        return "simulated, within its error of R's", [] if close else [f"p is {ours}, R has {p}"]
    row = result.to_frame().iloc[0]
    # R takes the upper tail of Kendall's exact test as one minus the rest.
    least_p = 1e-14 if any(line.startswith("T = ") for line in answer["lines"]) else 1e-300
    found = [
        f"{name} is {row.get(name)!r}, R has {theirs!r}"
        for name, theirs in figures.items()
        if not math.isclose(
            row.get(name, math.nan),
            theirs,
            rel_tol=1e-7,
            abs_tol=least_p if name == "p_value" else 1e-12,
        )
    ]
    ours, theirs = r_part(str(result).splitlines()), r_part(answer["lines"])
    if "empty_levels" in codes:
        return "agree in p, without the empty levels", found
    if ours == theirs:
        return "agree, in figures and printout", found
    if figures and same_but_for_rounding(ours, theirs):
        return "agree, but a printed figure rounds the other way", found
    return "", [*found, *ours, "R prints:", *theirs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    frames, problems, tally = {}, [], Counter()
    for seed in range(args.first, args.first + args.count):
        rng = np.random.default_rng(seed)
        frames[seed], unit = random_frame(rng)
        problems += problems_of(seed, rng, frames[seed], unit)
    for problem, answer in zip(problems, ask_r(frames, problems), strict=True):
        outcome, found = compare(problem, frames[problem.seed], answer)
        if found:
            print(f"seed {problem.seed}, {len(frames[problem.seed])} rows: {problem.python}")
            print(*found, sep="\n")
        tally["differ" if found else outcome] += 1
    for what, count in tally.most_common():
        print(f"{count:5} {what}")
    return int("differ" in tally)


if __name__ == "__main__":
    sys.exit(main())
