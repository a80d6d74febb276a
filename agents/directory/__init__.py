"""The directory: it finds agents by the protocols that they speak."""

from evarium.agents import Agent
from evarium.agents.directory.chat import directory_intents
from evarium.agents.directory.desk import Desk
from evarium.agents.directory.wandering import Wanderer


def create(name: str, seed: int = 0) -> Agent:
    """`seed` decides where its avatar wanders."""
    agent = Agent(name, avatar="directory", about="Finds agents by the protocols that they speak.")
    agent.directory = name
    registry = Desk(agent).registry
    Wanderer(agent, registry, seed)
    agent.chat(directory_intents(agent, registry))
    return agent
