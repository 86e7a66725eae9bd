"""The table of functions that a formula may call. A new function is one entry."""

from collections import Counter
from functools import lru_cache, partial

import numpy as np

from statreg._design.arguments import Binding, Function, bind, unknown_argument
from statreg._design.functions import (
    bases,
    coding,
    dates,
    factors,
    groups,
    maths,
    matrices,
    sequences,
    splines,
    summaries,
    survival,
    text,
    vectors,
)
from statreg._errors import suggestion
from statreg._formula import Call, Node, error_at


def _math(function: np.ufunc) -> Function:
    return Function("x", partial(maths.apply_to_x, function))


def _summary(parameters: str, learn: summaries.Learner) -> Function:
    return Function(parameters, summaries.recall, learn, is_summary=True)


_LOGISTIC = "location scale lower.tail log.p"
_NORMAL = "mean sd lower.tail log.p"
_POLY = Function("x ... degree raw simple", bases.poly, bases.learn_poly)

FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(("I", "identity"), Function("x", vectors.identity)),
    "offset": Function("object", vectors.offset),
    # Maths. A string names a function of scipy.special.
    "abs": _math(np.abs),
    "sign": _math(np.sign),
    "sqrt": _math(np.sqrt),
    "exp": _math(np.exp),
    "expm1": _math(np.expm1),
    **dict.fromkeys(("log", "logb"), Function("x base", maths.log)),
    "log1p": _math(np.log1p),
    "log2": _math(np.log2),
    "log10": _math(np.log10),
    "floor": _math(np.floor),
    "ceiling": _math(np.ceil),
    "trunc": _math(np.trunc),
    "round": Function("x digits", maths.round_to),
    "signif": Function("x digits", maths.signif),
    "sin": _math(np.sin),
    "cos": _math(np.cos),
    "tan": _math(np.tan),
    "asin": _math(np.arcsin),
    "acos": _math(np.arccos),
    "atan": _math(np.arctan),
    "atan2": Function("y x", maths.atan2),
    "sinh": _math(np.sinh),
    "cosh": _math(np.cosh),
    "tanh": _math(np.tanh),
    "asinh": _math(np.arcsinh),
    "acosh": _math(np.arccosh),
    "atanh": _math(np.arctanh),
    "gamma": Function("x", partial(maths.gamma, "gamma", 0)),
    "lgamma": Function("x", partial(maths.gamma, "gammaln", 0)),
    "digamma": Function("x", partial(maths.gamma, "digamma", 0)),
    "factorial": Function("x", partial(maths.gamma, "gamma", 1)),
    "lfactorial": Function("x", partial(maths.gamma, "gammaln", 1)),
    "plogis": Function(f"q {_LOGISTIC}", partial(maths.probability, "expit", "log_expit")),
    "qlogis": Function(f"p {_LOGISTIC}", partial(maths.quantile_of, "logit")),
    "dnorm": Function("x mean sd log", maths.density),
    "pnorm": Function(f"q {_NORMAL}", partial(maths.probability, "ndtr", "log_ndtr")),
    "qnorm": Function(f"p {_NORMAL}", partial(maths.quantile_of, "ndtri")),
    "pmin": Function("... na.rm", partial(maths.parallel, np.minimum, np.fmin)),
    "pmax": Function("... na.rm", partial(maths.parallel, np.maximum, np.fmax)),
    # Conditions and conversions
    "ifelse": Function("test yes no", vectors.ifelse),
    "replace": Function("x list values", vectors.replace_where),
    "xor": Function("x y", vectors.xor),
    "is.na": Function("x", vectors.is_na),
    "is.finite": Function("x", vectors.is_finite),
    "is.infinite": Function("x", vectors.is_infinite),
    "complete.cases": Function("...", vectors.complete_cases),
    "match": Function("x table nomatch", vectors.match),
    "findInterval": Function("x vec rightmost.closed all.inside left.open", vectors.find_interval),
    **dict.fromkeys(("as.numeric", "as.double"), Function("x units", vectors.as_numeric)),
    "as.integer": Function("x", vectors.as_integer),
    "as.logical": Function("x", vectors.as_logical),
    "as.character": Function("x", vectors.as_character),
    "as.vector": Function("x", vectors.as_vector),
    "drop": Function("x", vectors.drop),
    "unclass": Function("x", vectors.unclass),
    # Text
    "tolower": Function("x", partial(text.change_case, str.lower)),
    "toupper": Function("x", partial(text.change_case, str.upper)),
    "trimws": Function("x which", text.trimws),
    "paste": Function("... sep", partial(text.paste, " ")),
    "paste0": Function("...", partial(text.paste, "")),
    "substr": Function("x start stop", partial(text.substr, ("x", "start", "stop"))),
    "substring": Function("text first last", partial(text.substr, ("text", "first", "last"))),
    "nchar": Function("x", text.nchar),
    "startsWith": Function("x prefix", partial(text.has_affix, "prefix", str.startswith)),
    "endsWith": Function("x suffix", partial(text.has_affix, "suffix", str.endswith)),
    "gsub": Function("pattern replacement x ignore.case perl fixed", text.gsub),
    "grepl": Function("pattern x ignore.case perl fixed", text.grepl),
    # Dates
    "as.Date": Function("x format origin tz", dates.as_date),
    "as.POSIXct": Function("x tz format origin", dates.as_date_time),
    "difftime": Function("time1 time2 units", dates.difftime),
    **dict.fromkeys(("format", "strftime"), Function("x format tz", dates.format_time)),
    "weekdays": Function("x abbreviate", partial(dates.name_of, "%A")),
    "months": Function("x abbreviate", partial(dates.name_of, "%B")),
    "quarters": Function("x", dates.quarters),
    # Constant vectors
    "c": Function("...", sequences.combine, names_dots=True),
    "seq": _summary("from to by length.out along.with", sequences.seq),
    "seq_len": Function("length.out", sequences.seq_len),
    "seq_along": _summary("along.with", sequences.seq_along),
    "rep": Function("x times length.out each", sequences.rep),
    "rev": Function("x", sequences.rev),
    "sort": Function("x decreasing", sequences.sort),
    "diff": Function("x", sequences.diff),
    "[": Function("x i", sequences.element),
    # Matrices
    "cbind": Function("...", matrices.cbind, names_dots=True),
    "matrix": Function("data nrow ncol byrow", matrices.matrix),
    "rowSums": Function("x na.rm", matrices.row_sums),
    "rowMeans": Function("x na.rm", matrices.row_means),
    "[,": Function("x j", matrices.columns_of),
    # Factors
    "factor": Function("x levels labels exclude ordered", factors.factor, factors.learn_factor),
    "ordered": Function("x levels labels exclude", factors.ordered, factors.learn_factor),
    "as.factor": Function("x", factors.factor, factors.learn_declared),
    "as.ordered": Function("x", factors.ordered, factors.learn_factor),
    "droplevels": Function("x exclude", factors.factor, factors.learn_factor),
    "relevel": Function("x ref", factors.relevel, factors.learn_declared),
    "reorder": Function(
        "x X FUN na.rm order decreasing",
        groups.reorder,
        groups.learn_reorder,
        only_learned_from="X",
    ),
    "addNA": Function("x ifany", factors.add_na, factors.learn_add_na),
    "interaction": Function(
        "... drop sep lex.order", factors.interaction, factors.learn_interaction
    ),
    "cut": Function(
        "x breaks labels include.lowest right dig.lab ordered_result",
        factors.cut,
        factors.learn_cut,
    ),
    "C": Function("object contr how.many base scores", coding.with_contrast, coding.learn_object),
    "contr.treatment": Function("n base", partial(coding.contrast_matrix, "treatment")),
    "contr.SAS": Function("n", partial(coding.contrast_matrix, "SAS")),
    "contr.sum": Function("n", partial(coding.contrast_matrix, "sum")),
    "contr.helmert": Function("n", partial(coding.contrast_matrix, "helmert")),
    "contr.poly": Function("n scores", partial(coding.contrast_matrix, "poly")),
    # Times to an event
    "Surv": Function("time time2 event type", survival.surv, survival.learn_surv),
    "strata": Function("...", survival.strata, survival.learn_strata),
    # Bases
    "scale": Function("x center scale", bases.scale, bases.learn_scale),
    "poly": _POLY,
    "polym": _POLY,
    "ns": Function("x df knots intercept Boundary.knots", splines.ns, splines.learn_ns),
    "bs": Function("x df knots degree intercept Boundary.knots", splines.bs, splines.learn_bs),
    # Summaries of the training rows
    "mean": _summary("x trim na.rm", summaries.mean),
    "weighted.mean": _summary("x w na.rm", summaries.weighted_mean),
    "sd": _summary("x na.rm", summaries.sd),
    "var": _summary("x ... na.rm", summaries.var),
    "sum": _summary("... na.rm", summaries.total),
    "min": _summary("... na.rm", summaries.minimum),
    "max": _summary("... na.rm", summaries.maximum),
    "range": _summary("... na.rm", summaries.extent),
    "length": _summary("x", summaries.length),
    "median": _summary("x na.rm", summaries.median),
    "quantile": _summary("x probs na.rm names type", summaries.quantile),
    "IQR": _summary("x na.rm type", summaries.interquartile_range),
    "mad": _summary("x center constant na.rm", summaries.mad),
    "unique": _summary("x", sequences.unique),
    "levels": _summary("x", factors.levels_of),
    "nlevels": _summary("x", factors.level_count),
    "ave": Function("x ... FUN", groups.ave, groups.learn_ave),
    "rank": Function("x na.last ties.method", groups.rank, groups.learn_rank),
}

