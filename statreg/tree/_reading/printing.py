"""R's print() and printcp() of a tree."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from statreg._design import sort_text
from statreg._document.blocks import Align, Block, Paragraph, Printout, Table
from statreg._document.console import CONSOLE_WIDTH, display_width, matrix_lines, pad_right
from statreg._document.numbers import format_number, format_numbers
from statreg._document.result import TableResult
from statreg._errors import listing
from statreg.tree._export.r_code import call_line
from statreg.tree._fit import FittedTree
from statreg.tree._reading.labels import r_labels

KINDS = {
    "anova": "Regression tree",
    "class": "Classification tree",
    "poisson": "Rates regression tree",
    "exp": "Survival regression tree",
}
VALUES = {"anova": "Mean", "class": "Class", "poisson": "Rate", "exp": "Relative risk"}
_HEADINGS = {"cp": "CP", "rel_error": "rel error"}
_DECIMAL: tuple[Align, ...] = ("decimal",)
_INDENT = "\N{NO-BREAK SPACE}" * 3


def signif(numbers: Iterable[float], digits: int = 7) -> list[float]:
    """Round as R's signif() does: scale by a power of ten, and round half to even."""

    def rounded(x: float) -> float:
        if not 1e-290 < abs(x) < 1e290:
            return x
        power = digits - 1 - math.floor(math.log10(abs(x)))
        return (
            round(x * 10.0**power) / 10.0**power
            if power > 0
            else round(x / 10.0**-power) * 10.0**-power
        )

    return [rounded(float(number)) for number in numbers]


def size_line(fit: FittedTree) -> str:
    if not (dropped := fit.training.counts.dropped):
        return f"n= {fit.nobs} "
    observations = "observation" if dropped == 1 else "observations"
    return f"n={fit.nobs} ({dropped} {observations} deleted due to missingness)"


def tree_block(fit: FittedTree) -> Printout:
    nodes, is_class = fit.tree.nodes, fit.method == "class"
    numbers, depths, sizes = (nodes[field].tolist() for field in ("number", "depth", "n"))
    labels, risks = r_labels(fit), format_numbers(signif(fit.risks))
    marks = np.where(fit.tree.is_leaf, "*", " ").tolist()
    if is_class:
        names = [fit.classes.labels[int(value)] for value in fit.values]
        shares = _probability_cells(fit)
        values = [f"{name} ({' '.join(row)})" for name, row in zip(names, shares, strict=True)]
    else:
        names, shares = format_numbers(signif(fit.values)), [[]] * len(nodes)
        values = names
    width = len(str(max(numbers)))
    lines = [
        size_line(fit),
        "",
        f"node), split, n, {'loss, yval, (yprob)' if is_class else 'deviance, yval'}",
        "      * denotes terminal node",
        "",
    ]
    rows = []
    for i, number in enumerate(numbers):
        figures = f"{sizes[i]} {risks[i]} {values[i]} {marks[i]}"
        lines.append(f"{'  ' * depths[i]}{number:>{width}}) {labels[i]} {figures}")
        split = f"{_INDENT * depths[i]}{labels[i]} {marks[i]}".rstrip(" ")
        rows.append(
            (str(number), split, str(sizes[i]), risks[i].strip(), names[i].strip(), *shares[i])
        )
    classes = fit.classes.labels[: len(shares[0])]
    last = "Loss" if is_class else "Deviance", VALUES[fit.method]
    align: tuple[Align, ...] = (
        "right",
        "left",
        "right",
        "decimal",
        "left" if is_class else "decimal",
        *(_DECIMAL * len(classes)),
    )
    table = Table(
        ("Node", "Split", "n", *last, *(f"P({label})" for label in classes)),
        tuple(rows),
        align,
        caption=f"{KINDS[fit.method]}: {fit.schema.formula.text}",
        footnotes=(f"* denotes a terminal node. {size_line(fit).strip()}",),
    )
    return Printout("\n".join(lines), (table,))


def _probability_cells(fit: FittedTree) -> list[list[str]]:
    shares = fit.node_probabilities
    count = shares.shape[1]
    if count > 4:
        return [[f"{share:.2g}" for share in row] for row in shares]
    cells = format_numbers(shares.ravel(), min_decimals=7)
    return [cells[start : start + count] for start in range(0, len(cells), count)]


def cp_frame(fit: FittedTree) -> pd.DataFrame:
    columns = {name: column for name, column in vars(fit.table).items() if column is not None}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(fit.table.cp) + 1))


def cp_block(fit: FittedTree, digits: int) -> Printout:
    frame = cp_frame(fit)
    headings = [_HEADINGS.get(name, name) for name in frame]
    columns = [format_numbers(frame[name], digits) for name in frame]
    lines = matrix_lines([str(row) for row in frame.index], headings, columns)
    rows = tuple(tuple(cell.strip() for cell in row) for row in zip(*columns, strict=True))
    table = Table(tuple(headings), rows, _DECIMAL * len(headings), "Complexity table")
    return Printout("\n".join(lines), (table,))


def cp_result(fit: FittedTree) -> TableResult:
    used = sort_text([fit.features[i].name for i in np.flatnonzero(fit.is_split_on())])
    risk, rows = fit.risks[0], fit.nobs
    root = f"Root node error: {format_number(risk, 5)}/{rows} = {format_number(risk / rows, 5)}"
    lines = [
        f"{KINDS[fit.method]}:",
        call_line(fit),
        "",
        "Variables actually used in tree construction:",
        *_vector_lines(used),
        "",
        root,
        "",
        size_line(fit),
    ]
    prose = f"Variables used: {listing(used, len(used)) or 'none'}. {root}."
    blocks: tuple[Block, ...] = (Printout("\n".join(lines), (Paragraph(prose),)), cp_block(fit, 5))
    return TableResult(cp_frame(fit), blocks, about=[fit])


def _vector_lines(names: Sequence[str]) -> list[str]:
    """Lay out text as R prints an unquoted vector."""
    if not names:
        return ["character(0)"]
    width, margin = max(map(display_width, names)), len(str(len(names))) + 2
    per_line = max(1, (CONSOLE_WIDTH - margin) // (width + 1))
    return [
        f"[{start + 1}]".rjust(margin)
        + "".join(f" {pad_right(name, width)}" for name in names[start : start + per_line])
        for start in range(0, len(names), per_line)
    ]
