"""A journal's table, with a title, contents and references, in each format."""

import random
import re
import shutil
import subprocess
from dataclasses import replace

import docx
import pandas as pd
import pypdf
import pytest

from statreg._document.blocks import (
    Bullets,
    Contents,
    Heading,
    Paragraph,
    Picture,
    Reference,
    Span,
    Table,
    Title,
    labelled_numbers,
)
from statreg._document.captions import numbered
from statreg._document.figures import new_figure
from statreg._document.result import TableResult
from statreg._document.tables import sheets

MODEL = Table(
    ("", "OR", "p", "OR", "p"),
    (("Race", "", "0.082", "", "0.015"), ("Black", "2.33", "0.068", "12.75", "< 0.001")),
    labelled_numbers(4),
    "Births & weights",
    spans=(Span("Crude", 1, 2), Span("Adjusted", 3, 4)),
    indented=(1,),
    label="tab:model",
)
needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def result(*blocks):
    return TableResult(pd.DataFrame(), blocks)


def picture(height=1, label=""):
    figure = new_figure(5, height)
    figure.add_subplot()
    return Picture(figure, "Axes", label=label)


def rows(count, caption=""):
    return Table(("name",), tuple((f"row{i}",) for i in range(count)), ("left",), caption)


@pytest.fixture(scope="module")
def paper():
    blocks = [
        Title("Births", "A. Author", "May 2026"),
        Contents(),
        Heading("Results"),
        Paragraph(("See ", Reference("tab:model"), ".")),
        Bullets((("And ", Reference("axes")),)),
        rows(50),
        rows(50, "Long"),
        MODEL,
        picture(label="axes"),
    ]
    return result(*numbered(blocks))


def pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]


def compiled(path):
    for _ in range(2):  # the second run fills in the references
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
        subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    return path.with_suffix(".pdf")


def test_text():
    assert str(result(*numbered([MODEL]))).split("\n") == [
        "Table 1. Births & weights",
        "------------------------------------",
        "            Crude        Adjusted",
        "         -----------  --------------",
        "          OR     p     OR       p",
        "------------------------------------",
        "Race           0.082           0.015",
        "  Black  2.33  0.068  12.75  < 0.001",
        "------------------------------------",
    ]


def test_markdown(paper):
    text = paper.to_markdown()
    for part in ("A. Author", "- Results", "See Table 2.", "Adjusted: p", "| &emsp;Black"):
        assert part in text


def test_html_links_lead_somewhere(paper):
    html = paper.to_html()
    links = dict(re.findall(r'<a href="#(.*?)">(.*?)</a>', html))
    assert list(links.values()) == ["Results", "Table 2", "Figure 1"]
    assert all(html.count(f'id="{anchor}"') == 1 for anchor in links)
    assert re.findall(r'colspan="2".*?<div>(\w+)', html) == ["Crude", "Adjusted"]


def test_latex_is_what_a_person_types():
    assert result(MODEL).to_latex().split("\n") == [
        r"\begin{table}[htbp]",
        r"\centering",
        r"\caption{Births \& weights}",
        r"\label{tab:model}",
        r"\smallskip",
        r"\begin{tabular}{lrrrr}",
        r"\toprule",
        r" & \multicolumn{2}{c}{Crude} & \multicolumn{2}{c}{Adjusted} \\",
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}",
        r" & OR & p & OR & p \\",
        r"\midrule",
        r"Race &  & 0.082 &  & 0.015 \\",
        r"\quad Black & 2.33 & 0.068 & 12.75 & $<$ 0.001 \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
        "",
    ]


@needs_pdflatex
def test_latex_counts_as_the_other_formats_do(paper, tmp_path):
    paper.save(tmp_path / "a.tex")
    assert r"Table~\ref{tab:model}" in (tmp_path / "a.tex").read_text()
    text = "".join("".join(pages(compiled(tmp_path / "a.tex"))).split())
    for part in ("A.Author", "SeeTable2.", "AndFigure1", "Table1.Long", "Table2.Births"):
        assert part in text


@needs_pdflatex
def test_a_latex_fragment_needs_only_booktabs_and_longtable(paper, tmp_path):
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "a.tex").write_text(start + paper.to_latex() + r"\end{document}")
    assert "SeeTable2." in "".join(pages(compiled(tmp_path / "a.tex"))[0].split())


NUMBERS = ("-1,200.5***", "(1.599)", "0.00042†", "5,102**", "(1,234)", "< 0.001", "12.5%")