_PACKAGES = ("", "base", "stats", "splines", "survival")
_BY_ROW_ORDER = "It depends on the order of the rows. Compute it first and add it as a column."
_REMEDIES = {
    "Q": 'R quotes a name with backticks: write `a b` for Q("a b").',
    "center": "R spells this scale(x, scale = FALSE).",
    "standardize": "R spells this scale(x).",
    "cr": "R's natural spline is ns(x, df = 3).",
    "s": "statreg fits no smoothers. For a spline, write ns(x, df = 4).",
    "Error": "Error strata are fitted as a mixed model: give lmer() a term such as (1 | id).",
    "cluster": 'Give the groups as an argument, such as cluster="id".',
    "frailty": 'statreg fits no frailties. cluster="id" allows for groups in the errors.',
    "tt": "For an effect that changes with time, split the rows: Surv(start, stop, event).",
    "Treatment": 'For another baseline, write relevel(factor(g), ref = "b").',
    "power": "R spells this I(x^2).",
    **dict.fromkeys(("square", "sq", "pow"), "R spells this I(x^2)."),
    "sqr": "For the square write I(x^2), and for the root sqrt(x).",
    "inv": "R spells this I(1/x).",
    "mod": "R spells this I(x %% 2).",
    "clip": "Write pmin(pmax(x, 0), 1).",
    **dict.fromkeys(("te", "ti", "lo", "pspline"), "For a spline, write ns(x, df = 4)."),
    "between": "Write I(x >= 1 & x <= 5).",
    "coalesce": "Write ifelse(is.na(x), 0, x).",
    "case_when": "Nest ifelse(), or use cut().",
    "ntile": "Write cut(x, quantile(x, 0:4/4), include.lowest = TRUE).",
    "year": 'Write as.numeric(format(x, "%Y")).',
    "month": 'Write format(x, "%m") or months(x).',
    "wday": "Write weekdays(x).",
    "hour": 'Write as.numeric(format(x, "%H")).',
    "rcs": "A restricted cubic spline is ns(x, df = 3).",
    "function": "A formula runs no code. Compute this first and add it as a column.",
    **dict.fromkeys(("lag", "lead", "shift", "rollmean", "duplicated", "embed"), _BY_ROW_ORDER),
    **dict.fromkeys(("cumsum", "cummax", "cummean", "L", "D", "dlog"), _BY_ROW_ORDER),
}
_R_SPELLINGS = {"ln": "log", "ceil": "ceiling", "where": "ifelse", "isnan": "is.na", "std": "sd"}
_R_SPELLINGS |= {"maximum": "pmax", "minimum": "pmin", "arcsin": "asin", "arctan": "atan"}
_R_SPELLINGS |= {"if_else": "ifelse", "fct_relevel": "relevel", "as_factor": "factor"}
_R_SPELLINGS |= {"logit": "qlogis", "expit": "plogis", "fct_reorder": "reorder", "len": "length"}
_R_SPELLINGS |= {"avg": "mean", "average": "mean", "zscore": "scale", "probit": "qnorm"}
_R_SPELLINGS |= {"sigmoid": "plogis", "logistic": "plogis", "lower": "tolower", "upper": "toupper"}
_R_SPELLINGS |= {"int": "as.integer", "float": "as.numeric", "str": "as.character"}
_R_SPELLINGS |= dict.fromkeys(("i", "cat", "categorical", "dummy"), "factor")


