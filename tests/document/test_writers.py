"""Each format is parsed back, and must hold the labels that went in."""

import io
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from html.parser import HTMLParser

import docx
import pandas as pd
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from wcwidth import wcswidth

from statreg._document.blocks import (
    Bullets,
    Heading,
    Paragraph,
    Picture,
    Printout,
    Table,
    Verbatim,
)
from statreg._document.figures import new_figure
from statreg._document.result import TableResult
from statreg._document.tables import padded_rows, sheets

LABELS = (
    "a_b", "_a_", "5% & more", "<b>x</b>", "a|b", "*bold*", "=SUM(A1)", "$x^2$", "#1", "a\\b",
    "[link](x)", "`code`", "~~a~~", "{x}", "&amp;", "--", "- a", "1. a", "> q", '#panic("x")',
    "\\end{verbatim}", "\\input{x}", "é χ² ≥", "// note", "@ref",
)  # fmt: skip
NUMBERS = ("37.227***", "(1.599)", "-1,200.5", "32", "< 2e-16")


def result(*blocks):
    return TableResult(pd.DataFrame(), blocks)


def table_of(labels):
    rows = tuple((label, "1.5") for label in labels)
    return Table(("name", "value"), rows, ("left", "decimal"))


def everywhere(labels):
    """Put the labels in each kind of block that holds text."""
    return result(
        *(block(label) for label in labels for block in (Heading, Paragraph, Verbatim)),
        Bullets(labels),
        table_of(labels),
    )


def picture():
    figure = new_figure(2, 1)
    figure.add_subplot().plot([0, 1])
    return Picture(figure, "A line")


