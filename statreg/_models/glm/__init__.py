"""Generalized linear models, as R's glm()."""
