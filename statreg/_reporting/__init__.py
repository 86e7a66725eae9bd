"""Results that span models or describe data: compare, report, structure and describe."""

from statreg._reporting.compare import compare
from statreg._reporting.description import describe
from statreg._reporting.report import report
from statreg._reporting.structure import structure

__all__ = ["compare", "describe", "report", "structure"]
