"""Scratch databases, their schema and snapshots."""
