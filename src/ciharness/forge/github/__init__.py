"""A build's life on GitHub. `wake`, `plan`, `leg` and `publish` are the four jobs; the rest serves them."""
