import io
import json
import pickle
import zipfile

import numpy as np
import pytest

import statreg as sr
from tests.storage.kinds import DATA, fitted


@pytest.fixture
def path(tmp_path):
    sr.save_model(fitted("tree-class"), tmp_path / "model.statreg")
    return tmp_path / "model.statreg"


def rewrite(path, change):
    """`change` edits the dict of the archive's members, in which the document is parsed."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.loads(members["model.json"])
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))


def array_bytes(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def test_a_cut_or_damaged_file_is_refused_or_whole(path):
    content, expected = path.read_bytes(), str(sr.load_model(path))
    for size in range(2, len(content), 997):
        path.write_bytes(content[:size])
        with pytest.raises(sr.DataError, match="cut short or damaged"):
            sr.load_model(path)
    for at in range(0, len(content), 61):
        path.write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        try:
            assert str(sr.load_model(path)) == expected
        except sr.DataError as error:
            assert path.name in str(error)


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", pickle.dumps([1])])
def test_a_foreign_file_is_named_as_such(path, content):
    path.write_bytes(content)
    with pytest.raises(sr.DataError, match="no model file"):
        sr.load_model(path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m.pop("model.json"), "no model file"),
        (lambda m: m.update({"model.json": {"format": "onnx"}}), "no model file"),
        (lambda m: m["model.json"].update(format=2, statreg="9.0"), "statreg 9.0.*Upgrade"),
        (lambda m: m["model.json"].update({"class": "fit"}), "damaged"),
        (lambda m: m["model.json"].update({"class": "LinearModel"}), "damaged"),
        (lambda m: m["model.json"]["model"].update({"$": "os.system"}), "damaged"),
        (lambda m: m["model.json"]["model"].pop("tree"), "damaged"),
        (lambda m: m.pop("arrays/0.npy"), "damaged"),
        (lambda m: m.update({"arrays/0.npy": array_bytes(np.array([{}], object))}), "damaged"),
        (lambda m: m.update({"model.json": b"[" * 100_000}), "damaged"),
        (lambda m: m.update(padding=bytes(257 * 2**20)), "over 256 MB"),
    ],
)
def test_what_is_wrong_is_named(path, change, words):
    rewrite(path, change)
    with pytest.raises(sr.DataError, match=words):
        sr.load_model(path)


@pytest.mark.parametrize("field", ["left", "rule", "surrogates"])
def test_a_tree_that_points_outside_itself_is_refused(path, field):
    def change(members):
        name = f"arrays/{members['model.json']['model']['tree']['nodes']['number']}.npy"
        nodes = np.load(io.BytesIO(members[name]))
        nodes[field][0] = 10**6
        members[name] = array_bytes(nodes)

    rewrite(path, change)
    with pytest.raises(sr.DataError, match="damaged"):
        sr.load_model(path)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    with pytest.raises(OSError, match="No space"):
        sr.save_model(fitted("glm"), path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_what_cannot_be_saved_names_the_remedy(path):
    with pytest.raises(sr.StatregError, match=r"End it in \.statreg"):
        sr.save_model(fitted("glm"), path.with_suffix(".pkl"))
    with pytest.raises(sr.StatregError, match="has its own save"):
        sr.save_model(sr.describe(DATA), path)
