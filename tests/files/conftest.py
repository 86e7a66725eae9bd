import pytest

import statreg as sr


@pytest.fixture
def read(tmp_path):
    """Read text as a file, byte for byte."""

    def read_text(text, /, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        return sr.read_table(path, **options)

    return read_text
