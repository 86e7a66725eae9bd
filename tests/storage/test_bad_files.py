import contextlib
import copy
import io
import json
import pickle
import random
import zipfile

import numpy as np
import pytest

import statreg as sr
from statreg._storage.archive import _digest
from tests.storage.kinds import DATA, HERE, KINDS, fitted

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

STRANGERS = [None, True, -1, 0.5, 10**30, "", "eval", [], [[]], {}, {"$": "array", "number": 0}]


@pytest.fixture
def path(tmp_path):
    sr.save_model(fitted("tree-class"), tmp_path / "model.statreg")
    return tmp_path / "model.statreg"


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {"model.json": json.loads(members["model.json"])}


def write(path, members, forged=False):
    """A forged file has the digest of its new contents."""
    members = {n: m if isinstance(m, bytes) else json.dumps(m).encode() for n, m in members.items()}
    if forged:
        members["sha256"] = _digest(m for name, m in members.items() if name != "sha256")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def rewrite(path, change, forged=False):
    change(members := members_of(path))
    write(path, members, forged)


def array_bytes(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def declared(shape):
    content = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(content, header)
    return content.getvalue()


def places(value):
    """Yield each container of a document with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def edited(members, rng):
    members = copy.deepcopy(members)
    if rng.random() < 0.4:
        name = rng.choice([name for name in members if name.endswith(".npy")])
        array = np.load(io.BytesIO(members[name]))
        others = [array[1:], array[::-1], array[None], np.zeros_like(array), np.array(["a"])]
        members[name] = rng.choice([*map(array_bytes, others), declared((10**12,)), b""])
    else:
        container, key = rng.choice(list(places(members["model.json"])))
        if rng.random() < 0.3:
            del container[key]
        else:
            container[key] = rng.choice(STRANGERS)
    return members


@pytest.mark.parametrize("kind", KINDS)
def test_an_edited_file_is_refused_and_a_forged_one_raises_no_other_error(kind, tmp_path):
    members, rng = members_of(HERE / f"format-1/{kind}.statreg"), random.Random(kind)
    write(path := tmp_path / "model.statreg", members)
    sr.load_model(path)
    for _ in range(8):
        if json.dumps(other := edited(members, rng), default=repr) == json.dumps(
            members, default=repr
        ):
            continue
        write(path, other)
        with pytest.raises(sr.DataError, match=r"damaged|no model file"):
            sr.load_model(path)
        write(path, other, forged=True)
        with contextlib.suppress(sr.DataError):
            sr.load_model(path)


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
        (lambda m: m["model.json"].update(format=99, statreg="9.0"), "statreg 9.0.*Upgrade"),
        (lambda m: m["model.json"].update({"class": "fit"}), "damaged"),
        (lambda m: m["model.json"].update({"class": "LinearModel"}), "damaged"),
        (lambda m: m["model.json"]["model"].update({"$": "os.system"}), "Upgrade"),
        (lambda m: m["model.json"]["model"].update(shrinkage=0.5), "Upgrade"),
        (lambda m: m["model.json"].update({"class": "Forest"}), "Upgrade"),
        (lambda m: m["model.json"].update(format=0), "damaged"),
        (lambda m: m.update({"arrays/0.npy": declared((10**6, 10**6))}), "damaged"),
        (lambda m: m["model.json"]["model"].pop("tree"), "damaged"),
        (lambda m: m.pop("arrays/0.npy"), "damaged"),
        (lambda m: m.update({"arrays/0.npy": array_bytes(np.array([{}], object))}), "damaged"),
        (lambda m: m.update({"model.json": b"[" * 100_000}), "damaged"),
        (lambda m: m.update(padding=bytes(257 * 2**20)), "over 256 MB"),
    ],
)
def test_what_is_wrong_is_named(path, change, words):
    rewrite(path, change, forged=True)
    with pytest.raises(sr.DataError, match=words):
        sr.load_model(path)


@pytest.mark.parametrize("field", ["left", "rule", "surrogates"])
def test_a_tree_that_points_outside_itself_is_refused(path, field):
    def change(members):
        name = f"arrays/{members['model.json']['model']['tree']['nodes']['number']}.npy"
        nodes = np.load(io.BytesIO(members[name]))
        nodes[field][0] = 10**6
        members[name] = array_bytes(nodes)

    rewrite(path, change, forged=True)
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
