"""Split one request into several: by the responses in cbind(), and by groups of rows."""

from dataclasses import replace

import numpy as np

from statreg._design import Request, as_table, categories
from statreg._errors import Caution, DataError, StatregError, counted, warn
from statreg._formula import Call, deparse, expand, parse_formula


def requests_by_name(request: Request, by: str | None) -> dict[str, Request]:
    if by is None:
        return _by_response(request)
    groups = _by_group(request, by)
    responses = {group: _by_response(own) for group, own in groups.items()}
    return {
        group if len(each) == 1 else f"{group}: {response}": own
        for group, each in responses.items()
        for response, own in each.items()
    }


def _by_response(request: Request) -> dict[str, Request]:
    formula = expand(request.formula, request.columns)
    left, right = parse_formula(request.formula)
    if not (isinstance(left, Call) and left.function == "cbind" and left.arguments):
        return {formula.response: request}
    # Spelt out, because `.` leaves out every response and not only a model's own.
    spelt = formula.text_with(formula.terms).removeprefix(f"{formula.response} ~ ")
    predictors = spelt if formula.has_dot else deparse(right)
    others = list(formula.variables.values())[1:] if formula.has_dot else []
    complete = (*request.complete, *left.children, *others)
    requests = {
        name or deparse(node).strip("`"): replace(
            request, formula=f"{deparse(node)} ~ {predictors}", complete=complete
        )
        for name, node in left.arguments
    }
    if len(requests) < len(left.arguments):
        raise StatregError(f"{formula.response} names a response twice. Give each once.")
    return requests


def _by_group(request: Request, by: str) -> dict[str, Request]:
    if not isinstance(by, str):
        raise StatregError("by takes the name of one column. Combine several into one first.")
    table = as_table(request.data)
    groups = categories(table.column(by))
    order = np.argsort(groups.codes, kind="stable")
    missing, *members = np.split(order, np.cumsum(np.bincount(groups.codes + 1))[:-1])
    rows = {level: own for level, own in zip(groups.levels, members, strict=False) if len(own)}
    if not rows:
        raise DataError(f"{by} has no value in any row, so there are no groups. Check the column.")
    if len(missing):
        message = f"{by} is missing in {counted(len(missing), 'row')}, which no model uses."
        warn([Caution("rows_dropped", message)])
    rest = table.without(by)
    return {name: replace(request, data=rest.take(own)) for name, own in rows.items()}
