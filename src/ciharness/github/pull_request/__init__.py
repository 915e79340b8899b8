"""What a build's pull request shows, and what people say on it."""
