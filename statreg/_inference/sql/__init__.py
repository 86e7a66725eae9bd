"""Predictions as SQL that SQLite, DuckDB and PostgreSQL all run. NULL is a missing value."""
