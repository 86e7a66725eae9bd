"""A command's result in each format of standard output."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract import Parametric, fitted_of
from statreg._document.blocks import Align, Block, Table
from statreg._document.result import Result
from statreg._document.saving import save
from statreg._document.spreadsheet import write_rows

_PLAIN_NUMBER = r"(?=.{0,15}$)(-?(0|[1-9][0-9]*)(\.[0-9]+)?)?"  # a spreadsheet keeps 15 digits


@dataclass(frozen=True)
class Output:
    results: tuple[Any, ...]  # for text and Markdown
    table: pd.DataFrame  # for CSV
    fields: dict[str, Any]  # for JSON


class _Predictions(Result):
    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def _blocks(self) -> tuple[Block, ...]:
        rows = tuple(tuple(map(_shown, row)) for row in self._table.itertuples(False))
        align: list[Align] = [
            "decimal" if dtype.kind == "f" else "left" for dtype in self._table.dtypes
        ]
        return (Table(tuple(self._table.columns), rows, tuple(align)),)


def _shown(value: object) -> str:
    if pd.isna(value):
        return "NA"
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def of_result(result: Any) -> Output:
    """Take a model, a tree or a table."""
    if (fit := fitted_of(result)) is None:
        return _of_table(result)
    return _of_coefficients(result) if isinstance(fit, Parametric) else _of_tree(result)


def _of_coefficients(model: Any) -> Output:
    table = model.tidy().rename_axis("term").reset_index()
    counts = {"nobs": model.nobs, "df_residual": model.df_residual}  # glance has them as floats
    statistics = model.glance().to_dict() | counts
    fields = {"formula": model.formula, "coefficients": table, "statistics": statistics}
    return Output((model.summary(),), table, fields | _notes(model))


def _of_tree(tree: Any) -> Output:
    table = tree.nodes.rename_axis("node").reset_index()
    pruning = tree.cp_table()
    fields = {
        "formula": tree.formula,
        "nodes": table,
        "cp_table": pruning.to_frame(),
        "importance": tree.importance.to_dict(),
    }
    return Output((tree, pruning), table, fields | _notes(tree))


def _of_table(result: Any) -> Output:
    table = result.to_frame().reset_index()
    return Output((result,), table, {"statistics": table})


def of_predictions(
    predictions: pd.Series, kept: pd.DataFrame | None, chances: pd.DataFrame | None
) -> Output:
    """A name of ours that a kept column has too gets a dot in front."""
    theirs = {} if kept is None else {name: column.array for name, column in kept.items()}
    ours = {"prediction": predictions.array}
    if chances is not None:
        ours |= {f"probability_{name}": column.array for name, column in chances.items()}

    def free(name: str) -> str:
        return free(f".{name}") if name in theirs else name

    first = {free("row"): predictions.index.to_flat_index()}
    table = pd.DataFrame(first | theirs | {free(name): column for name, column in ours.items()})
    return Output((_Predictions(table),), table, {"predictions": table})


def with_crosscheck(shown: Output, check: Any) -> Output:
    field = {"agrees": check.agrees, "figures": check.to_frame().reset_index()}
    return replace(
        shown, results=(*shown.results, check), fields=shown.fields | {"crosscheck": field}
    )


def _notes(model: Any) -> dict[str, Any]:
    return {"notes": [note._asdict() for note in model.notes]}


def _write_text(shown: Output) -> None:
    print(*shown.results, sep="\n\n")


def _write_markdown(shown: Output) -> None:
    print(*(result.to_markdown().rstrip() for result in shown.results), sep="\n\n")


def _write_csv(shown: Output) -> None:
    write_rows(sys.stdout, [shown.table.columns])
    write_rows(sys.stdout, shown.table.itertuples(index=False))


def save_table(shown: Output, path: str) -> None:
    """In a workbook, a kept column becomes numbers where that changes none, as it would 007."""
    table = shown.table.copy(deep=False)
    for name, column in table.select_dtypes(exclude="number").items():
        is_number = column.astype(str).str.fullmatch(_PLAIN_NUMBER) | column.isna()
        if path.lower().endswith(".xlsx") and is_number.all():
            table[name] = column.map(lambda cell: float(cell or "nan"), na_action="ignore")
    save((), path, lambda: table.reset_index(drop=True))


def _write_json(shown: Output) -> None:
    print(json.dumps(_plain(shown.fields), indent=2, ensure_ascii=False, default=str))


def _plain(value: Any) -> Any:
    """Reduce to what JSON has, which is neither NaN nor infinity."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if pd.isna(value) or (isinstance(value, float) and math.isinf(value)) else value


WRITERS: dict[str, Callable[[Output], None]] = {
    "text": _write_text,
    "markdown": _write_markdown,
    "csv": _write_csv,
    "json": _write_json,
}
