"""R code that repeats a fit on a data frame named `data`."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from operator import or_

import numpy as np

from statreg._design.collation import sort_text
from statreg._design.request import Request
from statreg._design.schema import Schema, Variable
from statreg._design.tables import Table
from statreg._design.values import Factor, Numbers, Value, as_text
from statreg._formula import (
    Call,
    Chain,
    Name,
    Node,
    deparse,
    joined,
    names_in,
    quote_name,
    quote_string,
    walk,
)

_MAKES_FACTOR = {"factor", "as.factor", "ordered", "as.ordered", "relevel", "C", "interaction"}
_MAKES_FACTOR |= {"droplevels", "addNA"}
_CONVERSIONS = {
    "date": "as.Date({})",
    "datetime": 'as.POSIXct({}, tz = "UTC")',
    "duration": 'as.numeric({}, units = "days")',
    "logical": "as.logical({})",
}


def r_call(
    function: str, request: Request, schema: Schema, options: Mapping[str, str], lead: str = ""
) -> str:
    """Write the preparation of `data` and `model <- function(...)`. `options` hold R code.

    `lead` is "~ " for a function that takes weights and subset as formulas.
    """
    formula = schema.formula
    arguments = {}
    for name, node in (("weights", request.weights), ("subset", request.subset)):
        if node is not None:
            arguments[name] = deparse(node)
    if also := _also_complete(request):
        given = [f"({arguments['subset']})"] if "subset" in arguments else []
        arguments["subset"] = " & ".join([*given, f"complete.cases({', '.join(also)})"])
    arguments = {"data": "data"} | {name: lead + code for name, code in arguments.items()}
    # Spelt out where it has a dot, because R's `data` may hold more columns than the original.
    text = _spelt_out(schema) if formula.has_dot else formula.text
    listed = ", ".join(f"{name} = {code}" for name, code in {**arguments, **options}.items())
    return "\n".join([*_preparation(request, schema), f"model <- {function}({text}, {listed})"])


def r_numbers(values: Iterable[float]) -> str:
    words = {"nan": "NA", "inf": "Inf", "-inf": "-Inf"}
    cells = (repr(float(value)).removesuffix(".0") for value in values)
    return _vector([words.get(cell, cell) for cell in cells])


def r_strings(texts: Iterable[str]) -> str:
    return _vector([quote_string(text) for text in texts])


def r_column(name: str) -> str:
    return f"data${quote_name(name)}"


def _vector(cells: list[str]) -> str:
    lines = [", ".join(cells[start : start + 20]) for start in range(0, len(cells), 20)]
    return cells[0] if len(cells) == 1 else "c(" + ",\n  ".join(lines) + ")"


def _also_complete(request: Request) -> list[str]:
    return [*map(deparse, request.complete), *map(quote_name, request.clusters)]


def _nodes(schema: Schema) -> Iterator[Node]:
    return (part for node in schema.formula.variables.values() for part in walk(node))


def _spelt_out(schema: Schema) -> str:
    formula = schema.formula
    used = formula.used
    # A subtracted variable still drops the rows where it is missing.
    subtracted = "".join(f" - {label}" for label in formula.variables if label not in used)
    terms, *sections = formula.sections_with(formula.terms)
    return joined(formula.response, terms + subtracted, *sections)


def _preparation(request: Request, schema: Schema) -> Iterator[str]:
    calls = [node for node in _nodes(schema) if isinstance(node, Call)]
    if any(call.function in ("ns", "bs") for call in calls):
        yield "library(splines)"
    yield from _contrast_spellings([call for call in calls if call.function == "C"], schema)
    for name, value in schema.learned.constants.items():
        yield f"{quote_name(name)} <- {_literal(value)}"
    if isinstance(request.data, Table) and request.data.attached:
        # R would recycle the values given beside the data over any multiple of the rows.
        yield f"stopifnot(nrow(data) == {len(request.data)})"
        for name in request.data.attached:
            if name in schema.learned.columns or name in request.clusters:
                yield f"{r_column(name)} <- {_literal(request.data.column(name))}"
    yield from _accents(request, schema)
    orders = {name: _text_order(name, request, schema, calls) for name in schema.learned.columns}
    for name, trained in schema.learned.columns.items():
        column = r_column(name)
        if levels := trained.levels or orders[name]:
            ordered = ", ordered = TRUE" if trained.ordered else ""
            yield f"{column} <- factor({column}, levels = {r_strings(levels)}{ordered})"
        elif trained.kind in _CONVERSIONS:
            yield f"{column} <- {_CONVERSIONS[trained.kind].format(column)}"
        elif trained.kind == "integer" and _is_multiplied(name, schema):
            yield f"{column} <- as.numeric({column})"  # R's integers overflow at 2^31
    if any(_depends_on_locale(v, schema, orders) for v in _variables(schema)):
        yield 'icuSetCollate(locale = "en_US")'


def _accents(request: Request, schema: Schema) -> Iterator[str]:
    """An accent may be typed as one character or as two. They are alike here, but not in R."""
    for name, trained in schema.learned.columns.items():
        if (apart := unicodedata.normalize("NFD", name)) != name:
            yield f"names(data)[names(data) == {_escaped(apart)}] <- {quote_string(name)}"
        if trained.kind in ("text", "factor") and request.data is not None:
            column = r_column(name)
            if found := request.tables([name]).reduce(partial(_decomposed, name), or_):
                yield f"{column} <- as.character({column})"
            for text in sorted(found):
                joined = quote_string(unicodedata.normalize("NFC", text))
                yield f"{column}[{column} %in% {_escaped(text)}] <- {joined}"


def _decomposed(name: str, table: Table) -> frozenset[str]:
    texts = (cell for cell in table.series(name).unique() if isinstance(cell, str))
    return frozenset(text for text in texts if not unicodedata.is_normalized("NFC", text))


def _escaped(text: str) -> str:
    """Spell text so that no editor joins its accents."""
    return "".join(c if c.isascii() else f"\\U{{{ord(c):x}}}" for c in quote_string(text))


def _variables(schema: Schema) -> tuple[Variable, ...]:
    return (schema.response, *schema.predictors.values())


def _contrast_spellings(calls: list[Call], schema: Schema) -> Iterator[str]:
    """Teach R what C() means to users of statsmodels: C(numbers), and C(g, Sum)."""
    for name in dict.fromkeys(name for call in calls for name in names_in(call)):
        if name in ("Treatment", "Sum", "Helmert", "Poly") and name not in schema.learned.columns:
            yield f"{name} <- contr.{name.lower()}"
    columns = schema.learned.columns
    objects = (call.children[0] for call in calls)
    if not all(
        isinstance(x, Name) and x.name in columns and columns[x.name].levels for x in objects
    ):
        yield "C <- function(object, ...) stats::C(as.factor(object), ...)"


def _text_order(name: str, request: Request, schema: Schema, calls: list[Call]) -> tuple[str, ...]:
    """Return the levels of a text column that serves as a factor alone, and otherwise none."""
    if schema.learned.columns[name].kind != "text":
        return ()
    uses = {call.function for call in calls if Name(name) in call.children}
    is_bare = any(variable.node == Name(name) for variable in _variables(schema))
    if uses - {*_MAKES_FACTOR, "is.na"} or not (is_bare or uses - {"is.na"}):
        return ()
    found = request.tables([name]).reduce(partial(_distinct_text, name), or_)
    return sort_text(found)


def _distinct_text(name: str, table: Table) -> frozenset[str]:
    text = as_text(table.value(name))
    return frozenset(text.levels[code] for code in np.flatnonzero(text.counts()))


def _is_multiplied(name: str, schema: Schema) -> bool:
    products = (n for n in _nodes(schema) if isinstance(n, Chain) and "*" in n.operators)
    for names in ([n.name for n in walk(node) if isinstance(n, Name)] for node in products):
        whole = [
            n for n in names if getattr(schema.learned.columns.get(n), "kind", "") == "integer"
        ]
        if name in whole and len(whole) > 1:
            return True
    return False


def _depends_on_locale(
    variable: Variable, schema: Schema, orders: Mapping[str, tuple[str, ...]]
) -> bool:
    """Tell whether R sorts text here that no line above has put in order."""
    if variable.levels == tuple(sorted(variable.levels)):
        return False
    columns = schema.learned.columns
    has_loose_text = any(
        columns[name].kind == "text" and not orders[name] for name in variable.sources
    )
    is_made = isinstance(variable.node, Call) and variable.node.function != "cut"
    return has_loose_text or (is_made and variable.levels == sort_text(variable.levels))


def _literal(value: Value) -> str:
    if isinstance(value, Factor):
        cells = [*map(quote_string, value.levels), "NA"]
        return _vector([cells[code] for code in value.codes])
    numbers = r_numbers(np.ravel(value.values))
    conversion = _CONVERSIONS.get(value.kind, "{}") if isinstance(value, Numbers) else "{}"
    return conversion.format(numbers)
