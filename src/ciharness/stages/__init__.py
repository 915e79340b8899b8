"""What one job does."""