@needs_pdflatex
@pytest.mark.parametrize("whole", [False, True])
def test_latex_lines_up_the_points(tmp_path, whole):
    cells = (*NUMBERS, "Yes", "4,596")
    table = Table(("", "Model"), tuple(("row", cell) for cell in cells), labelled_numbers(1))
    table, path = (
        result(replace(table, rules_above=(7,), footnotes=("** p < 0.01",))),
        tmp_path / "a.tex",
    )
    start = r"\documentclass{article}\usepackage{booktabs,dcolumn,threeparttable}\begin{document}"
    path.write_text(start + table.to_latex(aligned=True) + r"\end{document}")
    if whole:
        table.save(path)
    assert r"row & -1{,}200.5^{***} \\" in path.read_text()
    assert r"row & \multicolumn{1}{c}{4,596} \\" in path.read_text()
    # TeX itself says where each point stands, or where a whole number ends.
    mark = r"\\pdfsavepos\\write-1{at \\the\\pdflastxpos}"
    path.write_text(re.sub(r"(?m)^(row & [-(<\d][-\d{}, ]*)", rf"\1{mark}", path.read_text()))
    log = compiled(path).with_suffix(".log").read_text("latin-1")
    places = re.findall(r"(?m)^at (\d+)", log)
    assert len(places) == len(NUMBERS) and len(set(places)) == 1 and "Overfull" not in log


def test_words_among_numbers_are_stacked_before_a_table_is_split():
    cells = [("x", "-0.540***"), ("Errors", "clustered by county and year")]
    table = Table(("",) * 6, tuple((a, *[b] * 5) for a, b in cells), labelled_numbers(5))
    latex = result(table).to_latex()
    assert latex.count(r"\begin{tabular}{lccccc}") == 1 and latex.count(r"\shortstack") == 5


def test_no_page_ends_between_an_estimate_and_its_error():
    table = Table(("", ""), (("x", "1.0"), ("", "(0.5)")) * 30, labelled_numbers(1))
    assert result(table).to_latex().count("x & 1.0 \\\\*\n & (0.5) \\\\\n") == 30


@needs_pdflatex
def test_a_long_latex_table_waits_for_those_that_float(tmp_path):
    text = [Paragraph(("See ", Reference("tab:model"))), *[Paragraph("before")] * 25]
    result(*numbered([*text, rows(35, "A"), rows(50, "B"), MODEL])).save(tmp_path / "a.tex")
    found = re.findall(r"able ?(\d) ?\.", " ".join(pages(compiled(tmp_path / "a.tex"))))
    assert found == ["1", "2", "3"]


def test_latex_needs_no_other_encoding_for_its_own_signs():
    table = Table(("", "a × b"), (("R²", "1.20 × 10⁻¹²"),), labelled_numbers(1))
    assert r"R$^{2}$ & 1.20 $\times$ 10$^{-12}$ \\" in result(table).to_latex()


def test_tables_that_no_paragraph_refers_to_stay_in_place(paper, tmp_path):
    result(*numbered([rows(2, "A"), rows(2, "B")])).save(tmp_path / "a.tex")
    paper.save(tmp_path / "b.tex")
    assert ["[H]" in (tmp_path / name).read_text() for name in ("a.tex", "b.tex")] == [True, False]


