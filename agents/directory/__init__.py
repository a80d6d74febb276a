"""The directory: it finds agents by the protocols that they speak."""

from evarium.agents import Agent
from evarium.agents.directory.desk import Desk


def create(name: str) -> Agent:
    agent = Agent(name, about="Finds agents by the protocols that they speak.")
    agent.directory = name
    Desk(agent)
    return agent
