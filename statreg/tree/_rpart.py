"""The function that grows a tree."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from statreg._design import Request
from statreg._errors import warn
from statreg.tree._estimator import grow_tree
from statreg.tree._growing.control import read_control, whole_number
from statreg.tree._options import TreeOptions
from statreg.tree._tree import Tree


def rpart(
    formula: str,
    data: Any,
    *,
    method: Literal["anova", "class", "poisson", "exp"] | None = None,
    weights: Any = None,
    subset: Any = None,
    cp: float = 0.01,
    minsplit: int | None = None,
    minbucket: int | None = None,
    maxdepth: int = 30,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    surrogatestyle: int = 0,
    xval: Any = 10,
    seed: int = 0,
    split: Literal["gini", "information"] = "gini",
    prior: Any = None,
    loss: Any = None,
    cost: Any = None,
    shrink: float = 1,
    pruning: Literal["rpart", "optimal"] = "rpart",
    variables: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Tree:
    """Grow a classification, regression, rate or survival tree, as R's rpart does.

    Parameters
    ----------
    formula : str
        An R formula without interactions, such as ``"Species ~ ."``.
    data : frame
        pandas, polars, Arrow, Dask, or a dict of arrays. A row is dropped only when its response,
        or every one of its predictors, is missing.
    method : {"anova", "class", "poisson", "exp"}, optional
        By default "class" for a factor or text, "poisson" for ``cbind(exposure, events)``, "exp"
        for ``Surv(time, event)``, and otherwise "anova".
    weights, subset : str or array, optional
        A column name, an R expression, or one value for each row.
    cp : float
        A branch is kept if it lowers the error by more than this share of the root's, per split.
    minsplit, minbucket : int, optional
        The fewest rows in a node that is split (20), and in a leaf (7). Given alone, each sets
        the other in the ratio 3 to 1.
    maxdepth : int
        From 1 to 30. The root has depth 0.
    maxcompete, maxsurrogate : int
        How many runners-up, and how many surrogates, to keep for each split.
    usesurrogate : {0, 1, 2}
        A row that lacks a split's variable stays in the node (0), follows the surrogates (1), or
        follows them and then the majority (2).
    surrogatestyle : {0, 1}
        Rank surrogates by their agreement among all rows (0), or among those that have them (1).
    xval : int, str or array
        The number of folds for cross-validation, 0 for none, or each row's fold label: a column's
        name, or an array.
    seed : int
        Draws the folds that R draws after ``set.seed(seed)``.
    split : {"gini", "information"}
        The impurity of a classification tree.
    prior : sequence or dict, optional
        Class probabilities, in level order or by name. By default the observed shares.
    loss : matrix, optional
        The loss of predicting the column's class when the row's class is true.
    cost : sequence or dict, optional
        Divides each predictor's improvement; in formula order or by name.
    shrink : float
        For rates and survival, the coefficient of variation of the prior. 0 turns shrinkage off.
    pruning : {"rpart", "optimal"}
        R's complexities, or those of true weakest-link pruning.
    variables : dict, optional
        Values for names in the formula that are not columns.
    n_jobs : int, optional
        Threads; by default every core. The tree does not depend on it.
    progress : bool, optional
        Force or forbid the progress bar.

    Returns
    -------
    Tree

    Notes
    -----
    On a Dask frame, the folds are the same as in memory for up to 262,144 rows, and more rows are
    assigned in runs of that length. The quantiles at which a predictor is cut come from about
    33,000 values, chosen by their rows' positions.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.rpart("mpg ~ wt + hp", sr.datasets.load("mtcars"))
    n= 32
    <BLANKLINE>
    node), split, n, deviance, yval
          * denotes terminal node
    <BLANKLINE>
    1) root 32 1126.04700 20.09062
      2) wt>=2.3925 25  320.44640 17.58800
        4) hp>=177.5 10   48.53600 14.28000 *
        5) hp< 177.5 15   89.52933 19.79333 *
      3) wt< 2.3925 7   89.81429 29.02857 *
    """
    control = read_control(
        cp,
        minsplit,
        minbucket,
        maxdepth,
        maxcompete,
        maxsurrogate,
        usesurrogate,
        surrogatestyle,
        pruning,
    )
    seed = whole_number("seed", seed, least=1 - 2**31, most=2**32 - 1)
    request = Request.of(
        formula, data, weights=weights, subset=subset, variables=variables, progress=progress
    )
    is_given = np.ndim(xval) > 0 or isinstance(xval, str)
    folds, labels = (0, xval) if is_given else (whole_number("xval", xval), None)
    options = TreeOptions(
        method, control, split, prior, loss, cost, shrink, seed, folds, labels, is_given, n_jobs
    )
    fit = grow_tree(request, options)
    warn(fit.notes)
    return Tree(fit)
