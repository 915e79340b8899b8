"""Each module here has a `router`, which is mounted under /api."""
