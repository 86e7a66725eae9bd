"""A Sphinx extension that lays out the API reference, for autodoc to fill from the docstrings.

Models share most of their members. Each is described once, on the page of the first class that
has it, and every class's page opens with a table of links to all of its own.
"""

import importlib
import inspect
import pkgutil
import shutil
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx

import statreg
from statreg._document.result import Result
from statreg._models.model import Model

# The classes of results are found as subclasses, and some load only on first use.
for module in pkgutil.walk_packages(statreg.__path__, "statreg."):
    if module.name != "statreg.__main__":
        importlib.import_module(module.name)

PUBLIC = {name: getattr(statreg, name) for name in statreg.__all__}
CLASSES = [found for found in PUBLIC.values() if inspect.isclass(found)]
FIRST = [statreg.LinearModel, statreg.GeneralizedLinearModel, statreg.LinearMixedModel]
MODELS = FIRST + [kind for kind in CLASSES if issubclass(kind, Model) and kind not in FIRST]


def heading(text: str, line: str = "=") -> str:
    return f"{text}\n{line * len(text)}\n"


def members(kind: type) -> list[str]:
    return [name for name in dir(kind) if not name.startswith("_")]


def docstring(kind: type, name: str) -> str:
    return inspect.getdoc(getattr(kind, name)) or ""


def table(rows: list[tuple[str, str]]) -> str:
    """Lay out links, each beside the first line of its docstring."""
    lines = (f"   * - :py:obj:`~{name}`\n     - {text.splitlines()[0]}\n" for name, text in rows)
    return ".. list-table::\n   :class: members\n\n" + "".join(lines)


def entry(kind: type, name: str) -> str:
    role = "method" if callable(getattr(kind, name)) else "property"
    return f".. auto{role}:: {kind.__name__}.{name}\n"


def home(kind: type, name: str) -> type:
    """The first class whose member of this name has the same description."""
    text = docstring(kind, name)
    if hasattr(Result, name) and docstring(Result, name) == text:
        return Result
    return next(each for each in MODELS if hasattr(each, name) and docstring(each, name) == text)


def full_name(kind: type) -> str:
    return f"{'statreg' if kind in CLASSES else kind.__module__}.{kind.__name__}"


def functions_page() -> Iterator[str]:
    functions = {name: found for name, found in PUBLIC.items() if inspect.isfunction(found)}
    yield heading("Functions")
    yield table([(name, inspect.getdoc(found)) for name, found in functions.items()])
    for name, found in functions.items():
        if name == found.__name__:
            yield f".. autofunction:: {name}\n"
        else:
            yield f".. function:: {name}(...)\n\n   Another name for `{found.__name__}`.\n"


def model_page(kind: type) -> Iterator[str]:
    yield heading(kind.__name__)
    yield f".. autoclass:: {kind.__name__}()\n"
    homes = {name: home(kind, name) for name in members(kind)}
    if set(homes.values()) != {kind}:
        yield "A member that other classes share is described once, where its link leads.\n"
    yield table([(f"{full_name(at)}.{name}", docstring(at, name)) for name, at in homes.items()])
    yield from (entry(kind, name) for name, at in homes.items() if at is kind)


def results_page(kind: type = Result) -> Iterator[str]:
    """Describe a class of results and then its subclasses, each by the members that it adds."""
    if kind is Result:
        yield heading("Results")
        yield "Every result has the members of the first section, and some have more.\n"
    if added := [name for name in members(kind) if not hasattr(kind.__base__, name)]:
        yield heading(kind.__name__, "-")
        yield f"{inspect.getdoc(kind).splitlines()[0]}\n\n.. currentmodule:: {kind.__module__}\n"
        yield from (entry(kind, name) for name in added)
    for subclass in kind.__subclasses__():
        if subclass not in MODELS:
            yield from results_page(subclass)


def errors_page() -> Iterator[str]:
    yield heading("Errors, warnings and notes")
    for kind in CLASSES:
        if issubclass(kind, Exception):
            yield f".. autoexception:: {kind.__name__}()\n   :show-inheritance:\n"
        elif kind not in MODELS:
            yield f".. autoclass:: {kind.__name__}\n"


def module_page(name: str) -> Iterator[str]:
    yield heading(name)
    yield f".. automodule:: {name}\n   :members:\n"


PAGES = {
    "functions": list(functions_page()),
    **{kind.__name__: list(model_page(kind)) for kind in MODELS},
    "results": list(results_page()),
    "errors": list(errors_page()),
    "datasets": list(module_page("statreg.datasets")),
    "sklearn": list(module_page("statreg.sklearn")),
}


def write_pages(app: Sphinx) -> None:
    folder = Path(app.srcdir, "reference", "api")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, parts in PAGES.items():
        text = "\n".join([".. currentmodule:: statreg\n", *parts])
        (folder / f"{name}.rst").write_text(text, "utf-8")


def list_pages(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "reference/api":
        pages = "\n".join(f"api/{name}" for name in PAGES)
        source[0] += f"\n```{{toctree}}\n:titlesonly:\n\n{pages}\n```\n"


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_pages)
    app.connect("source-read", list_pages)
