"""From a requirement to a web app whose every control was driven in a real browser."""
