"""The everyday tests: t, Wilcoxon, one-way, Kruskal-Wallis, correlation, chi-squared and Fisher.

    formula and frame -> samples -> summaries -> Figures -> HypothesisTest

Groups are compared through summaries that merge, so that `describe` tests a Dask frame with the
same code.
"""

from statreg._classical.correlation import cor_test
from statreg._classical.correlation_table import correlations
from statreg._classical.cross_table import crosstab
from statreg._classical.means import oneway_test, t_test
from statreg._classical.ranks import kruskal_test, wilcox_test

__all__ = [
    "cor_test",
    "correlations",
    "crosstab",
    "kruskal_test",
    "oneway_test",
    "t_test",
    "wilcox_test",
]
