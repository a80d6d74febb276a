"""`Agent`, what it takes to write one, and the built-in agents."""

from evarium.agents.agent import Agent
from evarium.agents.intents import Intents
from evarium.protocols.declare import Done, Message, Protocol, Request
from evarium.protocols.errors import BusError, Refused

__all__ = ["Agent", "BusError", "Done", "Intents", "Message", "Protocol", "Refused", "Request"]
