"""A tree for a reader: its diagram, its rules in words, and what it found."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Account
from statreg._design import Labels
from statreg._design.english import is_plural
from statreg._design.quantities import Quantity, are_years
from statreg._document.blocks import Block, Paragraph, Picture, Reference, Table
from statreg._document.reader_numbers import figure, percent, shared_decimals
from statreg._document.sections import first_rows
from statreg._errors import listing
from statreg.tree._fit import FittedTree
from statreg.tree._pictures.diagram import draw_tree
from statreg.tree._pictures.survival import MOST_PANELS, draw_survival
from statreg.tree._reading.cuts import ShownCut
from statreg.tree._reading.labels import Condition, leaf_conditions
from statreg.tree._reading.leaf_curves import leaf_curves
from statreg.tree._reading.printing import VALUES
from statreg.tree._reading.wording import in_words

_MOST_RULES = 30
_CUT_DIGITS = 4  # at least, as in the diagram
_MOST_CONDITIONS = 4  # in a sentence
_HEADINGS = VALUES | {"class": "Probability"}


def account(fit: FittedTree, labels: Labels) -> Account:
    leaves = np.flatnonzero(fit.tree.is_leaf)
    if len(leaves) == 1:
        finding = "The tree has no split, so it predicts the same for every row."
        return Account((finding,), (Paragraph(finding),))
    worded = in_words(fit, labels)
    rules = list(leaf_conditions(worded, _CUT_DIGITS))
    return Account(
        tuple(_findings(fit, labels, rules)), tuple(_results(fit, labels, worded, rules))
    )


def _response(fit: FittedTree, labels: Labels) -> Quantity:
    return Quantity.of_response(labels, fit.schema.response, fit.method == "poisson")


def _leaf_values(fit: FittedTree) -> Floats:
    """Give each leaf's mean or rate; of two classes the second's chance, of more the chosen's."""
    leaves = np.flatnonzero(fit.tree.is_leaf)
    if fit.method != "class":
        return fit.values[leaves]
    chances = fit.node_probabilities[leaves]
    if len(fit.classes.labels) == 2:
        return 1 - chances[:, 0]
    return np.asarray(chances[np.arange(len(leaves)), fit.values[leaves].astype(int)])


def _leaf_texts(fit: FittedTree, labels: Labels) -> list[str]:
    values = _leaf_values(fit)
    if fit.method == "class":
        return list(map(percent, values))
    decimals = shared_decimals([(np.abs(values).max(), values.min(), values.max())])
    decimals = _response(fit, labels).decimals(decimals)
    return [figure(value, decimals) for value in values]


def _predicted(fit: FittedTree, labels: Labels) -> str:
    response = fit.schema.response
    name = _response(fit, labels).name
    if fit.method == "class":
        second = labels.level(response, fit.classes.labels[-1])
        return f"probability of {name}" + f" “{second}”" * (second.lower() not in ("1", "yes"))
    if fit.method == "poisson":
        return f"rate of {name}"
    if fit.method == "exp":
        return "risk of the event (relative to all rows)"
    return name + " less the offset" * bool(fit.schema.offsets)


def _findings(fit: FittedTree, labels: Labels, rules: Sequence[list[Condition]]) -> Iterator[str]:
    order = np.argsort(-fit.importance(), kind="stable")
    used = (fit.features[at].variable for at in order if fit.is_split_on()[at])
    names = list(dict.fromkeys(Quantity.of(labels, variable.node).name for variable in used))
    by = (
        listing(names)
        if len(names) <= 4
        else f"{len(names)} variables, chiefly {listing(names[:3])}"
    )
    sorts = f"The tree sorts the rows into {len(rules):,} groups by {by}"
    if len(fit.classes.labels) > 2:
        yield f"{sorts}."
        return
    values, texts = _leaf_values(fit), _leaf_texts(fit, labels)
    if fit.method == "anova":
        texts = list(map(_response(fit, labels).amount, texts))
    low, high = int(values.argmin()), int(values.argmax())
    what = _predicted(fit, labels)
    runs = "run" if is_plural(what) else "runs"
    yield f"{sorts}; the predicted {what} {runs} from {texts[low]} to {texts[high]}."
    ends = [
        f"{end} where {_clause(fit, labels, rules[at])}"
        for end, at in (("highest", high), ("lowest", low))
        if len(rules[at]) <= _MOST_CONDITIONS
    ]
    if ends:
        yield f"The prediction is {'; it is '.join(ends)}."


def _results(
    fit: FittedTree, labels: Labels, worded: FittedTree, rules: Sequence[list[Condition]]
) -> Iterator[Block]:
    importance = fit.importance()
    shares = [
        f"{Quantity.of(labels, fit.features[at].variable.node).name} ({share:.0%})"
        for at in np.argsort(-importance, kind="stable")[:5]
        if (share := importance[at] / importance.sum()) >= 0.01
    ]
    text = f" gives the rule for each of its {len(rules):,} groups."
    if len(shares) > 1:
        text += (
            f" The variables that matter most are {listing(shares)}, by their share of what the "
            "splits gain; one that could stand in for a split shares its credit."
        )
    yield Paragraph((Reference("fig:tree"), " shows the tree, and ", Reference("tab:rules"), text))
    caption = f"The tree for {_response(fit, labels).name}"
    yield Picture.of(partial(draw_tree, worded, None), caption, label="fig:tree")
    yield first_rows(_rule_table(fit, labels, worded, rules), _MOST_RULES)
    if fit.method == "exp" and fit.tree.home is not None and len(rules) <= MOST_PANELS:
        text = (
            " shows each group's share without the event over time. The groups were chosen to "
            "differ in these rows, so expect them to lie closer together in new ones."
        )
        yield Paragraph((Reference("fig:curves"), text))
        plot = partial(draw_survival, worded, leaf_curves(fit, None, 0.95, labels.words))
        yield Picture.of(plot, "Kaplan-Meier curves of the tree's groups", label="fig:curves")


