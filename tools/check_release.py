"""Run a release's own tests, manual and docstring examples against the package as it is now.

    python tools/check_release.py COMMIT [PYTEST ARGUMENTS]

A failure breaks the promise in docs/compatibility.md, unless it is a private name, wording, a look,
an addition, or a wrong result put right. Which it is takes a reader. So that none hides another, a
test goes on after a failed assertion, and a private name is imported from wherever it now stands.

The release's tests import this file, which is also their pytest plugin.
"""

import ast
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import MagicMock

import pytest

ROOT = Path(__file__).resolve().parent.parent
FAILURES: list[BaseException] = []  # of the running test


def private(module: str, name: str) -> object:
    """Find a private name. One that is gone fails only the tests that use it."""
    definition = re.compile(rf"^(def |class )?{name}\b(\(|:| =)", re.MULTILINE)
    homes = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in sorted(ROOT.glob("statreg/**/*.py"))
        if definition.search(path.read_text("utf-8"))
    ]
    for home in (module, *homes):
        with contextlib.suppress(ImportError, AttributeError):
            return getattr(__import__(home, fromlist=[name]), name)
    return MagicMock(name=f"{module}.{name}, which is gone")


def patch(monkeypatch, target, *arguments) -> None:
    """A test still runs where the private name that it would have replaced is gone."""
    with contextlib.suppress(AttributeError):
        monkeypatch.setattr(target, *arguments)


@contextlib.contextmanager
def going_on():
    try:
        yield
    except (AssertionError, pytest.fail.Exception) as failure:
        FAILURES.append(failure)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    FAILURES.clear()
    try:
        yield
    except Exception as error:
        FAILURES.append(error)
    if FAILURES:
        pytest.fail("\n\n".join(f"{type(f).__name__}: {f}" for f in FAILURES), pytrace=False)


class Lenient(ast.NodeTransformer):
    def visit_ImportFrom(self, node):
        if not any(re.match(r"statreg(\.\w+)*\._", f"{node.module}.{n.name}") for n in node.names):
            return node
        return [
            ast.parse(f"{n.asname or n.name} = check_release.private({node.module!r}, {n.name!r})")
            for n in node.names
        ]

    def visit_Call(self, node):
        if ast.unparse(node.func) == "monkeypatch.setattr" and not node.keywords:
            node.args.insert(0, node.func.value)
            node.func = ast.parse("check_release.patch", mode="eval").body
        return self.generic_visit(node)

    def visit_Assert(self, node):
        wrapper = ast.parse("with check_release.going_on(): pass").body[0]
        wrapper.body = [self.generic_visit(node)]
        return wrapper

    visit_With = visit_Assert  # for pytest.raises and pytest.warns


def docstrings_as_page(package: Path) -> str:
    trees = (ast.parse(path.read_text("utf-8")) for path in sorted(package.rglob("*.py")))
    texts = (
        ast.get_docstring(node) or ""
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
    )
    return "".join(f"```pycon\n{t[t.index('>>>') :]}\n```\n" for t in texts if ">>> import" in t)


def main(commit: str, *arguments: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder, "release")
        git = ["git", "archive", "--output", f"{release}.zip", commit]
        subprocess.run(git, cwd=ROOT, check=True)
        shutil.unpack_archive(f"{release}.zip", release)
        if (shared := ROOT.parent / "shared").exists():  # optional data, which tests find there
            Path(folder, "shared").symlink_to(shared)
        page = docstrings_as_page(release / "statreg")
        (release / "docs" / "docstrings.md").write_text(page, "utf-8")
        shutil.rmtree(release / "statreg")
        for path in release.glob("tests/**/*.py"):
            tree = Lenient().visit(ast.parse(path.read_text("utf-8")))
            path.write_text(f"import check_release\n{ast.unparse(tree)}\n", "utf-8")
        command = [sys.executable, "-m", "pytest", "-q", "-p", "check_release", *arguments]
        paths = os.pathsep.join(map(str, (ROOT, ROOT / "tools")))
        return subprocess.call(command, cwd=release, env=os.environ | {"PYTHONPATH": paths})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
