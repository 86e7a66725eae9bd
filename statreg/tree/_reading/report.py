"""The parts of an analyst's report on one tree, and its methods."""

import math
from collections.abc import Iterator

import numpy as np

from statreg._contract import Facts
from statreg._contract.fitted import Outcome
from statreg._design import Labels
from statreg._document.blocks import Block, Heading, Paragraph, Picture
from statreg._document.rounding import significant
from statreg._document.sections import captioned, unless_refused
from statreg._errors import counted, listing
from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import INFORMATION
from statreg.tree._reading.labels import nodes_named
from statreg.tree._reading.printing import KINDS
from statreg.tree._tree import Tree

_OUTCOMES: dict[str, Outcome] = {
    "anova": "measurement",
    "class": "class",
    "poisson": "rate",
    "exp": "time",
}
_CRITERIA = {
    "anova": "the sum of squares",
    "poisson": "the Poisson deviance",
    "exp": "the deviance of a proportional hazards model (LeBlanc and Crowley, 1992)",
}
_MOST_ROWS = 100  # of the rules and of the cp table
_MOST_CLASSES = 20
_MOST_TERMS = 20  # that stand in place of a formula's dot
_CONFUSION = "Confusion matrix of the training rows, with the predicted classes across"


def facts(fit: FittedTree) -> Facts:
    return Facts(KINDS[fit.method], f"tree, {fit.method}", _methods(fit), _OUTCOMES[fit.method])


def sections(fit: FittedTree, labels: Labels) -> Iterator[Block]:
    tree = Tree(fit)
    has_splits = _leaves(fit) > 1
    yield Heading("Tree and rules", 2)
    if has_splits:
        variables = listing(map(labels.column, tree.nodes["variable"].dropna().unique()), 12)
        yield Paragraph(
            f"The tree divides the rows into {_leaves(fit):,} leaves by {variables}. Its splits "
            "describe associations in these data, and are no evidence of cause."
        )
    else:
        yield Paragraph("The tree has no split, so it predicts the same for every row.")
    yield from captioned(tree.rules(labels=labels.words), "The rule for each leaf", _MOST_ROWS)
    if has_splits:
        yield from _size(tree)
        yield from _importance(tree, labels)
    yield from _accuracy(tree)


def _leaves(fit: FittedTree) -> int:
    return int(fit.tree.is_leaf.sum())


def _size(tree: Tree) -> Iterator[Block]:
    table = tree._fit.table
    yield Heading("Size of the tree", 2)
    yield from captioned(tree.cp_table(), "Complexity table", _MOST_ROWS)
    if table.xerror is None:
        return
    yield Paragraph(_size_verdict(tree._fit))
    yield Picture.of(tree.plot_cp, "Cross-validated error by size of tree")


def _size_verdict(fit: FittedTree) -> str:
    if fit.pruned_at is not None:  # the least error may lie in the rows that pruning cut off
        return (
            "The tree was pruned to the last row of the table; xerror is the cross-validated error."
        )
    chosen = int(fit.table.nsplit[fit.table.chosen_row("1se")]) + 1
    size = "1 leaf" if chosen == 1 else f"{chosen:,} leaves"
    verdict = "That is this tree."
    if chosen < _leaves(fit):
        verdict = f"This tree has {_leaves(fit):,}, so its last splits may fit only noise."
    return (
        "The smallest tree in the table whose cross-validated error (xerror) is within one "
        f"standard error (xstd) of the lowest has {size}. {verdict}"
    )


def _importance(tree: Tree, labels: Labels) -> Iterator[Block]:
    importance = tree.importance
    if not 0 < importance.sum() < math.inf:
        return
    shares = (
        f"{labels.column(name)} ({share:.0%})"
        for name, share in (importance / importance.sum()).items()
    )
    yield Heading("Variable importance", 2)
    yield Paragraph(
        "A variable's importance is its share of the improvement that the splits bring, as a split "
        f"or as a stand-in for one. In order, the variables are {listing(shares, 10)}."
    )


