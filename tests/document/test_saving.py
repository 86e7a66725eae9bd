import errno
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import statreg as sr
from statreg._document.blocks import Paragraph, Picture
from statreg._document.figures import new_figure
from statreg._document.result import TableResult
from statreg._document.saving import ENDINGS

WORDS = TableResult(pd.DataFrame(), [Paragraph("몸무게 é")])


def test_text_is_saved_as_utf8_whatever_the_case_of_the_ending(tmp_path):
    WORDS.save(str(tmp_path / "A.TXT"))
    assert (tmp_path / "A.TXT").read_bytes() == "몸무게 é\n".encode()


def test_bad_destinations_are_named(tmp_path):
    with pytest.raises(sr.StatregError, match=r"'a\.odt'.*\.xlsx and \.csv"):
        WORDS.save(tmp_path / "a.odt")
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        WORDS.save(tmp_path / "absent" / "a.md")
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        WORDS.save(tmp_path / "a.html")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.html", "old")]


def test_a_missing_extra_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    (tmp_path / "a.pdf").write_text("old")
    with pytest.raises(ModuleNotFoundError, match=r"\[pdf\]"):
        WORDS.save(tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_text() == "old"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_saving_again_keeps_links_and_permissions(tmp_path):
    private = tmp_path / "private.txt"
    private.touch(mode=0o600)
    (tmp_path / "link.txt").symlink_to(private)
    WORDS.save(tmp_path / "link.txt")
    assert private.read_text("utf-8") == "몸무게 é\n"
    assert private.stat().st_mode & 0o777 == 0o600


def test_no_document_overwrites_the_figures_of_another(tmp_path):
    names = ["r.md", "r.tex", "CD4+.md", "CD4-.md", "CD4+.tex", "my study.md", "my-study.md"]
    pictures = {name: Picture(new_figure(1, 1)) for name in names}
    for name, picture in pictures.items():
        picture.figure.text(0, 0, name)
        TableResult(pd.DataFrame(), [picture]).save(tmp_path / name)
    for name, picture in pictures.items():
        (link,) = re.findall(r"[\w-]+-figures/[\w-]+\.png", (tmp_path / name).read_text())
        assert (tmp_path / link).read_bytes() == picture.png
    assert "(r-figures/figure-1.png)" in (tmp_path / "r.md").read_text()


@pytest.mark.parametrize("ending", ENDINGS)
def test_bytes_and_lone_surrogates_are_spelt_out(tmp_path, ending):
    if ending == ".pdf":
        pytest.importorskip("typst")
    odd = pd.Index([b"caf\xe9", "caf\udce9"], dtype=object)
    document = sr.report("On caf\udce9.", pd.DataFrame({"name": odd}, index=odd))
    document.save(tmp_path / f"a{ending}")
    assert str(document).count(r"caf\xe9") == 2
    assert str(document).count(r"caf\udce9") == 3


def test_levels_with_lone_surrogates_stay_apart():
    group = pd.Series(["a\udc80", "a\udc81"] * 20, dtype=object)
    data = pd.DataFrame({"g": group, "y": [1.0, 5.0, 2.0, 6.0] * 10})
    assert sr.describe(data).to_frame().loc["g", "level"].tolist() == [r"a\udc80", r"a\udc81"]
    for model in (sr.fit("y ~ g", data), sr.rpart("y ~ g", data)):
        assert model.predict(data[:2]).tolist() == pytest.approx([1.5, 5.5])
        assert r"a\udc81" in str(sr.report(model))


def test_a_report_of_a_tree_pickles():
    document = sr.report(sr.rpart("Species ~ .", sr.datasets.load("iris")))
    assert pickle.loads(pickle.dumps(document)).to_html() == document.to_html()


@pytest.mark.skipif(os.name == "nt", reason="closes a POSIX file descriptor")
def test_a_command_with_closed_output_still_saves(tmp_path):
    sr.datasets.load("mtcars").to_csv(tmp_path / "cars.csv")
    command = ["fit", "mpg ~ wt", tmp_path / "cars.csv", "--report", tmp_path / "a.txt"]
    run = subprocess.run(
        [sys.executable, "-m", "statreg", *command],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: os.close(1),
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert "mpg" in (tmp_path / "a.txt").read_text("utf-8")
