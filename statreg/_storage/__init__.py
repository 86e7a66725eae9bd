"""A model to a file, and back. docs/reference/model-files.md describes the format."""

from statreg._storage.models import load_model, save_model

__all__ = ["load_model", "save_model"]
