"""An agent that plays Ms. Pac-Man in the arcade.

evarium agent examples/pacman_player.py
evarium call arcade pacman.play '{"player": "muncher"}'
evarium watch arcade frame
"""

from evarium.agents import Agent
from evarium.protocols.pacman import Choice, Choose

agent = Agent("muncher", about="Eats pills while that is safe, and otherwise runs.")


@agent.on(Choose)
async def choose(turn: Choose) -> Choice:
    is_safe = turn.queries["getSafetyTowardsClosestPill"] > 30
    return Choice(
        turn.advice["getDirectionTowardsClosestPill" if is_safe else "getSafestDirection"]
    )


if __name__ == "__main__":
    agent.run()
