"""The model file: a zip of one JSON document, the arrays that it refers to, and their digest."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from itertools import count, takewhile
from typing import IO, Any

import numpy as np

_DOCUMENT, _DIGEST = "model.json", "sha256"
_MOST_GROWTH = 256 * 2**20  # bytes by which the contents may exceed the file
_FOREIGN = "is no model file. Open what save_model wrote; for data, use read_table."


class Refusal(Exception):
    """What is wrong with a file that is not simply damaged, in words that follow its name."""


def packed(document: dict[str, Any], arrays: Sequence[np.ndarray]) -> bytes:
    text = json.dumps(document, allow_nan=False).encode()
    contents, file = [text, *map(_array_bytes, arrays)], io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        method = zipfile.ZIP_DEFLATED if len(text) < _MOST_GROWTH else zipfile.ZIP_STORED
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, method)
        for number, content in enumerate(contents[1:]):
            archive.writestr(zipfile.ZipInfo(_array_name(number)), content)
        archive.writestr(zipfile.ZipInfo(_DIGEST), _digest(contents))
    return file.getvalue()


def unpacked(file: IO[bytes]) -> tuple[dict[str, Any], list[np.ndarray]]:
    """Return what `packed` was given. Any error but a Refusal means damage."""
    if file.read(2) != b"PK":
        raise Refusal(_FOREIGN)
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        names = set(archive.namelist())
        if _DOCUMENT not in names:
            raise Refusal(_FOREIGN)
        if sum(member.file_size for member in archive.infolist()) > size + _MOST_GROWTH:
            raise Refusal(
                f"would unpack to over {_MOST_GROWTH // 2**20} MB more than its own size, which "
                "is the limit. No file from save_model does; get the original."
            )
        document = json.loads(text := _read(archive, _DOCUMENT))
        if not (isinstance(document, dict) and {"format", "statreg"} <= document.keys()):
            raise Refusal(_FOREIGN)
        array_names = takewhile(names.__contains__, map(_array_name, count()))
        contents = [_read(archive, name) for name in array_names]
        # A zip's own checks pass once an edited member has been packed again.
        if _read(archive, _DIGEST) != _digest([text, *contents]):
            raise ValueError("The contents have changed since they were saved.")
    read_array = np.lib.format.read_array
    return document, [read_array(io.BytesIO(content), allow_pickle=False) for content in contents]


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack no more than the declared size, which zipfile can do only for these two methods."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("A member is packed by another method.")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _array_bytes(array: np.ndarray) -> bytes:
    if names := array.dtype.names:  # the padding between fields holds whatever was in memory
        array = array.astype([(name, array.dtype[name]) for name in names])
    np.save(content := io.BytesIO(), array, allow_pickle=False)
    return content.getvalue()


def _array_name(number: int) -> str:
    return f"arrays/{number}.npy"


def _digest(contents: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(content)
    return digest.hexdigest().encode()
