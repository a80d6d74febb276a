"""Simulators as plain step functions."""
