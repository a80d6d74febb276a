"""Scanlines in, moves and a map out."""
