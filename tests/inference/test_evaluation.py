"""Evaluation against R, against brute force, and against refits made by hand."""

import json
import pickle
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import statreg as sr
from statreg._contract import Facts, Observed
from statreg._inference.concordance import concordance
from statreg._models.linear.record import LinearFit
from statreg._models.model import Model

R = json.loads(Path(__file__).with_name("evaluation.json").read_text("utf-8"))
CARS, IRIS = sr.datasets.load("mtcars"), sr.datasets.load("iris")


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"x": rng.normal(size=240), "z": rng.normal(size=240)})
    d["g"] = rng.choice(list("abc"), 240)
    d["y"] = (rng.random(240) < 1 / (1 + np.exp(0.5 - 1.5 * d.x))).astype(int)
    d["answer"] = d.y.map({0: "no", 1: "yes"})
    d["size"] = d.x + d.z**2 + rng.normal(size=240)
    return d


@pytest.mark.parametrize("case", R["concordance"])
def test_concordance_is_that_of_survival(case):
    d = {name: np.array(column, float) for name, column in R["data"].items()}
    options = {"weights": d["weight"], "strata": d["stratum"], "entries": d["entry"]}
    chosen = {name: value for name, value in options.items() if name in case}
    found = concordance(d["time"], d["event"], d["risk"], **chosen)
    assert [*found[:4], found.std_error] == pytest.approx(R["concordance"][case], rel=1e-10)


@pytest.mark.parametrize("seed", range(30))
def test_concordance_counts_every_pair(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 50)
    t, risk, s, e = (rng.integers(0, k, n) for k in (8, rng.integers(1, 40), 2, 2))
    entry, w = t - rng.integers(1, 6, n), rng.random(n)
    outlives = (t > t[:, None]) | ((t == t[:, None]) & (e == 0))
    pairs = np.outer(w * e, w) * outlives * (s == s[:, None]) * (entry < t[:, None])
    expected = [pairs[np.sign(risk[:, None] - risk) == sign].sum() for sign in (1, -1, 0)]
    found = concordance(t, e, risk, weights=w, strata=s, entries=entry)
    assert found[:3] == pytest.approx(expected, abs=1e-10)


def test_auc_has_the_interval_of_proc():
    result = sr.evaluate(sr.glm("vs ~ wt", CARS, family="binomial"), data=CARS)
    assert result.intervals.iloc[0, [2, 0, 3]].tolist() == pytest.approx(R["auc"], rel=1e-10)
    assert result.inline("auc") == "AUC .84, 95% CI .71 to .98"


def test_two_classes_on_given_rows(study):
    train, test = study[:150], study[150:]
    logistic = sr.glm("answer ~ x + g", train, family="binomial")
    tree = sr.rpart("answer ~ x + z", train)
    table = sr.evaluate(logistic, tree, data=test, threshold=0.3, names=["a", "b"]).to_frame()
    chances = logistic.predict(test), tree.predict_proba(test)["yes"], [train.y.mean()] * 90
    for name, p in zip(("a", "b", "baseline"), map(np.array, chances), strict=True):
        expected = {
            "nobs": 90,
            "auc": metrics.roc_auc_score(test.y, p),
            "brier": metrics.brier_score_loss(test.y, p),
            "log_loss": metrics.log_loss(test.y, p),
            "accuracy": metrics.accuracy_score(test.y, p > 0.3),
            "sensitivity": metrics.recall_score(test.y, p > 0.3),
            "specificity": metrics.recall_score(test.y, p > 0.3, pos_label=0),
        }
        assert list(table.index) == list(expected)
        assert table[name].to_dict() == pytest.approx(expected)
    plain = sr.evaluate(logistic, tree, data=test).to_frame().loc["accuracy"]
    assert plain.tolist()[:2] == pytest.approx([logistic.score(test), tree.score(test)])


def test_several_classes():
    tree, test = sr.rpart("Species ~ Sepal.Length", IRIS[::2]), IRIS[1::2]
    scores, p = sr.evaluate(tree, data=test).to_frame().iloc[:, 0], tree.predict_proba(test)
    assert scores.auc == pytest.approx(metrics.roc_auc_score(test.Species, p, multi_class="ovr"))
    assert scores.brier == pytest.approx(
        ((pd.get_dummies(test.Species) - p.values) ** 2).values.sum() / 75
    )
    assert scores.sensitivity == pytest.approx(
        metrics.balanced_accuracy_score(test.Species, tree.predict(test))
    )
    novel = test.assign(Species=["other", *test.Species[1:]])
    assert sr.evaluate(tree, data=novel).to_frame().iloc[4, 0] == pytest.approx(tree.score(novel))
    with pytest.raises(sr.StatregError, match="between two classes"):
        sr.evaluate(tree, threshold=0.4)


