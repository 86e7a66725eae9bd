import io
import itertools
import pickle
import warnings

import docx
import matplotlib.style
import pandas as pd
import pypdf
import pytest

import statreg as sr
from statreg._document import fonts
from statreg._document.blocks import Paragraph, Picture
from statreg._document.figures import finish, panel, wrap_labels
from statreg._document.result import TableResult

KOREAN = "몸무게"


@pytest.fixture
def korean_font():
    with warnings.catch_warnings(action="ignore"):
        found = fonts.fonts_for(KOREAN)
    if not found:
        pytest.skip("no Korean font is installed")
    return found[0].family


def bars(label):
    ax = panel(None, 3, 2)
    ax.barh([label, "b"], [1, 200])
    ax.set(xscale="log", xlabel=label)
    return ax


def test_labels_are_not_read_as_maths_but_powers_of_ten_are():
    ax = bars("$x^$")
    finish(ax).savefig(io.BytesIO())  # as maths, this label would raise an error
    assert not ax.get_yticklabels()[0].get_parse_math()
    assert all(label.get_parse_math() for label in ax.get_xticklabels())


def test_a_figure_shows_in_a_notebook_pickles_and_leaves_settings_alone():
    before = dict(matplotlib.rcParams.copy())
    figure = pickle.loads(pickle.dumps(finish(bars("a"))))
    assert figure._repr_png_()[0].startswith(b"\x89PNG")
    assert not figure.axes[0].spines["top"].get_visible()
    assert dict(matplotlib.rcParams.copy()) == before


def test_figures_show_korean(korean_font):
    ax = bars(KOREAN)
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        finish(ax).savefig(io.BytesIO())
    assert korean_font in ax.xaxis.label.get_fontfamily()


def test_documents_show_korean(korean_font, tmp_path):
    pytest.importorskip("typst")
    words = TableResult(pd.DataFrame(), [Paragraph(KOREAN)])
    for name in ("a.docx", "a.pdf", "a.tex"):
        words.save(tmp_path / name)
    style = docx.Document(tmp_path / "a.docx").styles["Normal"]
    assert f'w:eastAsia="{korean_font}"' in style.element.xml
    assert KOREAN in pypdf.PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
    assert rf"\setmainfont{{{korean_font}}}" in (tmp_path / "a.tex").read_text("utf-8")


def test_a_warning_says_when_no_font_has_the_characters(monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_installed", tuple)
    with pytest.warns(sr.StatregWarning, match="No installed font has '게', '몸' and '무'"):
        finish(bars(KOREAN))
    with pytest.warns(sr.StatregWarning, match="No installed font"):
        TableResult(pd.DataFrame(), [Paragraph(KOREAN)]).save(tmp_path / "a.docx")


def test_a_reports_picture_ignores_the_users_style():
    def drawn():
        return Picture.of(lambda: finish(bars("a"))).png

    expected = drawn()
    with matplotlib.style.context(["dark_background", {"text.usetex": True, "font.size": 30}]):
        assert drawn() == expected
        assert matplotlib.rcParams["text.usetex"]


@pytest.mark.parametrize("count", [2, 7])
def test_long_labels_wrap_whole_and_inside_the_figure(count):
    names = [f"Treated at a hospital far from home, in region {i}" for i in range(count)]
    title = "Predicted probability of a return to hospital within thirty days " * 2
    ax = panel(None)
    ax.plot(names, names)
    ax.set_title(title, loc="left")
    ax.set(xlabel=title)
    wrap_labels(ax)
    figure = finish(ax)
    figure.draw_without_rendering()
    for ticks in (ax.get_xticklabels(), ax.get_yticklabels()):
        assert [tick.get_text().replace("\n", " ") for tick in ticks] == names
    assert ax.get_title("left").split() == title.split()
    box = figure.get_tightbbox()
    assert box.x0 >= 0 and box.x1 <= figure.get_figwidth()


def test_a_whole_report_ignores_the_users_style():
    cars = sr.datasets.load("mtcars")
    models = sr.fit("mpg ~ wt + hp", cars), sr.rpart("mpg ~ wt + hp", cars)
    expected = sr.report(*models).to_html()
    with matplotlib.style.context(["dark_background", {"text.usetex": True}]):
        same = sr.report(*models).to_html() == expected  # too long for pytest to compare
    assert same


def test_an_analysts_report_on_a_mixed_model_ignores_the_users_style():
    model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
    expected = sr.report(model, audience="analyst").to_html()
    with matplotlib.style.context(["dark_background", {"text.usetex": True}]):
        same = sr.report(model, audience="analyst").to_html() == expected
    assert same


def test_long_names_of_a_reports_effects_stand_apart():
    cars, long = sr.datasets.load("mtcars"), "a great many words that tell the reader everything "
    model = sr.fit("mpg ~ wt + hp + factor(cyl)", cars)
    report = sr.report(model, labels={"cyl": 3 * long, "hp": f"Power, in {2 * long}"})
    [figure] = (b.figure for b in report._blocks() if getattr(b, "label", "") == "fig:effects")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert len(boxes) == 4 and not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("terms", ["am", "am + wt", "factor(cyl) + am", "qsec"])
def test_a_ratios_axis_spans_just_its_intervals(terms):
    model = sr.glm(f"carb ~ {terms}", sr.datasets.load("mtcars"), family="poisson")
    table = model.tidy(exponentiate=True)[1:]
    low, high = model.plot_coef(exponentiate=True).axes[0].get_xlim()
    assert min(1, table.conf_low.min()) / 1.3 < low < table.conf_low.min()
    assert table.conf_high.max() < high < max(1, table.conf_high.max()) * 1.3
