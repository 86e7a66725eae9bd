"""Ordered classes, as MASS::polr."""
