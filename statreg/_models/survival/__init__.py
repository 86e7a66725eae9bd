"""Kaplan-Meier curves, and the risk sets that they share with Cox's model."""
