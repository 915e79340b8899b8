"""Drives Chromium and records what happens. It knows no rule or verdict."""
