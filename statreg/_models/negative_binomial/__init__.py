"""Counts that vary more than Poisson's, as MASS::glm.nb."""
