"""A grown tree in words and tables."""
