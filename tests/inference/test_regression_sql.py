"""A regression's to_sql() predicts as predict() does, in SQLite and in DuckDB."""

import sqlite3
import unicodedata
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def made_up(size, seed, spread=1.0):
    draw = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": 5 + spread * draw.uniform(-4, 4, size),
            "z": draw.normal(size=size),
            "year": draw.integers(1990, 2020, size),
            "n": draw.integers(1, 5, size),
            "g": draw.choice(["a", "it's", "Zoë"], size),
            "flag": draw.random(size) < 0.5,
            "dose": draw.choice([0.1 + 0.2, 0.3, 0.5, 1e5], size),
            "size": pd.Categorical(draw.choice([1, 2, 100000], size), ordered=True),
            "paid": pd.Categorical(draw.random(size) < 0.5),
        }
    )
    y = 6 + np.sin(data.x) + data.z / 2 * data.flag + draw.normal(size=size)
    return data.assign(y=y, event=y > 6, count=draw.poisson(y.abs()))


def with_gaps(data):
    data = data.astype(object)
    for at, name in enumerate(data):
        data.loc[at, name] = None
    data.loc[20, "g"], data.loc[21, "g"] = "new", unicodedata.normalize("NFD", "Zoë")
    data.loc[22, ["x", "n"]], data.loc[23, "x"], data.loc[24, "x"] = 0, 3, 7
    return data


DATA, NEW = made_up(400, 0), with_gaps(made_up(60, 1, spread=1.5))
TYPES = {"string": "TEXT", "boolean": "BOOLEAN", "integer": "INTEGER"}
TERMS = [
    "1",
    "0 + g + x",
    "x * z + g * flag + offset(n / 2)",
    "g + g:x + g:flag:z",
    "factor(n) * C(g, helmert) + size + paid",
    'relevel(factor(g), "Zoë") + factor(dose) + factor(n, labels = c("a", "b", "b", "c"))',
    "x + I(2 * x) + I(year / n) + I(z^3) + I(x^-1.5) + I(x^0.5) + I(1 / n)",
    "log(x) + log2(n) + log10(year) + log(x + 1, 3) + log1p(n) + exp(z) + sqrt(x) + floor(x)",
    'I(x > 5) + ifelse(g == "Zoë", z, -1) + I(n %in% 2:3) + I(g != "a" & !flag) + pmax(x - 6, 0)',
    "scale(x) * scale(z, scale = FALSE) + I(year - mean(year))",
    "poly(year, 8) + poly(x, 3, raw = TRUE):g",
    "poly(x, z, degree = 3)",
    "ns(x, 4) * g + bs(z, df = 6) + ns(year, 1)",
    "ns(log(x), 2):poly(z, 2) + n:bs(year, degree = 1, knots = 2005)",
    "bs(x, knots = c(3, 3, 7), degree = 2) + ns(z, 3, intercept = TRUE)",
    "cut(x, c(0, 3, 7, Inf), include.lowest = TRUE) + cut(z, 3)",
    "cut(x, c(-Inf, 3, 7), right = FALSE, include.lowest = TRUE)",
]
LINKS = [
    *(("event", "binomial", link) for link in ("logit", "probit", "cloglog", "cauchit")),
    *(("count", "poisson", link) for link in ("log", "sqrt", "identity")),
    ("y", "Gamma", "inverse"),
    ("y", "inverse.gaussian", "1/mu^2"),
]


def declaration(data):
    kinds = (pd.api.types.infer_dtype(data[name].astype(object)) for name in data)
    types = (TYPES.get(kind, "DOUBLE PRECISION") for kind in kinds)
    return ", ".join(f'"{name}" {kind}' for name, kind in zip(data, types, strict=True))


