"""The public interface can never be withdrawn. interface.txt pins it, one name to a line.

interface-1.0.0.txt is that of the release, and never changes.
"""

import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest

import statreg as sr

MODULES = ("statreg", "statreg.tree", "statreg.datasets", "statreg.sklearn")
PRIVATELY_MADE = (sr.LinearModel, sr.GeneralizedLinearModel, sr.LinearMixedModel, sr.Tree)
PRIVATELY_MADE += (sr.GeneralizedMixedModel, sr.OrderedModel, sr.MultinomialModel, sr.CoxModel)


def public_objects():
    for name in MODULES:
        module = importlib.import_module(name)
        for member in module.__all__:
            found = getattr(module, member)
            yield f"{name}.{member}", found
            if inspect.isclass(found) and (name, member) != ("statreg.tree", "Tree"):
                yield from members(f"{name}.{member}", found)
    model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
    for name in ("summary", "anova", "diagnose", "crosscheck"):
        yield from members(f"{name}()", type(getattr(model, name)()))
    table = sr.crosstab("~ vs + am", sr.datasets.load("mtcars"))
    yield "crosstab().test", type(table).test
    curves = type(sr.survfit("Surv(mpg, am) ~ vs", sr.datasets.load("mtcars")))
    yield from ((f"survfit().{name}", getattr(curves, name)) for name in ("at", "plot", "test"))
    yield from members("evaluate()", type(sr.evaluate(model)))
    yield from members("boxcox()", type(model.boxcox()))


def members(prefix, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("statreg")]
    for name in sorted({name for base in ours for name in vars(base) if name[0] != "_"}):
        if not name.startswith("set_"):  # scikit-learn adds these
            yield f"{prefix}.{name}", getattr(kind, name)


def spelt(name, found):
    is_error = inspect.isclass(found) and issubclass(found, Exception)
    if is_error:
        return f"{name}: {found.__base__.__name__}"
    if not callable(found) or found in PRIVATELY_MADE:
        return name
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(found).parameters.values()]
    return f"{name}{inspect.Signature(bare)}"


def test_signatures_are_as_pinned():
    """After adding a name, run this file as a script to pin it."""
    pinned = Path(__file__).with_name("interface.txt").read_text("utf-8").splitlines()
    assert [spelt(name, found) for name, found in public_objects()] == pinned


def parameters_in(signature):
    """Read a pinned signature as its positional parameters, in order, and its keyword-only ones."""
    arguments = ast.parse(f"def f{signature}: ...").body[0].args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    positional, named = (
        {a.arg: default and ast.unparse(default) for a, default in zip(*pair, strict=True)}
        for pair in ((arguments.args, defaults), (arguments.kwonlyargs, arguments.kw_defaults))
    )
    return positional, named, arguments.vararg is not None


@pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("interface-*.txt")), ids=lambda p: p.stem
)
def test_every_released_call_is_still_possible(release):
    today = {name: spelt(name, found) for name, found in public_objects()}
    for line in release.read_text("utf-8").splitlines():
        name = re.match(r"(\w+\(\)\.)?[\w.]+", line)[0]
        if not line.removeprefix(name).startswith("("):
            assert today[name] == line
            continue
        (positional, named, takes_many), (now, now_named, now_many) = (
            parameters_in(own.removeprefix(name)) for own in (line, today[name])
        )
        assert list(now)[: len(positional)] == list(positional) and now_many >= takes_many, line
        released = positional | named
        assert released.keys() <= (now | now_named).keys(), line
        for parameter, default in (now | now_named).items():
            if released.get(parameter):
                assert default == released[parameter], line
            else:
                assert default or parameter in released, line


def test_every_public_object_has_a_docstring_with_an_example():
    lacking = [
        name
        for name, found in public_objects()
        if (callable(found) and ">>>" not in (inspect.getdoc(found) or ""))
        or (isinstance(found, property) and not found.__doc__)
    ]
    assert lacking == []


def test_names_load_on_first_use_and_others_are_absent():
    assert sr.tree.rpart is sr.rpart and set(dir(sr)) == set(sr.__all__)
    with pytest.raises(AttributeError, match="'ols'"):
        _ = sr.ols


def test_result_columns_are_as_pinned():
    cars = sr.datasets.load("mtcars")
    model, tree = sr.fit("mpg ~ wt + factor(cyl)", cars), sr.rpart("factor(am) ~ wt", cars)
    tidy = "estimate std_error statistic p_value conf_low conf_high"
    results = [
        (model.tidy(), tidy),
        (model.means("cyl"), tidy),
        (model.pairwise("cyl"), tidy),
        (sr.compare(model), tidy),
        (model.confint(), "conf_low conf_high"),
        (model.predict_interval(cars), "fit lower upper std_error"),
        (model.cross_validate(2), "nobs rmse mae score"),
        (model.anova(), "df sum_sq statistic p_value"),
        (model.test("wt = 0"), "df statistic p_value"),
        (sr.anova(model.update("~ wt"), model), "df_residual deviance df statistic p_value"),
        (model.influence(), "hat cooks_distance rstandard rstudent dffits"),
        (model.vif(), "gvif df"),
        (model.diagnose(), "statistic p_value"),
        (model.crosscheck(), "statreg statsmodels difference agrees"),
        (
            tree.nodes,
            "variable split n weight deviance value complexity leaf probability_0 probability_1",
        ),
        (tree.cp_table(), "cp nsplit rel_error xerror xstd"),
        (tree.rules(), "rule value n share"),
        (tree.stability(2), "nsplit xerror share_chosen"),
        (sr.structure(cars), "kind missing"),
        (sr.describe(cars), "level n missing share mean sd min q1 median q3 max"),
    ]
    for result, columns in results:
        assert list(result.to_frame() if hasattr(result, "to_frame") else result) == columns.split()


if __name__ == "__main__":
    lines = (spelt(name, found) + "\n" for name, found in public_objects())
    Path(__file__).with_name("interface.txt").write_text("".join(lines), "utf-8")
