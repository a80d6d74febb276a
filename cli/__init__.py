"""Argument parsing, printing and the local launcher."""
