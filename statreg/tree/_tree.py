"""The fitted tree. Each method is a docstring and a call into the file that owns the question."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from statreg._design import Unseen
from statreg._document.blocks import Block
from statreg._document.result import Result, TableResult, note_blocks
from statreg._errors import StatregError
from statreg._inference.prediction import for_each_row, new_rows
from statreg._models.classifier import Classifier
from statreg.tree._export.r_code import write_r
from statreg.tree._fit import FittedTree
from statreg.tree._plots import TreePlots
from statreg.tree._pruning import prune, snip
from statreg.tree._reading import tables
from statreg.tree._reading.printing import cp_frame, cp_result, tree_block
from statreg.tree._reading.residuals import ResidualType, residuals
from statreg.tree._reading.summary import summary_blocks


class Tree(Classifier, TreePlots, Result):
    """A tree grown by `rpart`. It prints as in R, and saves in every format.

    Examples
    --------
    >>> import statreg as sr
    >>> tree = sr.rpart("Species ~ .", sr.datasets.load("iris"))
    >>> tree.nodes[["split", "n", "value", "leaf"]]
                       split    n       value   leaf
    node
    1                   root  150      setosa  False
    2     Petal.Length< 2.45   50      setosa   True
    3     Petal.Length>=2.45  100  versicolor  False
    6      Petal.Width< 1.75   54  versicolor   True
    7      Petal.Width>=1.75   46   virginica   True
    """

    _fit: FittedTree

    def _blocks(self) -> tuple[Block, ...]:
        # R's first line already counts the dropped rows, and ties belong with the competitors.
        notes = (note for note in self.notes if note.code not in ("rows_dropped", "tied_splits"))
        return (tree_block(self._fit), *note_blocks(notes))

    @property
    def method(self) -> str:
        """The kind of tree: "anova", "class", "poisson" or "exp"."""
        return self._fit.method

    @property
    def nodes(self) -> pd.DataFrame:
        """One row for each node, by R's node number, in printed order.

        The columns are variable (that the node splits on), split (that leads into it), n, weight,
        deviance, value, complexity and leaf. A classification tree adds a column for each class,
        such as probability_setosa.
        """
        return tables.node_frame(self._fit)

    @property
    def importance(self) -> pd.Series:
        """The improvement that each variable brings as split or surrogate, largest first."""
        totals = self._fit.importance()
        used = [i for i in np.argsort(-totals, kind="stable") if totals[i] > 0]
        names = pd.Index([self._fit.features[i].name for i in used], name="variable")
        return pd.Series(self._fit.units.in_risk_units(totals[used]), names, name="importance")

    @property
    def fitted(self) -> pd.Series:
        """The value of the node that each training row reached while the tree grew."""
        return self.predict()

    def summary(self) -> TableResult:
        """Return R's summary(): the cp table, importance, and each node with its other splits.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.rpart("Ozone ~ .", sr.datasets.load("airquality")).summary())
        Call:
        ...
        Node number 1: 116 observations,    complexity param=0.4807182
          mean=42.12931, MSE=1078.819
          left son=2 (79 obs) right son=3 (37 obs)
          Primary splits:
              Temp    < 82.5  to the left,  improve=0.48071820, (0 missing)
        ...
        """
        blocks = (*summary_blocks(self._fit), *note_blocks(self.notes))
        rules = partial(tables.rules_table, self._fit, None)
        return TableResult(cp_frame(self._fit), blocks, for_reader=rules)

    def cp_table(self) -> TableResult:
        """Return R's printcp(): cp, nsplit and rel_error, and xerror and xstd if there were folds.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("Species ~ .", sr.datasets.load("iris"), seed=1).cp_table().to_frame()
             cp  nsplit  rel_error  xerror      xstd
        1  0.50       0       1.00    1.14  0.052307
        2  0.44       1       0.50    0.63  0.060448
        3  0.01       2       0.06    0.11  0.031927
        """
        return cp_result(self._fit)

    def prune(
        self,
        cp: float | None = None,
        *,
        rule: Literal["1se", "min"] | None = None,
        leaves: int | None = None,
    ) -> Tree:
        """Return a smaller tree. Give one of the three options.

        Parameters
        ----------
        cp : float, optional
            Remove every split whose complexity is at most this.
        rule : {"1se", "min"}, optional
            The smallest tree within one standard error of the least xerror, or the one with it.
        leaves : int, optional
            The largest tree of the cp table that has at most this many leaves. A note says so if
            it has fewer.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("Species ~ .", sr.datasets.load("iris")).prune(leaves=2).nodes.index.tolist()
        [1, 2, 3]
        """
        return Tree(prune(self._fit, cp, rule, leaves))

    def snip(self, nodes: int | Iterable[int]) -> Tree:
        """Return the tree without the branches below these nodes, which become leaves.

        A refit, as by `update` or `evaluate`, is snipped at the same node numbers, which may there
        stand for other rules.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("Species ~ .", sr.datasets.load("iris")).snip([3]).nodes.index.tolist()
        [1, 2, 3]
        """
        return Tree(snip(self._fit, nodes))

    def residuals(self, type: ResidualType | None = None) -> pd.Series:
        """Return the residuals of the rows used.

        Parameters
        ----------
        type : {"usual", "pearson", "deviance"}, optional
            As in R, the default is "usual". For a regression tree, each is the response less the
            node's mean. For rates and survival, they are observed less expected events, and the
            Pearson and deviance residuals of a Poisson model. For classes, they are as in R the
            loss of the predicted class, (1 - p) / p and -2 log(p), where p is the probability of
            the true class.

        Examples
        --------
        >>> import statreg as sr
        >>> float(sr.rpart("Species ~ .", sr.datasets.load("iris")).residuals().sum())
        6.0
        """
        return residuals(self._fit, "usual" if type is None else type)

    def predict(self, data: Any = None, *, unseen: Unseen = "error") -> pd.Series:
        """Return each row's class, mean, rate or relative risk. Surrogates place missing values.

        Parameters
        ----------
        data : frame or Series, optional
            New rows, or one row; by default the rows used, each in the node that it reached while
            the tree grew. A Dask frame gives a lazy Dask Series.
        unseen : {"error", "missing"}
            Refuse a level that the training data did not declare, or treat it as missing, with a
            warning.

        Examples
        --------
        >>> import statreg as sr
        >>> tree = sr.rpart("mpg ~ wt + hp", sr.datasets.load("mtcars"))
        >>> tree.predict({"wt": [2.0, None], "hp": [90, 200]}).round(2).tolist()
        [29.03, 14.28]
        """
        return self._for_each_row(tables.values_at, data, unseen)

    def predict_proba(self, data: Any = None, *, unseen: Unseen = "error") -> pd.DataFrame:
        """Return each row's class probabilities, with a column for each class.

        Examples
        --------
        >>> import statreg as sr
        >>> iris = sr.datasets.load("iris")
        >>> sr.rpart("Species ~ .", iris).predict_proba(iris).iloc[60].round(3).to_dict()
        {'setosa': 0.0, 'versicolor': 0.907, 'virginica': 0.093}
        """
        self._require_classes("predict_proba()")
        return self._for_each_row(tables.probabilities_at, data, unseen)

    def predict_node(self, data: Any = None, *, unseen: Unseen = "error") -> pd.Series:
        """Return the number of the node where each row stops.

        Examples
        --------
        >>> import statreg as sr
        >>> iris = sr.datasets.load("iris")
        >>> sr.rpart("Species ~ .", iris).predict_node(iris).value_counts().to_dict()
        {6: 54, 2: 50, 7: 46}
        """
        return self._for_each_row(tables.numbers_at, data, unseen)

    def paths(self, data: Any, *, unseen: Unseen = "error") -> pd.DataFrame:
        """Explain predictions: list each step that each row takes down the tree.

        Returns
        -------
        DataFrame
            row (its label), node (that the step leads into), condition (of that node), and
            decided_by: the split's variable or, where the row lacks it, "surrogate" and that
            variable's name, or "the majority".

        Examples
        --------
        >>> import statreg as sr
        >>> tree = sr.rpart("mpg ~ wt + hp", sr.datasets.load("mtcars"))
        >>> tree.paths({"wt": [None], "hp": [200]})
           row  node     condition    decided_by
        0    0     2  wt >= 2.3925  surrogate hp
        1    0     4   hp >= 177.5            hp
        """
        from statreg.tree._reading.paths import paths

        return paths(self._fit, new_rows(self._fit, data, unseen))

    def rules(self, *, labels: Mapping[str, str] | None = None) -> TableResult:
        """Return one rule for each leaf, by node number: rule, value, n and share.

        The table uses `labels`, or the data's own. Its frame keeps the columns' names.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("mpg ~ wt", sr.datasets.load("mtcars")).rules().to_frame()["rule"].tolist()
        ['wt >= 3.49', '2.3925 <= wt < 3.49', 'wt < 2.3925']
        """
        return tables.rules_result(self._fit, labels)

    def stability(
        self, repeats: int = 20, *, n_jobs: int | None = None, progress: bool | None = None
    ) -> TableResult:
        """Repeat the cross-validation, and report how often the 1-SE rule chooses each size.

        The draws use the tree's seed and the next ones. The columns are nsplit, xerror (the mean
        over the draws) and share_chosen.

        Examples
        --------
        >>> import statreg as sr
        >>> table = sr.rpart("Species ~ .", sr.datasets.load("iris")).stability(3).to_frame()
        >>> table["share_chosen"].tolist()
        [0.0, 0.0, 1.0]
        """
        return tables.stability_result(self._fit, repeats, n_jobs, progress)

    def xpred(self, *, n_jobs: int | None = None, progress: bool | None = None) -> pd.DataFrame:
        """Predict each row from the tree of the other folds, at each size, as R's xpred.rpart.

        There is a column for each row of the cp table, named by a cp within that row's range. With
        it, sizes can be judged by any measure of error.

        Examples
        --------
        >>> import statreg as sr
        >>> cars = sr.datasets.load("mtcars")
        >>> held_out = sr.rpart("mpg ~ wt", cars).xpred()
        >>> held_out.sub(cars["mpg"], axis=0).abs().mean().round(1).tolist()
        [4.9, 3.6, 3.1]
        """
        from statreg.tree._reading.held_out import xpred

        return xpred(self._fit, n_jobs, progress)

    def to_sql(
        self, *, probability_of: Any = None, node: bool = False, surrogates: bool = True
    ) -> str:
        """Return one SQL expression that predicts as ``predict(data, unseen="missing")`` does.

        Parameters
        ----------
        probability_of : optional
            A class, whose probability the expression then gives.
        node : bool
            Give the number of the node where the row stops.
        surrogates : bool
            False makes the SQL much shorter. A row that lacks a split's variable then follows the
            majority, and may be predicted otherwise than by `predict`.

        Examples
        --------
        >>> import statreg as sr
        >>> tree = sr.rpart("Species ~ Petal.Length", sr.datasets.load("iris"), maxdepth=1)
        >>> print(tree.to_sql())
        CASE
          WHEN "Petal.Length" < 2.45E0 THEN 'setosa'
          ELSE 'versicolor'
        END
        """
        from statreg.tree._export.sql import write_sql

        if probability_of is not None:
            self._require_classes("probability_of")
        return write_sql(self._fit, probability_of, node, surrogates)

    def to_r(self) -> str:
        """Return R code that grows the same tree, as `model`, from a data frame named `data`.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.rpart("mpg ~ wt", sr.datasets.load("mtcars"), cp=0.05, seed=3).to_r())
        library(rpart)
        set.seed(3)
        model <- rpart(mpg ~ wt, data = data, cp = 0.05)
        """
        return write_r(self._fit)

    def _require_classes(self, member: str) -> None:
        if self.method != "class":
            raise StatregError(
                f'{member} needs a classification tree, and this one has method="{self.method}". '
                'Grow it with method="class".'
            )

    def _for_each_row(self, answer: tables.ByNode, data: Any, unseen: Unseen) -> Any:
        if data is None:
            frame, homes = self._fit.homes("Without data, a prediction")
            return answer(self._fit, frame.row_labels(), homes)
        return for_each_row(partial(tables.where_rows_stop, answer), self._fit, data, unseen)
