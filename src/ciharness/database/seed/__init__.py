"""Filling a database with sentinel rows."""
