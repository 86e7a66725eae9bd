"""Write study.csv, a simulated study with an outcome of each kind."""

from pathlib import Path

import numpy as np
import pandas as pd

rng, n = np.random.default_rng(11), 240
d = pd.DataFrame({"arm": rng.choice(["control", "drug"], n), "age": rng.integers(35, 80, n)})
d["stage"] = rng.choice(["I", "II", "III"], n)
d["dose"] = rng.gamma(3, size=n).round(2)
d["site"] = rng.integers(1, 21, n)
risk = 0.03 * (d.age - 55) - 0.7 * (d.arm == "drug") + 0.5 * (d.stage == "III")
death, loss = rng.exponential(20 / np.exp(risk)), rng.uniform(5, 60, n)
d["months"], d["died"] = np.ceil(np.minimum(death, loss)).astype(int), (death <= loss).astype(int)
d["entry"] = np.floor(d.months * rng.random(n) * (rng.random(n) < 0.5)).astype(int)
d["visits"] = rng.negative_binomial(2, 2 / (2 + d.dose * np.exp(risk)))
d["pain"] = np.digitize(risk + rng.logistic(size=n), [-1, 0, 1.2]) + 1
utility = np.column_stack([0 * risk, risk, 0.2 * d.dose - 1]) + rng.gumbel(size=(n, 3))
d["care"] = np.array(["home", "hospital", "none"])[utility.argmax(axis=1)]
d["count"], d["share"] = rng.integers(1, 4, n), rng.uniform(0.3, 2, n).round(2)

if __name__ == "__main__":  # pytest imports this file while other workers read the study
    d.to_csv(Path(__file__).with_name("study.csv"), index=False)
