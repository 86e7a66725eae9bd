"""Time statreg beside its peers, each in a process of its own, and print the ratios.

    python benchmarks/run.py [CASE ...] [--scale 10] [--alone] [--without PEER]

Needs the dependency group "benchmarks". R peers join where Rscript is on PATH.
"""

import argparse
import compileall
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import CASES

import statreg

ROWS = 200_000, 2_000_000  # of the trees whose times are compared
HERE = Path(__file__).parent
STARTS = {
    "first summary": ("print(sr.fit('mpg ~ wt', sr.datasets.load('mtcars')).summary())", 1.6),
    "first iris tree": ("print(sr.rpart('Species ~ .', sr.datasets.load('iris')))", 4),
}


def write_columns(frame, folder):
    """Write each column as raw doubles, which R reads a hundred times as fast as CSV."""
    for position, (name, column) in enumerate(frame.items()):
        is_factor = column.dtype == "category"
        values = column.cat.codes if is_factor else column
        values.to_numpy(float).tofile(folder / f"{position:04}-{name}{'.factor' * is_factor}")


def measure(name, contender, rows, folder):
    """Return seconds and megabytes, or the reason why the contender did not run."""
    work = CASES[name].contenders[contender]
    if not isinstance(work, str):
        command = [sys.executable, HERE / "measure.py", name, contender, str(rows)]
    elif shutil.which("Rscript"):
        if not any(folder.iterdir()):
            write_columns(CASES[name].make(rows), folder)
        command = ["Rscript", HERE / "peer.R", folder, work]
    else:
        return "Rscript not found"
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return " ".join(done.stderr.strip().splitlines()[-2:])[:100]
    return tuple(map(float, done.stdout.split()[-2:]))


def verdict(met, target):
    return f"  target {target}: {'met' if met else 'MISSED'}"


def run_case(name, scale, alone, without):
    case = CASES[name]
    rows = int(case.rows * scale)
    size = case.make(min(rows, case.rows)).memory_usage().sum() / 1e6 * max(1, scale)
    print(f"\n{name}: {case.title}; {rows:,} rows, {size:,.0f} MB", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for contender in ["statreg"] if alone else case.contenders:
            if contender in without:
                continue
            result = measure(name, contender, rows, Path(folder))
            if isinstance(result, str):
                if contender == "statreg":
                    sys.exit(f"statreg failed: {result}")
                print(f"  {contender:13} did not run: {result}")
                continue
            seconds, megabytes = result
            line = f"  {contender:13}{seconds * 1000:10,.1f} ms{megabytes:8,.0f} MB"
            if contender == "statreg":
                ours = seconds
                if limit := case.memory_target:
                    line += " " * 9 + verdict(megabytes < limit * size, f"under {limit}× the data")
            else:
                line += f"{seconds / ours:8.1f}×"
                if least := case.targets.get(contender):
                    line += verdict(seconds / ours >= least, f"{least}×")
            print(line, flush=True)


def run_starts():
    compileall.compile_dir(Path(statreg.__file__).parent, quiet=1)  # as pip does on installing
    programs = {"import pandas": "import pandas"}
    programs |= {name: f"import statreg as sr; {code}" for name, (code, _) in STARTS.items()}
    seconds = {name: [] for name in programs}
    for _ in range(11):
        for name, program in programs.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - start)
    print("\nstart: a new process")
    base = statistics.median(seconds["import pandas"])
    for name, times in seconds.items():
        ratio = statistics.median(times) / base
        note = verdict(ratio <= STARTS[name][1], f"{STARTS[name][1]}×") if name in STARTS else ""
        print(f"  {name:16}{ratio * base * 1000:7,.0f} ms{ratio:8.2f}×{note}")


def run_scaling():
    print("\ntree-scaling: the default tree on 200,000 and on 2,000,000 rows")
    (small, _), (large, megabytes) = (measure("tree", "statreg", n, None) for n in ROWS)
    ratio, size = large / small, ROWS[1] * 11 * 8 / 1e6
    print(f"  {small:.2f} s and {large:.2f} s{ratio:8.1f}×{verdict(ratio <= 14, '14×')}")
    print(f"  {megabytes:,.0f} MB{verdict(megabytes < 3 * size, 'under 3× the data')}")


def run_first_tree():
    def seconds(program):
        with tempfile.TemporaryDirectory() as empty:
            environment, start = os.environ | {"NUMBA_CACHE_DIR": empty}, time.perf_counter()
            subprocess.run([sys.executable, "-c", program], check=True, cwd=HERE, env=environment)
            return time.perf_counter() - start

    print("\ntree-first: the default tree on 20,000 rows, in a new process with nothing compiled")
    program = "import data, statreg; statreg.rpart('y ~ .', data.friedman(20_000))"
    base = statistics.median(seconds("import pandas") for _ in range(5))
    ratio = statistics.median(seconds(program) for _ in range(3)) / base
    print(f"  {ratio * base:.1f} s{ratio:8.1f}× import pandas{verdict(ratio < 20, '20×')}")


OTHERS = {"tree-scaling": run_scaling, "tree-first": run_first_tree, "start": run_starts}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of: {', '.join(CASES | OTHERS)}; default all")
    parser.add_argument("--scale", type=float, default=1, help="multiply the rows")
    parser.add_argument("--alone", action="store_true", help="time statreg alone")
    parser.add_argument("--without", action="append", default=[], help="leave out this peer")
    args = parser.parse_args()
    if unknown := set(args.cases) - {*CASES, *OTHERS}:
        parser.error(f"no such case: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print("Median time, extra peak memory, and how many times as long as statreg a peer takes.")
    for name in args.cases or [*CASES, *OTHERS]:
        if name in OTHERS:
            OTHERS[name]()
        else:
            run_case(name, args.scale, args.alone, args.without)


if __name__ == "__main__":
    main()
