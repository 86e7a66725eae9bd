"""Set up an environment beside this file, then run a task in it. Needs only Python 3.11 or later.

python dev.py demo                    print a regression summary and a tree
python dev.py test [ARGS]             run the tests; ARGS go to pytest
python dev.py test --lowest [ARGS]    the same on the lowest declared versions; needs Python 3.11
python dev.py lint                    run ruff, mypy and the check of the import order
python dev.py docs                    build the manual into build/site; any warning fails
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYPROJECT = (ROOT / "pyproject.toml").read_text("utf-8")
SETTINGS = tomllib.loads(PYPROJECT)
NEWEST = ROOT / ".venv"
LOWEST = ROOT / ".venv-lowest"
SITE = ROOT / "build" / "site"
ALL_TESTS = ["-q", "-n", "auto", "--maxprocesses=4"]


def run(program: str, *arguments: str, environment: Path = NEWEST) -> None:
    path = environment / ("Scripts" if os.name == "nt" else "bin") / program
    if status := subprocess.run([path, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def with_group(name: str) -> list[str]:
    """statreg with all its extras, and the tools of one dependency group."""
    return ["-e", ".[all]", *SETTINGS["dependency-groups"][name]]


def lower_bounds() -> list[str]:
    """Each requirement of statreg, its extras and its tests, fixed at its lowest version."""
    project = SETTINGS["project"]
    extras = project["optional-dependencies"].values()
    declared = chain(project["dependencies"], *extras, SETTINGS["dependency-groups"]["test"])
    return [requirement.replace(">=", "==") for requirement in declared if ">=" in requirement]


def install(requirements: list[str], environment: Path = NEWEST) -> None:
    """Install the requirements, unless they and pyproject.toml are as last time."""
    digest = hashlib.sha256(f"{PYPROJECT}{requirements}".encode()).hexdigest()
    stamp = environment / f"installed-{digest}"
    if stamp.exists():
        return
    print(f"Installing into {environment} ...", file=sys.stderr)
    if not any(environment.glob("installed-*")):
        venv.create(environment, with_pip=True)
    quiet = ("--quiet", "--disable-pip-version-check")
    run("python", "-m", "pip", "install", *quiet, *requirements, environment=environment)
    stamp.touch()


def main() -> None:
    match sys.argv[1:]:
        case ["demo"]:
            install(["-e", "."])
            run("statreg", "fit", "mpg ~ wt + hp", "--dataset", "mtcars")
            print(flush=True)
            run("statreg", "tree", "Species ~ .", "--dataset", "iris")
        case ["test", "--lowest", *arguments]:
            install(with_group("test") + lower_bounds(), LOWEST)
            run("python", "-m", "pytest", *(arguments or ALL_TESTS), environment=LOWEST)
        case ["test", *arguments]:
            install(with_group("test"))
            run("python", "-m", "pytest", *(arguments or ALL_TESTS))
        case ["lint"]:
            install(with_group("lint"))
            run("ruff", "check", ".")
            run("ruff", "format", "--check", ".")
            run("mypy")
            run("lint-imports", "--no-cache")
        case ["docs"]:
            install(with_group("docs"))
            shutil.rmtree(SITE, ignore_errors=True)
            strictly = ("--quiet", "--fail-on-warning", "--fresh-env")
            run("sphinx-build", *strictly, "--doctree-dir=build/doctrees", "docs", str(SITE))
            print(f"Open {SITE / 'index.html'}")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
