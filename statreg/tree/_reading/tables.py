"""A tree's predictions, nodes, rules and stability, as tables."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import Labels, ModelFrame
from statreg._document.blocks import Paragraph, Table
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult
from statreg._errors import DataError
from statreg._progress import Progress
from statreg.tree._fit import FittedTree
from statreg.tree._growing.control import whole_number
from statreg.tree._growing.fitting import can_validate
from statreg.tree._growing.folds import draw_folds
from statreg.tree._growing.grower import Grower
from statreg.tree._growing.threads import Workers
from statreg.tree._growing.validation import CpTable, FoldErrors, hold_out, validated
from statreg.tree._reading.gaps import gap_sentences
from statreg.tree._reading.labels import leaf_rules, r_labels, value_labels
from statreg.tree._reading.printing import VALUES
from statreg.tree._reading.wording import in_words

ByNode = Callable[[FittedTree, pd.Index, Ints], Any]  # an answer for rows, from their nodes


def where_rows_stop(answer: ByNode, fit: FittedTree, frame: ModelFrame) -> Any:
    return answer(fit, frame.index, fit.reach(frame))


def values_at(fit: FittedTree, index: pd.Index, nodes: Ints) -> pd.Series:
    return pd.Series(node_values(fit, nodes), index, name=fit.schema.response.name, copy=False)


def probabilities_at(fit: FittedTree, index: pd.Index, nodes: Ints) -> pd.DataFrame:
    classes = list(fit.classes.values)
    return pd.DataFrame(fit.class_probabilities(nodes), index, classes, copy=False)


def numbers_at(fit: FittedTree, index: pd.Index, nodes: Ints) -> pd.Series:
    return pd.Series(fit.tree.nodes["number"][nodes], index, name="node")


def node_values(fit: FittedTree, nodes: Ints) -> object:
    """Return these nodes' classes, means or rates, to fill a Series."""
    if fit.method == "class":
        return fit.classes.of(fit.values.astype(np.intp)[nodes])
    return fit.values[nodes]


def node_frame(fit: FittedTree) -> pd.DataFrame:
    nodes, leaf = fit.tree.nodes, fit.tree.is_leaf
    variables = [
        None if leaf[at] else fit.features[fit.split_of(at)["variable"]].name
        for at in range(len(nodes))
    ]
    columns = {
        "variable": variables,
        "split": r_labels(fit),
        "n": nodes["n"],
        "weight": nodes["weight"],
        "deviance": fit.risks,
        "value": node_values(fit, np.arange(len(nodes))),
        "complexity": nodes["complexity"],
        "leaf": leaf,
    }
    if fit.method == "class":
        chances = zip(
            fit.classes.values, fit.class_probabilities(np.arange(len(nodes))).T, strict=True
        )
        columns |= {f"probability_{name}": column for name, column in chances}
    return pd.DataFrame(columns, index=pd.Index(nodes["number"].copy(), name="node"))


def rules_result(fit: FittedTree, labels: Mapping[str, str] | None) -> TableResult:
    """The frame keeps the data's names, and the table has the reader's."""
    leaves, nodes = np.flatnonzero(fit.tree.is_leaf), fit.tree.nodes
    rules, sizes, shares = list(leaf_rules(fit)), nodes["n"][leaves], fit.shares[leaves]
    frame = pd.DataFrame(
        {"rule": rules, "value": node_values(fit, leaves), "n": sizes, "share": shares},
        index=pd.Index(nodes["number"][leaves], name="node"),
    )
    table = partial(rules_table, fit, labels)
    return TableResult(frame, (table({}),), for_reader=table)


def rules_table(fit: FittedTree, own: Mapping[str, str] | None, given: Mapping[str, str]) -> Table:
    """Its own labels overrule those that a report has given."""
    leaves, nodes = np.flatnonzero(fit.tree.is_leaf), fit.tree.nodes
    sizes, shares = nodes["n"][leaves], fit.shares[leaves]
    worded = in_words(fit, Labels.of(fit.schema, given).overruled(own))
    is_class, values = fit.method == "class", value_labels(worded, 4)
    if is_class:
        chances = fit.node_probabilities[np.arange(len(nodes)), fit.values.astype(int)]
        values = [f"{value} ({chance:.2f})" for value, chance in zip(values, chances, strict=True)]
    rows = tuple(
        (str(nodes["number"][leaf]), values[leaf], str(size), f"{share:.1%}", rule)
        for leaf, size, share, rule in zip(leaves, sizes, shares, leaf_rules(worded), strict=True)
    )
    name = worded.schema.response.name if fit.method in ("anova", "class") else VALUES[fit.method]
    footnotes = ["In brackets: the probability of the predicted class."] if is_class else []
    footnotes += gap_sentences(worded)
    if (fit.incomplete & fit.is_split_on()).any() and fit.options.control.usesurrogate:
        footnotes.append("n includes rows that lack a variable and were placed in these ways.")
    return Table(
        ("Node", name, "n", "Share", "Rule"),
        rows,
        ("right", "left" if is_class else "decimal", "right", "right", "left"),
        footnotes=tuple(footnotes),
    )


def stability_result(
    fit: FittedTree, repeats: int, n_jobs: int | None, progress: bool | None
) -> TableResult:
    repeats = whole_number("repeats", repeats, least=1)
    fit.refuse_snipped("stability()")
    folds = fit.options.folds or min(10, fit.nobs)
    tables = _revalidate(fit, folds, repeats, n_jobs, progress)
    chosen = np.bincount([table.chosen_row("1se") for table in tables], minlength=len(fit.table.cp))
    frame = pd.DataFrame(
        {
            "nsplit": fit.table.nsplit,
            "xerror": np.mean(
                [table.xerror for table in tables if table.xerror is not None], axis=0
            ),
            "share_chosen": chosen / repeats,
        },
        index=pd.RangeIndex(1, len(chosen) + 1),
    )
    errors = [cell.strip() for cell in format_numbers(frame["xerror"], 4)]
    shares = [f"{share:.0%}" for share in frame["share_chosen"]]
    table = Table(
        ("Splits", "Mean xerror", "Chosen"),
        tuple(zip(map(str, fit.table.nsplit), errors, shares, strict=True)),
        ("right", "decimal", "right"),
        caption=f"Size chosen by the 1-SE rule in {repeats} draws of {folds} folds",
    )
    sizes, usual = fit.table.nsplit[chosen > 0], fit.table.nsplit[chosen.argmax()]
    verdict = (
        f"Every draw chose the same size: prune(leaves={usual + 1})."
        if len(sizes) == 1
        else f"The choice depends on the draw, from {sizes[0]} to {sizes[-1]} splits. The most "
        f"frequent is prune(leaves={usual + 1})."
    )
    return TableResult(frame, (table, Paragraph(verdict)), about=[fit])


def _revalidate(
    fit: FittedTree, folds: int, repeats: int, n_jobs: int | None, progress: bool | None
) -> list[CpTable]:
    sample = fit.sample
    with Progress("Cross-validating", repeats * (folds - 1) * sample.size, progress) as bar:
        workers = Workers(repeats * folds * sample.steps_per_tree(), n_jobs, bar)
        grower = Grower(sample, workers)

        def once(seed: int) -> CpTable:
            labels = draw_folds(sample.size, folds, seed)
            if not can_validate(sample, labels):
                raise DataError("Too few rows have weight to be cross-validated. Add rows.")

            def task(fold: int) -> FoldErrors:
                return hold_out(grower, labels == fold)

            return validated(fit.table, workers.map(task, folds), grower.root_risk, grower.weight)

        return [once(fit.options.seed + repeat) for repeat in range(repeats)]