def answers(expression, data):
    for library in (sqlite3, duckdb):
        with closing(library.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE cases ({declaration(data)})")
            marks = ", ".join("?" * data.shape[1])
            rows = data.astype(object).to_numpy().tolist()
            database.executemany(f"INSERT INTO cases VALUES ({marks})", rows)
            found = database.execute(f"SELECT {expression} FROM cases").fetchall()
            yield np.array([row[0] for row in found], dtype=float)


def assert_same_predictions(model, data=NEW):
    expected = model.predict(data, unseen="missing").replace([np.inf, -np.inf], np.nan)
    for answer in answers(model.to_sql(), data):
        np.testing.assert_allclose(answer, expected, rtol=1e-10, atol=1e-14)


@pytest.mark.parametrize("terms", TERMS)
def test_terms(terms, tmp_path):
    sr.save_model(sr.fit(f"y ~ {terms}", DATA), tmp_path / "model.statreg")
    assert_same_predictions(sr.load_model(tmp_path / "model.statreg"))


@pytest.mark.parametrize(("response", "family", "link"), LINKS)
def test_links(response, family, link):
    model = sr.glm(f"{response} ~ z + g", DATA, family=family, link=link)
    assert_same_predictions(model)
    assert_same_predictions(model, pd.DataFrame({"z": np.linspace(-80, 80, 99), "g": "a"}))


def test_more_terms_than_databases_nest():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(1100, 46))).add_prefix("v")
    assert_same_predictions(sr.fit("v0 ~ .^2", wide), wide[:3])


@pytest.mark.parametrize("term", ["rank(x)", "addNA(g)", "as.numeric(size)", "I(year %% 4)"])
def test_a_predictor_without_sql_is_named(term):
    with pytest.raises(sr.StatregError, match="no SQL form") as caught:
        sr.fit(f"y ~ {term}", DATA.assign(g=DATA.g.where(DATA.n > 1))).to_sql()
    assert term.replace(" %% ", "%%") in str(caught.value)


def test_absorbed_effects_are_not_left_out_silently():
    with pytest.raises(sr.StatregError, match="each level of g"):
        sr.fit("y ~ x | g", DATA).to_sql()


def dated(seed, first, days):
    draw = np.random.default_rng(seed)
    day = pd.Timestamp(first) + pd.to_timedelta(draw.integers(0, days, 300), "D")
    time = day + pd.to_timedelta(draw.integers(0, 86_400_000, 300), "ms")
    y = np.sin(day.day_of_year / 58) + day.day_of_week + draw.normal(size=300)
    return pd.DataFrame({"day": day, "time": time, "end": day[::-1], "y": y})


@pytest.mark.parametrize("fit", [sr.fit, sr.rpart])
@pytest.mark.parametrize(
    "terms",
    [
        "day + weekdays(day) + months(time, TRUE)",
        'time + quarters(day) + format(time, "%H") + factor(format(day, "%d"))',
        'format(day, "%Y-%m")',
        'I(end - day) + I(day > as.Date("2024-02-29")) + format(day, "%Y")',
        "I(day + 1) + as.numeric(time)",
    ],
)
def test_dates(fit, terms):
    model = fit(f"y ~ {terms}", dated(0, "2023-06-01", 500))
    new = pd.concat(
        [dated(1, "2023-05-01", 600), dated(2, "1890-01-01", 80_000)], ignore_index=True
    )
    new.loc[0, ["day", "time"]], new.loc[1, "day"] = pd.NaT, new.time[1]
    query, expected = f"SELECT {model.to_sql()} FROM new", model.predict(new, unseen="missing")
    with closing(sqlite3.connect(":memory:")) as database:
        new.assign(end=new.end.dt.date.astype(str)).to_sql("new", database)
        for rows in (database.execute(query).fetchall(), duckdb.sql(query).fetchall()):
            np.testing.assert_allclose(np.array(rows, float)[:, 0], expected, 1e-9, 1e-9)


@pytest.mark.parametrize(
    "term", ["I(time - day)", "pmin(day, time)", 'format(day, "%U")', "weekdays(zoned)", "zoned"]
)
def test_times_without_sql_are_refused(term):
    data = dated(0, "2023-06-01", 500)
    model = sr.fit(f"y ~ {term}", data.assign(zoned=data.time.dt.tz_localize("Asia/Seoul")))
    with pytest.raises(sr.StatregError, match="no SQL form"):
        model.to_sql()
