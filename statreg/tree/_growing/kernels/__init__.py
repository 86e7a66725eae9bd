"""The loops that grow a tree and send rows down it, over flat arrays.

One source runs in two ways, with the same results to the last bit: as plain Python on small data,
and compiled by numba on large data (see `engine.py`). So a kernel allocates nothing, returns no
array, and calls only `math` and other kernels. `layout.py` describes every array.
"""
