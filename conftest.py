import pytest


@pytest.fixture(autouse=True)
def _docstring_examples_save_to_a_temporary_folder(request, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
