"""Options that give a number for each class or variable, or for each pair of classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._errors import StatregError, listing, suggestion


def by_name(option: str, given: Any, names: Sequence[str], default: float) -> Floats:
    """Read numbers given in the names' order, or as a dict or Series by name."""
    if isinstance(given, Mapping | pd.Series):
        named = {_label(key): value for key, value in given.items()}
        for key in named:
            if key not in names:
                raise StatregError(
                    f"{option} names {key!r}, which is not among {listing(names)}."
                    f"{suggestion(key, names)}"
                )
        given = [named.get(name, default) for name in names]
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise StatregError(f"{option} must hold numbers, for {listing(names)}.") from None


def _label(key: object) -> str:
    return str(key).upper() if isinstance(key, bool | np.bool_) else str(key)


def read_loss(given: Any, labels: Sequence[str], count: int) -> Floats:
    """Read the cost of each error, by true and predicted class, for the first `count` classes."""
    if isinstance(given, pd.DataFrame):
        named = given.rename(index=_label, columns=_label)
        if set(named.index) == set(named.columns) == set(labels):
            given = named.loc[list(labels), list(labels)]
    loss = by_name("loss", given, labels, default=np.nan)
    if loss.shape not in ((count, count), (len(labels), len(labels))):
        raise StatregError(
            f"loss needs a row for each true class and a column for each predicted class "
            f"({listing(labels)})."
        )
    loss = loss[:count, :count]
    usable = np.isfinite(loss).all() and (loss >= 0).all() and not loss.diagonal().any()
    if not usable or (count > 1 and not loss.any(axis=1).all()):
        raise StatregError(
            "loss needs zeros on its diagonal, no negative number, and a positive one in each row."
        )
    return loss
