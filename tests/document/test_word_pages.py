"""The expected pages are those that LibreOffice gives these documents."""

import io

import docx
import pandas as pd
import pytest
from matplotlib.figure import Figure

import statreg as sr
from statreg._document.blocks import Heading, Paragraph, Reference, Table
from statreg._document.captions import numbered
from statreg._document.word import write_word

WORDS = "The estimate was adjusted for age, sex and the year of diagnosis. "


def table(rows):
    return pd.DataFrame({"Level": [f"Level {i}" for i in range(rows)], "Change": -1.5})


def picture():
    figure = Figure(figsize=(6, 5))
    figure.add_subplot()
    return figure


def saved(folder, *parts):
    sr.report(*parts, sections=[]).save(folder / "a.docx")
    return docx.Document(folder / "a.docx")


def test_the_table_of_contents_has_page_numbers(tmp_path):
    parts = [
        part
        for i in range(1, 13)
        for part in (f"# Part {i}", WORDS * 3 * i, {f"Rows {i}": table(2 + i % 5)})
    ]
    entries = [p.text for p in saved(tmp_path, *parts).paragraphs if p.style.name == "toc 1"]
    pages = [1, 1, 1, 2, 2, 3, 3, 3, 4, 5, 5, 6]
    assert entries == [f"Part {i}\t{page}" for i, page in enumerate(pages, start=1)]


def test_a_picture_shrinks_to_fill_a_page(tmp_path):
    alone, late = (
        saved(tmp_path, WORDS * count, {"Axes": picture()}).inline_shapes[0] for count in (1, 50)
    )
    assert 0.8 < late.height / alone.height < 0.99
    assert abs(late.width / late.height - alone.width / alone.height) < 1e-4


@pytest.mark.parametrize(
    ("mention", "following", "order"),
    [
        (Reference("tab:rows"), Paragraph("More"), ["More", "Table 1. Rows"]),
        (Reference("tab:rows"), Heading("More"), ["Table 1. Rows", "More"]),
        ("", Paragraph("A note on it"), ["Table 1. Rows", "A note on it"]),
    ],
)
def test_only_other_text_passes_a_table_that_would_leave_a_gap(mention, following, order):
    rows = Table(("Level",), (("a",),) * 25, ("left",), "Rows", label="tab:rows")
    blocks = numbered([Paragraph((WORDS * 55, mention)), rows, following])
    document = docx.Document(io.BytesIO(write_word(blocks)))
    assert [p.text for p in document.paragraphs[1:] if p.text] == order


def test_numbers_have_minus_signs_and_p_values_stay_whole(tmp_path):
    document = saved(
        tmp_path, "In 2020-01, T-2 fell by -3 (-4 to -2; p < 0.001), r = -.60.", table(1)
    )
    text = "In 2020-01, T-2 fell by −3 (−4 to −2; p\u00a0<\u00a00.001), r = −.60."
    assert (document.paragraphs[0].text, document.tables[0].cell(1, 1).text) == (text, "−1.5")
