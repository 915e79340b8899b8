"""Scenarios: the requirement, run by code."""
