"""Help, errors and pipes."""

import os
import shlex
import subprocess
import sys

import pytest

from statreg._cli import commands
from statreg._cli.arguments import flags_of, parse
from statreg._cli.commands_table import COMMANDS
from statreg._cli.messages import with_flags


@pytest.mark.parametrize("words", [[], ["--help"], *([name, "--help"] for name in COMMANDS)])
def test_help_has_examples_that_parse(statreg, words):
    run = statreg(*words)
    assert run.status == 0
    examples = [line for line in run.out.splitlines() if line.startswith("  statreg ")]
    assert examples
    for line in examples:
        assert parse(shlex.split(line)[1:]).command in COMMANDS


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lm mpg~wt cars.csv", "Did you mean 'fit'?"),
        ("fit", "FORMULA"),
        ("fit mpg~wt", "Standard input is empty"),
        ("fit mpg~wt car.csv", "Did you mean 'cars.csv'?"),
        ("fit mpg~wtt cars.csv", "Did you mean 'wt'?"),
        ("fit mpg~wt+ cars.csv", "^"),
        ("fit cars.csv mpg~wt", "formula first"),
        ("fit mpg ~ wt cars.csv", "quotation marks"),
        ("fit mpg~wt cars.csv --vcvo HC3", "Did you mean '--vcov'?"),
        ("fit mpg~wt cars.csv --vcov HC9", "--vcov HC9 is not known"),
        ("fit mpg~wt cars.csv --lags many", "--lags: 'many' is not valid"),
        ("fit mpg~wt cars.csv --dataset iris", "not both"),
        ("fit mpg~wt --dataset cars", "Did you mean 'mtcars'?"),
        ("fit mpg~wt --dataset mtcars --skip 1", "no meaning"),
        ("fit mpg~wt cars.csv --sheet one", "--sheet one has no meaning"),
        ("fit mpg~wt cars.csv --scheduler threads", "folder"),
        ("fit mpg~wt --predict -", "both"),
        ("fit mpg~wt cars.csv --report cars.csv", "would replace"),
        ("fit mpg~wt cars.csv --report cars.xyz", ".html"),
        ("fit mpg~wt cars.csv --report nowhere/cars.txt", "nowhere"),
        ("fit mpg~wt cars.csv --sep ;", "The columns are ',mpg,cyl,"),
        ("fit mpg~wt mtcars", "--dataset mtcars"),
        ("fit mpg~wt https://example.org/cars.csv", "Only local files"),
        ("fit mpg~wt cars.csv --family=binomial", "goes with statreg glm"),
        ("fit mpg~wt cars.csv --encoding hex", "--encoding hex is not known"),
        ("fit mpg~wt cars.csv --drop-line 0", "--drop-line 0 names no line"),
        ("fit mpg~wt cars.csv --skip 99999999999 --drop-line 3", "empty below"),
        ("fit Species~. --dataset iris", "statreg glm --family binomial"),
        ("describe .", "is a folder"),
        ("fit mpg~wt cars.csv --save cars.pkl", "End it in .statreg"),
        ("fit mpg~wt cars.csv --rows", "goes with --save"),
        ("fit mpg~wt cars.csv --keep cyl", "goes with --predict"),
        ("fit mpg~wt cars.csv --predict cars.csv --probabilities", "no classes"),
        ("predict cars.csv cars.csv", "no model file"),
        ("show fuel.statreg", "no file fuel.statreg"),
        ("fit mpg~wt cars.csv --title Cars", "goes with --report"),
        ("describe cars.csv --by cyll", "'cyl'"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(statreg, line, message):
    run = statreg(*line.split())
    assert (run.status, run.out) == (2, "")
    assert run.err.startswith("statreg: error: ")
    assert run.err.count("statreg: ") == 1
    assert message in run.err


def test_the_released_flags_stay():
    every = "--help --dataset --format --report --sep --decimal --thousands --dayfirst "
    every += "--no-dayfirst --encoding --sheet --skip --drop-line --text --na "
    model = every + "--weights --subset --variables --n-jobs --predict --progress --no-progress "
    fit = model + "--contrasts --vcov --cluster --lags --tol --crosscheck --scheduler "
    tree = model + "--method --cp --minsplit --minbucket --maxdepth --maxcompete --maxsurrogate "
    tree += "--usesurrogate --surrogatestyle --xval --seed --split --prior --loss --cost --shrink "
    tree += "--pruning --prune --unseen"
    released = {"fit": fit, "glm": fit + "--family --link", "tree": tree}
    released["describe"] = every + "--by --labels --tests --smd --summary --digits"
    scoring = "--keep --probabilities --unseen "
    for name in ("fit", "glm", "tree"):
        released[name] += f" {scoring} --save --rows --labels"
    released["predict"] = every.replace("--report", scoring)
    released["show"] = "--help --format --report --sql"
    for name, flags in released.items():
        assert set(flags.split()) <= set(flags_of(name)), name


def test_a_fault_of_our_own_shows_no_traceback(statreg, monkeypatch):
    monkeypatch.setattr(commands, "_call", lambda *_: 1 / 0)
    run = statreg("fit", "mpg ~ wt", "cars.csv")
    assert run == (3, "", "statreg: internal error: ZeroDivisionError: division by zero\n")


@pytest.mark.parametrize(
    ("message", "respelled"),
    [
        ('Give method="class", or n_jobs=2.', "Give --method class, or --n-jobs 2."),
        ('Give thousands="," or sheet= here.', 'Give --thousands "," or --sheet here.'),
        ("Column 'skip=2' in seq(1, 9, by=2)", "Column 'skip=2' in seq(1, 9, by=2)"),
        ("It goes in variables={...}.", "It goes in --variables NAME=X."),
        ("rule='1se' needs xval=10.", "--prune 1se needs --xval 10."),
        ('Give skip=[2, 3] or text=["a b"].', "Give --drop-line 2 --drop-line 3 or --text 'a b'."),
        ('as in na=["", "--", "n(a)"]', "as in --na '' --na ' --' --na 'n(a)'"),
        (
            "trips/level=3/a.csv has a gap. Give skip=1.",
            "trips/level=3/a.csv has a gap. Give --skip 1.",
        ),
        ("Give reml=False, or rows=True.", "Give --no-reml, or --rows."),
        (
            'Use rpart() or glm(family="poisson").',
            "Use statreg tree or statreg glm --family poisson.",
        ),
        ("Bad.\n  y ~ cp=2", "Bad.\n  y ~ cp=2"),
        ("Use multinom(), or polr().", "Use statreg multinom, or statreg polr."),
    ],
)
def test_messages_name_flags_but_leave_the_users_text(message, respelled):
    assert with_flags(message) == respelled


def test_quiet_on_a_closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "statreg", "fit", "mpg ~ wt", "--dataset", "mtcars"]
    run = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, timeout=60)
    os.close(writing)
    assert (run.returncode, run.stderr) == (0, b"")


def test_a_small_fit_loads_no_heavy_library_and_writes_utf8():
    script = (
        "import sys, scipy.special; needed = set(sys.modules);"
        "from statreg._cli import main; main(['fit', 'y ~ g']);"
        "print({'dask', 'matplotlib', 'numba', 'sklearn', 'statsmodels', 'scipy.linalg'}"
        " & set(sys.modules) - needed)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        input="y,g\n1,a\n2,a\n4,몸\n6,몸\n".encode(),
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        timeout=60,
    )
    assert "g몸" in run.stdout.decode()
    assert run.stdout.split()[-1] == b"set()"