def test_each_fold_learns_its_own_transforms_and_pruning(study):
    def models(d):
        return sr.fit("size ~ x + ns(z, 3)", d), sr.rpart("size ~ x + z", d).prune(rule="1se")

    found = sr.evaluate(*models(study), folds=3, names=["line", "tree"]).predictions
    assert found.index.equals(study.index)
    for fold, own in found.groupby("fold"):
        train = study[found.fold != fold]
        for name, model in zip(("line", "tree"), models(train), strict=True):
            assert np.allclose(own[name], model.predict(study.loc[own.index]))
        assert np.allclose(own.baseline, train["size"].mean())


def test_folds_are_those_of_cross_validate(study):
    model = sr.fit("size ~ x + g", study, weights="as.numeric(z < 1)", subset="x > -1")
    folds, scores = model.cross_validate(seed=4).to_frame(), sr.evaluate(model, seed=4).to_frame()
    assert scores.iloc[2, 0] == pytest.approx(np.average(folds.mae, weights=folds.nobs))


def test_a_useless_model_of_a_rare_class_does_not_look_good(study):
    rare = study.assign(y=(np.arange(240) % 30 == 0) * 1)
    result = sr.evaluate(sr.glm("y ~ z", rare, family="binomial"))
    table = result.to_frame()
    assert table.loc["accuracy"].tolist() == pytest.approx([29 / 30] * 2)
    assert table.baseline.auc == 0.5
    assert table.iloc[5, 0] == 0
    assert "predicts “0” for every row" in " ".join(str(result).split())


def test_rows_that_some_model_cannot_score_are_counted(study):
    line, tree = sr.fit("size ~ x + g", study), sr.rpart("size ~ x + z", study)
    new = study[:20].copy()
    new.loc[:2, "x"], new.loc[3, "g"], new.loc[4, "size"] = np.nan, "new", np.nan
    result = sr.evaluate(line, tree, data=new, names=["line", "tree"])
    assert result.to_frame().loc["nobs"].tolist() == [15] * 3
    text = " ".join(str(result).split())
    assert "4 rows that line could not score" in text
    assert "1 row without a response" in text
    air = sr.datasets.load("airquality")
    shared = sr.evaluate(sr.fit("Ozone ~ Solar.R + Wind", air), sr.rpart("Ozone ~ .", air))
    assert "5 rows that not every model was fitted to" in " ".join(str(shared).split())


def test_classes_match_however_each_model_codes_them(study):
    flipped = study.assign(answer=pd.Categorical(study.answer, ["maybe", "yes", "no"]))
    models = [
        sr.glm("answer ~ x", study, family="binomial"),
        sr.glm("answer ~ x", flipped, family="binomial"),
        sr.glm("y == 1 ~ x", study, family="binomial"),
        sr.rpart("answer ~ x", flipped, maxdepth=1),
        sr.rpart("y ~ x", study, maxdepth=1, method="class"),
        sr.rpart("y ~ x", study, maxdepth=1),
    ]
    table = sr.evaluate(*models, folds=3).to_frame().to_numpy()
    assert np.allclose(table[:, :3], table[:, [0]])
    assert np.allclose(table[:, 3:6], table[:, [3]])


def test_trials_score_as_their_rows_would(study):
    long = study.assign(x=study.x.round())
    wide = long.groupby("x", as_index=False).y.agg(s="sum", n="size")
    each = sr.glm("y ~ x", long, family="binomial")
    grouped = sr.glm("cbind(s, n - s) ~ x", wide, family="binomial")
    one, other = sr.evaluate(each, data=long), sr.evaluate(grouped, data=wide)
    assert np.allclose(one.to_frame()[1:], other.to_frame()[1:])
    assert np.allclose(one.intervals, other.intervals)
    assert np.array_equal(each.confusion().to_frame(), grouped.confusion().to_frame())
    with pytest.raises(sr.DataError, match="cbind"):
        sr.glm("s / n ~ x", wide, family="binomial", weights="n").confusion()


