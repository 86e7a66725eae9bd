"""What a tree says about its data and about what stopped it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from operator import or_

import numpy as np

from statreg._arrays import Floats
from statreg._design import ModelFrame, Numbers, Schema
from statreg._errors import Caution, Note, counted, listing
from statreg._parts import Parts
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature
from statreg.tree._growing.growth import TIE
from statreg.tree._growing.kernels.layout import MOST_LEVELS_SEARCHED
from statreg.tree._growing.partitioned.bins import MOST_VALUES
from statreg.tree._growing.response import response_numbers
from statreg.tree._reading.labels import nodes_named

_RARE = 0.25  # of the commonest class
_MOST_CLASSES_SPELT = 4
_ID_NAME = re.compile(r"(?i:(^|[\W_])id($|[\W_])|^(index|rownames?|unnamed: 0)$)|[a-z](Id|ID)$")


def infinite_notes(features: Sequence[Feature], counts: Iterable[int]) -> Iterator[Note]:
    for feature, count in zip(features, counts, strict=True):
        if count:
            yield Note(
                "infinite_values",
                f"{feature.name} is infinite in {counted(count, 'row')}. As in R, that counts as "
                "missing while the tree grows, and as a number in prediction.",
            )


def identifier_notes(schema: Schema, features: Sequence[Feature], x: Floats) -> Iterator[Note]:
    """Find numbers that name rows, among the columns that `.` brought in."""
    for feature, column in zip(features, x, strict=True):
        is_number = feature.variable.kind in ("number", "integer")
        if not is_number or len(column) < 10 or (column[:10] % 1).any():
            continue
        counts_rows = column.min() in (0, 1) and np.ptp(column) == len(column) - 1
        if not (counts_rows or _ID_NAME.search(feature.name)):
            continue
        typed = re.search(rf"(?<![\w.]){re.escape(feature.name)}(?![\w.])", schema.formula.text)
        if not typed and len(np.unique(column)) == len(column):
            yield Caution(
                "identifier",
                f"{feature.name} has a different whole number in every row, so it seems to name "
                f"rows. If it does, leave it out: add - {feature.variable.label} to the formula.",
            )


def quantile_notes(features: Sequence[Feature]) -> Iterator[Note]:
    if features:
        names = listing([feature.name for feature in features])
        yield Note(
            "quantile_cuts",
            f"The rows stayed in their partitions, so numbers with over {MOST_VALUES:,} distinct "
            f"values were cut only at about as many quantiles: {names}. "
            "A tree grown in memory may cut a little differently.",
        )


def response_notes(
    schema: Schema, frames: Parts[ModelFrame], method: str, chosen: bool
) -> Iterator[Note]:
    name = schema.response.name
    if not chosen and isinstance(frames.sample.response, Numbers) and _is_zero_or_one(frames):
        yield Note(
            "numeric_classes",
            f"{name} has only two values. As in R, it got a regression tree, whose means are "
            'proportions. For a classification tree, give method="class".',
        )
    if schema.offsets:
        meanings = {
            "anova": f"{name} less the offset",
            "exp": "relative risks apart from the offset",
        }
        meaning = meanings.get(method, "events per unit of exposure")
        yield Note("offset", f"As in R, the node values and the predictions are {meaning}.")


def _is_zero_or_one(frames: Parts[ModelFrame]) -> bool:
    """The first partition usually shows that it is not."""
    first = frames.first(lambda frame: _values_seen(frame) or None)
    return 2 not in (first or ()) and frames.reduce(_values_seen, or_) == {0, 1}


def _values_seen(frame: ModelFrame) -> set[int]:
    """Say whether the response takes 0, 1, or any other value, which counts as 2."""
    y = response_numbers(frame)
    return {i for i, is_it in enumerate([y == 0, y == 1, (y != 0) & (y != 1)]) if is_it.any()}


def growth_notes(fit: FittedTree) -> Iterator[Note]:
    nodes, control = fit.tree.nodes, fit.options.control
    if len(nodes) == 1 and fit.pruned_at is None and not fit.snipped:
        yield _why_root_only(fit)
    yield from _meaning_notes(fit)
    could_split = (nodes["n"] >= control.minsplit) & (
        nodes["risk"] > max(0, control.cp * nodes["risk"][0])
    )
    if count := int(np.count_nonzero(could_split & (nodes["depth"] == control.maxdepth))):
        remedy = " Raise it to let the tree grow." if control.maxdepth < 30 else ""
        yield Note(
            "maxdepth_reached",
            f"maxdepth={control.maxdepth} stopped {counted(count, 'node')} that might have been "
            f"split further.{remedy}",
        )
    ordered = np.flatnonzero(~fit.all_subsets)
    if len(fit.units.class_mass) > 2 and len(ordered):
        names = listing(fit.features[i].name for i in ordered)
        yield Note(
            "levels_ordered",
            f"With more than {MOST_LEVELS_SEARCHED} levels, {names} cannot be tried in every "
            "subset. The levels were ordered by the first principal "
            "component of their class shares (Coppersmith, Hong and Hosking, 1999), so a slightly "
            "better split may exist.",
        )
    yield from _tie_notes(fit)
    if stayed := int(nodes["n"][0] - nodes["n"][fit.tree.is_leaf].sum()):
        yield Note(
            "rows_stayed",
            f"{counted(stayed, 'row')} could not be sent down a split and stayed in an inner node. "
            "As in R, rel error leaves such rows out, which makes it too small.",
        )


def _meaning_notes(fit: FittedTree) -> Iterator[Note]:
    """Say where the figures are not what they would be taken for."""
    if fit.options.prior is not None and not np.allclose(fit.units.prior, _observed_shares(fit)):
        yield Note(
            "prior",
            "The probabilities and losses are reweighted to the given prior. They are those of a "
            "population with that mix of classes, and not the shares of a node's rows.",
        )
    if fit.options.loss is not None:
        yield Note(
            "loss",
            "Errors are reweighted by the loss matrix: a node's class is the least costly, which "
            "need not be the likeliest, and its loss is a cost. The matrix leaves the "
            "probabilities as they are.",
        )
    if fit.snipped:
        yield Note(
            "snipped",
            f"The tree was snipped at {nodes_named(fit.snipped)}. Its cp table describes what is "
            "left, without xerror, since no fold's tree was snipped alike.",
        )


def _observed_shares(fit: FittedTree) -> Floats:
    weights = fit.tree.tallies[0, :-1]
    return np.asarray(weights / weights.sum())


def _tie_notes(fit: FittedTree) -> Iterator[Note]:
    nodes, rules = fit.tree.nodes, fit.tree.rules
    contested = np.flatnonzero(~fit.tree.is_leaf & (nodes["competitors"] > 0))
    first = nodes["rule"][contested]
    tied = contested[rules["score"][first + 1] >= rules["score"][first] * (1 - TIE)]
    if len(tied):
        node = nodes[tied[0]]
        used, other = (fit.features[i].name for i in rules["variable"][node["rule"] :][:2])
        more = f" Predictors tie in {counted(len(tied) - 1, 'more node')}." if len(tied) > 1 else ""
        yield Note(
            "tied_splits",
            f"In node {node['number']}, {other} splits exactly as well as {used}, so the data give "
            f"no reason to prefer {used} there.{more}",
        )


def _why_root_only(fit: FittedTree) -> Note:
    root, control = fit.tree.nodes[0], fit.options.control
    if root["risk"] == 0:
        name = fit.schema.response.name
        return Note("constant_response", f"{name} does not vary, so there is nothing to split.")
    rows = counted(int(root["n"]), "row")
    if root["n"] < control.minsplit:
        cause = f"minsplit is {control.minsplit}, and the data has {rows}. Lower minsplit"
    elif len(fit.tree.rules) or control.cp >= 1:
        cause = f"no split lowers the error by more than cp={control.cp:g} of it. Lower cp"
    else:
        cause = (
            f"no predictor divides the {rows} into differing groups of at least "
            f"minbucket={control.minbucket}. Lower minbucket, or add predictors,"
        )
    return Note("root_only", f"The tree has no split: {cause} to get one.{_rare_class(fit)}")


def _rare_class(fit: FittedTree) -> str:
    """No split saves an error until it finds a node where the rare class is the commonest."""
    options = fit.options
    is_plain = fit.method == "class" and options.prior is None and options.loss is None
    if not (is_plain and len(fit.tree.rules)):
        return ""
    shares = _observed_shares(fit)
    occurs, rarest = shares > 0, int(np.where(shares > 0, shares, np.inf).argmin())
    if shares[rarest] > _RARE * shares.max():
        return ""
    count = int(occurs.sum())
    prior = ", ".join(("0.5" if count == 2 else f"1/{count}") if has else "0" for has in occurs)
    costs = np.round(shares.max() / np.where(occurs, shares, shares.max())).astype(int)
    loss = (costs[:, None] * (1 - np.eye(len(shares), dtype=int))).tolist()
    spelt = f"={loss}" if len(shares) <= _MOST_CLASSES_SPELT else ""
    return (
        f" The class {fit.classes.labels[rarest]} is rare ({100 * shares[rarest]:.2g}%), so never "
        "predicting it makes few errors. If finding it matters, let the classes count alike with "
        f"prior=[{prior}], or say what each error costs with loss{spelt}."
    )
