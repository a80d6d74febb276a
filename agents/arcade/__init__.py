"""The arcade: it hosts games of Ms. Pac-Man for programs and for agents, and publishes them."""

from pathlib import Path

from evarium.agents import Agent
from evarium.agents.arcade.cabinet import Cabinet
from evarium.agents.arcade.chat import arcade_intents
from evarium.agents.arcade.hall import Hall
from evarium.protocols import pacman as messages


def create(name: str, mazes: Path | None = None) -> Agent:
    """`mazes` is a folder of them, to use instead of the built-in four."""
    agent = Agent(name, about="Hosts games of Ms. Pac-Man, for programs and for agents.")
    cabinet = Cabinet(mazes)
    hall = Hall(agent, cabinet)
    agent.chat(arcade_intents(agent.name, hall))

    @agent.on(messages.GetMazes)
    def get_mazes() -> messages.Mazes:
        return cabinet.drawings

    @agent.on(messages.Play)
    async def play(request: messages.Play, _sender: str, owner: str) -> messages.Game:
        return await hall.start(request, owner)

    @agent.on(messages.ListGames)
    async def games() -> messages.Games:
        return messages.Games(hall.games())

    @agent.on(messages.Stop)
    async def stop(request: messages.Stop, _sender: str, owner: str) -> messages.Game:
        return hall.stop(request.game, owner)

    @agent.on(messages.ScoreProgram)
    async def score(request: messages.ScoreProgram) -> messages.Scores:
        return await hall.score(request)

    return agent
