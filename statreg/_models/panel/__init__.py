"""Regressions with absorbed effects or instruments."""