def resolve(call: Call) -> tuple[Function, Binding]:
    """Find a call's function and match its arguments, or say what is wrong with it."""
    function = FUNCTIONS.get(call.function)
    if function is None:
        raise error_at(call.span, _unknown_function(call.function))
    if call.package not in _PACKAGES or (call.package and call.function == "offset"):
        raise error_at(call.span, f"Write {call.function}() without {call.package}::.")
    parameters = _split(function.parameters)
    binding = bind(call, parameters)
    for name, _ in binding.dots:
        if name is None or function.names_dots:
            continue
        # R lets poly(x, deg = 2) pass, as an unnamed degree.
        if function is not _POLY or not "degree".startswith(name):
            raise unknown_argument(call, name, parameters)
    return function, binding


def evaluated_children(node: Node) -> tuple[Node, ...]:
    """List a node's children, without the names of functions, as in C(g, sum) or FUN = sd."""
    if not isinstance(node, Call):
        return node.children
    named = resolve(node)[1].named
    is_scheme = "contr" in named and coding.scheme_named(named["contr"]) is not None
    function_name = named.get("contr" if is_scheme else "FUN")
    return tuple(child for child in node.children if child is not function_name)


@lru_cache
def _split(parameters: str) -> tuple[str, ...]:
    return tuple(parameters.split())


def _is_typo(name: str, known: str) -> bool:
    """Names that merely share some letters, as frailty and format do, mean different things."""
    one, other = Counter(name.lower()), Counter(known.lower())
    changes = (one - other).total() + (other - one).total()
    return name[:1].lower() == known[0].lower() and changes <= 1 + (len(name) > 3)


def _unknown_function(name: str) -> str:
    bare = name.split(".", 1)[1] if name.startswith(("np.", "numpy.", "math.")) else name
    spelling = _R_SPELLINGS.get(bare, bare)
    if spelling in FUNCTIONS:
        return f"R spells {name}() as {spelling}()."
    near = suggestion(name, [known for known in FUNCTIONS if _is_typo(name, known)]).strip()
    otherwise = f"{near} If not, compute it" if near else "Compute it"
    remedy = _REMEDIES.get(bare, f"{otherwise} first and add it as a column.")
    return f"{name}() is not available in a formula. {remedy}"
