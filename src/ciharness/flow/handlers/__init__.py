"""How each result, landing and ruling changes the state."""
