"""The pictures draw the model's own figures."""

import io
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose

import statreg as sr


def test_the_panels_show_the_residuals_and_name_the_extremes(cars):
    model = sr.fit("mpg ~ wt + hp", cars)
    residuals, *_, leverage = model.plot().axes
    assert_allclose(residuals.collections[0].get_offsets(), np.c_[model.fitted, model.residuals()])
    extremes = model.influence().cooks_distance.nlargest(3).index
    assert set(extremes) <= {text.get_text() for text in leverage.texts}


def test_each_group_gets_the_line_of_its_predictions(penguins):
    model = sr.glm("sex ~ bill_dep + species", penguins, family="binomial")
    lines = model.plot_fit("bill_dep", by="species").axes[0].lines
    for line, species in zip(lines, ["Adelie", "Chinstrap", "Gentoo"], strict=True):
        predicted = model.predict({"bill_dep": line.get_xdata(), "species": species})
        assert_allclose(line.get_ydata(), predicted)


def test_held_out_rows_meet_the_training_line(cars):
    model, ax = sr.fit("mpg ~ log(hp) + wt", cars[:20]), Figure().subplots()
    assert model.plot_fit("hp", data=cars[20:], ax=ax) is ax.figure
    assert_allclose(ax.collections[0].get_offsets(), cars[["hp", "mpg"]][20:])
    grid = {"hp": ax.lines[0].get_xdata(), "wt": cars.wt[:20].mean()}
    assert_allclose(ax.lines[0].get_ydata(), model.predict(grid))


@pytest.mark.parametrize("zone", [None, "Asia/Seoul"])
def test_a_line_over_time_passes_through_the_fitted_values(cars, zone):
    data = cars.assign(time=pd.date_range("2024-01-01", periods=32, freq="h", tz=zone))
    model = sr.fit("mpg ~ time", data)
    line = model.plot_fit("time").axes[0].lines[0].get_ydata()
    assert_allclose(line[[0, -1]], model.fitted.iloc[[0, -1]])


def test_the_coefficient_plot_shows_tidys_estimates(cars):
    model = sr.glm("vs ~ wt + mpg", cars, family="binomial")
    ax = model.plot_coef(exponentiate=True).axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["wt", "mpg"]
    estimates = np.exp(model.coef[1:])
    assert any(np.allclose(line.get_xdata(), estimates) for line in ax.lines)


def test_many_rows_are_shaded_and_not_drawn_one_by_one():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 2)), columns=["x", "y"])
    model = sr.fit("y ~ x", data)
    for ax in (*model.plot().axes, *model.plot_fit("x").axes):
        assert sum(len(points.get_offsets()) for points in ax.collections) < 10_000


def test_labels_are_not_read_as_mathematics(cars):
    data = cars.assign(**{r"$\nope$": np.where(cars.am, r"$\bad{$", "_low")})
    model = sr.fit(r"mpg ~ wt + `$\\nope$`", data.set_axis([r"$\row$"] * 32))
    figures = model.plot(), model.plot_coef(), model.plot_fit("wt", by=r"$\nope$")
    for figure in figures:
        figure.savefig(io.BytesIO())
    legend = figures[-1].axes[0].get_legend()
    assert {text.get_text() for text in legend.get_texts()} == {r"$\bad{$", "_low"}


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.findobj(Text))


def ticks(axis):
    return [label.get_text().replace("\n", " ") for label in axis.get_ticklabels()]


def test_labels_reach_every_picture(cars):
    cars.attrs["labels"] = {"mpg": "Economy", "cyl": "Cylinders"}
    model, labels = sr.fit("mpg ~ log(wt) + factor(cyl)", cars), {"wt": "Weight", "cyl6": "six"}
    assert "Economy" in words(model.plot())
    for figure in (
        model.plot_coef(labels=labels),
        model.plot_fit("wt", by="cyl", labels=labels),
        model.plot_effect("wt", by="cyl", labels=labels),
        model.plot_terms(labels=labels),
    ):
        assert all(word in words(figure) for word in ("Economy", "Cylinders", "Weight", "six"))
        assert not re.search(r"mpg|wt|cyl|factor|log\(", words(figure))


def test_without_labels_coefficients_have_plain_names(cars):
    figure = sr.fit("mpg ~ factor(cyl) * wt", cars).plot_coef()
    assert ticks(figure.axes[0].yaxis) == ["cyl: 6", "cyl: 8", "wt", "cyl: 6 × wt", "cyl: 8 × wt"]
    assert "“4” for cyl" in words(figure)


def test_all_coefficients_show_whole_and_apart():
    rng = np.random.default_rng(0)
    levels = [f"a long name that differs at {k:02} in the middle of its words" for k in range(44)]
    model = sr.fit("y ~ g", {"y": rng.normal(size=132), "g": levels * 3})
    figure = model.plot_coef()
    figure.draw_without_rendering()
    assert ticks(figure.axes[0].yaxis) == [f"g: {level}" for level in levels[1:]]
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_a_coefficient_in_small_units_can_be_read(cars):
    model = sr.fit("mpg ~ I(1000 * wt) + factor(cyl)", cars)
    written = model.plot_coef().axes[0].texts[0].get_text().replace("−", "-")
    expected = model.tidy().iloc[1][["estimate", "conf_low", "conf_high"]]
    assert_allclose([float(x) for x in re.findall(r"-?[\d.]+", written)], expected, atol=5e-6)


