"""Every example in the README, docs/ and examples/ runs, and prints what is shown."""

import doctest
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SCRIPTS = sorted(ROOT.glob("examples/*.py"))
HOUSING = ROOT.parent / "shared" / "california_housing.csv"
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUTF8": "1",
    "COLUMNS": "80",
}


def blocks(page):
    """Yield each fenced block's language, text and line number."""
    text = page.read_text("utf-8")
    for match in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield match[1], match[2], text.count("\n", 0, match.start()) + 1


def run_python(block, page, line, names):
    # Blank lines would end a doctest's output, and white space is not compared anyway.
    block = "".join(row for row in block.splitlines(keepends=True) if row.strip())
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), line)
    report = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        failed, tried = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(
            test, out=report.append, clear_globs=False
        )
    names.update(test.globs)
    assert tried and not failed, "".join(report)


def run_shell(block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
        done = subprocess.run(
            command,
            shell=True,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), (
            f"$ {command}\n{done.stdout}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_prints_what_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block, line in blocks(page):
        assert language != "python", f"line {line}: write it as a pycon block, so that it runs"
        if language == "pycon":
            run_python(block, page, line, names)
        elif language == "console":
            run_shell(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{target}#{anchor}"


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_an_example_prints_its_recorded_output(script, tmp_path):
    arguments = [HOUSING] if script.stem == "california_housing" else []
    if arguments and not HOUSING.exists():
        pytest.skip(f"{HOUSING} is absent")
    command = [sys.executable, script, *arguments]
    done = subprocess.run(
        command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    recorded = (script.parent / "output" / f"{script.stem}.txt").read_text("utf-8")
    assert done.stdout.split() == recorded.split()
