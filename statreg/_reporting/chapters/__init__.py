"""The chapters of a report on the models of one response."""
