"""Throw random formulas at the parser and the evaluator, and print those that break a promise.

    python tools/fuzz_formulas.py [SECONDS] [SEED]

Any text must give a model or a StatregError, and soon. What parses must print and parse back to
the same tree. A model must predict a training row alone as it does among the others, and predict
the same once it is saved and loaded, or fitted again to its formula as update() spells it.
"""

import random
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import statreg as sr
from statreg._design.functions import FUNCTIONS
from statreg._formula import deparse, parse_formula

SLOW_SECONDS = 3
NUMBERS = ["x", "z", "k", "xna", "l", "`a b`"]
OTHERS = ["g", "h", "o", "gna", "day", "time", "span", "code", "empty", "y"]
CONSTANTS = (
    "0 1 2 3 -1 0.5 1e12 1e308 1e-320 Inf -Inf NA NaN NULL TRUE FALSE pi 1:3 1:24 c(0,5,10) "
    'c("a","b") c(NA,1) rep(1,0) "a" "" "NA" "2024-01-05" "%Y" "%d%H" "days" "keep" "UTC" '
    '"^a|[bc]" NA_character_ sum mean median poly cbind(1:3,3:1)'
).split()
OPERATORS = "+ - * / ^ : %in% %% %/% == != < >= & |".split()
SCRAPS = [*OPERATORS, *"()[],~.`'\"\\=!#$%{} \n\0é몸\u0301²٣\ud800", "::", "\\u00", "1e", "0x", "L"]
NAMES = [name for name in FUNCTIONS if not name.startswith("[")]
GROUPS = ["g", "h", "o", "k", "gna", "l", "code"]
# Each kind of model, with its usual responses and the syntax that is its own.
KINDS = {
    "fit": (sr.fit, ["y"], "sections"),
    "glm": (partial(sr.glm, family="poisson"), ["k", "t"], "sections"),
    "lmer": (sr.lmer, ["y"], "random"),
    "glmer": (partial(sr.glmer, family="binomial"), ["e", "cbind(k, t)"], "random"),
    "coxph": (sr.coxph, ["Surv"], "strata"),
    "polr": (sr.polr, ["o"], ""),
    "multinom": (sr.multinom, ["g"], ""),
    "rpart": (partial(sr.rpart, minsplit=6, xval=0), ["y", "g", "Surv"], ""),
}


def sample_data() -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), np.arange(24)
    return pd.DataFrame(
        {
            "y": rng.normal(size=24),
            "x": rng.uniform(1, 9, 24),
            "z": rng.normal(size=24),
            "k": rows % 5,
            "xna": np.where(rows % 7 == 3, np.nan, rng.normal(size=24)),
            "l": rows % 2 == 0,
            "a b": rng.normal(size=24) * 1e6,
            "g": list("abc") * 8,
            "h": pd.Categorical(list("bbac") * 6, list("cbza")),
            "o": pd.Categorical(list("abcacb") * 4, ordered=True),
            "gna": ["a", None, "b", "b"] * 6,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows**2, "D"),
            "time": pd.date_range("2024-03-30", periods=24, freq="7h", tz="Europe/Paris"),
            "span": pd.to_timedelta(rows**2, "h"),
            "code": ["4", "6", "10"] * 8,
            "empty": np.nan,
            "t": rng.integers(1, 15, 24),
            "e": (rng.random(24) < 0.7).astype(int),
        }
    )


def expression(rng: random.Random, depth: int) -> str:
    roll = rng.random()
    if depth <= 0 or roll < 0.15:
        return rng.choice(rng.choice([NUMBERS, NUMBERS, OTHERS]))
    if roll < 0.22:
        return rng.choice(CONSTANTS)
    inner = expression(rng, depth - 1)
    if roll < 0.35:
        return f"I({inner} {rng.choice(OPERATORS)} {argument(rng, depth - 1)})"
    if roll < 0.4:
        index = argument(rng, 0)
        return rng.choice([f"-{inner}", f"(!{inner})", f"{inner}[,{index}]", f"{index}[{inner}]"])
    name = rng.choice(NAMES)
    arguments = [inner if rng.random() < 0.85 else rng.choice(CONSTANTS)]
    for parameter in FUNCTIONS[name].parameters.split()[1:] or ["..."] * (rng.random() < 0.1):
        if rng.random() < 0.4:
            named = f"{parameter} = " * (parameter != "..." and rng.random() < 0.8)
            arguments.append(named + argument(rng, depth - 1))
    call = f"{name}({', '.join(arguments)})"
    return f"I(x + {call})" if FUNCTIONS[name].is_summary and rng.random() < 0.6 else call


def argument(rng: random.Random, depth: int) -> str:
    return rng.choice(CONSTANTS) if rng.random() < 0.7 else expression(rng, depth)


def usually(rng: random.Random, names: list[str]) -> str:
    return rng.choice(names) if rng.random() < 0.8 else expression(rng, rng.choice([0, 1, 2]))


def several(rng: random.Random, names: list[str], operators: str | list[str]) -> str:
    text = usually(rng, names)
    while rng.random() < 0.35:
        text += f" {rng.choice(operators)} {usually(rng, names)}"
        text = f"({text})" if rng.random() < 0.15 else text
    return text


