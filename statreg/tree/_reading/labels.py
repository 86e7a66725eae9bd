"""Splits and node values in words: R's labels, and conditions for people."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreg._arrays import Bools
from statreg._document.numbers import format_number
from statreg._errors import listing
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature
from statreg.tree._reading.cuts import ShownCut, cut_digits, shown_cut

_SECONDS = {"date": 86_400, "datetime": 1}


def nodes_named(numbers: Sequence[int]) -> str:
    return f"node{'s' * (len(numbers) > 1)} {listing(map(str, numbers))}"


def r_labels(fit: FittedTree) -> list[str]:
    """Return the label by which R's printout leads into each node."""
    labels = ["root"]
    for node in range(1, len(fit.tree.nodes)):
        rule, side = fit.way_into(node)
        feature = fit.features[rule["variable"]]
        if feature.levels:
            chosen = np.flatnonzero(fit.level_sides(rule) == side)
            labels.append(f"{feature.name}={','.join(feature.levels[i] for i in chosen)}")
        else:
            relation = "< " if side == rule["lower_side"] else ">="
            labels.append(f"{feature.name}{relation}{rule['cut']:.{cut_digits(rule)}g}")
    return labels


def value_labels(fit: FittedTree, digits: int) -> list[str]:
    if fit.method == "class":
        return [fit.classes.labels[int(value)] for value in fit.values]
    # More digits where a large offset would make the nodes look alike.
    values = fit.values
    spread, size = values.max() - values.min(), np.abs(values).max()
    extra = max(0, int(math.log10(size / spread))) if 0 < spread < math.inf else 0
    return [_with_trailing_zeros(value, min(15, digits + extra)) for value in values]


def _with_trailing_zeros(value: float, digits: int) -> str:
    """Write 2.00 beside 2.05, so that labels look alike, and a large number in full."""
    if value == 0 or not 1e-4 <= abs(value) < 1e12:
        return format_number(value, digits)
    exponent = int(f"{value:.{digits - 1}e}".split("e")[1])
    return f"{value:.{max(0, digits - 1 - exponent)}f}"


def date_of_cut(feature: Feature, cut: float) -> str | None:
    """Return a cut on dates as the first day or microsecond that is not below it."""
    if feature.variable.kind not in _SECONDS:
        return None
    seconds = math.ceil(cut) * 86_400 if feature.variable.kind == "date" else cut
    stamp = pd.Timestamp(np.datetime64(math.ceil(seconds * 1e6), "us"))
    return str(stamp).removesuffix(" 00:00:00")


def feature_value_label(feature: Feature, value: float) -> str:
    levels = feature.truths if feature.variable.kind == "logical" else feature.levels
    return levels[int(value)] if levels else date_of_cut(feature, value) or format_number(value, 4)


@dataclass(frozen=True)
class Condition:
    """What holds for one feature in a node: a range, or a set of levels."""

    feature: Feature
    lower: ShownCut | None = None
    upper: ShownCut | None = None
    levels: tuple[str, ...] = ()

    def narrowed(self, by: "Condition") -> "Condition":
        """A split further down always lies inside the range of those above it."""
        return replace(by, lower=by.lower or self.lower, upper=by.upper or self.upper)

    def __str__(self) -> str:
        name = self.feature.name
        if len(self.levels) > 1:
            return f"{name} in {{{', '.join(self.levels)}}}"
        if self.levels:
            return f"{name} = {self.levels[0]}"
        return self.bounds(name, at_most="<=", at_least=">=")

    def in_signs(self) -> str:
        return str(self) if self.levels else self.bounds(self.feature.name)

    def bounds(
        self, name: str, spell: Callable[[str], str] = str, at_most: str = "≤", at_least: str = "≥"
    ) -> str:
        """Write a range around the name. `spell` may restyle a cut's text."""
        lower, upper = self.lower, self.upper
        if upper is None:
            assert lower is not None
            return f"{name} {'>' if lower.is_lower else at_least} {spell(lower.text)}"
        start = f"{spell(lower.text)} {'<' if lower.is_lower else at_most} " if lower else ""
        return f"{start}{name} {at_most if upper.is_lower else '<'} {spell(upper.text)}"


def _levels_reaching(fit: FittedTree, node: int, variable: int) -> Bools:
    """A rule on an ordered factor lists all levels, also those that went another way above it."""
    rule, side = fit.way_into(node)
    reaching: Bools = fit.level_sides(rule) == side
    while node := fit.tree.nodes[node]["parent"]:
        rule, side = fit.way_into(node)
        if rule["variable"] == variable:
            reaching &= fit.level_sides(rule) == side
    return reaching


def condition_into(fit: FittedTree, node: int, digits: int = 7) -> Condition:
    rule, side = fit.way_into(node)
    feature, is_lower = fit.features[rule["variable"]], side == rule["lower_side"]
    if feature.levels:
        chosen = np.flatnonzero(_levels_reaching(fit, node, rule["variable"]))
        return Condition(feature, levels=tuple(feature.levels[i] for i in chosen))
    if feature.variable.kind == "logical":
        return Condition(feature, levels=(feature.truths[not is_lower],))
    date = date_of_cut(feature, rule["cut"])
    cut = ShownCut(date) if date else shown_cut(rule, fit.precisions[rule["variable"]], digits)
    return Condition(feature, upper=cut) if is_lower else Condition(feature, lower=cut)


def leaf_rules(fit: FittedTree) -> Iterator[str]:
    return (" and ".join(map(str, own)) or "all rows" for own in leaf_conditions(fit))


def leaf_conditions(fit: FittedTree, digits: int = 7) -> Iterator[list[Condition]]:
    """Yield each leaf's conditions, merged by feature."""
    paths: list[dict[str, Condition]] = [{}]
    for node in range(1, len(fit.tree.nodes)):
        above, new = paths[fit.tree.nodes[node]["parent"]], condition_into(fit, node, digits)
        name = new.feature.name
        paths.append({**above, name: above[name].narrowed(new) if name in above else new})
    for leaf in np.flatnonzero(fit.tree.is_leaf):
        yield list(paths[leaf].values())
