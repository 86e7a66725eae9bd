"""Bring the records of an older file to the current format, before any of them is made.

To rename or remove a stored record or field, or to change what one means, append a function to
`MIGRATIONS`, which raises the format by one. It is given each JSON object of the model, the
innermost first, and the file's arrays, to which it may append. It returns the object as the next
format spells it. It must not use the package's records, which will change again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Migration = Callable[[dict[str, Any], list[np.ndarray]], Any]

MIGRATIONS: list[Migration] = []  # the first leads from format 1 to format 2


def current_format() -> int:
    return len(MIGRATIONS) + 1


def migrated(model: Any, version: int, arrays: list[np.ndarray]) -> Any:
    if version < 1:
        raise ValueError("Formats start at 1.")
    for migration in MIGRATIONS[version - 1 :]:
        model = _rewritten(model, migration, arrays)
    return model


def _rewritten(value: Any, migration: Migration, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, list):
        return [_rewritten(item, migration, arrays) for item in value]
    if isinstance(value, dict):
        inner = {key: _rewritten(item, migration, arrays) for key, item in value.items()}
        return migration(inner, arrays)
    return value
