"""Choosing terms: one at a time, stepwise or among all subsets; and the power of a response."""