class Page(HTMLParser):
    """The text of an HTML page by tag."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.open = {}, []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.texts.setdefault(tag, []).append("")
        if tag not in ("meta", "img", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        for tag in self.open:
            self.texts[tag][-1] += data


def assert_page_holds(html, labels):
    texts = Page(html).texts
    assert texts["h2"] == texts["p"] == texts["li"] == texts["td"][::2] == list(labels)
    assert [text.removesuffix("\n") for text in texts["pre"]] == list(labels)


def rendered(markdown):
    return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)


def pdf_text(path):
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)


def test_html_keeps_labels():
    assert_page_holds(everywhere(LABELS).to_html(), LABELS)


def test_markdown_keeps_labels():
    assert_page_holds(rendered(everywhere(LABELS).to_markdown()), LABELS)


@given(st.text(" a1_*-+=.)#<>&;|\\`[]!~@:/$", min_size=1, max_size=8).map(str.strip).filter(bool))
def test_markdown_keeps_any_punctuation(label):
    assert_page_holds(rendered(everywhere((label,)).to_markdown()), (label,))


def test_word_keeps_labels_in_real_tables(tmp_path):
    everywhere(LABELS).save(tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert [row.cells[0].text for row in document.tables[0].rows] == ["name", *LABELS]
    for style in ("Heading 1", "Normal", "Printout", "List Bullet"):
        assert [p.text for p in document.paragraphs if p.style.name == style] == list(LABELS)


def test_word_carries_the_date_of_writing(tmp_path):
    before = datetime.now(UTC).replace(microsecond=0)
    everywhere(LABELS).save(tmp_path / "a.docx")
    properties = docx.Document(tmp_path / "a.docx").core_properties
    assert properties.created == properties.modified
    assert properties.created.replace(tzinfo=UTC) >= before


def test_pdf_keeps_labels(tmp_path):
    pytest.importorskip("typst")
    everywhere(LABELS).save(tmp_path / "a.pdf")
    text = "".join(pdf_text(tmp_path / "a.pdf").split())
    assert [label for label in LABELS if text.count("".join(label.split())) < 5] == []


def test_latex_escapes_labels():
    latex = result(table_of(["5% & a_b", "\\input{x}", "[1]"])).to_latex()
    assert r"5\% \& a\_b & 1.5 \\" in latex
    assert r"\textbackslash{}input\{x\} & 1.5 \\" in latex
    assert r"{}[1] & 1.5 \\" in latex
    assert re.findall(r"\\(\w+)rule", latex) == ["top", "mid", "bottom"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_keeps_labels(tmp_path):
    long = table_of([f"row {i}" for i in range(90)])
    result(*everywhere(LABELS)._blocks(), long, picture()).save(tmp_path / "50% off.tex")
    (tmp_path / "50% off.tex").rename(tmp_path / "a.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = "".join(pdf_text(tmp_path / "a.pdf").split())
    plain = [label for label in LABELS if label.isascii()]
    assert [label for label in plain if text.count("".join(label.split())) < 5] == []
    assert "row89" in text


@pytest.mark.parametrize("ending", ["txt", "md", "html", "tex", "docx", "pdf"])
def test_empty_tables_and_control_characters_save(tmp_path, ending):
    if ending == "pdf":
        pytest.importorskip("typst")
    path = tmp_path / f"a.{ending}"
    result(table_of([]), table_of(["a\x00\x1bb", "two\nlines", ""]), Verbatim("")).save(path)
    if ending == "docx":
        text = "".join(cell.text for cell in docx.Document(path).tables[1].column_cells(0))
    else:
        text = pdf_text(path) if ending == "pdf" else path.read_text("utf-8")
    assert "lines" in text
    assert "\x1b" not in text


def test_text_table_looks_like_the_console_and_lines_up_points():
    table = Table(("", "b"), (("x", "1.25"), ("long", "-10.5"), ("n", "3")), ("left", "decimal"))
    assert str(result(table)).split("\n") == [
        "           b",
        "x       1.25",
        "long  -10.5",
        "n       3",
    ]


def test_text_table_with_parts_gets_rules():
    table = Table(("a", "b"), (("1", "2"), ("3", "4")), ("left", "left"), rules_above=(1,))
    assert str(result(table)) == "----\na  b\n----\n1  2\n----\n3  4\n----"


def test_text_table_stays_aligned_with_wide_characters():
    lines = str(result(table_of(["몸무게", "weight", "é"]))).split("\n")
    assert {wcswidth(line) for line in lines} == {len("weight  value")}


def test_padding_gives_numbers_the_same_characters_on_each_side():
    table = Table(("",), tuple((number,) for number in NUMBERS), ("decimal",))
    heads = ("37", "(1", "-1,200", "32", "< 2")
    sides = set()
    for head, ((before, text, after),) in zip(heads, padded_rows(table), strict=True):
        parts = (before + head, text.removeprefix(head) + after)
        sides.add(tuple("".join(sorted(re.sub(r"\d", "0", part))) for part in parts))
    assert len(sides) == 1


def test_word_indents_numbers_to_the_point(tmp_path):
    result(Table(("b",), (("1.5",), ("100.25",)), ("decimal",))).save(tmp_path / "a.docx")
    cells = docx.Document(tmp_path / "a.docx").tables[0].column_cells(0)[1:]
    short, long = (cell.paragraphs[0].paragraph_format.left_indent.pt for cell in cells)
    assert short - long == pytest.approx(9)  # two digits of a 9-point font


def test_wide_table_continues_with_its_first_column():
    header = tuple(f"column{j}" for j in range(30))
    parts = list(sheets(Table(header, (header,), ("left",) * 30)))
    assert len(parts) > 1
    assert {part.table.header[0] for part in parts} == {"column0"}
    assert [name for part in parts for name in part.table.header[1:]] == list(header[1:])
    assert min(part.scale for part in parts) >= 0.75


def test_printout_is_text_on_the_console_and_blocks_elsewhere():
    shown = result(Printout("R's lines", (Paragraph("typeset"),)))
    assert str(shown) == "R's lines"
    assert shown.to_markdown() == "typeset\n"
    assert Page(shown._repr_html_()).texts["p"] == ["typeset"]


def test_html_page_stands_alone(tmp_path):
    result(Heading("a < b", 0), picture()).save(tmp_path / "a.html")
    html = (tmp_path / "a.html").read_text("utf-8")
    assert Page(html).texts["title"] == ["a < b"]
    assert re.findall(r'(?:src|href)="(.{15})', html) == ["data:image/png;"]
    assert not re.search(r"<script|url\(|@import", html)


def test_figures_reach_word_and_pdf(tmp_path):
    pytest.importorskip("typst")
    shown = result(picture())
    shown.save(tmp_path / "a.docx")
    shown.save(tmp_path / "a.pdf")
    assert len(docx.Document(tmp_path / "a.docx").inline_shapes) == 1
    assert len(pypdf.PdfReader(io.BytesIO((tmp_path / "a.pdf").read_bytes())).pages[0].images) == 1


def test_printing_loads_no_writer():
    code = (
        "import sys, statreg as sr; str(sr.describe({'x': [1.0, 2.0]}));"
        "print({'matplotlib', 'docx', 'typst', 'tabulate'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "set()"
