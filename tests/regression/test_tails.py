import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from statreg._contract.tails import f_tail, t_tails

EDGES = [0, 1e-200, 1e60, 1e200, np.inf, np.nan]


@pytest.mark.parametrize("df", [0, 1, 2, 3, 7, 30, 111, 999, 1000, 1001, 1e7])
def test_the_tails_are_those_of_scipy(df):
    for t in [*np.geomspace(1e-5, 1e5, 200), *EDGES]:
        assert_allclose(t_tails(np.array([-t]), df), 2 * special.stdtr(df, -t), 1e-11, 1e-300)
    for count in (1, 2, 5, 40, 1000):
        values = [*np.geomspace(1e-4, 1e4, 200), *EDGES]
        ours = [f_tail(f, count, df) for f in values]
        assert_allclose(ours, special.fdtrc(count, df, values), 1e-11, 1e-250)