def _accuracy(tree: Tree) -> Iterator[Block]:
    fit = tree._fit
    yield Heading("Accuracy", 2)
    if fit.method == "class" and len(fit.classes.labels) <= _MOST_CLASSES:
        yield from unless_refused(lambda: captioned(tree.confusion(), _CONFUSION, overrule=True))
    training = _error(fit, float(fit.table.rel_error[-1]))
    if fit.table.xerror is None:
        outlook = "The tree was not cross-validated; expect a larger error on new data."
    else:
        outlook = (
            f"In cross-validation it is {_error(fit, float(fit.table.xerror[-1]))}, which is the "
            "better guide to new data."
        )
    yield Paragraph(f"On the training rows, the {_error_name(fit)} is {training}. {outlook}")


def _error_name(fit: FittedTree) -> str:
    weighted = "" if fit.request.weights is None else "weighted "
    if fit.method != "class":
        return weighted + ("root mean squared error" if fit.method == "anova" else "mean deviance")
    name = "share misclassified" if fit.options.loss is None else "mean loss"
    return f"{weighted}{name}{'' if fit.options.prior is None else ' under the given priors'}"


def _error(fit: FittedTree, relative: float) -> str:
    """Restate an error of the cp table, which is relative to the root's, in its own units."""
    root = fit.tree.nodes[0]
    mean = relative * float(root["risk"] / root["weight"])
    if fit.method == "anova":
        rmse = significant(math.sqrt(mean) * fit.units.unit)
        return f"{rmse} (R² = {1 - relative:z.3f})" if root["risk"] else rmse
    is_share = fit.method == "class" and fit.options.loss is None
    return f"{mean:.1%}" if is_share else significant(mean)


def _given_options(fit: FittedTree) -> Iterator[str]:
    options = fit.options
    classes = [
        f"“{Labels.of(fit.schema).level(fit.schema.response, x)}”" for x in fit.classes.labels
    ]
    if options.prior is not None:
        shares = (f"{x:.4g} for {name}" for x, name in zip(options.prior, classes, strict=True))
        yield f"The prior probabilities were {listing(shares)}."
    if options.loss is not None:
        costs = (
            f"{cost:g} for predicting {classes[said]} where the truth is {classes[true]}"
            for (true, said), cost in np.ndenumerate(options.loss)
            if true != said
        )
        yield f"An error cost {listing(costs, 12)}."
    if options.cost:
        divisors = (f"{cost:g} for {name}" for name, cost in options.cost.items())
        yield f"A split's gain was divided by its variable's cost: {listing(divisors)}."


def _methods(fit: FittedTree) -> str:
    control = fit.options.control
    criterion = _CRITERIA.get(
        fit.method, "entropy" if fit.units.method == INFORMATION else "the Gini index"
    )
    formula = fit.schema.formula
    is_spelt_out = formula.has_dot and len(formula.terms) <= _MOST_TERMS
    text = formula.text_with(formula.terms) if is_spelt_out else formula.text
    sentences = [
        f"The tree {text} was grown on {counted(fit.nobs, 'row')} by recursive "
        "partitioning (Breiman, Friedman, Olshen and Stone, 1984), as in R's rpart, with splits "
        f"chosen to reduce {criterion}. A node needed {counted(control.minsplit, 'row')} to be "
        f"split and a leaf {control.minbucket:,}, the depth was limited to {control.maxdepth}, and "
        f"the complexity parameter (cp) was {control.cp:g}."
    ]
    sentences += _given_options(fit)
    if control.pruning == "optimal":
        sentences.append("Its subtrees were found by exact weakest-link pruning.")
    if fit.incomplete.any() and control.usesurrogate and control.maxsurrogate:
        sentences.append("Rows that lack a split's variable were placed by surrogate splits.")
    if fit.table.xerror is not None:
        drawn = "with given folds" if fit.options.has_given_folds else f"seed {fit.options.seed}"
        sentences.append(
            f"Errors were estimated by {fit.options.folds}-fold cross-validation ({drawn})."
        )
    if fit.pruned_at is not None:
        sentences.append(f"The tree was then pruned at cp = {fit.pruned_at:.4g}.")
    if fit.snipped:
        sentences.append(f"The branches below {nodes_named(fit.snipped)} were removed by hand.")
    return " ".join(sentences)
