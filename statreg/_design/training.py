"""From a request to a schema and the model frames of the training rows."""

from dataclasses import dataclass
from functools import cache, partial
from operator import add, attrgetter

import numpy as np

from statreg._design import checks
from statreg._design.collation import sort_text
from statreg._design.evaluate import Scope, learn_expressions, names_used, require_names
from statreg._design.layout import check_columns
from statreg._design.levels import refuse_measurements
from statreg._design.request import Request
from statreg._design.rows import Kept, RowCounts, RowRule
from statreg._design.schema import LOGICAL_LEVELS, ModelFrame, Schema, Variable, total_offset
from statreg._design.values import Factor, Matrix, Numbers, Value
from statreg._errors import Caution, DataError, Note, StatregError
from statreg._formula import Formula, Name, Node, expand
from statreg._parts import InMemory, Parts

_EMPTY = Numbers(np.empty(0))


@dataclass(frozen=True)
class Training:
    schema: Schema
    frames: Parts[ModelFrame]
    row_counts: RowCounts
    notes: tuple[Note, ...]  # not yet raised as warnings


def learn(request: Request, *, for_tree: bool = False) -> Training:
    """Evaluate the formula on the data, and drop rows, once.

    For a tree, rows with some predictors missing stay, a factor keeps its unused levels, and a
    logical stays a number.
    """
    formula = expand(request.formula, request.columns)
    options = [node for node in (request.weights, request.subset) if node is not None]
    nodes = [*formula.variables.values(), *options, *request.complete]
    require_names(nodes, request.sample, request.constants)
    tables = request.tables([*names_used(nodes), *request.clusters])
    if for_tree:
        tables.whole("A tree")
    if isinstance(tables, InMemory) and not len(tables.sample):
        raise DataError(checks.NO_ROWS)
    learned = learn_expressions(nodes, tables, request.constants)
    without_rows = cache(
        partial(_without_rows, formula, Scope(tables.sample, learned, no_rows=True))
    )
    # Refuse too many columns before any basis is worked out for the rows.
    check_columns(formula, lambda label: _width(without_rows(label)))
    rule = RowRule(
        formula,
        learned,
        request.weights,
        request.subset,
        request.clusters,
        request.complete,
        for_tree,
    )
    kept = tables.map(rule)
    row_counts: RowCounts = kept.reduce(attrgetter("row_counts"), add)
    checks.require_rows(row_counts)
    values = kept.sample.values
    notes = [*formula.notes, *row_counts.notes, *checks.row_notes(row_counts)]

    def describe(label: str, is_predictor: bool = False) -> Variable:
        node, value = formula.variables[label], values[label]
        # What follows from the columns alone has no values where there are no rows.
        positional = (empty := without_rows(label)) is None or len(empty) > 0
        if isinstance(value, Factor):
            variable = _factor(label, node, value, row_counts, for_tree, positional)
            notes.extend(checks.factor_notes(variable, value, row_counts, is_predictor, for_tree))
            return variable
        if isinstance(value, Matrix):
            return Variable(label, node, "matrix", columns=value.names, positional=positional)
        notes.extend(checks.unit_notes(label, value.kind))
        as_factor = value.kind == "logical" and is_predictor and not for_tree
        return Variable(label, node, value.kind, LOGICAL_LEVELS * as_factor, positional=positional)

    response = describe(formula.response)
    predictors = {label: describe(label, is_predictor=True) for label in formula.predictors}
    offsets = tuple(map(describe, formula.offsets))
    schema = Schema(formula, response, predictors, offsets, request.weights, learned)
    notes += _ratio_notes(schema)
    return Training(schema, kept.map(partial(_settle, schema)), row_counts, tuple(notes))


def _factor(
    label: str,
    node: Node,
    value: Factor,
    row_counts: RowCounts,
    keep_unused: bool,
    positional: bool,
) -> Variable:
    used = row_counts.levels[label]
    if value.declared:
        levels = tuple(level for level in value.known if keep_unused or level in used)
    else:
        refuse_measurements(node, used, row_counts.kept)
        levels = sort_text(used)
    contrast = value.contrast if len(levels) == len(value.known) else None
    return Variable(label, node, "factor", levels, value.ordered, contrast, positional=positional)


def _without_rows(formula: Formula, no_rows: Scope, label: str) -> Value | None:
    if isinstance(node := formula.variables[label], Name):
        return _EMPTY if node.name in no_rows.learned.columns else None
    try:
        return no_rows.evaluate(node)
    except StatregError:
        return None


def _width(value: Value | None) -> int:
    return len(value.names) if isinstance(value, Matrix) else 1


def _ratio_notes(schema: Schema) -> list[Note]:
    def is_number(label: str) -> bool:
        variable = schema.predictors.get(label)
        return variable is not None and variable.kind in ("number", "integer")

    return [
        Caution(
            "nesting_of_numbers",
            f"{a}/{b} means {a} + {a}:{b} in a formula. For the ratio, write I({a}/{b}).",
        )
        for a, b in schema.formula.nestings
        if is_number(a) and is_number(b)
    ]


def _settle(schema: Schema, kept: Kept) -> ModelFrame:
    def settled(variable: Variable) -> Value:
        return variable.settle(kept.values[variable.label])

    return ModelFrame(
        index=kept.index,
        predictors={label: settled(variable) for label, variable in schema.predictors.items()},
        response=settled(schema.response),
        weights=kept.weights,
        offset=total_offset([settled(variable) for variable in schema.offsets]),
        clusters=kept.clusters,
        rows=kept.rows,
    )
