"""From a request to a schema and the model frames of the training rows."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property, partial
from operator import add, attrgetter

import numpy as np

from statreg._design import checks
from statreg._design.checksums import checksums_of
from statreg._design.collation import sort_text
from statreg._design.evaluate import Learned, Scope, learn_expressions, names_used, require_names
from statreg._design.follow_up import refuse_misplaced_times
from statreg._design.layout import check_columns
from statreg._design.levels import refuse_measurements
from statreg._design.profile import Profile, profile_of
from statreg._design.request import Request
from statreg._design.rows import Kept, Needs, RowCounts, RowRule
from statreg._design.schema import LOGICAL_LEVELS, ModelFrame, Schema, Variable, total_offset
from statreg._design.strata import refuse_groups
from statreg._design.tables import Table
from statreg._design.values import Factor, Matrix, Numbers, Value
from statreg._errors import Caution, DataError, FormulaError, Note, StatregError
from statreg._formula import Formula, Name, Node, error_at, expand
from statreg._parts import Parts
from statreg._stored import kept, primed, stored

_EMPTY = Numbers(np.empty(0))
_REGRESSION = Needs()


@stored
@dataclass(frozen=True)
class Training:
    """What a model knows of the data that it was fitted to. Only `frames` holds rows."""

    request: Request
    needs: Needs
    schema: Schema
    counts: RowCounts
    notes: tuple[Note, ...]  # not yet raised as warnings

    @cached_property
    def frames(self) -> Parts[ModelFrame]:
        schema, request = self.schema, self.request
        tables = request.tables([*schema.learned.columns, *request.clusters])
        rule = _rule(request, schema.formula, schema.learned, self.needs)
        return tables.map(rule).map(partial(_settle, schema))

    @kept
    def profile(self) -> Profile:
        return profile_of(self.schema, self.frames)

    @kept
    def checksums(self) -> dict[str, int]:
        return checksums_of(self.schema, self.frames)


def learn(request: Request, needs: Needs = _REGRESSION) -> Training:
    """Evaluate the formula on the data, and drop rows, once."""
    formula = expand(request.formula, request.columns)
    refuse_groups(formula, request)
    refuse_misplaced_times(formula, needs)
    if formula.has_sections and not needs.sections:
        raise FormulaError(
            f"In {formula.text}, | sets off absorbed effects or instruments, which this kind of "
            "model does not take. For fixed effects write + factor(g), for a random term "
            "+ (1 | g), and for a logical 'or' I(a | b)."
        )
    options = [node for node in (request.weights, request.subset) if node is not None]
    nodes = [*formula.variables.values(), *options, *request.complete]
    require_names(nodes, request.sample, request.constants)
    tables = request.tables([*names_used(nodes), *request.clusters])
    if not tables.first(lambda table: len(table) or None):
        raise DataError(checks.NO_ROWS)
    learned = learn_expressions(nodes, tables, request.constants)
    without_rows = cache(
        partial(_without_rows, formula, Scope(tables.sample, learned, no_rows=True))
    )
    # Refuse too many columns before any basis is worked out for the rows.
    check_columns(formula, lambda label: _width(without_rows(label)))
    usable = tables.map(_rule(request, formula, learned, needs))
    counts: RowCounts = usable.reduce(attrgetter("row_counts"), add)
    checks.require_rows(counts)
    refuse_positional_groups(formula, learned, tables.sample)
    values = usable.sample.values
    notes = [*formula.notes, *counts.notes, *checks.row_notes(counts)]

    def describe(label: str, is_predictor: bool = False) -> Variable:
        node, value = formula.variables[label], values[label]
        sources = tuple(learned.row_columns(node))
        positional = _is_positional(without_rows(label))
        made = partial(Variable, label, node, sources, positional=positional)
        if isinstance(value, Factor):
            levels = _levels(node, value, counts.levels[label], counts.kept, needs)
            contrast = value.contrast if len(levels) == len(value.known) else None
            variable = made("factor", levels, value.ordered, contrast)
            notes.extend(checks.factor_notes(variable, value, counts, is_predictor, needs))
            return variable
        if isinstance(value, Matrix):
            return made("matrix", columns=value.names)
        notes.extend(checks.unit_notes(label, value.kind))
        as_factor = value.kind == "logical" and is_predictor and needs.coefficients
        return made(value.kind, LOGICAL_LEVELS if as_factor else ())

    response = describe(formula.response)
    instruments = {label: describe(label, is_predictor=True) for label in formula.regressors}
    predictors = {label: instruments.pop(label) for label in formula.predictors}
    unused = set(request.columns) - {*learned.columns, *request.clusters}
    labels = {name: words for name, words in request.sample.labels.items() if name not in unused}
    offsets = tuple(map(describe, formula.offsets))
    schema = Schema(formula, response, predictors, offsets, learned, labels, instruments)
    training = Training(request, needs, schema, counts, (*notes, *_ratio_notes(schema)))
    return primed(training, frames=usable.map(partial(_settle, schema)))


def refuse_positional_groups(formula: Formula, learned: Learned, sample: Table) -> None:
    """New rows would be given the groups of the old ones."""
    for label in formula.groupings:
        if _is_positional(_without_rows(formula, Scope(sample, learned, no_rows=True), label)):
            raise error_at(
                formula.variables[label].span,
                "These groups are made from row positions. Add them to the data as a column.",
            )


def _is_positional(without_rows: Value | None) -> bool:
    """What follows from the columns alone has no values where there are no rows."""
    return without_rows is None or len(without_rows) > 0


def _rule(request: Request, formula: Formula, learned: Learned, needs: Needs) -> RowRule:
    options = request.weights, request.subset, request.clusters, request.complete
    return RowRule(formula, learned, *options, needs)


def _levels(
    node: Node, value: Factor, used: Collection[str], rows: int, needs: Needs
) -> tuple[str, ...]:
    if value.declared:
        return tuple(level for level in value.known if level in used or not needs.coefficients)
    refuse_measurements(node, used, rows)
    return sort_text(used)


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


def _settle(schema: Schema, usable: Kept) -> ModelFrame:
    def settled(variable: Variable) -> Value:
        return variable.settle(usable.values[variable.label])

    return ModelFrame(
        table=usable.table,
        index=usable.index,
        predictors={label: settled(variable) for label, variable in schema.predictors.items()},
        response=settled(schema.response),
        weights=usable.weights,
        offset=total_offset([settled(variable) for variable in schema.offsets]),
        clusters=usable.clusters,
        rows=usable.rows,
    )
