"""Seeded random problems for rpart, each as statreg's options and as an R call."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class Problem:
    formula: str
    data: pd.DataFrame
    new: pd.DataFrame  # with more missing values
    options: dict
    r_call: str  # on `data`, with the folds in `xval`


def random_problem(seed, survival=False):
    rng = np.random.default_rng(seed)
    size, method = int(rng.integers(40, 400)), ("anova", "class", "class", "poisson")[seed % 4]
    if survival:  # beyond 1,000 times of events, the hazard's intervals are quantiles
        size, method = size + 2000 * (seed % 20 == 0), "exp"
    columns = [_predictor(rng, size) for _ in range(rng.integers(2, 7))]
    signals = [signal for _, signal in columns]
    if rng.random() < 0.6:  # a noisy twin makes a good surrogate
        columns.append((np.round(signals[0] + rng.normal(0, 0.6, size), 3), None))
    complete = pd.DataFrame({f"x{i}": column for i, (column, _) in enumerate(columns, 1)})
    data = _with_gaps(complete, rng, rng.choice([0, 0, 0.05, 0.25]))
    response = {"poisson": "cbind(time, y)", "exp": "Surv(time, y)"}.get(method, "y")
    formula = f"{response} ~ {' + '.join(data)}"
    signal = sum(rng.normal() * s for s in signals) + rng.normal() * signals[0] * signals[1]
    signal = (signal - signal.mean()) / signal.std() + rng.normal(0, rng.uniform(0.2, 1), size)

    options = _control(rng)
    if rng.random() < 0.2:
        options["cost"] = rng.choice([0.5, 1, 2, 3], data.shape[1]).tolist()
    has_predictor = data.notna().any(axis=1)
    if method == "anova":
        data["y"] = np.round(3 * signal + 10, rng.choice([0, 2, 8]))
    elif method == "poisson":
        data["time"] = np.round(rng.uniform(0.5, 4, size), 2)
        data["y"] = rng.poisson(data.time * np.exp(0.5 * np.clip(signal, -4, 4))).astype(float)
        options |= {"shrink": float(rng.choice([0.5, 2]))} if rng.random() < 0.4 else {}
    elif method == "exp":
        life = rng.weibull(rng.uniform(0.7, 2), size) * np.exp(-0.6 * np.clip(signal, -4, 4))
        end = rng.uniform(0, rng.choice([2, 5, 50]), size)
        per_unit = 1e6 if size > 1000 else rng.choice([5, 100, 1e6])  # the coarser, the more ties
        data["time"] = np.ceil(np.minimum(life, end) * per_unit) / per_unit
        data["y"] = (life <= end) + float(rng.integers(2))
        options |= {"shrink": float(rng.choice([0.5, 2]))} if rng.random() < 0.4 else {}
    else:
        count = int(rng.choice([2, 2, 3, 4, 6]))
        data["y"] = pd.Categorical(rng.permutation(list("ABCDEF"[:count]))[_bins(signal, count)])
        options |= _class_options(rng, count)
    if rng.random() < 0.4:
        # R skips good cuts for information with fractional weights.
        whole = options.get("split") == "information" or rng.random() < 0.5
        data["w"] = rng.integers(0, 5, size) * 1.0 if whole else rng.uniform(0.2, 3, size)
        data = data[has_predictor]  # with weights, R keeps the other rows by mistake
        options["weights"] = "w"
    if rng.random() < 0.15:
        data = data.assign(y=data.y.mask(rng.random(len(data)) < 0.05))
    r_call = f"rpart({', '.join([formula, 'data', *_r_options(options)])}, xval = xval)"
    if rng.random() < 0.2:
        data = data.assign(fold=rng.permutation(len(data)) % 4 + 1.0)
        options["xval"] = data.fold.to_numpy()
    else:
        options["xval"] = int(rng.choice([3, 5, 10]))
    new = _with_gaps(complete.head(60), rng, 0.3)
    return Problem(formula, data.reset_index(drop=True), new, options | {"seed": seed}, r_call)


def _bins(values, count):
    return np.argsort(np.argsort(values)) * count // len(values)


def _predictor(rng, size):
    """Return a column, and a signal that it carries."""
    kind = rng.choice(["real", "real", "whole", "factor", "factor", "ordered"])
    if kind == "real":
        values = rng.normal(size=size)
        return np.round(50 + 20 * values, rng.choice([0, 2, 6])), values
    count = int(rng.integers(2, 9))
    codes = rng.choice(count, size, p=rng.dirichlet(np.full(count, 2.0)))
    codes[:2] = 0, count - 1
    signal = rng.normal(size=count)[codes]
    if kind == "whole":
        return codes * 1.0, signal
    levels = rng.permutation(list("abcdefghi"))[: count + rng.integers(2)]
    return pd.Categorical.from_codes(codes, levels, ordered=bool(kind == "ordered")), signal


def _with_gaps(frame, rng, share):
    return frame.mask(rng.random(frame.shape) < share)


def _control(rng):
    choices = {
        "cp": [0.001, 0.005, 0.03],
        "minsplit": [8, 14, 30],
        "minbucket": [3, 5, 12],
        "maxdepth": [2, 4, 6],
        # In a list of two (maxcompete 1, maxsurrogate 2), R loses the runner-up to a later winner.
        "maxcompete": [0, 2, 8],
        "maxsurrogate": [0, 1, 3],
        "usesurrogate": [0, 1],
        "surrogatestyle": [1],
    }
    return {name: rng.choice(some).item() for name, some in choices.items() if rng.random() < 0.3}


def _class_options(rng, count):
    options = {"split": "information"} if rng.random() < 0.3 else {}
    if rng.random() < 0.3:
        options["prior"] = ((1 + rng.multinomial(64 - count, [1 / count] * count)) / 64).tolist()
    if rng.random() < 0.3:
        loss = rng.integers(1, 5, (count, count)) * (1 - np.eye(count))
        options["loss"] = (loss + loss.T if rng.random() < 0.5 else loss).tolist()
    return options


def _r_options(options):
    def spell(name):
        value = options[name]
        if isinstance(value, list):
            vector = f"c({', '.join(map(str, np.ravel(value)))})"
            value = f"matrix({vector}, {len(value)}, byrow = TRUE)" if name == "loss" else vector
        return f"{name} = {value!r}" if name == "split" else f"{name} = {value}"

    parms = [name for name in options if name in ("split", "prior", "loss", "shrink")]
    yield from (spell(name) for name in options if name not in parms)
    if parms:
        yield f"parms = list({', '.join(map(spell, parms))})"
