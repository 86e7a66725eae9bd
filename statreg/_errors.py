"""The errors, the warning and the notes through which statreg speaks to its user."""

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_PACKAGE = str(Path(__file__).with_name("_"))[:-1]


class StatregError(ValueError):
    """Base of every error that statreg raises for bad input.

    Examples
    --------
    >>> import statreg as sr
    >>> try:
    ...     sr.fit("mpg ~ wt", sr.datasets.load("mtcars"), vcov="HC9")
    ... except sr.StatregError as error:
    ...     print(str(error).split(".")[0])
    vcov='HC9' is not known
    """

    _is_located = False  # the message underlines a part of the formula


class FormulaError(StatregError):
    """A formula cannot be read, or names something that does not exist.

    Examples
    --------
    >>> import statreg as sr
    >>> try:
    ...     sr.fit("mpg ~ wtt", sr.datasets.load("mtcars"))
    ... except sr.FormulaError as error:
    ...     print(error)
    The data has no column 'wtt'. Did you mean 'wt'?
      mpg ~ wtt
            ^^^
    """


class DataError(StatregError):
    """The data cannot give the model that was asked for.

    Examples
    --------
    >>> import statreg as sr
    >>> try:
    ...     sr.fit("y ~ x", {"y": [], "x": []})
    ... except sr.DataError as error:
    ...     print(error)
    The data has no rows. Check the file or the filter that produced it.
    """


class StatregWarning(UserWarning):
    """The model is probably not the one that its author meant.

    Examples
    --------
    >>> import warnings
    >>> import statreg as sr
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always")
    ...     model = sr.fit("mpg ~ hp^2", sr.datasets.load("mtcars"))
    >>> caught[0].category is sr.StatregWarning
    True
    """


class Note(NamedTuple):
    """Something worth knowing about a model, in plain words.

    Attributes
    ----------
    code : str
        The cause, as a stable snake_case word.
    message : str
        A sentence or two for people. The wording may change.

    Examples
    --------
    >>> import statreg as sr
    >>> [note.code for note in sr.fit("Ozone ~ Wind", sr.datasets.load("airquality")).notes]
    ['rows_dropped']
    """

    code: str
    message: str


class Caution(Note):
    """A note that is also raised as a StatregWarning."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(Note(*self))


def warn(notes: Iterable[Note]) -> None:
    """Raise each caution among the notes as a warning that points at the user's own line."""
    for note in notes:
        if isinstance(note, Caution):
            warnings.warn(note.message, StatregWarning, stacklevel=_depth_of_caller())


def _depth_of_caller() -> int:
    frame: FrameType | None = sys._getframe(1)
    depth = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return depth


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known name, or "" where none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold()[:200], by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def listing(items: Iterable[object], limit: int = 8) -> str:
    """Join items as "a, b and c", cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def check_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among an option's choices."""
    if not any(isinstance(value, str | int | None) and value == choice for choice in choices):
        near = suggestion(str(value), [choice for choice in choices if isinstance(choice, str)])
        known = ", ".join(map(repr, choices))
        raise StatregError(f"{option}={value!r} is not known.{near} The choices are {known}.")
