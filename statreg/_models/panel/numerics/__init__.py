"""Arrays to the solution of a model with absorbed effects or instruments. Knows no names."""
