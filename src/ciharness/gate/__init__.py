"""The behaviour gate: a real browser drives every control."""
