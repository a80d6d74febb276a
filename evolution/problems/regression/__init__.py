"""Symbolic regression on a user's table."""
