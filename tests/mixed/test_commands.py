"""The commands lmer and glmer."""

import io
import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr
from statreg._cli import main


@pytest.fixture
def run(trial, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    trial.to_csv("trial.csv", index=False)

    def run(*words):
        return main(list(words)), *capsys.readouterr()

    return run


def test_a_saved_model_scores_old_and_new_groups(run, trial):
    formula, new = "y ~ task + (time | id)", trial.head(2).assign(id=[1, 99])
    model = sr.lmer(formula, trial, reml=False)
    new.to_csv("new.csv", index=False)
    fitting = ("lmer", formula, "trial.csv", "--no-reml")
    assert run(*fitting, "--save", "m.statreg")[1].split() == str(model.summary()).split()
    status, _, complaint = run("predict", "m.statreg", "new.csv")
    assert status and "--unseen population" in complaint
    for words in (("predict", "m.statreg", "new.csv"), (*fitting, "--predict", "new.csv")):
        printed = run(*words, "--unseen", "population", "--format", "csv")[1]
        scores = pd.read_csv(io.StringIO(printed)).iloc[:, -1]
        assert_allclose(scores, model.predict(new, unseen="population"))


def test_glmer_takes_a_family(run, trial):
    printed = run(
        "glmer", "k ~ x + time + (1 | id)", "trial.csv", "--family", "poisson", "--format", "json"
    )
    estimate = sr.glmer("k ~ x + time + (1 | id)", trial, family="poisson").coef["x"]
    assert f"{estimate:.6f}"[:-1] in json.dumps(json.loads(printed[1]))


def test_fit_names_the_command_for_random_terms(run):
    assert "statreg lmer" in run("fit", "y ~ (1 | id)", "trial.csv")[2]


def test_a_folder_is_read_with_its_groups(run, trial, tmp_path):
    pytest.importorskip("dask.dataframe")
    (tmp_path / "parts").mkdir()
    for number, part in trial.groupby("time"):
        part.to_csv(tmp_path / "parts" / f"{number}.csv", index=False)
    printed = run("lmer", "y ~ task + (time | id)", "parts")[1]
    assert f"{-2 * sr.lmer('y ~ task + (time | id)', trial).log_likelihood:.1f}" in printed
