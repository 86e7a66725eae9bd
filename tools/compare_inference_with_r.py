"""Compare tests, searches, means and profiles with a live R on seeded random models.

    python tools/compare_inference_with_r.py [--count 600] [--first 0]

Needs Rscript on PATH, with jsonlite, car, emmeans, sandwich and lmtest. Exits 1 on any unexplained
difference.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from compare_regression_with_r import UNSTABLE
from random_models import random_problem

import statreg as sr

FACTORS = ["a", "b", "o", "flag", "g"]
SCOPES = ["~ . + z + u + b", "~ . + z * flag + I(u^2)", "~ . + (z + o + flag)^2"]
CRITICAL = 1.959963984540054


@dataclass
class Question:
    r_code: str
    ask: Callable  # gives the figures, and the text that must hold R's lines
    rtol: float = 1e-6
    atol: float = 0.0
    why_blank: str = ""  # why statreg may give NaN where R gives a figure


def r_vector(items):
    return f"c({', '.join(map(json.dumps, items))})"


def figures(result, columns, rows=slice(None)):
    return result.to_frame()[columns].iloc[rows], str(result)


def indefiniteness(model):
    """Few clusters give singular covariances, and two-way ones negative variances too."""
    sizes = np.linalg.eigvalsh(model._fit.estimates.middle)
    is_indefinite = sizes[0] <= 1e-12 * sizes[-1]
    return "no test where the covariance is not positive definite" * bool(is_indefinite)


def wald_figures(model, result, rows):
    """R tests a GLM by chi-squared, also where statreg has the clusters' degrees of freedom."""
    frame, text = figures(result, ["df", "statistic"], rows)
    if isinstance(model, sr.GeneralizedLinearModel) and np.isfinite(degrees(model)):
        frame = frame.assign(statistic=frame.statistic * frame.df)
    return frame, text


def term_labels(model):
    return [term.label for term in model._fit.layout.terms]


def anova_questions(model, robust, errors):
    size = "sum_sq" if isinstance(model, sr.LinearModel) else "deviance"
    terms = slice(-1)
    yield (
        "type I",
        Question("sequential(m)", lambda: figures(model.anova(), ["df", size, "p_value"], terms)),
    )
    for kind in (2, 3):
        name = f"type {'I' * kind}"
        yield (
            name,
            Question(
                f"marginal(m, {kind})",
                lambda kind=kind: figures(model.anova(kind), ["df", "p_value"], terms),
            ),
        )
        if robust:
            yield (
                f"robust {name}",
                Question(
                    f"robust_marginal(m, {kind}, {errors})",
                    lambda kind=kind: wald_figures(robust, robust.anova(kind), terms),
                    1e-5,
                    why_blank=indefiniteness(robust),
                ),
            )


def nested_questions(model, robust, errors):
    change = f". ~ . - {term_labels(model)[-1]}"
    columns = ["df_residual", "deviance", "df", "p_value"]
    yield (
        "nested",
        Question(
            f"nested(m, {change})", lambda: figures(sr.anova(model, model.update(change)), columns)
        ),
    )
    if robust:
        yield (
            "robust nested",
            Question(
                f"robust_nested(m, {change}, {errors})",
                lambda: wald_figures(robust, sr.anova(model.update(change), robust), [1]),
                1e-5,
                why_blank=indefiniteness(robust),
            ),
        )


def hypothesis_questions(model, robust, errors, rng):
    coef = model.coef.dropna()
    at = rng.permutation(len(coef))[:3]
    sizes = rng.uniform(-3, 3, (rng.integers(1, min(2, len(at)) + 1), len(at))).round(2)
    values = (sizes @ (coef + model.tidy().std_error.dropna())[coef.index].iloc[at]).tolist()
    equations = [
        " + ".join(f"{size}*{name}" for size, name in zip(row, coef.index[at], strict=True))
        + f" = {value!r}"
        for row, value in zip(sizes, values, strict=True)
    ]
    given = ", ".join(r_vector(np.ravel(x).tolist()) for x in (at + 1, sizes, values))
    yield (
        "hypothesis",
        Question(
            f"hypothesis(m, {given})",
            lambda: figures(model.test(equations), ["df", "statistic", "p_value"]),
        ),
    )
    if robust:
        test = "F" if np.isfinite(degrees(robust)) else "Chisq"
        yield (
            "robust hypothesis",
            Question(
                f"hypothesis(m, {given}, {errors}, '{test}')",
                lambda: figures(robust.test(equations), ["df", "statistic"]),
                1e-5,
                why_blank=indefiniteness(robust),
            ),
        )


