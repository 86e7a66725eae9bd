"""How a fitted model's records tell what needs the training rows from what does not.

A record is a frozen dataclass. Its fields hold no rows, except those marked `PER_ROW`.
What is worked out from the rows on first use is a `cached_property`, or, if a model that has left
its rows behind must still know it, `@kept`.
"""

from dataclasses import fields, is_dataclass, replace
from functools import cached_property as kept
from typing import Any, TypeVar

T = TypeVar("T")

__all__ = ["PER_ROW", "kept", "primed", "without_rows"]

# The metadata of a field that grows with the rows. It is None once they are left behind.
PER_ROW = {"per_row": True}


def primed(record: T, **known: Any) -> T:
    """Give a new record the values of cached properties that are known already."""
    vars(record).update(known)
    return record


def without_rows(record: Any) -> Any:
    """Return a copy that is small enough to send to workers."""
    if not is_dataclass(record) or isinstance(record, type):
        return record
    own = {
        item.name: None
        if item.metadata.get("per_row")
        else without_rows(getattr(record, item.name))
        for item in fields(record)
    }
    return replace(record, **own)
