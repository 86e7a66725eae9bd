"""What the user asked for, checked and detached from objects that they may edit later."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from statreg._design.tables import Table, as_series, as_table, is_dask
from statreg._design.values import Value
from statreg._errors import DataError, StatregError
from statreg._formula import Name, Node, deparse, parse_expression
from statreg._parts import Absent, InMemory, Partitioned, Parts
from statreg._stored import PER_ROW, stored


@stored
@dataclass(frozen=True)
class Request:
    """Use `Request.of` for the user's arguments, and `dataclasses.replace` to vary a fit."""

    formula: str
    data: Any = field(metadata=PER_ROW)  # a Table, or a Dask DataFrame
    weights: Node | None
    subset: Node | None
    clusters: tuple[str, ...]
    constants: Mapping[str, Value]
    progress: bool | None = field(default=None, compare=False)
    complete: tuple[Node, ...] = ()  # more expressions whose missing values drop a row

    @staticmethod
    def of(
        formula: str,
        data: Any,
        weights: Any = None,
        subset: Any = None,
        cluster: Any = None,
        variables: Mapping[str, Any] | None = None,
        progress: bool | None = None,
    ) -> Request:
        if not isinstance(formula, str):
            parse_expression(formula)
        data = data.copy() if is_dask(data) else as_table(data)
        data, constants = _with_variables(data, {} if variables is None else variables)
        data, weights_node = _with_expression(data, "(weights)", weights)
        data, subset_node = _with_expression(data, "(subset)", subset)
        request = Request(formula, data, weights_node, subset_node, (), constants, progress)
        return request if cluster is None else request.with_clusters(cluster)

    def on_rows(self, data: Any, subset: Any, weights: Any) -> Request:
        """Ask the same of other rows. What is None stays."""
        own = self
        if data is not None:
            own = replace(self, data=data.copy() if is_dask(data) else as_table(data))
            arrays = {"weights": (self.weights, weights), "subset": (self.subset, subset)}
            lost = [
                name
                for name, (old, new) in arrays.items()
                if old == Name(f"({name})") and new is None
            ]
            lost += ["cluster" for name in self.clusters if name not in own.sample]
            if lost:
                raise DataError(
                    f"The model's {lost[0]} belongs to its old rows, and is no column of the new "
                    "data. Give it anew, or fit the model with a column's name."
                )
        data, new_weights = _with_expression(own.data, "(weights)", weights)
        data, new_subset = _with_expression(data, "(subset)", subset)
        return replace(
            own, data=data, weights=new_weights or own.weights, subset=new_subset or own.subset
        )

    def with_clusters(self, cluster: Any) -> Request:
        data, names = self.data, []
        for number, grouping in enumerate(_groupings(cluster), start=1):
            if not isinstance(grouping, str):
                names.append(f"(cluster {number})" if number > 1 else "(cluster)")
                data = _attach(data, {names[-1]: grouping})
            elif (name := unicodedata.normalize("NFC", grouping)) in _sample(data):
                names.append(name)
            else:
                raise DataError(
                    f"cluster={grouping!r} names no column.{self.sample.hint(name)} "
                    "Give a column name, an array, or a list of two."
                )
        return replace(self, data=data, clusters=tuple(names))

    @property
    def sample(self) -> Table:
        """A table with all the columns; for a Dask frame, without rows."""
        return _sample(self.data)

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self.data, Table)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.sample.names

    def tables(self, names: Iterable[str]) -> Parts[Table]:
        """Return the rows in parts. Of a Dask frame, only the named columns are read."""
        if isinstance(self.data, Table):
            return InMemory(self.data)
        return Absent() if self.data is None else partitions(self.data, names, self.progress)

    def arguments(self) -> dict[str, str]:
        """Spell weights and subset, where given, as a printed call shows them."""
        given = {"weights": self.weights, "subset": self.subset}
        return {
            name: "<array>" if node == Name(f"({name})") else deparse(node)
            for name, node in given.items()
            if node is not None
        }


def partitions(frame: Any, names: Iterable[str], progress: bool | None) -> Parts[Table]:
    wanted = set(names)
    labels = zip(frame.columns, _sample(frame).names, strict=True)
    narrow = frame[[label for label, name in labels if name in wanted] or list(frame.columns[:1])]
    return Partitioned.of(narrow, progress).map(as_table)


def _sample(data: Any) -> Table:
    if data is None:
        return Absent[Table]().whole("Fitting again")
    return data if isinstance(data, Table) else as_table(data._meta)


def _attach(data: Any, arrays: Mapping[str, Any]) -> Any:
    if isinstance(data, Table):
        return data.with_attached(arrays)
    _sample(data)
    role = next(iter(arrays)).strip("()")
    raise DataError(
        f"With a Dask frame, {role} cannot be an array. Add it as a column and name it."
    )


def _with_expression(data: Any, name: str, given: Any) -> tuple[Any, Node | None]:
    if given is None:
        return data, None
    if not isinstance(given, str):
        return _attach(data, {name: given}), Name(name)
    column = unicodedata.normalize("NFC", given)
    return data, Name(column) if column in _sample(data) else parse_expression(given)


def _with_variables(data: Any, variables: Mapping[str, Any]) -> tuple[Any, dict[str, Value]]:
    """A variable with one value for each row acts as a column; any other is a constant."""
    if not isinstance(variables, Mapping):
        raise StatregError('variables takes a dict, such as variables={"k": 3}.')
    constants: dict[str, Value] = {}
    for key, given in variables.items():
        name = unicodedata.normalize("NFC", str(key))
        if name in _sample(data):
            raise StatregError(f"{name!r} is both a column and in variables. Rename one of them.")
        values = as_series([given] if pd.api.types.is_scalar(given) else given, name)
        if isinstance(data, Table) and len(values) == len(data) > 1:
            data = data.with_attached({name: given})
        else:
            constants[name] = as_table({name: values}).column(name)
    return data, constants


def _groupings(cluster: Any) -> list[Any]:
    if cluster is None:
        return []
    if isinstance(cluster, pd.DataFrame):
        groupings = [column for _, column in cluster.items()]
    elif getattr(cluster, "ndim", 1) == 2:
        groupings = list(cluster.T)
    elif isinstance(cluster, list | tuple) and len(cluster) <= 3:
        groupings = list(cluster)
    else:
        groupings = [cluster]
    if len(groupings) not in (1, 2):
        raise StatregError(f"cluster takes one or two groupings, not {len(groupings)}.")
    return groupings
