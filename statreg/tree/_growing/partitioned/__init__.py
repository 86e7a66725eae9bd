"""Growing a tree on rows that stay in their partitions.

`folds` gives each row its fold, and `survey` finds each predictor's `bins`. `passes` turns a
partition into tallies of the bins, which add up. `candidates` finds the rules in the sums, and
`forest` grows the tree and the trees of its folds side by side, so that they share the passes.
"""
