"""Reading from and publishing to GitHub, or a local repository."""
