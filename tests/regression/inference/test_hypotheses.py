import pytest

import statreg as sr


def figures(table):
    return table.to_frame().iloc[0].tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "2*wt = hp - 7",
        "2 wt - hp + 7",
        "wt * 2 == -7 + hp",
        "wt = (hp - 7)/2",
        "-(hp - wt) + wt = -.7e1",
        ["2*wt = hp - 7", "4*wt + 14 = 2*hp"],
    ],
)
def test_spellings_of_one_hypothesis_agree(cars, spelling):
    model = sr.fit("mpg ~ wt + hp", cars)
    (_, wt, hp), v = model.coef, model.vcov()
    expected = (2 * wt - hp + 7) ** 2 / (4 * v.wt.wt - 4 * v.wt.hp + v.hp.hp)
    assert figures(model.test(spelling))[:2] == pytest.approx([1, expected])


def test_every_name_can_be_tested_however_it_is_spelt(cars):
    data = cars.assign(g=["a", "a - b", "a = 1", "a*2"] * 8).rename(columns={"drat": "2 x"})
    model = sr.fit("mpg ~ g + `2 x` + I(wt - 1) * poly(hp, 2) + cut(qsec, 2)", data)
    for name, p_value in model.tidy().p_value.items():
        assert figures(model.test(f"{name} = 0"))[2] == pytest.approx(p_value)


def test_a_chain_is_several_equations(cars):
    model = sr.fit("mpg ~ wt + hp", cars)
    assert figures(model.test("wt = hp = 0"))[:2] == pytest.approx([2, model.glance().statistic])


def test_aliased_coefficients_enter_only_an_estimable_sum(cars):
    model = sr.fit("mpg ~ wt + twice", cars)
    expected = figures(sr.fit("mpg ~ wt", cars).test("wt = -5"))
    assert figures(model.test("wt + 2*twice = -5")) == pytest.approx(expected)
    assert "takes the aliased coefficients as zero" in str(model.test("wt = -5"))
    with pytest.raises(sr.StatregError, match="twice is aliased"):
        model.test("twice = 0")


@pytest.mark.parametrize(
    ("hypotheses", "message"),
    [
        ("wtt = 0", "Did you mean 'wt'"),
        ("wt * hp = 0", "is linear"),
        ("1/wt = 2", "is linear"),
        ("wt > 0", "is an equation"),
        ("wt =", "missing here"),
        ("(wt = 0", r"\) is missing"),
        ("wt/0 = 1", "zero divisor"),
        ("wt = wt", "says nothing"),
        ("(" * 100 + "wt", "too deep"),
        (["wt = 1", "wt = 2"], "contradicts"),
        ([], "takes equations"),
        ([[0, 1, 0]], "takes equations"),
    ],
)
def test_bad_hypotheses_are_refused(cars, hypotheses, message):
    with pytest.raises(sr.StatregError, match=message):
        sr.fit("mpg ~ wt + hp", cars).test(hypotheses)


def test_a_whole_name_may_stand_in_backticks(cars):
    model = sr.fit("mpg ~ wt * hp", cars)
    ratio = model.estimate("`wt:hp` / `(Intercept)`").to_frame().estimate.item()
    assert ratio == pytest.approx(model.coef["wt:hp"] / model.coef["(Intercept)"])
    assert str(model.test("`wt:hp` = 0")) == str(model.test("wt:hp = 0"))
