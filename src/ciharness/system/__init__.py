"""Child processes, git and files."""
