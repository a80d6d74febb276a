"""`evarium check`: does a running agent keep to `core` and to the schemas that it claims?"""

from evarium.client.conformance.checks import examine
from evarium.client.conformance.report import Report

__all__ = ["Report", "examine"]