def test_a_tree_of_rates_stands_beside_a_poisson_model():
    tree = sr.rpart("cbind(wt, carb) ~ hp", CARS)
    model = sr.glm("carb ~ hp + offset(log(wt))", CARS, family="poisson")
    found = sr.evaluate(tree, model, data=CARS, names=["tree", "glm"]).predictions
    assert np.allclose(found.tree, tree.predict(CARS) * CARS.wt)


def test_a_search_is_remarked_on():
    assert "flatters" in str(sr.evaluate(sr.fit("mpg ~ .", CARS).step()))
    assert "flatters" not in str(sr.evaluate(sr.fit("mpg ~ wt", CARS)))


def test_dask_rows_score_as_those_in_memory(study):
    dd = pytest.importorskip("dask.dataframe")
    parts = dd.from_pandas(study, npartitions=5)
    model, tree = sr.glm("answer ~ x + g", parts, family="binomial"), sr.rpart("answer ~ x", study)
    split, whole = (sr.evaluate(model, tree, data=data) for data in (parts, study))
    pd.testing.assert_frame_equal(split.to_frame(), whole.to_frame())
    pd.testing.assert_frame_equal(split.predictions, whole.predictions)
    for found in (model.confusion(), model.confusion(parts)):
        assert found.to_frame().equals(model.confusion(study).to_frame())
    assert tree.confusion(parts).to_frame().equals(tree.confusion().to_frame())
    with pytest.raises(sr.DataError, match="Without data="):
        sr.evaluate(model)


@dataclass(frozen=True, eq=False)
class GroupedTimes(LinearFit):
    """A kind of model that uses the contract's hooks for times and for groups."""

    facts = Facts("Times", "times", "", "time")

    @staticmethod
    def of(fit):
        return GroupedTimes(**{item.name: getattr(fit, item.name) for item in fields(fit)})

    def refit(self, request, options=None):
        return self.of(super().refit(request, options))

    def observed(self, frame):
        return Observed(frame.response.values, frame.column("vs", self.schema.learned).values)

    def predict(self, frame):
        return -super().predict(frame)

    def groups(self, frame):
        return frame.column("carb", self.schema.learned).values.astype(int)


def test_times_and_groups_come_through_the_contract():
    model = Model(GroupedTimes.of(sr.fit("mpg ~ wt", CARS)._fit))
    result = sr.evaluate(model)
    found = result.predictions
    assert sorted(found.fold.groupby(CARS.carb).unique().explode()) == [1, 2, 3, 4, 5, 6]
    expected = concordance(*found[["observed", "event", "Times"]].to_numpy().T).value
    assert result.to_frame().loc["concordance"].tolist() == [expected, 0.5]
    assert model.score(CARS) == concordance(*CARS[["mpg", "vs", "wt"]].to_numpy().T).value
    assert len(result.plot().axes[0].lines) == 3


def test_pictures_draw_the_scores(study):
    study = study.copy()
    study.attrs["labels"] = {"answer": "The $ answer $"}
    result = sr.evaluate(sr.rpart("answer ~ x", study), data=study)
    figure = pickle.loads(pickle.dumps(result)).plot()
    x, y = figure.axes[0].lines[0].get_data()
    assert metrics.auc(x, y) == pytest.approx(result.to_frame().iloc[1, 0])
    assert np.allclose(*figure.axes[1].lines[0].get_data())  # a tree is calibrated on its own rows
    assert "The $ answer $" in figure.get_suptitle()
    line = sr.evaluate(sr.fit("mpg ~ wt", CARS)).plot(labels={"mpg": "Mileage"})
    assert line.axes[0].get_ylabel() == "Observed Mileage"


@pytest.mark.parametrize(
    ("others", "options", "message"),
    [
        ([CARS], {}, "data=test"),
        (["log(mpg) ~ wt"], {}, "differ in their response"),
        (["hp ~ wt"], {"data": CARS}, "differ in their response"),
        ([], {"threshold": 0.5}, "has none"),
        ([], {"folds": 1}, "folds=1"),
        ([], {"names": ["a", "b"]}, "list of 1 name"),
        ([], {"names": ["baseline"]}, "is taken"),
        ([], {"data": CARS.assign(wt=np.nan)}, "nothing to score"),
        ([], {"data": CARS[["wt"]]}, "mpg"),
    ],
)
def test_bad_input(others, options, message):
    models = [sr.fit(own, CARS) if isinstance(own, str) else own for own in ["mpg ~ wt", *others]]
    with pytest.raises(sr.StatregError, match=message):
        sr.evaluate(*models, **options)


