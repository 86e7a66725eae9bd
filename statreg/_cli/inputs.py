"""The data that a command line points at, with its columns named as the command spells them."""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from statreg import datasets
from statreg._cli import flags
from statreg._cli.arguments import given
from statreg._cli.commands_table import COMMANDS
from statreg._contract import Fitted
from statreg._errors import DataError, FormulaError, StatregError, check_choice, counted, suggestion
from statreg._extras import require
from statreg._files.folder import read_folder
from statreg._files.reading import Options, Reading
from statreg._files.source import Source, locate
from statreg._files.table import read, refuse_idle_options
from statreg._formula import expand, names_in, parse_expression, parse_formula

_NEVER_COLUMNS = frozenset({".", "T", "F", "pi"})  # so that `raw = T` leaves a column t alone
_LOCAL_SCHEDULERS = ("threads", "processes", "synchronous")


@dataclass(frozen=True)
class Mentions:
    """The names by which a command refers to columns."""

    formula: str | None
    in_formula: tuple[str, ...]
    in_flags: tuple[str, ...]

    def renaming(self, columns: Iterable[str]) -> dict[str, str]:
        """Match each name that is no column to the only one that differs in case or spacing."""
        columns, names = list(columns), (*self.in_formula, *self.in_flags)
        renamed = {}
        for name in set(names).difference(columns):
            fitting = [column for column in columns if _folded(column) == _folded(name)]
            if len(fitting) == 1 and fitting[0] not in names:
                renamed[fitting[0]] = name
        return renamed

    def used(self, columns: Iterable[str]) -> list[str]:
        """Return the columns, under their own names, whose contents bear on the result."""
        columns = list(columns)
        if self.formula is None:
            return columns
        renamed = self.renaming(columns)
        spelled = [str(renamed.get(column, column)) for column in columns]
        formula = expand(self.formula, tuple(spelled))
        labels = formula.used
        names = {name for label in labels for name in names_in(formula.variables[label])}
        names.update(self.in_flags)
        return [column for column, name in zip(columns, spelled, strict=True) if name in names]

    def needed(self, columns: Iterable[str]) -> list[str]:
        """Return the used columns; or all if a name fits none, so that an error can suggest one."""
        columns = list(columns)
        known = {*columns, *self.renaming(columns).values()}
        if not known.issuperset(self.in_formula):
            return columns
        wanted = {*self.used(columns), *self.in_formula, *self.renaming(columns)}
        return [column for column in columns if column in wanted]


def find_mentions(arguments: Namespace) -> Mentions:
    options = vars(arguments)
    formula = options.get("formula")
    if formula and "~" not in formula and "~" in (arguments.file or ""):
        raise StatregError("Give the formula first, in quotation marks, and the file second.")
    sides = parse_formula(formula) if formula is not None else ()
    in_formula = [name for side in sides if side for name in names_in(side)]
    in_flags = [*(options.get("cluster") or ()), *dict(options.get("contrasts") or ())]
    for text in filter(None, map(options.get, ("weights", "subset", "by"))):
        in_flags += [text, *_names_in_expression(text)]
    excluded = _NEVER_COLUMNS.union(dict(options.get("variables") or ()))
    return Mentions(
        formula,
        tuple(name for name in in_formula if name not in excluded),
        tuple(name for name in in_flags if name not in excluded),
    )


def _names_in_expression(text: str) -> list[str]:
    try:
        return names_in(parse_expression(text))
    except FormulaError:
        return []  # a column's name with spaces, or a fault that the fit will report


