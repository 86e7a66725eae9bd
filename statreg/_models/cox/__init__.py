"""Proportional hazards, as survival::coxph."""
