"""The model file: a zip of one JSON document and the arrays that it refers to."""

import io
import json
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

import statreg
import statreg._models.negative_binomial.record
import statreg._models.panel.record  # a file may hold these records, which no class loads
from statreg._contract import Fitted, fitted_of
from statreg._document.saving import check_destination, replace_files
from statreg._errors import DataError, StatregError
from statreg._models.model import Model
from statreg._storage.records import Decoder, Encoder

FORMAT = 1
ENDING = ".statreg"

_DOCUMENT = "model.json"
_MOST_GROWTH = 256 * 2**20  # bytes by which the contents may exceed the file
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError),
)


def save_model(model: Any, path: str | PathLike[str], *, rows: bool = False) -> None:
    """Save a model or a tree in one file, which every later release of statreg can open.

    A save that fails leaves an old file as it was.

    Parameters
    ----------
    model : model or tree
    path : str or path
        It must end in .statreg.
    rows : bool
        Add the columns of the data that the model uses, with the row labels. Without them the model
        prints, predicts and tests, and refuses what needs rows, such as residuals and refits.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import statreg as sr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "fuel.statreg")
    ...     sr.save_model(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")), path)
    ...     sr.load_model(path).predict({"wt": [3.0]}).round(2).tolist()
    [21.25]
    """
    if (fit := fitted_of(model)) is None:
        raise StatregError(
            f"save_model takes a model or a tree, not a {type(model).__name__}. A table or a "
            "report has its own save(), and each model of a dict needs a file."
        )
    if not isinstance(rows, bool):
        raise StatregError(f"rows={rows!r} is not possible. Give True or False.")
    target = check_destination(path, (ENDING,))
    if rows:
        fit.training.frames.whole("Saving with rows=True")
    encoder = Encoder({*fit.schema.learned.columns, *fit.request.clusters} if rows else None)
    kind = next(base for base in type(model).__mro__ if base.__name__ in statreg.__all__)
    document = {"format": FORMAT, "statreg": statreg.__version__, "class": kind.__name__}
    text = json.dumps(document | {"model": encoder.encode(fit)}, allow_nan=False)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        method = zipfile.ZIP_DEFLATED if len(text) < _MOST_GROWTH else zipfile.ZIP_STORED
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, method)
        for number, array in enumerate(encoder.arrays):
            with archive.open(
                zipfile.ZipInfo(_array_name(number)), "w", force_zip64=True
            ) as member:
                np.save(member, array, allow_pickle=False)
    replace_files({target: packed.getvalue()})


def load_model(path: str | PathLike[str]) -> Any:
    """Open a model or a tree that `save_model` saved. This runs no code from the file.

    Raises
    ------
    DataError
        If the file is cut short, damaged, no model, or from a later release with a newer format.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import statreg as sr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "iris.statreg")
    ...     sr.save_model(sr.rpart("Species ~ .", sr.datasets.load("iris")), path)
    ...     sr.load_model(path).prune(leaves=2).nodes.index.tolist()
    [1, 2, 3]
    """
    source = Path(path).expanduser()
    with source.open("rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(source)
        try:
            with zipfile.ZipFile(file) as archive:
                return _model_in(archive, source)
        except _Refusal as refusal:
            raise DataError(str(refusal)) from None
        except _DAMAGE as error:
            raise DataError(
                f"{source.name} is cut short or damaged, and cannot be opened. Copy it again from "
                "where it was saved, or fit and save the model anew."
            ) from error


class _Refusal(DataError):
    """What is wrong with a file that is not simply damaged."""


def _model_in(archive: zipfile.ZipFile, source: Path) -> Model:
    if _DOCUMENT not in archive.namelist():
        raise _Refusal(_foreign(source))
    if (
        sum(member.file_size for member in archive.infolist())
        > source.stat().st_size + _MOST_GROWTH
    ):
        raise _Refusal(
            f"{source.name} would unpack to over {_MOST_GROWTH // 2**20} MB more than its own "
            "size, which is the limit. No file from save_model does; get the original."
        )
    document = json.loads(archive.read(_DOCUMENT))
    if not (isinstance(document, dict) and {"format", "statreg"} <= document.keys()):
        raise _Refusal(_foreign(source))
    if document["format"] > FORMAT or document["class"] not in statreg.__all__:
        raise _Refusal(
            f"{source.name} was saved by statreg {document['statreg']}, in a newer format than "
            f"statreg {statreg.__version__} can open. Upgrade statreg."
        )
    kind = getattr(statreg, document["class"])  # which also loads the types of its records

    def array(number: int) -> np.ndarray:
        content = io.BytesIO(archive.read(_array_name(number)))
        return np.lib.format.read_array(content, allow_pickle=False)

    fit = Decoder(array).decode(document["model"])
    if not (issubclass(kind, Model) and isinstance(fit, Fitted) and document["format"] >= 1):
        raise TypeError("The file holds no model.")
    model: Model = kind(fit)
    repr(model)  # so that a record which does not hold together fails here, and not in use
    return model


def _array_name(number: int) -> str:
    return f"arrays/{number}.npy"


def _foreign(source: Path) -> DataError:
    return DataError(
        f"{source.name} is no model file. Open what save_model wrote; for data, use read_table."
    )
