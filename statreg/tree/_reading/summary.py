"""R's summary() of a tree."""

from collections.abc import Iterator, Sequence

import numpy as np

from statreg._document.blocks import Block, Heading, Paragraph, Printout, Table, Verbatim
from statreg._document.console import display_width, named_vector_lines, pad_right
from statreg._document.numbers import format_number, format_numbers
from statreg.tree._export.r_code import call_line
from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import LEFT, Record, Records
from statreg.tree._reading.cuts import cut_digits
from statreg.tree._reading.printing import KINDS, cp_block, signif, size_line

_WIDEST_ALIGNED = 24  # R leaves a list ragged if one of its rules is wider


def summary_blocks(fit: FittedTree) -> Iterator[Block]:
    title = Heading(f"{KINDS[fit.method]}: {fit.schema.formula.text}", 2)
    yield Printout(
        f"Call:\n{call_line(fit)}\n  {size_line(fit)}", (title, Paragraph(size_line(fit)))
    )
    yield cp_block(fit, 7)
    if (importance := fit.importance()).any():
        percent = np.round(100 * importance / importance.sum())
        shown = [i for i in np.argsort(-importance, kind="stable") if percent[i] > 0]
        names, cells = [fit.features[i].name for i in shown], [f"{percent[i]:.0f}" for i in shown]
        rows = tuple(zip(names, cells, strict=True))
        table = Table(("Variable", "%"), rows, ("left", "right"), "Variable importance")
        yield Printout("\n".join([table.caption, *named_vector_lines(names, cells)]), (table,))
    nodes, values, cut_width = fit.tree.nodes, _value_lines(fit), _cut_width(fit)
    for at in np.argsort(nodes["number"]):
        node = nodes[at]
        head = f"Node number {node['number']}: {node['n']} observations"
        if node["left"]:
            head += f",    complexity param={_number(node['complexity'])}"
        splits = _split_lines(fit, at, cut_width) if node["left"] else ()
        yield Verbatim("\n".join([head, values[at], *splits]))


def _number(x: float) -> str:
    return format_number(signif([x])[0])


def _padded(texts: Sequence[str]) -> list[str]:
    width = max(map(display_width, texts), default=0)
    return [pad_right(text, width) for text in texts]


def _value_lines(fit: FittedTree) -> list[str]:
    weight, tallies = fit.tree.nodes["weight"], fit.tree.tallies
    values, errors = fit.values, [f"{x:.7g}" for x in fit.risks / weight]
    if fit.method == "anova":
        return [
            f"  mean={mean:.7g}, MSE={error} " for mean, error in zip(values, errors, strict=True)
        ]
    if fit.method != "class":
        return [
            f"  events={events:.7g},  estimated rate={rate:.7g} , mean deviance={error} "
            for events, rate, error in zip(tallies[:, 0], values, errors, strict=True)
        ]
    names = _padded([fit.classes.labels[int(value)] for value in values])
    reached, shares = fit.units.class_shares(tallies).sum(axis=1), fit.node_probabilities
    losses = fit.risks / (reached * weight[0])  # under the priors
    return [
        f"  predicted class={names[i]}  expected loss={losses[i]:.7g}  "
        f"P(node) ={reached[i]:.7g}\n"
        f"    class counts: {' '.join(f'{count:5g}' for count in tallies[i, :-1])}\n"
        f"   probabilities: {' '.join(f'{share:5.3f}' for share in shares[i])} "
        for i in range(len(names))
    ]


def _split_lines(fit: FittedTree, at: int, cut_width: int) -> Iterator[str]:
    node = fit.tree.nodes[at]
    left, right = fit.tree.nodes[node["left"]], fit.tree.nodes[node["right"]]
    stayed = node["n"] - left["n"] - right["n"]
    remain = f", {stayed} observation{' remains' if stayed == 1 else 's remain'}" if stayed else ""
    yield (
        f"  left son={left['number']} ({left['n']} obs) "
        f"right son={right['number']} ({right['n']} obs){remain}"
    )
    end = node["rule"] + 1 + node["competitors"]
    rules, surrogates = (
        fit.tree.rules[node["rule"] : end],
        fit.tree.rules[end:][: node["surrogates"]],
    )
    yield "  Primary splits:"
    gains = format_numbers(signif(rules["score"]))
    for text, gain, count in zip(
        _rule_texts(fit, rules, cut_width), gains, rules["count"], strict=True
    ):
        yield f"      {text} improve={gain}, ({node['n'] - count} missing)"
    if len(surrogates):
        yield "  Surrogate splits:"
        agreed, adjusted = (
            format_numbers(round(float(x), 3) for x in surrogates[field])
            for field in ("score", "adjusted")
        )
        for i, text in enumerate(_rule_texts(fit, surrogates, cut_width)):
            count = surrogates[i]["count"]
            yield f"      {text} agree={agreed[i]}, adj={adjusted[i]}, ({count} split)"


def _cut_text(rule: Record) -> str:
    digits = cut_digits(rule)
    return format_number(signif([rule["cut"]], digits)[0], digits)


def _cut_width(fit: FittedTree) -> int:
    """R pads every cut to the longest in the whole tree."""
    splits = fit.tree.nodes[~fit.tree.is_leaf]
    ends = splits["rule"] + 1 + splits["competitors"] + splits["surrogates"]
    rules = (
        rule for a, b in zip(splits["rule"], ends, strict=True) for rule in fit.tree.rules[a:b]
    )
    cuts = (_cut_text(rule) for rule in rules if not fit.features[rule["variable"]].levels)
    return max(map(len, cuts), default=0)


def _rule_texts(fit: FittedTree, rules: Records, cut_width: int) -> list[str]:
    features = [fit.features[variable] for variable in rules["variable"]]
    ways = [
        f"splits as  {''.join('-LR'[side] for side in fit.level_sides(rule))},"
        if feature.levels
        else f"< {_cut_text(rule):{cut_width}} to the "
        + ("left, " if rule["lower_side"] == LEFT else "right,")
        for rule, feature in zip(rules, features, strict=True)
    ]
    names = _padded([feature.name for feature in features])
    if max(map(len, ways)) <= _WIDEST_ALIGNED:
        ways = _padded(ways)
    return [f"{name} {way}" for name, way in zip(names, ways, strict=True)]
