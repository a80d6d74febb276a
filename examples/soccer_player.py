"""An agent that takes a shirt in a live match, runs at the ball and shoots.

evarium agent examples/soccer_player.py
evarium soccer scripted chasers --live --shirt left9=poacher
"""

from evarium.agents import Agent
from evarium.protocols.soccer import Command, Join, Think

agent = Agent("poacher", about="Runs at the ball and shoots.")


@agent.on(Think)
async def think(senses: Think) -> Command:
    if senses.mode in ("before_kick_off", "goal_l", "goal_r"):
        return Command("move", x=-10, y=2)
    if senses.look is None:
        return Command(width=60)  # the narrow view is the one that comes in every cycle
    ball = senses.look.ball
    if ball is None:
        return Command("turn", direction=55)
    if ball.distance < 1:
        their_goal = "g r" if senses.side == 0 else "g l"
        for flag in senses.look.flags:
            if flag.name == their_goal:
                return Command("kick", power=100, direction=flag.direction)
        return Command("kick", power=10, direction=70)  # round himself, until he sees the goal
    if abs(ball.direction) > 10:
        return Command("turn", direction=ball.direction)
    return Command("dash", power=100)


@agent.chat
async def come_on(text):
    if "play" not in text.lower():
        return 'Say "play", and I will join the match that is under way.'
    shirt = await agent.request("stadium", Join())
    return f"I am on, as number {shirt.number}."


if __name__ == "__main__":
    agent.run()
