"""Evolving readable programs."""
