"""Least squares, as R's lm()."""
