"""Fit Parquet files that are larger than any process may grow, and print each one's peak memory.

    python benchmarks/large.py FOLDER [--tree] [--rows 50000000]

Writes the files to FOLDER first, unless they are there: 8.4 GB for 50,000,000 rows of 21 numbers,
or with --tree 4.4 GB of 11.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from data import friedman
from distributed import Client, LocalCluster

import statreg as sr

ROWS_PER_FILE = 500_000
SLOPES = np.arange(1, 21) / 10


def linear(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(50, 10, (len(SLOPES), rows))
    return pd.DataFrame(x.T).add_prefix("x").assign(y=3 + SLOPES @ x + rng.normal(size=rows))


def write(number, folder, make):
    if not (path := folder / f"{make.__name__}-{number:04}.parquet").exists():
        make(ROWS_PER_FILE, number + 1).to_parquet(path, compression=None, use_dictionary=False)
    return path


def judge_fit(model):
    table = model.tidy()
    gaps = (table.estimate - [3, *SLOPES]).abs() / table.std_error
    print(f"Largest distance from a true coefficient: {gaps.max():.1f} standard errors")


def judge_tree(tree):
    score = tree.score(friedman(200_000, 0))
    print(f"{tree.nodes.leaf.sum()} leaves, with R² {score:.4f} on new rows")


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--tree", action="store_true", help="grow the default tree, with folds")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    make, fit, judge = (
        (friedman, sr.rpart, judge_tree) if args.tree else (linear, sr.fit, judge_fit)
    )
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        numbers = range(args.rows // ROWS_PER_FILE)
        paths = client.gather(client.map(write, numbers, folder=args.folder, make=make))
        start = time.perf_counter()
        model = fit("y ~ .", dd.read_parquet(paths))
        print(f"{model.nobs:,} rows fitted in {time.perf_counter() - start:.0f} s")
        workers = ", ".join(f"{size:.0f}" for size in client.run(peak_megabytes).values())
        print(f"Peak megabytes: client {peak_megabytes():.0f}; workers {workers}")
        judge(model)


if __name__ == "__main__":
    main()
