"""The public methods that draw a tree, and the curves of its leaves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from statreg._design import Labels
from statreg._models.model import Model
from statreg.tree._fit import FittedTree
from statreg.tree._reading.wording import in_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from statreg._models.survival.kaplan_meier import SurvivalCurves
    from statreg.tree._pictures.colours import Colors


class TreePlots(Model):
    _fit: FittedTree

    def plot(
        self,
        *,
        depth: int | None = None,
        counts: bool = False,
        colors: Colors = None,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw the tree.

        Parameters
        ----------
        depth : int, optional
            How many splits deep to draw. By default a tree of up to 40 leaves is drawn whole, and
            a larger one as far as is legible on a page.
        counts : bool
            Give each node's number of rows, and class counts in place of probabilities.
        colors : list or dict, optional
            matplotlib colours: one for each class, or a dict for some. For a tree of numbers, one
            colour, or several from low to high. Areas get a tint, on which text stays legible.
        labels : dict, optional
            Words for columns and levels, in place of the data's own labels.
        ax : matplotlib Axes, optional

        Notes
        -----
        Here and in `rules`, a cut between 1525 and 1528 is shown as 1526.5, and one that lies a
        rounding error above 0.3 as ``<= 0.3`` and ``> 0.3``. The precision is read from the
        training values next to the cuts. If those use all their digits, the cut is rounded as far
        as the training rows allow.

        Examples
        --------
        >>> import statreg as sr
        >>> figure = sr.rpart("Species ~ .", sr.datasets.load("iris")).plot()
        >>> figure.savefig("tree.png")
        """
        from statreg.tree._pictures.colours import palette
        from statreg.tree._pictures.diagram import draw_tree

        return draw_tree(self._in_words(labels), ax, depth, counts, palette(self._fit, colors))

    def plot_partition(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        colors: Colors = None,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw the training rows over the regions into which the tree divides two predictors.

        Parameters
        ----------
        x, y : str, optional
            Predictors; by default those of the first splits. With `x` alone, the tree is drawn
            against the response: a step function for a regression tree.
        colors, labels
            As in `plot`.
        ax : matplotlib Axes, optional

        Notes
        -----
        Misclassified rows are ringed, or hollow if there are many. Other split variables are held
        at their median or commonest level.

        Examples
        --------
        >>> import statreg as sr
        >>> tree = sr.rpart("Species ~ .", sr.datasets.load("iris"))
        >>> tree.plot_partition("Petal.Length", "Petal.Width").savefig("partition.png")
        """
        from statreg.tree._pictures.colours import palette
        from statreg.tree._pictures.partition import choose_features, draw_partition

        chosen = choose_features(self._fit, x, y)
        return draw_partition(self._in_words(labels), chosen, palette(self._fit, colors), ax)

    def survfit(
        self, data: Any = None, *, level: float = 0.95, labels: Mapping[str, str] | None = None
    ) -> SurvivalCurves:
        """Return a survival tree's Kaplan-Meier curve for each leaf, as `survfit` does.

        The leaves were chosen to differ in the training rows, which are the default. Only other
        `data` shows fairly how far they differ, and gets a log-rank `test()`.

        Examples
        --------
        >>> import statreg as sr
        >>> trial = {"weeks": range(1, 41), "died": [1] * 40, "dose": [1] * 20 + [2] * 20}
        >>> sr.rpart("Surv(weeks, died) ~ dose", trial).survfit().to_frame()["median"].to_dict()
        {'node=2': 30.5, 'node=3': 10.5}
        """
        from statreg.tree._reading.leaf_curves import leaf_curves

        return leaf_curves(self._fit, data, level, labels)

    def plot_survival(self, data: Any = None, *, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw a panel for each leaf of a survival tree, with its rule and Kaplan-Meier curve.

        Examples
        --------
        >>> import statreg as sr
        >>> trial = {"weeks": range(1, 41), "died": [1] * 40, "dose": [1] * 20 + [2] * 20}
        >>> sr.rpart("Surv(weeks, died) ~ dose", trial).plot_survival().savefig("leaves.png")
        """
        from statreg.tree._pictures.survival import draw_survival

        return draw_survival(self._in_words(labels), self.survfit(data, labels=labels))

    def plot_cp(self, *, ax: Axes | None = None) -> Figure:
        """Draw the cross-validated error by size of tree, with error bars and the 1-SE line.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.rpart("Species ~ .", sr.datasets.load("iris")).plot_cp().savefig("cp.png")
        """
        from statreg.tree._pictures.charts import draw_cp

        return draw_cp(self._fit, ax)

    def plot_importance(
        self, *, labels: Mapping[str, str] | None = None, ax: Axes | None = None
    ) -> Figure:
        """Draw each variable's share of the importance as a bar, named by `labels` if given.

        Examples
        --------
        >>> import statreg as sr
        >>> tree = sr.rpart("Species ~ .", sr.datasets.load("iris"))
        >>> tree.plot_importance().savefig("importance.png")
        """
        from statreg.tree._pictures.charts import draw_importance

        return draw_importance(self._in_words(labels), ax)

    def _in_words(self, labels: Mapping[str, str] | None) -> FittedTree:
        return in_words(self._fit, Labels.of(self._fit.schema, labels))
