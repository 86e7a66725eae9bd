"""A loaded model answers as the saved one did."""

import datetime as dt
import zipfile
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import statreg as sr
from tests.storage.kinds import DATA, KINDS, fitted, made_up

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

WITHOUT_ROWS = {
    "print": lambda m: m,
    "summary": lambda m: m.summary(),
    "notes": lambda m: m.notes,
    "predict": lambda m: m.predict(DATA).tolist(),
    "score": lambda m: m.score(DATA),
    "tidy": lambda m: m.tidy().to_csv(),
    "glance": lambda m: m.glance().to_csv(),
    "vcov": lambda m: m.vcov().to_csv(),
    "test": lambda m: m.test(f"{m.coef.index[-1]} = 0"),
    "means": lambda m: m.means("g"),
    "pairwise": lambda m: m.pairwise("g"),
    "predict_interval": lambda m: m.predict_interval(DATA).to_csv(),
    "predict_terms": lambda m: m.predict_terms(DATA).to_csv(),
    "plot_coef": lambda m: m.plot_coef().axes[0].lines[1].get_xydata().tolist(),
    "prune": lambda m: m.prune(leaves=2),
    "rules": lambda m: m.rules(),
    "paths": lambda m: m.paths(DATA).to_csv(),
    "importance": lambda m: m.importance.to_csv(),
    "plot_cp": lambda m: m.plot_cp().axes[0].lines[0].get_xydata().tolist(),
    "update": lambda m: m.update(data=DATA[10:]).predict(DATA[10:]).tolist(),
}
WITH_ROWS = {
    "fitted": lambda m: m.fitted.to_csv(),
    "residuals": lambda m: m.residuals().to_csv(),
    "update": lambda m: m.update(subset="x > 1.5").summary(),
    "with_vcov": lambda m: m.with_vcov("HC0").tidy().to_csv(),
    "influence": lambda m: m.influence().to_csv(),
    "crosscheck": lambda m: m.crosscheck().agrees,
    "stability": lambda m: m.stability(2),
    "plot_partition": lambda m: len(m.plot_partition().axes),
}


def answers(model, questions):
    found = {}
    for name, ask in questions.items():
        if name == "print" or hasattr(type(model), name):
            try:
                found[name] = str(ask(model))
            except sr.StatregError as error:
                found[name] = f"refused: {error}"
    return found


@pytest.fixture
def reloaded(tmp_path):
    def through_a_file(model, **options):
        sr.save_model(model, tmp_path / "model.statreg", **options)
        return sr.load_model(tmp_path / "model.statreg")

    return through_a_file


@pytest.mark.parametrize("kind", KINDS)
def test_without_rows_it_answers_the_same_or_names_the_remedy(kind, reloaded):
    model = fitted(kind)
    loaded = reloaded(reloaded(model))
    assert type(loaded) is type(model)
    assert answers(loaded, WITHOUT_ROWS) == answers(model, WITHOUT_ROWS)
    for name, answer in answers(loaded, WITH_ROWS).items():
        assert "rows=True" in answer or answer == answers(model, {name: WITH_ROWS[name]})[name]
    with pytest.raises(sr.StatregError, match="rows=True"):
        _ = loaded.fitted
    assert model.formula in " ".join(str(sr.report(loaded)).split())


@pytest.mark.parametrize("kind", KINDS)
def test_with_rows_everything_works(kind, reloaded):
    model = fitted(kind)
    assert answers(reloaded(model, rows=True), WITH_ROWS) == answers(model, WITH_ROWS)


def test_loaded_models_are_compared_and_tested(reloaded):
    models = [sr.fit(formula, DATA.dropna()) for formula in ("y ~ x", "y ~ x + g * z")]
    loaded = list(map(reloaded, models))
    assert str(sr.compare(*loaded)) == str(sr.compare(*models))
    assert str(sr.anova(*loaded)) == str(sr.anova(loaded[0], models[1])) == str(sr.anova(*models))
    assert str(loaded[1].anova(2)) == str(models[1].anova(2))
    assert "different rows" in str(sr.compare(loaded[1], reloaded(sr.fit("y ~ x", DATA))))


def test_a_loaded_tree_is_drawn_the_same(reloaded):
    tree = fitted("tree-class")
    one, other = (
        [text.get_text() for text in t.plot().axes[0].texts] for t in (tree, reloaded(tree))
    )
    assert one == other != []


