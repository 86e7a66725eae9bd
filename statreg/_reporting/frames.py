"""A user's own frame as a table."""

from typing import Any

import numpy as np
import pandas as pd

from statreg._design import as_table
from statreg._document.blocks import Align, Numbers, Table, cell_text
from statreg._document.reader_numbers import as_given

_MOST_ROWS = 1_000


def is_frame(data: object) -> bool:
    import narwhals

    return narwhals.dependencies.is_into_dataframe(data)


def frame_table(data: Any, caption: str) -> Table:
    frame = (
        data.to_frame("" if data.name is None else data.name)
        if isinstance(data, pd.Series)
        else data
    )
    if not isinstance(frame, pd.DataFrame):
        table = as_table(frame)
        frame = pd.DataFrame({name: table.series(name).array for name in table.names})
    shown = frame.iloc[:_MOST_ROWS]
    columns = [(_heading(name), *_cells(column)) for name, column in shown.items()]
    # Unnamed integers are row numbers, which say nothing to a reader.
    if any(shown.index.names) or shown.index.dtype.kind not in "iu" or not columns:
        levels = (shown.index.get_level_values(i) for i in range(shown.index.nlevels))
        columns[:0] = [
            (_heading(i.name), _cells(pd.Series(i, dtype=i.dtype))[0], "left") for i in levels
        ]
    header, cells, align = zip(*columns, strict=True)
    cut = (f"The first {_MOST_ROWS:,} of {len(frame):,} rows.",) * (len(frame) > _MOST_ROWS)
    numbers = tuple(
        Numbers(at, _floats(column))
        for at, (_, column) in enumerate(shown.items(), start=len(columns) - shown.shape[1])
        if column.dtype.kind == "f"
    )
    return Table(header, tuple(zip(*cells, strict=True)), align, caption, cut, numbers=numbers)


def _floats(column: pd.Series) -> tuple[float, ...]:
    return tuple(column.to_numpy(dtype=float, na_value=np.nan).tolist())


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None).strip()


def _cells(column: pd.Series) -> tuple[list[str], Align]:
    if column.dtype.kind == "f":
        cells = as_given(numbers := _floats(column))
        is_large = any(abs(x) >= 1e4 for x in numbers)  # smaller ones may be years
        return cells if is_large else [cell.replace(",", "") for cell in cells], "decimal"
    texts = map(cell_text, column) if column.dtype.kind == "O" else column.astype(str)
    pairs = zip(texts, column.isna(), strict=True)
    return ["" if gap else text for text, gap in pairs], (
        "decimal" if column.dtype.kind in "iu" else "left"
    )
