"""`Agent`, and the built-in agents."""
