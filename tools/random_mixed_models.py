"""Seeded random designs for mixed models: unbalanced, small, and often with a variance of zero."""

import numpy as np
import pandas as pd

RANDOM = [
    "(1 | g)",
    "(x | g)",
    "(x || g)",
    "(x + z | g)",
    "(0 + f | g)",
    "(f | g)",
    "(0 + x | g)",
    "(1 | g/s)",
    "(x | g/s)",
    "(1 | top/g/s)",
    "(1 | g) + (1 | h)",
    "(x | g) + (1 | h)",
    "(x | g) + (z | h)",
    "(1 | g) + (1 | g:f) + (1 | g:s)",
    "(1 | g/s) + (1 | h)",
    "(poly(x, 2) | g)",
]
FIXED = [
    "1",
    "x",
    "x + z",
    "x * f",
    "x + f + between",
    "f * between",
    "x * between + z",
    "0 + f + x",
]
LINKS = [
    ("binomial", "logit"),
    ("binomial", "logit"),
    ("binomial", "probit"),
    ("binomial", "cloglog"),
    ("poisson", "log"),
    ("poisson", "log"),
]


def problem(seed):
    """Return a formula, a frame and the options. Every fourth model is a generalized one."""
    rng = np.random.default_rng(seed)
    groups = int(rng.choice([4, 6, 10, 20, 40]))
    sizes = 2 + rng.poisson(rng.choice([6, 12, 25]) * rng.gamma(2, 0.5, groups))
    g = np.repeat(np.arange(groups), sizes)
    rows = len(g)
    h, s, f = (rng.integers(0, count, rows) for count in (rng.choice([4, 9, 25]), 3, 3))
    x, z = rng.normal(size=(2, rows))

    def effects(codes):
        return rng.normal(0, rng.choice([0, 0, 0.2, 0.6, 1.5]), codes.max() + 1)[codes]

    signal = effects(g) * (1 + rng.normal() * x / 2) + effects(g) * x + effects(g) * z / 2
    signal += effects(h) + effects(g * 3 + s) + effects(g * 3 + f) + effects(g // 2) + x / 2 + f / 3
    frame = pd.DataFrame({"x": x * rng.choice([1, 1, 10, 0.1]) + rng.choice([0, 0, 3]), "z": z})
    factors = {"g": g, "h": h, "s": s, "f": f, "top": g // 2, "between": g % 2}
    frame = frame.assign(**{k: [f"{k}{code:02}" for code in v] for k, v in factors.items()})
    right = f"{rng.choice(FIXED)} + {rng.choice(RANDOM)}"
    if seed % 4 < 3:
        options = {"reml": bool(rng.random() < 0.6)}
        weights = np.ones(rows)
        if rng.random() < 0.25:
            weights, options["weights"] = rng.uniform(0.3, 4, rows), "w"
        y = signal + rng.normal(0, rng.choice([0.1, 1, 1, 3]), rows) / np.sqrt(weights)
        frame = frame.assign(y=np.where(rng.random(rows) < 0.02, np.nan, y), w=weights)
        return f"y ~ {right}{' + offset(z)' if rng.random() < 0.1 else ''}", frame, options
    family, link = LINKS[rng.integers(len(LINKS))]
    options = {"family": family, "link": link}
    if family == "poisson":
        return f"y ~ {right}", frame.assign(y=rng.poisson(np.exp(0.5 + signal / 3))), options
    trials = rng.integers(1, rng.choice([2, 8]), rows)
    y = rng.binomial(trials, 1 / (1 + np.exp(-signal / 2)))
    return f"cbind(y, n - y) ~ {right}", frame.assign(y=y, n=trials), options
