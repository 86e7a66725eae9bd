"""What was learned from the training data, and the rows that a model sees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._design.evaluate import Learned, Scope, require_columns
from statreg._design.operators import vector
from statreg._design.tables import Table, as_table
from statreg._design.values import Contrast, Factor, Kind, Numbers, Value, as_text
from statreg._errors import Caution, DataError, Note, check_choice, counted, listing, suggestion
from statreg._formula import Formula, Name, Node, category_name, name_in_prose
from statreg._stored import stored

Unseen = Literal["error", "missing"]

LOGICAL_LEVELS = ("FALSE", "TRUE")


@stored
@dataclass(frozen=True)
class Variable:
    """One expression of a formula, as it came out on the training rows."""

    label: str
    node: Node
    sources: tuple[str, ...]  # the columns of the data that its value in a row follows from
    kind: Kind | Literal["factor", "matrix"]
    levels: tuple[str, ...] = ()  # of a factor, and of a logical predictor in a regression
    ordered: bool = False
    contrast: Contrast | None = None  # set by C()
    columns: tuple[str, ...] = ()  # of a matrix
    positional: bool = False  # made from row positions, as I(1:32) is, and so unfit for new rows

    @property
    def name(self) -> str:
        """The label, but for a plain column without backticks."""
        return self.node.name if isinstance(self.node, Name) else self.label

    @property
    def prose(self) -> str:
        """The name in a sentence: cyl for factor(cyl)."""
        return category_name(self.node) if self.levels else name_in_prose(self.node)

    def settle(self, value: Value) -> Value:
        """Recode to this variable's levels, if it has any. Other levels become missing."""
        if self.kind != "factor" and not self.levels:
            return value
        codes = as_text(vector(value)).codes_in(self.levels)
        return Factor(codes, self.levels, self.ordered)


@stored
@dataclass(frozen=True)
class Schema:
    formula: Formula
    response: Variable
    predictors: Mapping[str, Variable]  # by label, in the formula's order
    offsets: tuple[Variable, ...]
    learned: Learned
    labels: Mapping[str, str]  # words for the columns used, from the data's attrs
    instruments: Mapping[str, Variable] = field(default_factory=dict)  # those that predict nothing

    @property
    def predictor_columns(self) -> list[str]:
        """The columns that new data needs for a prediction."""
        variables = (*self.predictors.values(), *self.offsets)
        return list(dict.fromkeys(c for v in variables for c in v.sources))


@dataclass(frozen=True)
class Grouping:
    codes: Ints  # positions in labels, which may hold more than occur
    labels: pd.Index


@dataclass(frozen=True, eq=False)
class Taken(Mapping[str, Value]):
    """Some rows of variables, copied only when one is asked for."""

    whole: Mapping[str, Value]
    rows: Ints

    def __getitem__(self, label: str) -> Value:
        return self.whole[label].take(self.rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole)

    def __len__(self) -> int:
        return len(self.whole)


@dataclass(frozen=True)
class ModelFrame:
    """Evaluated variables. A factor's codes refer to the levels of its Variable."""

    table: Table  # that they were evaluated on
    index: pd.Index
    predictors: Mapping[str, Value]
    response: Value | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    clusters: tuple[Grouping, ...] = ()
    rows: Ints | None = None  # positions in the table; None where no row was left out
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.index)

    @property
    def counted(self) -> Bools | slice:
        """Select the rows whose weight is above zero."""
        return slice(None) if self.weights is None or self.weights.all() else self.weights > 0

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def has_whole_weights(self) -> bool:
        return self.weights is None or not (self.weights % 1).any()

    @property
    def positions(self) -> Ints:
        return np.arange(len(self)) if self.rows is None else self.rows

    def take(self, rows: Ints) -> "ModelFrame":
        """Keep some of these rows."""
        return replace(
            self,
            index=self.index[rows],
            predictors=Taken(self.predictors, rows),
            response=None if self.response is None else self.response.take(rows),
            weights=None if self.weights is None else self.weights[rows],
            offset=None if self.offset is None else self.offset[rows],
            clusters=tuple(Grouping(own.codes[rows], own.labels) for own in self.clusters),
            rows=rows if self.rows is None else self.rows[rows],
        )

    def evaluate(self, node: Node, learned: Learned) -> Value:
        """Evaluate a further expression, such as a column behind a variable, on these rows."""
        value = Scope(self.table, learned).evaluate(node)
        return value if self.rows is None else value.take(self.rows)

    def column(self, name: str, learned: Learned) -> Numbers | Factor:
        """Return these rows of any column of the table, as the model reads it if it does."""
        if name in learned.columns:
            return vector(self.evaluate(Name(name), learned))
        return self.table.column(name).take(self.positions)

    def row_labels(self) -> pd.Index:
        """The index for a result. Renaming it there must not reach the model."""
        return self.index.copy()


def evaluate_rows(
    schema: Schema,
    data: Any,
    *,
    unseen: Unseen = "error",
    response: bool = False,
) -> ModelFrame:
    """Evaluate the predictors on new data. Every row stays, with its missing values."""
    check_choice("unseen", unseen, get_args(Unseen))
    table = as_table(data)
    scope = Scope(table, schema.learned)
    require_columns(table, schema.predictor_columns)

    def evaluate(variable: Variable) -> Value:
        if variable.positional:
            raise DataError(
                f"{variable.label} is made from row positions, which new data does not share. "
                "Add it to the data as a column and fit again."
            )
        value = scope.evaluate(variable.node)
        settled = variable.settle(value)
        if variable.kind == "factor":
            scope.notes += _unseen_notes(
                variable, as_text(vector(value)), settled, table.index, unseen
            )
        return settled

    frame = ModelFrame(
        table,
        table.index,
        {label: evaluate(variable) for label, variable in schema.predictors.items()},
        offset=total_offset([evaluate(variable) for variable in schema.offsets]),
    )
    if response:
        require_columns(table, schema.response.sources)
        frame = replace(frame, response=evaluate(schema.response))
    return replace(frame, notes=tuple(dict.fromkeys(scope.notes)))


def total_offset(offsets: list[Value]) -> Floats | None:
    parts = [value.values for value in offsets if isinstance(value, Numbers)]
    return sum(parts[1:], parts[0]) if parts else None


def _unseen_notes(
    variable: Variable, found: Factor, settled: Value, index: pd.Index, unseen: Unseen
) -> list[Note]:
    if not (lost := settled.missing() & ~found.missing()).any():
        return []
    levels = [found.levels[code] for code in pd.unique(found.codes[lost])]
    named = listing(map(repr, levels))
    lead = f"{variable.label} has the level {named}, which the model was not fitted on"
    if unseen == "error":
        raise DataError(
            f"{lead}.{suggestion(levels[0], variable.levels[:1000])} The known levels are "
            f"{listing(map(repr, variable.levels), 12)}. Correct or drop those rows, or predict "
            'with unseen="missing" to treat it as a missing value.'
        )
    rows = f"{counted(int(lost.sum()), 'row')} ({listing(map(repr, index[lost].tolist()))})"
    return [Caution("unseen_levels", f"{lead}. It counts as missing in {rows}.")]