def step_questions(model, rng):
    def chosen(**options):
        final = model.step(**options)
        return final.deviance, "\n".join(["terms", *term_labels(final)])

    k, scope = float(rng.choice([2, 2, 5])), str(rng.choice(SCOPES))
    direction = str(rng.choice(["both", "both", "forward"]))
    yield "backward step", Question(f"stepped(m, k = {k})", lambda: chosen(k=k))
    yield (
        "step in a scope",
        Question(
            f"stepped(m, scope = {scope}, direction = '{direction}')",
            lambda: chosen(scope=scope, direction=direction),
        ),
    )


def degrees(model):
    return model._fit.estimates.df


def mean_questions(model, errors, rng):
    words = set(re.findall(r"\w+", model.formula))
    names = [name for name in FACTORS if name in words] + ["k"] * ("factor(k)" in model.formula)
    # emmeans averages cut() over every distinct value, and statreg over its levels.
    if not names or "cut" in words:
        return
    factor, *others = rng.permutation(names).tolist()
    by = others[0] if others and rng.random() < 0.5 else None
    adjust = str(rng.choice(["tukey", "tukey", "holm", "bonferroni"]))
    df = degrees(model) if np.isfinite(degrees(model)) else "Inf"
    given = f"m, '{factor}', {repr(by) if by else 'NULL'}, {errors or 'NULL'}, {df}"
    columns = ["estimate", "std_error", "conf_low", "conf_high"]

    def differences():
        frame = model.pairwise(factor, by=by, adjust=adjust).to_frame()
        frame["margin"] = frame.conf_high - frame.estimate
        return frame[["estimate", "std_error", "p_value", "margin"]], ""

    def means():
        return figures(model.means(factor, by=by), columns)

    why = "emmeans passes over the empty cells of interaction()" * ("interaction" in words)
    yield "means", Question(f"means({given})", means, why_blank=why)
    # R's qtukey() promises four digits, and its ptukey() about eight decimals.
    tolerances = (2e-4, 1e-7) if adjust == "tukey" else (1e-6, 0)
    yield "pairwise", Question(f"differences({given}, '{adjust}')", differences, *tolerances, why)


def profile_questions(model, rng):
    estimated = model.coef.notna()
    if isinstance(model, sr.LinearModel) or estimated.sum() > 15:
        return
    at = int(rng.integers(estimated.sum()))
    limits, error = model.confint()[estimated].iloc[at], model.tidy().std_error[estimated].iloc[at]
    # R interpolates between a few points of the profile.
    yield "confint", Question(f"limits(m, {at + 1})", lambda: (limits, ""), 0, 0.01 * error)
    yield (
        "deviance at the limits",
        Question(
            f"profile_at(m, {at + 1}, {r_vector(limits)})", lambda: ([CRITICAL] * 2, ""), 1e-4
        ),
    )


def questions_of(seed, problem):
    """Return no questions for a model that statreg refuses, or warns has no stable figures."""
    function = sr.glm if "family" in problem.options else sr.fit
    try:
        model = function(problem.formula, problem.data, **problem.options)
        robust = model.with_vcov(**problem.errors) if problem.errors else None
    except sr.StatregError:
        return {}
    if UNSTABLE & {note.code for note in model.notes} or not model.df_residual:
        return {}
    # A row of full leverage leaves only rounding in a robust covariance.
    if robust and model.influence().hat.max() > 1 - 1e-9:
        robust = None
    rng, errors = np.random.default_rng([seed, 1]), robust and f"function(m) {problem.r_vcov}"
    return {
        **dict(anova_questions(model, robust, errors)),
        **dict(nested_questions(model, robust, errors)),
        **dict(hypothesis_questions(model, robust, errors, rng)),
        **dict(step_questions(model, rng)),
        **dict(mean_questions(robust or model, errors, rng)),
        **dict(profile_questions(model, rng)),
    }