def times(rng: random.Random) -> str:
    start = [usually(rng, ["t / 2", "0", "k"])] * (rng.random() < 0.2)
    event = [usually(rng, ["e", "l", "e + 1", "k > 1", "event = e"])] * (rng.random() < 0.9)
    return f"Surv({', '.join([*start, usually(rng, ['t', 'x', 'span']), *event])})"


def extension(rng: random.Random, syntax: str) -> str:
    text = ""
    if syntax == "sections":
        if rng.random() < 0.5:
            text += " | " + several(rng, [*GROUPS, "0"], "+++^^-:")
        if rng.random() < 0.35:
            sides = (several(rng, NUMBERS + GROUPS[:2], "++++:*-") for _ in range(2))
            text += " | {} ~ {}".format(*sides)
    while syntax == "random" and (not text or rng.random() < 0.3):
        effects, bar = (
            several(rng, ["1", "1", "0 + x", "z", "l"], "+++-*:"),
            rng.choice(["|", "||"]),
        )
        text += (
            f" {rng.choice('+' * 12 + '-*:')} ({effects} {bar} {several(rng, GROUPS, '/:/:+*')})"
        )
    while syntax == "strata" and rng.random() < 0.5:
        text += f" {rng.choice('+++++-*:')} strata({several(rng, GROUPS, ',')})"
    return text


def formula(rng: random.Random, kind: str) -> str:
    _, responses, syntax = KINDS[kind]
    text = (
        rng.choice(responses) if rng.random() < 0.92 else rng.choice([expression(rng, 1), "Surv"])
    )
    text = f"{times(rng) if text == 'Surv' else text} ~ "
    depth = rng.choice([0, 0, 1, 1, 2, 3])
    text += expression(rng, depth) if depth else several(rng, ["x", "z", "g", "1"], "+*")
    while rng.random() < 0.3:
        text += rng.choice("+++-*:/^") + rng.choice([expression(rng, 1), *"012."])
    text += extension(rng, syntax)
    while rng.random() < 0.1:
        text += extension(rng, rng.choice(["sections", "random", "strata"]))
    while rng.random() < 0.1:
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(SCRAPS) + text[at + rng.randrange(3) :]
    return text


def check(kind: str, text: str, data: pd.DataFrame) -> None:
    """Raise a StatregError for a refused formula, and anything else for a broken promise."""
    left, right = parse_formula(text)
    printed = f"{'' if left is None else deparse(left)} ~ {deparse(right)}"
    try:
        assert parse_formula(printed) == (left, right), "prints as another formula"
    except sr.FormulaError as error:
        raise AssertionError("prints as no formula") from error
    model = KINDS[kind][0](text, data)
    if {"separation", "not_converged"} & {note.code for note in model.notes}:
        return  # its estimates are arbitrary
    try:
        check_model(model, data.loc[model.fitted.index])
    except sr.StatregError as error:
        assert "row positions" in str(error), f"refuses its own: {error}"


def check_model(model, rows: pd.DataFrame) -> None:
    def predicted(own, data):
        values = own.predict(data)
        return (values if values.dtype.kind == "f" else own.predict_proba(data)).to_numpy(float)

    with tempfile.TemporaryDirectory() as folder:
        sr.save_model(model, path := Path(folder, "model.statreg"))
        loaded = sr.load_model(path)
    assert loaded.summary().to_frame().equals(model.summary().to_frame()), "loads another table"
    whole = predicted(model, rows)
    is_near = partial(np.allclose, rtol=0, atol=1e-4 * np.nanmax(np.abs([*whole.flat, 1])))
    assert np.array_equal(predicted(loaded, rows), whole, equal_nan=True), "differs once loaded"
    assert is_near(predicted(model, rows[-1:]), whole[-1:], equal_nan=True), "depends on other rows"
    if "rows_dropped" not in dict(model.notes):  # as in R, update() forgets subtracted variables
        again = model.update(". ~ .")
        assert is_near(predicted(again, rows), whole, equal_nan=True), "is respelt as another"


def give_up(*_) -> None:
    raise TimeoutError("slow")


def main(seconds: float = 600, seed: float = 0) -> None:
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", sr.StatregWarning)
    rng, data = random.Random(seed), sample_data()
    outcomes, places = Counter[str](), Counter[str]()
    signal.signal(signal.SIGPROF, give_up)
    while time.process_time() < seconds:
        kind = rng.choice(["fit", "fit", *KINDS])
        text, fault = formula(rng, kind), ""
        signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
        try:
            check(kind, text, data)
            outcomes[kind] += 1
        except sr.StatregError:
            outcomes["refused"] += 1
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next((f for f in reversed(frames) if "statreg" in f.filename), frames[-1])
            fault = f"{last.name}:{last.lineno} {type(error).__name__}: {str(error)[:70]}"
        signal.setitimer(signal.ITIMER_PROF, 0)
        if fault:
            outcomes["faults"] += 1
            places[fault] += 1
            if places[fault] <= 3:
                print(f"{kind}: {text!a}\n    {fault!a}", flush=True)
    print(dict(outcomes))
    sys.exit(bool(places))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
