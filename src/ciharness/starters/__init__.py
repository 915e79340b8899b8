"""The small running apps from which new builds grow."""
