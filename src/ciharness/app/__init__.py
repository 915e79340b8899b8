"""The app under test: its app file, installs, processes and own tests."""