def test_word_has_its_own_captions_references_and_header_rows(paper, tmp_path):
    paper.save(tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert document.core_properties.author == "A. Author"
    captions = [p for p in document.paragraphs if p.style.name == "Caption"]
    assert [(p.text, p.paragraph_format.keep_with_next) for p in captions] == [
        ("Table 1. Long", True),
        ("Table 2. Births & weights", True),
        ("Figure 1. Axes", None),
    ]
    assert "See Table 2." in [p.text for p in document.paragraphs]
    codes = " ".join(document.element.xpath("//w:instrText/text()"))
    targets = re.findall(r"_(?:Ref|Toc)\w+", codes)
    assert len(targets) == 4 and codes.count("SEQ Table") == 2
    assert set(targets) <= set(document.element.xpath("//w:bookmarkStart/@w:name"))
    table = document.tables[2]
    assert [cell.text for cell in table.rows[0].cells] == ["", *["Crude"] * 2, *["Adjusted"] * 2]
    assert [bool(row._tr.xpath(".//w:tblHeader")) for row in table.rows] == [1, 1, 0, 0]
    race, black = (table.cell(i, 0).paragraphs[0].paragraph_format.left_indent for i in (2, 3))
    assert black > race


def test_pdf(paper, tmp_path):
    pytest.importorskip("typst")
    paper.save(tmp_path / "a.pdf")
    text = " ".join(pages(tmp_path / "a.pdf"))
    for part in ("A. Author", "Contents", "See Table 2", "Crude Adjusted", "Figure 1. Axes"):
        assert part in text


@pytest.mark.parametrize(
    "exhibit", [lambda: picture(5), lambda: picture(9), lambda: rows(30, "A"), lambda: rows(30)]
)
def test_a_pdf_leaves_no_half_empty_page(tmp_path, exhibit):
    pytest.importorskip("typst")
    half_page = [Paragraph("before")] * 19
    after = [Paragraph("after")] * 30
    result(*half_page, exhibit(), *after).save(tmp_path / "a.pdf")
    first = pages(tmp_path / "a.pdf")[0].replace(" ", "")  # pypdf may take kerning for spaces
    assert first.count("before") == 19 and first.replace("before", "") != "1"


def test_tables_of_a_pdf_stay_in_order(tmp_path):
    pytest.importorskip("typst")
    blocks = [*[Paragraph("before")] * 19, rows(30, "A"), rows(2, "B"), Paragraph("after")]
    result(*numbered(blocks)).save(tmp_path / "a.pdf")
    assert re.findall(r"Table \d", " ".join(pages(tmp_path / "a.pdf"))) == ["Table 1", "Table 2"]


@pytest.mark.parametrize("seed", range(4))
def test_a_pdf_of_many_tables_keeps_each_once_and_in_order(tmp_path, seed):
    pytest.importorskip("typst")
    draw, blocks = random.Random(seed), []
    for number in range(10):
        blocks += [Heading("Part")] * (draw.random() < 0.3)
        blocks += [Paragraph("text")] * draw.choice([0, 1, 8])
        blocks.append(rows(draw.choice([2, 12, 28, 50]), draw.choice(["Same", f"Own {number}"])))
    result(*numbered(blocks)).save(tmp_path / "a.pdf")
    found = re.findall(r"Table (\d+)", " ".join(pages(tmp_path / "a.pdf")))
    assert found == [str(number) for number in range(1, 11)]


@pytest.mark.parametrize(("caption", "is_passed"), [("Other", True), ("A", False)])
def test_a_table_floats_past_a_heading_only_if_its_caption_names_it(tmp_path, caption, is_passed):
    pytest.importorskip("typst")
    blocks = [*[Paragraph("before")] * 19, rows(30, "A"), Heading("Next"), Paragraph("after")]
    result(*numbered([*blocks, rows(30, caption)])).save(tmp_path / "a.pdf")
    assert ("Next" in pages(tmp_path / "a.pdf")[0]) == is_passed


def test_a_heading_waits_for_a_table_where_the_gap_is_small(tmp_path):
    pytest.importorskip("typst")
    blocks = [*[Paragraph("before")] * 27, rows(30, "A"), Heading("Next"), Paragraph("after")]
    result(*numbered(blocks)).save(tmp_path / "a.pdf")
    assert re.findall("Table 1|Next", " ".join(pages(tmp_path / "a.pdf"))) == ["Table 1", "Next"]


def test_a_pdf_does_not_end_in_a_lone_figure(tmp_path):
    pytest.importorskip("typst")
    result(*[Paragraph("before")] * 27, picture(3)).save(tmp_path / "a.pdf")
    assert len(pages(tmp_path / "a.pdf")) == 1


def test_a_pdf_has_minus_signs_and_italic_symbols(tmp_path):
    pytest.importorskip("typst")
    table = Table(("a", "b"), (("-1", "0.1 (-0.3 to 0.5)"),), ("left", "center"))
    result(Paragraph("In 2020-21, t(9) = -2.5."), table).save(tmp_path / "a.pdf")
    (text,) = pages(tmp_path / "a.pdf")
    assert all(part in text for part in ("2020-21", "(9) = −2.5", "-1", "(−0.3 to"))
    fonts = pypdf.PdfReader(tmp_path / "a.pdf").pages[0]["/Resources"]["/Font"]
    assert any("Italic" in font.get_object()["/BaseFont"] for font in fonts.values())


@pytest.mark.parametrize("ending", ["pdf", pytest.param("tex", marks=needs_pdflatex)])
@pytest.mark.parametrize("align", ["left", "decimal"])
def test_a_cell_taller_than_a_page_is_not_clipped(tmp_path, ending, align):
    if ending == "pdf":
        pytest.importorskip("typst")
    path = tmp_path / f"a.{ending}"
    result(Table(("a", "b"), (("x", "word " * 2000),), ("left", align))).save(path)
    counts = [text.count("word") for text in pages(path if ending == "pdf" else compiled(path))]
    assert sum(counts) == 2000 and len(counts) > 1


def test_word_lets_a_tall_row_break(tmp_path):
    result(Table(("a",), (("x",), ("word " * 2000,)), ("left",))).save(tmp_path / "a.docx")
    table = docx.Document(tmp_path / "a.docx").tables[0]
    assert [bool(row._tr.xpath(".//w:cantSplit")) for row in table.rows] == [1, 1, 0]


def test_a_wide_table_continues_between_its_spans():
    spans = tuple(Span(f"Model {k}", 3 * k + 1, 3 * k + 3) for k in range(6))
    table = Table(("",) * 19, (("1234.5678",) * 19,), labelled_numbers(18), spans=spans)
    parts = [sheet.table for sheet in sheets(table)]
    assert len(parts) > 1
    kept = [(span.text, len(span.columns)) for part in parts for span in part.spans]
    assert kept == [(span.text, 3) for span in spans]


def test_joined_documents_keep_their_own_references():
    def document(caption):
        return numbered([Paragraph((Reference("tab:model"),)), replace(MODEL, caption=caption)])

    blocks = numbered([*document("First"), *document("Second")])
    assert [blocks[i].text[0].target.full_caption for i in (0, 2)] == [
        "Table 1. First",
        "Table 2. Second",
    ]
    assert blocks[1].label != blocks[3].label


@pytest.mark.parametrize("tables", [[], [MODEL, MODEL]])
def test_a_reference_needs_one_target(tables):
    with pytest.raises(LookupError, match="tab:model"):
        numbered([Paragraph((Reference("tab:model"),)), *tables])