def _folded(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


@contextmanager
def opened_data(arguments: Namespace, mentions: Mentions) -> Iterator[Any]:
    """Yield a pandas frame; or, for a folder, a Dask frame while its scheduler is in force."""
    options = _file_options(arguments)
    if (
        arguments.file
        and Path(arguments.file).is_dir()
        and COMMANDS[arguments.command].takes_folder
    ):
        if arguments.crosscheck:
            raise StatregError("--crosscheck needs all rows in memory. Give it one of the files.")
        data = read_folder(Path(arguments.file), options, mentions.needed)
        with _scheduler(arguments.scheduler or "threads"):
            yield data.rename(columns=mentions.renaming(data.columns))
    elif arguments.file and Path(arguments.file).is_dir():
        raise StatregError(
            f"{arguments.file} is a folder, which statreg {arguments.command} does not take. "
            "Give a file."
        )
    elif arguments.scheduler is not None:
        raise StatregError("--scheduler is for a folder of files. One file is fitted in memory.")
    elif arguments.dataset is not None:
        yield _prepared(_example(arguments), mentions)
    else:
        source = _source(arguments.file)
        refuse_idle_options(source, options)
        yield _prepared(read(source, options), mentions)


def read_labels(arguments: Namespace, mentions: Mentions) -> dict[str, str]:
    """Read the file of `--labels`. Its first row is a pair too, unless it ends in "label"."""
    if arguments.labels is None:
        return {}
    encoding = vars(arguments).get("encoding") or Options.encoding
    frame = read(locate(Path(arguments.labels)), Options(encoding=encoding)).frame
    if len(frame.columns) != 2:
        raise DataError(
            f"{arguments.labels} has {counted(len(frame.columns), 'column')}, and a file of labels "
            "has two: a name, and the words for it. Put words that hold a comma in quotation marks."
        )
    pairs = list(frame.dropna().itertuples(index=False))
    if _folded(frame.columns[1]) not in ("label", "labels"):
        pairs.insert(0, frame.columns)
    labels = {str(name): str(words) for name, words in pairs}
    return labels | {new: labels[old] for old, new in mentions.renaming(labels).items()}


def labelled(data: Any, labels: dict[str, str]) -> Any:
    """Give a pandas or Dask frame labels, over those that its file held."""
    attrs = getattr(data, "_meta", data).attrs
    attrs["labels"] = {**attrs.get("labels", {}), **labels}
    return data


def rows_like(arguments: Namespace, data: Any, mentions: Mentions) -> Reading:
    """Read the file of `--predict`, whose values are written like those of the data."""
    options = _file_options(arguments)
    if arguments.predict != arguments.file:
        options = replace(options, sep=None, sheet=None, skip=None, dropped=frozenset())
    texts = [name for name, column in getattr(data, "_meta", data).items() if _is_text(column)]
    names = mentions.used(data.columns)
    return _rows_to_score(_source(arguments.predict), options, names, texts, arguments.keep or ())


def rows_for(arguments: Namespace, fit: Fitted) -> Reading:
    """Read the file that a saved model is to score."""
    if arguments.dataset is not None:
        frame = _numbered(_example(arguments).frame)
        for name in arguments.keep or ():
            check_choice("--keep", name, frame.columns)
        return Reading(frame, kept=frame[arguments.keep or []])
    source, options, columns = (
        _source(arguments.file),
        _file_options(arguments),
        fit.schema.learned.columns,
    )
    refuse_idle_options(source, options)
    texts = [name for name, column in columns.items() if column.kind in ("text", "factor")]
    names = [
        name
        for name in columns
        if name not in fit.schema.response.sources or name in fit.schema.predictor_columns
    ]
    return _rows_to_score(source, options, names, texts, arguments.keep or ())


def _rows_to_score(
    source: Source, options: Options, names: list[str], texts: list[str], keep: Collection[str]
) -> Reading:
    """`texts` are the columns of levels, since a few rows may not show that 01 or T is one."""
    options = replace(options, every_row=True, keep=keep)
    reading = read(source, replace(options, text_columns=texts))
    renamed = Mentions(None, tuple(names), ()).renaming(reading.frame.columns)
    if respelled := [column for column, name in renamed.items() if name in texts]:
        reading = read(source, replace(options, text_columns=[*texts, *respelled]))
    frame = reading.checked({*names, *renamed}, where=source.name)
    return replace(reading, frame=_numbered(frame.rename(columns=renamed)))


def _example(arguments: Namespace) -> Reading:
    check_choice("dataset", arguments.dataset, datasets.names())
    if _file_options(arguments) != Options():
        raise StatregError("The options for reading a file have no meaning with --dataset.")
    return Reading(datasets.load(arguments.dataset))


def _is_text(column: pd.Series) -> bool:
    values = column.cat.categories if column.dtype == "category" else column
    return bool(pd.api.types.infer_dtype(values) == "string")


def _file_options(arguments: Namespace) -> Options:
    options = given(arguments, flags.FILE)
    dropped = frozenset(options.pop("drop_line", ()))
    return Options(**options, dropped=dropped)


def _source(name: str | None) -> Source:
    if name in datasets.names() and not Path(name).exists():
        raise StatregError(f"There is no file {name}. For the example data, give --dataset {name}.")
    if name not in (None, "-"):
        return locate(Path(str(name)))
    if sys.stdin is None or (name is None and sys.stdin.isatty()):
        raise StatregError("There is no data. Give a file, or --dataset NAME, or pipe a table in.")
    return Source("Standard input", "", sys.stdin.buffer.read())


def _prepared(reading: Reading, mentions: Mentions) -> pd.DataFrame:
    # pandas saves an index with its name, and to a file's user that is a column like the others.
    named = {*mentions.in_formula, *mentions.in_flags}.difference(reading.frame.columns)
    if levels := [name for name in reading.frame.index.names if name in named]:
        reading = replace(reading, frame=reading.frame.reset_index(levels))
    frame = reading.checked(mentions.used(reading.frame.columns))
    return _numbered(frame.rename(columns=mentions.renaming(frame.columns)))


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Count unlabelled rows from 1, as R does."""
    if frame.index.equals(pd.RangeIndex(len(frame))) and isinstance(frame.index, pd.RangeIndex):
        frame.index += 1
    return frame


@contextmanager
def _scheduler(where: str) -> Iterator[None]:
    if ":" not in where:
        if where not in _LOCAL_SCHEDULERS:
            raise StatregError(
                f"--scheduler {where} is not known.{suggestion(where, _LOCAL_SCHEDULERS)} Give "
                f"{', '.join(_LOCAL_SCHEDULERS)}, or an address such as tcp://HOST:8786."
            )
        with require("dask", extra="dask", purpose="--scheduler").config.set(scheduler=where):
            yield
        return
    distributed = require("distributed", extra="dask", purpose="--scheduler")
    try:
        client = distributed.Client(where)
    except (OSError, ValueError) as error:
        raise StatregError(f"No Dask scheduler answers at {where}: {error}") from error
    with client:
        yield
