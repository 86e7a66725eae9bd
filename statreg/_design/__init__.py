"""Terms and data to a model frame: R's functions, levels, contrasts and design columns.

    training = learn(Request.of(formula, data, weights=...))    # Schema, ModelFrames, RowCounts
    layout = lay_out(training.schema, contrasts, rows)          # design columns, for a regression
    frame = evaluate_rows(training.schema, new_data)            # for a prediction

`Schema.learned` holds the type of each column, the user's constants, and by call the state of each
function that learns from the rows. The state of a summary such as mean(x) is its Value.
"""

from statreg._design.clock import SECONDS_PER_DAY
from statreg._design.collation import sort_text
from statreg._design.evaluate import Learned, Scope
from statreg._design.follow_up import FollowUp, follow_up, require_events, require_times, time_words
from statreg._design.functions.survival import is_strata, is_surv
from statreg._design.labels import Labels, ReaderLabels, merged
from statreg._design.layout import INTERCEPT, Layout, TermColumns, lay_out
from statreg._design.matrix import design_of, incomplete
from statreg._design.profile import Distribution, Profile
from statreg._design.r_code import r_call, r_column, r_numbers, r_strings
from statreg._design.request import Request
from statreg._design.rows import Needs, RowCounts, row_label
from statreg._design.schema import Grouping, ModelFrame, Schema, Unseen, Variable, evaluate_rows
from statreg._design.tables import Table, as_table, blank_table, is_dask
from statreg._design.training import Training, learn
from statreg._design.values import Factor, Matrix, Numbers, Value, as_text, categories

__all__ = [
    "INTERCEPT",
    "SECONDS_PER_DAY",
    "Distribution",
    "Factor",
    "FollowUp",
    "Grouping",
    "Labels",
    "Layout",
    "Learned",
    "Matrix",
    "ModelFrame",
    "Needs",
    "Numbers",
    "Profile",
    "ReaderLabels",
    "Request",
    "RowCounts",
    "Schema",
    "Scope",
    "Table",
    "TermColumns",
    "Training",
    "Unseen",
    "Value",
    "Variable",
    "as_table",
    "as_text",
    "blank_table",
    "categories",
    "design_of",
    "evaluate_rows",
    "follow_up",
    "incomplete",
    "is_dask",
    "is_strata",
    "is_surv",
    "lay_out",
    "learn",
    "merged",
    "r_call",
    "r_column",
    "r_numbers",
    "r_strings",
    "require_events",
    "require_times",
    "row_label",
    "sort_text",
    "time_words",
]
