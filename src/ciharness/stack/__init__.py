"""The app's processes, database and sentinels; the starters."""
