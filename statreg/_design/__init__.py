"""Terms and data to a model frame: R's functions, levels, contrasts and design columns.

    training = learn(Request.of(formula, data, weights=...))    # Schema, ModelFrames, RowCounts
    layout = lay_out(training.schema, contrasts, rows)          # design columns, for a regression
    frame = evaluate_rows(training.schema, new_data)            # for a prediction

`Schema.learned` holds the type of each column, the user's constants, and by call the state of each
function that learns from the rows. The state of a summary such as mean(x) is its Value.
"""

from statreg._design.arguments import Arguments
from statreg._design.clock import SECONDS_PER_DAY
from statreg._design.collation import sort_text
from statreg._design.contrasts import Coding, Dummies, Scores
from statreg._design.evaluate import Learned, Scope, names_used, require_columns
from statreg._design.layout import INTERCEPT, Layout, TermColumns, lay_out
from statreg._design.r_code import r_call, r_column, r_numbers, r_strings
from statreg._design.request import Request
from statreg._design.rows import RowCounts, row_label
from statreg._design.schema import Grouping, ModelFrame, Schema, Variable, evaluate_rows
from statreg._design.tables import Table, as_table, is_dask
from statreg._design.training import Training, learn
from statreg._design.values import Factor, Matrix, Numbers, Value, as_text

__all__ = [
    "INTERCEPT",
    "SECONDS_PER_DAY",
    "Arguments",
    "Coding",
    "Dummies",
    "Factor",
    "Grouping",
    "Layout",
    "Learned",
    "Matrix",
    "ModelFrame",
    "Numbers",
    "Request",
    "RowCounts",
    "Schema",
    "Scope",
    "Scores",
    "Table",
    "TermColumns",
    "Training",
    "Value",
    "Variable",
    "as_table",
    "as_text",
    "evaluate_rows",
    "is_dask",
    "lay_out",
    "learn",
    "names_used",
    "r_call",
    "r_column",
    "r_numbers",
    "r_strings",
    "require_columns",
    "row_label",
    "sort_text",
]
