"""The files of every format open, whole. They pin it: together they hold every stored record.

If a test fails here after a record has changed, the change needs a migration.
"""

import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._design.functions import FUNCTIONS
from statreg._storage import migrations
from statreg._storage.archive import unpacked
from statreg._storage.records import kept_names
from statreg._stored import RECORDS
from statreg.tree._growing.kernels.layout import NODE, RULE
from tests.storage.kinds import HERE, KINDS, figures

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

FILES = sorted(HERE.glob("format-*/*.statreg"))
CURRENT = sorted(HERE.glob(f"format-{migrations.current_format()}/*.statreg"))


def contents(path):
    with path.open("rb") as file:
        return unpacked(file)


@pytest.mark.parametrize("path", FILES, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_a_file_answers_as_when_it_was_saved(path):
    model = sr.load_model(path)
    found = figures(model)
    for name, values in json.loads(path.with_suffix(".json").read_text("utf-8")).items():
        pd.testing.assert_series_equal(
            pd.Series(found[name]),
            pd.Series(values),
            check_dtype=False,
            rtol=1e-8,
            atol=0,
            obj=name,
        )
    assert "rows=True" not in str(model.summary())


def test_the_files_hold_each_kind_each_record_and_what_each_function_learns():
    for name in sr.__all__:
        getattr(sr, name)  # loads its records
    text = "".join(zipfile.ZipFile(path).read("model.json").decode() for path in CURRENT)
    assert {path.stem for path in CURRENT} >= set(KINDS)
    assert set(re.findall(r'"\$": "(\w+)"', text)) >= set(RECORDS)
    learning = {name for name, function in FUNCTIONS.items() if function.learn}
    assert set(re.findall(r'"function": "([^"]+)"', text)) >= learning
    kept = {name for record in RECORDS.values() for name in kept_names(record)}
    assert set(re.findall(r'"(\w+)": ', text)) >= kept


def test_a_tree_reads_every_field_of_its_arrays_that_outlasts_growing():
    saved = {name for path in CURRENT for a in contents(path)[1] for name in a.dtype.names or ()}
    assert saved - {*NODE.names, *RULE.names} <= {"start", "debt", "largest"}
    assert "cut" in saved


def test_saved_checksums_still_know_their_rows():
    """They rest on pandas' hashes, which it does not promise to keep."""
    model = sr.load_model(HERE / "format-1/columns.rows.statreg")
    assert "different rows" not in str(sr.compare(model, model.update("~ . - x")))
    assert "different rows" in str(sr.compare(model, model.update(subset="x > 1.5")))


def test_each_kind_opens_where_nothing_else_was_imported():
    script = """if True:
        import importlib, sys
        for path in sys.argv[1:]:
            for name in [name for name in sys.modules if name.startswith("statreg")]:
                del sys.modules[name]
            importlib.import_module("statreg").load_model(path)
    """
    documents = {path: contents(path)[0] for path in CURRENT}
    paths = {(own["class"], own["model"]["$"]): path for path, own in documents.items()}
    subprocess.run([sys.executable, "-c", script, *paths.values()], check=True)


def test_migrations_run_in_order_on_older_files_alone(monkeypatch, tmp_path):
    def doubled(value, arrays):
        if value["$"] == "Solution":
            arrays.append(2 * arrays[value["coef"]["number"]])
            return value | {"coef": None, "twice": {"$": "array", "number": len(arrays) - 1}}
        return value

    def renamed(value, arrays):
        return {"coef" if key == "twice" else key: item for key, item in value.items()}

    path = HERE / "format-1/glm.statreg"
    before = sr.load_model(path).coef
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, doubled, renamed])
    sr.save_model(sr.load_model(path), tmp_path / "later.statreg")
    np.testing.assert_array_equal(sr.load_model(tmp_path / "later.statreg").coef, 2 * before)
    monkeypatch.undo()
    with pytest.raises(sr.DataError, match="Upgrade"):
        sr.load_model(tmp_path / "later.statreg")
