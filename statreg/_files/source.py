"""Where a table's bytes are: in a plain file, or in memory once piped in or decompressed."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from statreg._errors import DataError, listing, suggestion

_DECOMPRESS = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress}


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    suffix: str  # in lower case, after any compression is undone
    content: Path | bytes

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def for_library(self) -> str | BinaryIO:
        """Prefer a path, which pandas reads on several threads; an absolute one is never a URL."""
        content = self.content
        return str(content.absolute()) if isinstance(content, Path) else io.BytesIO(content)


def locate(path: Path) -> Source:
    name, path = str(path), path.expanduser()
    if path.is_dir():
        raise DataError(f"{name} is a folder. Give one of the files in it.")
    if not path.exists():
        if path.parts[0] in ("http:", "https:", "ftp:", "s3:", "gs:"):
            raise FileNotFoundError("Only local files are read. Download the file, and name it.")
        neighbours = [other.name for other in path.parent.glob("*")]
        raise FileNotFoundError(f"There is no file {name}.{suggestion(path.name, neighbours)}")
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip":
            return _unzipped(name, path)
        if suffix in _DECOMPRESS:
            return Source(name, format_suffix(path), _DECOMPRESS[suffix](path.read_bytes()))
    except DataError:
        raise
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise DataError(f"{name} cannot be unpacked as a {suffix} file: {error}") from error
    # A named pipe can be read only once.
    return Source(name, suffix, path if path.is_file() else path.read_bytes())


def format_suffix(path: Path) -> str:
    """Return ".csv" for both "a.CSV" and "a.csv.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _DECOMPRESS else path).suffix.lower()


def _unzipped(name: str, path: Path) -> Source:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files to every archive.
        members = [
            member
            for member in archive.namelist()
            if not member.endswith("/") and not PurePosixPath(member).name.startswith(".")
        ]
        if len(members) != 1:
            held = listing(members) or "no file"
            raise DataError(f"{name} holds {held}. Unpack it, and give one file.")
        return Source(name, PurePosixPath(members[0]).suffix.lower(), archive.read(members[0]))
