"""On a Dask frame, every answer equals that in memory."""

import pandas as pd
import pytest

import statreg as sr

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")


def linear(data, formula="body_mass ~ species * sex + log(bill_len)", **options):
    return sr.fit(formula, data, weights="bill_dep", **options)


def logistic(data):
    return sr.glm("sex ~ bill_dep + factor(year)", data, family="binomial")


QUESTIONS = {
    "type I": lambda d: linear(d).anova().to_frame(),
    "robust type III": lambda d: linear(d, vcov="HC3").anova(type=3).to_frame(),
    "deviance": lambda d: logistic(d).anova(type=2).to_frame(),
    "test": lambda d: linear(d).test("speciesGentoo = sexmale").to_frame(),
    "means": lambda d: linear(d).means("species", by="sex").to_frame(),
    "nested means": lambda d: linear(d, "body_mass ~ island/species").means("island").to_frame(),
    "pairwise": lambda d: logistic(d).pairwise("year").to_frame(),
    "proportional": lambda d: linear(d).means("species", weights="proportional").to_frame(),
    "effects": lambda d: linear(d).effects(at={"sex": "male"}).to_frame(),
    "effects by": lambda d: logistic(d).effects(by=["species", "island"], ratio=True).to_frame(),
    "curve": lambda d: pd.DataFrame(logistic(d).plot_effect("year").axes[0].lines[0].get_xydata()),
    "profile": lambda d: sr.glm("sex ~ bill_dep", d, family="binomial").confint(),
    "step": lambda d: linear(d, "body_mass ~ year + sex").step(scope="~ . + species").tidy(),
    "shared rows": lambda d: sr.anova(
        linear(d, "body_mass ~ species", subset="year > 2007"), linear(d, vcov="HC1")
    ).to_frame(),
    "added column": lambda d: sr.anova(
        linear(d, "body_mass ~ bill_len"),
        linear(d.assign(square=d.bill_len**2), "body_mass ~ bill_len + square + sex"),
    ).to_frame(),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_partitions_give_the_same_answer(penguins, question):
    # Each species lies in few partitions, and one partition is empty.
    pieces = [penguins[:150], penguins[:0], penguins[150:280], penguins[280:]]
    with dask.config.set(scheduler="synchronous"):
        found = QUESTIONS[question](dd.from_map(lambda piece: piece, pieces, meta=penguins[:0]))
    pd.testing.assert_frame_equal(found, QUESTIONS[question](penguins), rtol=1e-9)


def test_a_frame_in_memory_and_one_in_partitions_are_compared_only_on_the_same_rows(penguins):
    small, parted = linear(penguins, "body_mass ~ sex"), dd.from_pandas(penguins, 2)
    expected = sr.anova(small, linear(penguins)).to_frame()
    pd.testing.assert_frame_equal(sr.anova(small, linear(parted)).to_frame(), expected, rtol=1e-9)
    with pytest.raises(sr.DataError, match="same partitions"):
        sr.anova(linear(penguins[1:], "body_mass ~ sex"), linear(parted))