@pytest.mark.parametrize("kind", KINDS)
def test_the_file_holds_no_row_labels_and_does_not_grow(kind, tmp_path):
    sizes = []
    for copies in (1, 20):
        data = pd.concat([DATA] * copies).assign(secret="classified")
        data.index = [f"case {number}" for number in range(len(data))]
        model = fitted(kind, data)
        sr.save_model(model.prune(leaves=1) if "tree" in kind else model, tmp_path / "m.statreg")
        with zipfile.ZipFile(tmp_path / "m.statreg") as archive:
            assert (
                b"case " not in (text := archive.read("model.json")) and b"classified" not in text
            )
            arrays = [np.load(archive.open(name)) for name in archive.namelist()[1:-1]]
            sizes.append(
                max(len(array) for array in arrays if not array.dtype.names and array.dtype != "u1")
            )
    assert sizes[1] == sizes[0]


def test_a_loaded_model_knows_a_series_whose_time_it_did_not_use(tmp_path):
    model = sr.fit("y ~ x", DATA[["y", "x"]].assign(year=range(len(DATA))))
    sr.save_model(model, tmp_path / "m.statreg", rows=True)
    saved, loaded = str(sr.report(model)), str(sr.report(sr.load_model(tmp_path / "m.statreg")))
    assert "Durbin-Watson" in saved and loaded == saved


def test_rows_are_only_the_used_columns_and_names_within_a_term_stay_behind(tmp_path):
    data = DATA.assign(secret="classified", code=[f"{g}-person-{i}" for i, g in enumerate(DATA.g)])
    model = sr.fit("y ~ x + substr(code, 1, 1)", data)
    for rows in (False, True):
        sr.save_model(model, tmp_path / "m.statreg", rows=rows)
        text = zipfile.ZipFile(tmp_path / "m.statreg").read("model.json").decode()
        assert ("person" in text, "case 7" in text, "classified" in text) == (rows, rows, False)
    means = model.means("substr(code, 1, 1)").to_frame()
    np.testing.assert_allclose(means, sr.fit("y ~ x + g", data).means("g").to_frame())


@pytest.mark.parametrize(
    "ask",
    [
        lambda m: m.update("~ . + hours"),
        lambda m: m.add1("~ . + hours"),
        lambda m: m.with_vcov(cluster="firm"),
        lambda m: m.effects(by="g"),
    ],
)
def test_a_column_that_was_not_saved_names_the_remedy(ask, reloaded):
    loaded = reloaded(sr.fit("y ~ x", DATA), rows=True)
    with pytest.raises(sr.StatregError, match=r"only the columns that it uses.*update\(data"):
        ask(loaded)
    ask(loaded.update(data=DATA))


COLUMNS = {
    "nullable": pd.array([None, *range(89)], "Int64"),
    "flags": pd.array([None, *(i % 3 == 0 for i in range(89))], "boolean"),
    "decimals": [Decimal(i * i % 17) / 4 for i in range(90)],
    "dates": [dt.date(2024, 1, 1) + dt.timedelta(i * i % 50) for i in range(90)],
    "times": pd.date_range("2024-03-30", periods=90, freq="97min", tz="Europe/Paris"),
    "fixed zone": pd.date_range("2024-03-30", periods=90, freq="97min", tz="+05:30"),
    "durations": pd.to_timedelta(np.arange(90) ** 2, "min"),
    "numbered levels": pd.Categorical(np.arange(90) % 4, [3, 1, 0, 2, 9], ordered=True),
    "arrow text": pd.array(["é", "=b", None] * 30, "string[pyarrow]"),
    "periods": pd.period_range("2020-01", periods=90, freq="M"),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_rows_of_every_dtype_come_back(name, reloaded):
    data = DATA.assign(v=COLUMNS[name]).set_index(["firm", "hours"], append=True)
    model = sr.fit(
        "y ~ v + x", data, weights=DATA.hours.to_numpy(), cluster=np.arange(90) % 30 + 2**60
    )
    loaded = reloaded(model, rows=True)
    pd.testing.assert_series_equal(loaded.residuals(), model.residuals())
    pd.testing.assert_frame_equal(loaded.update("~ . - x").tidy(), model.update("~ . - x").tidy())


def test_models_of_other_frames_save_too(reloaded):
    data = made_up(300)
    parted = sr.glm("event ~ x + g", dd.from_pandas(data, 3), family="binomial")
    assert str(reloaded(parted).summary()) == str(parted.summary())
    with pytest.raises(sr.DataError, match="all rows at once"):
        reloaded(parted, rows=True)
    model = sr.fit("y ~ .", pl.from_pandas(data[["y", "x", "g"]]))
    assert str(reloaded(model, rows=True).step().summary()) == str(model.step().summary())
