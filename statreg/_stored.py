"""What of a fitted model's records goes into a file, and what stays behind with the rows.

A record is a frozen dataclass or a named tuple, marked `@stored`. Its name and its fields are part
of the file format, except for fields that do not compare, such as a number of threads. Fields hold
no rows, unless they are marked `PER_ROW`. What is worked out from the rows on first use is a
`cached_property`; or `@kept`, if a model that has left its rows behind must still know it.

To rename or remove any of these names takes a migration: see `_storage/migrations.py`.
"""

from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

__all__ = ["PER_ROW", "RECORDS", "kept", "primed", "stored", "without_rows"]

# The metadata of a field that grows with the rows. It is None once they are left behind.
PER_ROW = {"per_row": True}

RECORDS: dict[str, type] = {}  # the only types that loading a file can make

if TYPE_CHECKING:
    from functools import cached_property as kept
else:

    class kept(cached_property):
        """A cached property whose value a saved model holds."""


def stored(record: type[T]) -> type[T]:
    """A record may check and repair what a file gave it, in a method `restored`."""
    if RECORDS.setdefault(record.__name__, record) is not record:
        raise TypeError(f"Two stored records are named {record.__name__}.")
    return record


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
