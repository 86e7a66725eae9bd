"""Smaller trees: pruning by complexity, and snipping by hand."""

from dataclasses import replace
from typing import Any

import numpy as np

from statreg._errors import Note, StatregError, check_choice, listing
from statreg.tree._fit import FittedTree
from statreg.tree._growing.control import number, whole_number
from statreg.tree._growing.validation import build_table
from statreg.tree._options import Pruning

_RULES = ("1se", "min")
_OTHER_SIZE = "other_size"


def repeat(fit: FittedTree, pruning: Pruning) -> FittedTree:
    """Do to a refit what was done to the original. It may lack a node that was snipped."""
    if pruning.nodes:
        return _snipped(fit, pruning.nodes)
    return prune(fit, pruning.cp, pruning.rule, pruning.leaves)


def prune(fit: FittedTree, cp: float | None, rule: str | None, leaves: int | None) -> FittedTree:
    if sum(option is not None for option in (cp, rule, leaves)) != 1:
        raise StatregError('prune() takes exactly one of cp=0.05, rule="1se" and leaves=4.')
    if isinstance(cp, str) and cp in _RULES:
        raise StatregError(f'"{cp}" is a rule, not a cp. Write prune(rule="{cp}").')
    table, remarks = fit.table, _lasting_remarks(fit)
    if cp is not None:
        limit = number("cp", cp)
    elif leaves is not None:
        leaves = whole_number("leaves", leaves, 1)
        limit = table.cp[np.count_nonzero(table.nsplit < leaves) - 1]
        remarks += _size_remarks((table.nsplit + 1).tolist(), leaves)
    else:
        check_choice("rule", rule, _RULES)
        fit.refuse_snipped(f"rule={rule!r}")
        if table.xerror is None:
            raise StatregError(
                f"rule={rule!r} needs cross-validation, and this tree has none. Grow it with "
                "xval=10, or prune by cp or leaves."
            )
        limit = table.cp[table.chosen_row(str(rule))]
    asked, tree = Pruning(None if cp is None else limit, rule, leaves), fit.tree.pruned(limit)
    fit = replace(fit, prunings=(*fit.prunings, asked), remarks=remarks)
    if len(tree.nodes) == len(fit.tree.nodes):
        return fit
    return replace(fit, tree=tree, table=table.ending_at(limit), pruned_at=float(limit))


def _lasting_remarks(fit: FittedTree) -> tuple[Note, ...]:
    return tuple(note for note in fit.remarks if note.code != _OTHER_SIZE)


def _size_remarks(sizes: list[int], leaves: int) -> tuple[Note, ...]:
    if leaves in sizes:
        return ()
    kept = max(size for size in sizes if size < leaves)
    beyond = "There is no larger one"
    if kept < sizes[-1]:
        beyond = f"The next has {sizes[sizes.index(kept) + 1]:,}"
    message = f"No tree of the cp table has {leaves:,} leaves, so this one has {kept:,}. {beyond}."
    return (Note(_OTHER_SIZE, message),)


def snip(fit: FittedTree, nodes: Any) -> FittedTree:
    if isinstance(nodes, str):
        raise StatregError("snip() takes the numbers of nodes, as in snip([3, 5]).")
    asked, numbers = list(nodes) if np.iterable(nodes) else [nodes], fit.tree.nodes["number"]
    if absent := [str(node) for node in asked if node not in numbers.tolist()]:
        splits = listing(map(str, np.sort(numbers[~fit.tree.is_leaf])))
        known = f"The nodes that split are {splits}" if splits else "It has only its root"
        raise StatregError(f"The tree has no node {listing(absent)}. {known}.")
    return _snipped(fit, tuple(map(int, asked))) if asked else fit


def _snipped(fit: FittedTree, numbers: tuple[int, ...]) -> FittedTree:
    """Complexities stay, as in R, so that pruning and snipping can come in either order."""
    fit, nodes = replace(fit, prunings=(*fit.prunings, Pruning(nodes=numbers))), fit.tree.nodes
    cut = np.intersect1d(numbers, nodes["number"][~fit.tree.is_leaf])
    if not len(cut):
        return fit
    ancestors = nodes["number"][:, None] >> np.arange(nodes["depth"].max() + 1)
    nodes, at_or_below = nodes.copy(), np.isin(ancestors, cut).any(axis=1)
    nodes["left"][at_or_below] = nodes["right"][at_or_below] = 0
    tree = replace(fit.tree, nodes=nodes).listed()
    return replace(
        fit,
        tree=tree,
        table=build_table(tree, fit.table.cp[-1]),
        snipped=tuple(np.union1d(cut, np.array(fit.snipped, int)).tolist()),
        remarks=_lasting_remarks(fit),
    )