def problem_of(seed):
    problem = random_problem(seed)
    # emmeans and car take a quoted level or the name of a contrast for a variable.
    formula, call = (
        text.replace('relevel(factor(a), "Blue")', "factor(a)").replace("C(o, sum)", "factor(o)")
        for text in (problem.formula, problem.r_call)
    )
    # A search refits hundreds of times. These sizes still reach the solver's fast path.
    rows = problem.data[: 800 if "family" in problem.options else 2_500]
    return replace(problem, formula=formula, r_call=call, data=rows)


def ask_r(problems, questions, script=__file__):
    with tempfile.TemporaryDirectory() as name:
        folder, listed = Path(name), []
        for seed, own in questions.items():
            rows = problems[seed].data
            rows = rows.assign(flag=np.where(rows.flag, "TRUE", "FALSE"))
            rows.to_csv(folder / f"{seed}.csv", index=False)
            codes = {name: question.r_code for name, question in own.items()}
            listed.append({"id": seed, "call": problems[seed].r_call, "questions": codes})
        (folder / "problems.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", Path(script).with_suffix(".R"), folder], check=True)
        return json.loads((folder / "answers.json").read_text("utf-8"))


def difference(question, answer, values, text):
    ours = np.atleast_2d(np.asarray(values, dtype=float))
    theirs = np.array([np.nan if x == "NA" else float(x) for x in answer["values"]])
    if ours.size != theirs.size:
        return f"{ours.size} figures, and R has {theirs.size}"
    theirs = theirs.reshape(ours.shape)
    is_blank = bool(question.why_blank) & np.isnan(ours) & ~np.isnan(theirs)
    theirs[is_blank] = np.nan
    atol = question.atol + 1e-9 * np.nan_to_num(np.abs(theirs), posinf=0).max(axis=0, initial=0)
    wrong = ~np.isclose(ours, theirs, question.rtol, atol, equal_nan=True).all(axis=1)
    if wrong.any():
        return f"row {wrong.argmax()} is {ours[wrong][0]}, and R has {theirs[wrong][0]}"
    if any(" Inf " in line for line in answer["lines"]):
        return "explained: same figures, but beside an infinite deviance R prints no decimals"
    lines = [line.rstrip() for line in text.splitlines()]
    if absent := [line for line in map(str.rstrip, answer["lines"]) if line and line not in lines]:
        return "\n".join(["R alone prints", *absent[:3], "and statreg", *lines[-9:]])
    if is_blank.any():
        return f"explained: {question.why_blank}"
    return None


def verdict(question, answer):
    try:
        values, text = question.ask()
    except sr.StatregError as error:
        return "both refuse" if "error" in answer else f"only statreg refuses: {error}"
    if "error" in answer:
        return f"R gives no answer: {answer['error'][:50]!r}"
    if not (found := difference(question, answer, values, text)):
        return "agrees"
    if answer.get("fault"):
        return f"explained: {answer['fault']}"
    if found.startswith("R alone prints") and "the fit failed or did not converge" in text:
        return "explained: same figures, but a failed refit prints otherwise"
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, nargs="+", help="only these")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    seeds = args.seeds or range(args.first, args.first + args.count)
    problems = {seed: problem_of(seed) for seed in seeds}
    questions = {seed: own for seed, p in problems.items() if (own := questions_of(seed, p))}
    tally = Counter()
    for (seed, own), answers in zip(questions.items(), ask_r(problems, questions), strict=True):
        for name, question in own.items():
            result = verdict(question, answers[name])
            if not result.startswith(("agrees", "both refuse", "explained", "R gives no answer")):
                print(f"seed {seed}, {name}: {problems[seed].r_call}; {question.r_code}\n{result}")
                result = "unexplained"
            tally[name, result] += 1
    print(f"{len(questions)} models, {tally.total()} questions")
    for (name, result), count in sorted(tally.items()):
        print(f"{count:5} {name}: {result}")
    return int(any(result == "unexplained" for _, result in tally))


if __name__ == "__main__":
    sys.exit(main())
