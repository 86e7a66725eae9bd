"""A tree as SQL, and as R code."""
