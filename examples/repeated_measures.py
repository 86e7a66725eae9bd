"""A repeated-measures experiment, from its rows to its report. The data is made up."""

import numpy as np
import pandas as pd

import statreg as sr

# 36 people sleep normally or little for a week, and their reaction time is tested on five days.
rng = np.random.RandomState(4)
person, day = np.repeat(np.arange(36), 5), np.tile([0, 1, 2, 4, 6], 36)
is_short = person % 2 == 1
start, slowing = rng.normal(260, 24, 36)[person], rng.normal(1, 4, 36)[person] + 8 * is_short
trial = pd.DataFrame(
    {
        "person": person + 1,
        "sleep": np.where(is_short, "short", "normal"),
        "day": day,
        "reaction": (start + slowing * day + rng.normal(0, 18, 180)).round(),
    }
)
trial.loc[rng.choice(180, 9, replace=False), "reaction"] = np.nan  # missed tests

# Each person has a reaction time of their own, and slows at a pace of their own.
model = sr.lmer("reaction ~ sleep * day + (day | person)", trial)
print(model.summary(), model.anova(), sep="\n\n")

print("\nDo people differ in their pace?")
print(sr.anova(sr.lmer("reaction ~ sleep * day + (1 | person)", trial), model))

print("\nHow much do they differ?")
print(model.variances(intervals=True))

print("\nHow much slower does each day make them?")
print(model.effects("day", by="sleep"))

sr.report(model, title="Sleep and reaction time").save("sleep.html")
print("\nWrote sleep.html")