def _rule_table(
    fit: FittedTree, labels: Labels, worded: FittedTree, rules: Sequence[list[Condition]]
) -> Table:
    leaves = np.flatnonzero(fit.tree.is_leaf)
    sizes, texts = fit.tree.nodes["n"][leaves], _leaf_texts(fit, labels)
    order, heading = np.argsort(-_leaf_values(fit), kind="stable"), _HEADINGS[fit.method]
    if len(fit.classes.labels) > 2:
        classes = (worded.classes.labels[int(at)] for at in fit.values[leaves])
        texts = [f"{name} ({text})" for name, text in zip(classes, texts, strict=True)]
        order, heading = np.argsort(fit.values[leaves], kind="stable"), "Class (probability)"
    is_cut = len(leaves) > _MOST_RULES
    order = np.argsort(-sizes, kind="stable") if is_cut else order
    notes = ["The largest groups come first."] * is_cut
    if (fit.incomplete & fit.is_split_on()).any():
        notes.append(
            "A row that lacks a rule's variable is placed by others, or with the majority."
        )
    if fit.options.prior is not None or fit.options.loss is not None:
        notes.append("Predictions follow the priors and costs that were given.")
    what = "class" if len(fit.classes.labels) > 2 else _predicted(fit, labels)
    if fit.method == "anova" and (unit := _response(fit, labels).unit):
        what += f" ({unit})"
    return Table(
        ("Rule", heading, "Rows", "Share"),
        tuple(
            (
                _rule(fit, labels, rules[at]),
                texts[at],
                f"{sizes[at]:,}",
                _share(fit.shares[leaves[at]]),
            )
            for at in order
        ),
        ("left", "left" if len(fit.classes.labels) > 2 else "decimal", "decimal", "decimal"),
        f"The tree's groups, with the predicted {what}",
        (" ".join(notes),) * bool(notes),
        label="tab:rules",
    )


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "< 0.1%"


def _rule(fit: FittedTree, labels: Labels, conditions: Sequence[Condition]) -> str:
    """Give "Contract: Monthly; tenure: at most 34 months", for a table."""
    pairs = [(_subject(labels, own), _values(fit, labels, own)) for own in conditions]
    first = Quantity.of(labels, conditions[0].feature.variable.node)
    if pairs[0][0] == first.name:
        pairs[0] = first.title, pairs[0][1]
    return "; ".join(map(": ".join, pairs))


def _clause(fit: FittedTree, labels: Labels, conditions: Sequence[Condition]) -> str:
    """Give "contract is Monthly and tenure is at most 34 months"."""
    pairs = ((_subject(labels, own), _values(fit, labels, own)) for own in conditions)
    clauses = [f"{name} {'are' if is_plural(name) else 'is'} {values}" for name, values in pairs]
    has_list = any(len(own.levels) > 1 for own in conditions)
    return ", and ".join(clauses) if has_list else listing(clauses)


def _subject(labels: Labels, condition: Condition) -> str:
    variable = condition.feature.variable
    is_part = len(variable.columns) > 1
    return condition.feature.name if is_part else Quantity.of(labels, variable.node).name


def _values(fit: FittedTree, labels: Labels, condition: Condition) -> str:
    variable, lower, upper = condition.feature.variable, condition.lower, condition.upper
    if condition.levels:
        *others, last = ({"FALSE": "No", "TRUE": "Yes"}.get(x, x) for x in condition.levels)
        return f"{', '.join(others)} or {last}" if others else last
    quantity, distribution = Quantity.of(labels, variable.node), fit.profile[variable.name]
    amount, is_year = quantity.exactly, are_years(distribution) and not quantity.unit
    if variable.kind == "integer":  # "at least 1" says more than "at least 0.5"
        least, most = (
            _cut(str(_first_above(cut) - is_upper), is_year) if cut else ""
            for cut, is_upper in ((lower, False), (upper, True))
        )
        if most == "0" and distribution.at(0.0).values[0] == 0:
            return amount(most)
        if least and most:
            return amount(most) if least == most else f"{least} to {amount(most)}"
        return f"at least {amount(least)}" if least else f"at most {amount(most)}"
    ends = ((lower, "over", "at least"), (upper, "at most", "under"))
    return " but ".join(
        f"{if_lower if cut.is_lower else otherwise} {amount(_cut(cut.text, is_year))}"
        for cut, if_lower, otherwise in ends
        if cut
    )


def _first_above(cut: ShownCut) -> int:
    """Return the least whole number that goes with the higher values."""
    return math.floor(float(cut.text)) + 1 if cut.is_lower else math.ceil(float(cut.text))


def _cut(text: str, is_year: bool) -> str:
    """Write a cut in full, with all its digits."""
    try:
        number = float(text)
    except ValueError:  # a date
        return text
    whole, point, decimals = np.format_float_positional(number, trim="-").partition(".")
    return (whole if is_year or abs(number) < 1000 else f"{int(whole):,}") + point + decimals
