"""Comments, summaries and HTML, from templates."""
