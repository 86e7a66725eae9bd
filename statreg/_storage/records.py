"""A model's records as JSON and arrays, and back.

Text, whole numbers, finite floats, truth values and null stand for themselves, and a JSON list for
a tuple. Anything else is an object whose "$" names its type.
"""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import tzinfo
from typing import Any

import numpy as np

from statreg._design import Table
from statreg._errors import Caution, Note, StatregError
from statreg._storage import tables
from statreg._stored import RECORDS, kept, primed, stored

stored(Note)
stored(Caution)

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "set": frozenset,
    "dict": dict,
    "counts": lambda pairs: Counter(dict(pairs)),
    "range": lambda ends: range(*ends),
    "float": lambda words: float(*words),
    "zone": lambda name: tables.zone_named(*name),
    "table": lambda pieces: tables.table_from(*pieces),
}


def field_names(record: type) -> dict[str, bool]:
    """List what a file holds of a record, each with whether it needs the rows."""
    if is_dataclass(record):
        return {f.name: bool(f.metadata.get("per_row")) for f in fields(record) if f.compare}
    return dict.fromkeys(record._fields, False)  # type: ignore[attr-defined]


def kept_names(record: type) -> list[str]:
    return [name for name in dir(record) if isinstance(getattr(record, name, None), kept)]


class Encoder:
    """`columns` are those of the data to keep, or None to leave all rows behind."""

    def __init__(self, columns: Collection[str] | None) -> None:
        self.arrays: list[np.ndarray] = []
        self._numbers: dict[int, int] = {}  # of the arrays, by identity
        self._columns = columns

    def encode(self, value: Any) -> Any:
        if type(value) is RECORDS.get(type(value).__name__):
            return self._record(value)
        match value:
            case np.ndarray():
                if id(value) not in self._numbers:
                    self._numbers[id(value)] = len(self.arrays)
                    self.arrays.append(value)
                return {"$": "array", "number": self._numbers[id(value)]}
            case np.generic():
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return self._tagged("float", [str(value)])
            case None | int() | float() | str():
                return value
            case tuple() if type(value) is tuple:
                return [self.encode(item) for item in value]
            case list():
                return self._tagged("list", value)
            case frozenset():
                return self._tagged("set", sorted(value))
            case Mapping():
                return self._tagged(
                    "counts" if isinstance(value, Counter) else "dict", value.items()
                )
            case range():
                return self._tagged("range", [value.start, value.stop])
            case tzinfo():
                return self._tagged("zone", [tables.zone_name(value)])
            case Table():
                return self._tagged("table", tables.pieces_of(value, self._columns or ()))
        raise TypeError(f"{type(value).__name__} is not marked @stored.")

    def _tagged(self, tag: str, items: Any) -> dict[str, Any]:
        return {"$": tag, "items": [self.encode(item) for item in items]}

    def _record(self, record: Any) -> dict[str, Any]:
        own: dict[str, Any] = {"$": type(record).__name__}
        for name, is_per_row in field_names(type(record)).items():
            is_left = is_per_row and self._columns is None
            own[name] = None if is_left else self.encode(getattr(record, name))
        for name in kept_names(type(record)):
            with contextlib.suppress(StatregError):  # the loaded model refuses it too
                own[name] = self.encode(getattr(record, name))
        return own


class Unknown(Exception):
    """A later release's record or field. To pass over it could change the model's answers."""


def decode(value: Any, arrays: Sequence[np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(decode(item, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    if (tag := value["$"]) == "array":
        return arrays[value["number"]]
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](decode(value["items"], arrays))
    if (kind := RECORDS.get(tag)) is None:
        raise Unknown(tag)
    given = {name: decode(item, arrays) for name, item in value.items() if name != "$"}
    known = {name: given.pop(name) for name in kept_names(kind) if name in given}
    if others := given.keys() - field_names(kind):
        raise Unknown(tag, others)
    record = kind(**given)
    record = record.restored() if hasattr(record, "restored") else record
    return primed(record, **known) if known else record
