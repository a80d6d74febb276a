"""`agent.walk_to`, and what it returns."""

from evarium.agents.walking.report import Ending, Target, Walk

__all__ = ["Ending", "Target", "Walk"]
