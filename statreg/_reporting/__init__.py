"""Results that span models or describe data: tables, reports and descriptions."""

from statreg._reporting.description import describe
from statreg._reporting.report import report
from statreg._reporting.structure import structure
from statreg._reporting.tables.compare import compare
from statreg._reporting.tables.model_table import model_table

__all__ = ["compare", "describe", "model_table", "report", "structure"]
