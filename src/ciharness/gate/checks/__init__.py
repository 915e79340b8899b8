"""Pure functions that judge what the browser and the database recorded."""