def test_confusion_at_a_threshold_and_its_cost(study):
    model = sr.glm("answer ~ x", study, family="binomial")
    tree = sr.rpart("answer ~ x", study, loss=[[0, 1], [4, 0]])
    for own, p in ((model, model.predict(study)), (tree, tree.predict_proba(study)["yes"])):
        expected = metrics.confusion_matrix(study.y, p > 0.3)
        assert np.array_equal(own.confusion(threshold=0.3).to_frame(), expected)
        assert np.array_equal(own.confusion(study, threshold=0.3).to_frame(), expected)
    counts = tree.confusion().to_frame().to_numpy()
    assert f"loss matrix: {counts[0, 1] + 4 * counts[1, 0]}," in " ".join(
        str(tree.confusion()).split()
    )
    with pytest.raises(sr.StatregError, match="model of classes"):
        sr.glm("carb ~ wt", CARS, family="poisson").confusion()


def test_a_threshold_passes_over_a_level_without_rows():
    tree = sr.rpart("Species ~ .", IRIS[50:])
    counts = tree.confusion(threshold=0).to_frame()
    assert counts.virginica.tolist() == [0, 50, 50]


@pytest.mark.parametrize(("fit", "gears"), [(sr.polr, [3, 4, 5]), (sr.multinom, [3, 4])])
def test_weights_that_count_rows_count_in_the_scores(fit, gears):
    cars = sr.datasets.load("mtcars").query("gear in @gears").assign(n=lambda d: d.carb - 1)
    repeated = cars.loc[cars.index.repeat(cars.n)].drop(columns="n")
    model = fit("factor(gear) ~ qsec", cars, weights="n")
    expected = model.confusion(repeated).to_frame()
    assert expected.sum().sum() == cars.n.sum()
    for table in (model.confusion(), model.confusion(cars)):
        pd.testing.assert_frame_equal(table.to_frame(), expected)
        assert "cases misclassified)" in str(table)
    counted, each = (sr.evaluate(model, data=own) for own in (cars, repeated))
    pd.testing.assert_frame_equal(counted.to_frame()[1:], each.to_frame()[1:])
    assert f"as {len(repeated)} cases" in str(counted)


def test_costs_imply_a_threshold_and_price_the_errors(study):
    model, loss = sr.glm("answer ~ x", study, family="binomial"), [[0, 1], [3, 0]]
    chance, is_event = model.predict(study), study.answer == "yes"
    for threshold, cut in (None, 0.25), (0.6, 0.6):
        found = sr.evaluate(model, data=study, loss=loss, threshold=threshold, names=["m"])
        expected = np.where(chance > cut, 1 * ~is_event, 3 * is_event).mean()
        assert found.to_frame().loc["cost", "m"] == pytest.approx(expected)
    assert "A missed event costs 3, and a false alarm 1." in " ".join(str(found).split())
    assert "the mean cost of the errors was" in " ".join(str(sr.report(model, found)).split())
    with pytest.raises(sr.StatregError, match="the response has none"):
        sr.evaluate(sr.fit("size ~ x", study), loss=loss)


def test_among_several_classes_the_least_costly_is_predicted():
    model = sr.multinom("Species ~ Sepal.Width", IRIS)
    loss = np.array([[0, 1, 1], [5, 0, 2], [1, 1, 0]])
    chosen = (model.predict_proba(IRIS).to_numpy() @ loss).argmin(axis=1)
    costs = sr.evaluate(model, data=IRIS, loss=loss).to_frame().loc["cost"]
    assert costs.tolist() == pytest.approx([loss[IRIS.Species.cat.codes, chosen].mean(), 2 / 3])


def test_a_reports_labels_reach_a_confusion_table(study):
    counts = sr.glm("answer ~ x", study, family="binomial").confusion()
    text = " ".join(str(sr.report(counts, labels={"answeryes": "Refused"})).split())
    assert "no Refused Recall" in text and "“Refused” is predicted" in text
