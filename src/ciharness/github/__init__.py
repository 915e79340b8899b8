"""A build's life on GitHub. `steps/` holds the workflows' jobs; the rest serves them."""