@pytest.mark.parametrize("count", [3, 4, 12])
def test_long_levels_stay_whole_and_apart(count):
    levels = [f"Treated at university hospital {k:02} far from home" for k in range(count)]
    data = {"y": np.random.default_rng(0).normal(size=4 * count), "g": np.repeat(levels, 4)}
    data["h"] = ["the first of two long levels", "the second of them"] * 2 * count
    figure = sr.fit("y ~ g + h", data).plot_fit("g", by="h")
    figure.draw_without_rendering()
    labels = figure.axes[0].get_xticklabels()
    assert ticks(figure.axes[0].xaxis) == levels
    assert figure.axes[0].bbox.height > 3 * figure.dpi
    boxes = [label.get_window_extent() for label in labels]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_lines_join_the_means_of_two_factors(cars):
    lines = sr.fit("mpg ~ factor(cyl) * factor(am)", cars).plot_fit("cyl", by="am").axes[0].lines
    assert [line.get_linestyle() for line in lines] == ["-", "-"]
    means = cars.groupby(["am", "cyl"]).mpg.mean().unstack()
    assert_allclose([line.get_ydata() for line in lines], means)


@pytest.fixture(scope="module")
def events():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=900), "w": rng.integers(1, 4, 900)})
    return data.assign(
        y=1 * (data.x + rng.logistic(size=900) > 0),
        bent=1 * (data.x**2 - 1 + data.x + rng.logistic(size=900) > 0),
    )


def test_binned_residuals_are_means_that_show_a_missing_curve(events):
    def outside(formula):
        ax = sr.glm(formula, events, family="binomial").plot().axes[0]
        fitted, residuals = ax.collections[0].get_offsets().T
        edge = ax.collections[1].get_paths()[0].vertices
        edge = np.unique(edge[edge[:, 1] > 0], axis=0)
        return np.mean(abs(residuals) > np.interp(fitted, *edge.T))

    model = sr.glm("y ~ x", events, family="binomial")
    rows = pd.DataFrame({"fitted": model.fitted, "residual": events.y - model.fitted})
    expected = rows.groupby(pd.qcut(rows.fitted, 30), observed=True).mean()
    assert_allclose(model.plot().axes[0].collections[0].get_offsets(), expected)
    # Under a true model, 7 or more of 30 bins fall outside less than once in a thousand.
    assert outside("y ~ x") < 7 / 30 <= outside("bent ~ x")


def test_rows_of_one_fitted_value_share_a_bin(events):
    model = sr.glm("y ~ factor(w)", events.sort_values("y"), family="binomial")
    assert_allclose(model.plot().axes[0].collections[0].get_offsets()[:, 1], [0] * 3, atol=1e-8)


def test_observed_rates_stand_beside_the_curve(events):
    ax = sr.glm("y ~ x", events, family="binomial").plot_fit("x").axes[0]
    tenths = events.groupby(pd.qcut(events.x, 10), observed=True)[["x", "y"]].mean()
    assert_allclose(ax.collections[1].get_offsets(), tenths)
    data = events.assign(high=events.x > 0)
    ax = sr.glm("y ~ high", data, family="binomial", weights="w").plot_fit("high").axes[0]
    rates = [np.average(own.y, weights=own.w) for _, own in data.groupby("high")]
    assert_allclose(ax.collections[0].get_offsets()[:, 1], rates)


def test_no_line_meets_a_rows_number_from_the_side(events):
    labels = [
        text
        for formula in ("x ~ w + y", "w ~ x")
        for ax in sr.fit(formula, events).plot().axes
        for text in ax.texts
        if text.get_text().isdigit()
    ]
    leaders = [text.arrowprops["relpos"] for text in labels if text.arrowprops]
    assert leaders and all(0 < across < 1 and up in (0, 1) for across, up in leaders)


def test_an_evaluation_names_the_classes_in_the_readers_words(cars):
    result = sr.evaluate(sr.glm("factor(vs) ~ mpg", cars, family="binomial"), folds=2)
    assert "Observed share of events" in words(result.plot())
    assert "Observed share of “inline”" in words(result.plot(labels={"vs1": "inline"}))


def test_a_wide_axis_of_ratios_has_plain_numbers_apart(penguins):
    figure = sr.multinom("species ~ bill_len + sex", penguins).plot_coef(exponentiate=True)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    low, high = ax.get_xlim()
    labels = [own for own in ax.get_xticklabels() if low <= own.get_position()[0] <= high]
    assert [float(own.get_text().replace(",", "")) for own in labels] == pytest.approx(
        [x.get_position()[0] for x in labels]
    )
    assert len(labels) > 1 and not any("e" in own.get_text() for own in labels)
    boxes = [own.get_window_extent() for own in labels]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_long_names_of_outliers_are_given_whole_under_the_panels(cars):
    named = cars.rename(index="The regional hospital, ward {}".format)
    model = sr.fit("mpg ~ wt", named)
    figure = model.plot()
    worst = model.influence()["cooks_distance"].idxmax()
    (letter,) = re.findall(rf"(\(.\)) {worst}[;.]", " ".join(figure.get_supxlabel().split()))
    assert letter in [text.get_text() for text in figure.axes[3].texts]


def test_tiny_coefficients_have_no_e_notation(cars):
    (ax,) = sr.fit("mpg ~ I(hp * 1e6)", cars).plot_coef().axes
    assert ax.texts[0].get_text() == "−0.0000000682 (−0.0000000889 to −0.0000000476)"
    assert "−6×10⁻⁸" in [text.get_text() for text in ax.get_xticklabels()]
