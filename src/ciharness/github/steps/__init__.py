"""What each job of the workflows runs."""
