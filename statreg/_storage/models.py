"""save_model and load_model."""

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
from statreg._storage.archive import Refusal, packed, unpacked
from statreg._storage.migrations import current_format, migrated
from statreg._storage.records import Encoder, Unknown, decode

ENDING = ".statreg"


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

    Notes
    -----
    ``rows=True`` keeps even the rows that `subset` or a missing value left out, so that a refit
    learns the same knots and levels. It keeps no unused column, so a refit of the loaded model
    cannot tell from such a column that the rows are a time series, or out of order.

    Without the rows, a summary with five or fewer residual degrees of freedom prints the residuals'
    quartiles, where R would list each one.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.save_model(sr.fit("mpg ~ wt", sr.datasets.load("mtcars")), "fuel.statreg")
    >>> sr.load_model("fuel.statreg").predict({"wt": [3.0]}).round(2).tolist()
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
    document = {"format": current_format(), "statreg": statreg.__version__, "class": kind.__name__}
    document["model"] = encoder.encode(fit)
    replace_files({target: packed(document, encoder.arrays)})


def load_model(path: str | PathLike[str]) -> Any:
    """Open a model or a tree that `save_model` saved. This runs no code from the file.

    Raises
    ------
    DataError
        If the file is cut short, damaged, edited, no model, or in a later release's newer format.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.save_model(sr.rpart("Species ~ .", sr.datasets.load("iris")), "iris.statreg")
    >>> sr.load_model("iris.statreg").prune(leaves=2).nodes.index.tolist()
    [1, 2, 3]
    """
    source = Path(path).expanduser()
    with source.open("rb") as file:
        try:
            return _model_in(*unpacked(file))
        except Refusal as refusal:
            raise DataError(f"{source.name} {refusal}") from refusal.__cause__
        except Exception as error:  # zipfile, json and numpy have no common error for bad bytes
            raise DataError(
                f"{source.name} is cut short or damaged, and cannot be opened. Copy it again from "
                "where it was saved, or fit and save the model anew."
            ) from error


def _model_in(document: dict[str, Any], arrays: list[np.ndarray]) -> Model:
    too_new = Refusal(
        f"was saved by statreg {document['statreg']}, in a newer format than statreg "
        f"{statreg.__version__} can open. Upgrade statreg."
    )
    if document["format"] > current_format() or document["class"] not in statreg.__all__:
        raise too_new
    kind = getattr(statreg, document["class"])  # which also loads the types of its records
    try:
        fit = decode(migrated(document["model"], document["format"], arrays), arrays)
    except Unknown as error:
        raise too_new from error
    if not (issubclass(kind, Model) and isinstance(fit, Fitted)):
        raise TypeError("The file holds no model.")
    model: Model = kind(fit)
    repr(model)  # so that a record which does not hold together fails here, and not in use
    return model
