"""The rows that were used and lost, and the variables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from statreg._contract import Fitted
from statreg._design import Distribution, Labels, ModelFrame, Numbers
from statreg._design import Table as DataTable
from statreg._design.quantities import Quantity
from statreg._document.blocks import Block, Paragraph, Reference, Table
from statreg._errors import StatregError, counted, listing
from statreg._formula import Name, parse_expression
from statreg._inference.words import capitalized
from statreg._reporting.chapters.study import Model, Study
from statreg._reporting.description import describe_parts
from statreg._reporting.description.counting import CASES
from statreg._reporting.findings.evidence import MOST_LEVELS

_MOST_COLUMNS = 25


def data(study: Study) -> Iterator[Block]:
    models = study.models[:1] if study.shares_rows else study.models
    for model in models:
        subject = "The model uses" if len(study.models) == 1 else "The models use"
        subject = subject if study.shares_rows else f"{capitalized(model.noun)} uses"
        text = " ".join(_row_sentences(model, subject))
        if model is not models[-1]:
            yield Paragraph(text)
    if study.description:
        yield from (Paragraph(text), *study.description)
        return
    widest = max(study.models, key=lambda own: (own.fit.nobs, len(own.fit.schema.predictors)))
    if (table := _variables(widest)) is None:
        yield Paragraph(text)
        return
    label, whose = study.label("tab", "data"), "" if study.shares_rows else f" by {widest.noun}"
    yield Paragraph((f"{text} ", Reference(label), f" describes the rows used{whose}."))
    yield replace(table, caption="The variables", label=label)


def _row_sentences(model: Model, subject: str) -> Iterator[str]:
    fit, labels = model.fit, model.labels
    counts, request = fit.training.counts, fit.request
    share = "all" if fit.nobs == counts.total else f"{fit.nobs:,} of the"
    yield f"{subject} {share} {counted(counts.total, 'row')} of the data."
    given = request.arguments()
    if left_out := counts.total - counts.selected:
        is_named = request.subset is not None and given.get("subset") != "<array>"
        rule = f" ({labels.expression(request.subset)})" if request.subset and is_named else ""
        yield f"The selection{rule} leaves out {counted(left_out, 'row')}."
    if counts.dropped:
        costs = (counts.missing + counts.produced).most_common()
        names = [_cause(fit, labels, name) for name, _ in costs]
        if len(costs) > 1:
            names = [f"{name} ({count:,})" for name, (_, count) in zip(names, costs, strict=True)]
        verb = "was" if counts.dropped == 1 else "were"
        cause = f" of {listing(names)}" if names else ""
        yield f"{counted(counts.dropped, 'row')} {verb} left out for missing values{cause}."
    if counts.uninformative:
        yield f"{counted(counts.uninformative, 'row')} could tell nothing within their groups."
    if request.weights is not None:
        by = "" if given["weights"] == "<array>" else f" by {labels.expression(request.weights)}"
        yield f"Rows are weighted{by}."
    if weightless := counts.kept - fit.nobs:
        yield f"A weight of zero leaves out {counted(weightless, 'row')}."


def _cause(fit: Fitted, labels: Labels, name: str) -> str:
    if name.startswith(("(weights)", "(cluster")):
        return f"the {name[1:-1]}"
    is_column = name in fit.training.counts.missing and name not in fit.schema.formula.variables
    return Quantity.of(labels, Name(name) if is_column else parse_expression(name)).name


def _variables(model: Model) -> Table | None:
    fit, schema = model.fit, model.fit.schema
    names = list(dict.fromkeys((*schema.response.sources, *schema.predictor_columns)))
    levels = {name: len(fit.profile[name].labels) for name in names}
    shown = [name for name in names if levels[name] <= MOST_LEVELS][:_MOST_COLUMNS]
    chosen = {name: _summary(fit.profile[name]) for name in shown}
    if not shown:
        return None
    are_counts = fit.cases != fit.nobs
    try:
        rows = fit.training.frames.map(partial(_used_rows, are_counts))
        table = describe_parts(rows, chosen, model.labels)
    except StatregError:  # the model was stored without its rows
        return None
    counting = "as many cases as its weight" if are_counts else "one case, whatever its weight"
    notes = [f"Each row counts as {counting}."] * (fit.request.weights is not None)
    if others := [model.labels.column(name) for name in names if name not in chosen]:
        notes.append(f"Not shown: {listing(others, 5)}.")
    return replace(table, footnotes=(" ".join([*table.footnotes, *notes]),))


def _summary(distribution: Distribution) -> str:
    """Of a column that is mostly zero, the quartiles would say "0 [0, 0]"."""
    if distribution.labels:
        return "counts"
    is_tied = distribution.quantiles is not None and not np.ptp(distribution.at(0.25, 0.75).values)
    return "mean" if is_tied else "median"


def _used_rows(are_counts: bool, frame: ModelFrame) -> DataTable:
    rows = frame.positions[frame.counted]
    table = frame.table if len(rows) == len(frame.table) else frame.table.take(rows)
    if not are_counts or frame.weights is None:
        return table
    return table.with_values({CASES: Numbers(frame.weights[frame.counted])})
