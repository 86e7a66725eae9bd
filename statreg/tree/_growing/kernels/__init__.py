"""The loops over rows and levels that numpy cannot express, over flat arrays.

One source runs in two ways, with the same results to the last bit: as plain Python on small data,
and compiled by numba on large data (see `engine.py`). A kernel does one step for all the nodes of a
level, and Python chooses the steps, so a tree compiles only those that it takes. To compile
quickly, a kernel allocates nothing and calls only `math` and helpers. `layout.py` describes the
arrays.
"""
