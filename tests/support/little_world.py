"""Two small rooms on the bus, for tests in which somebody walks."""

import itertools
import math
from unittest import mock

from evarium.agents import Agent, Refused
from evarium.protocols import map as maps
from evarium.protocols import world

# A wall at x = 4 has a door at its south end, and a gap at its north end.
TWO_ROOMS = """evarium world 1
room 0,0 8,0 8,6 0,6
wall 4,0 4,0.5
wall 4,1.7 4,4.8
door 4,0.5 4,1.7 hatch
block 6.5,4.5 7.5,4.5 7.5,5.5 6.5,5.5
start 1,3 facing 0
place 3,3 Front Desk
place 5,3 kitchen
"""


async def start_world(society, text=TWO_ROOMS):
    path = society.home / "little.world"
    path.write_text(text)
    return await start_quick_world(society, path)


async def start_quick_world(society, name_or_path):
    """Its clock runs five times as fast."""
    with mock.patch.object(world, "TICKS_PER_SECOND", 5 * world.TICKS_PER_SECOND):
        return await society.start("world", world=name_or_path)


async def start_world_and_renderer(society, text=TWO_ROOMS):
    return await start_world(society, text), await society.start("renderer", backend="raycast")


async def stand(society, agent, x, y):
    """Add `agent` with its avatar at a spot. The world keeps the pose of one that left."""
    usher = await society.client(agent.name)
    await usher.request("world", world.Enter(pose=world.Pose(x, y)))
    await society.remove(usher)
    await society.add(agent)
    await agent.body.ready()
    assert position(agent) == (x, y)
    return agent


def position(agent):
    return agent.body.pose.x, agent.body.pose.y


class Surveyor:
    """A third party's `map` of the two rooms: through the door, unless told that it is blocked."""

    def __init__(self, centres=()):
        self.requests = []
        self.finished = True
        self.agent = Agent("surveyor")
        self.agent.on(maps.FindRoute)(self.route)
        self.agent.on(maps.GetStatus)(lambda: maps.Status("resting", self.finished, 1, 2, 1, 0, 48))
        self.agent.on(maps.GetCentres)(lambda: maps.Centres([*centres]))

    async def route(self, request):
        self.requests.append(request)
        if not (0 < request.goal[0] < 8 and 0 < request.goal[1] < 6):
            raise Refused("that is off the map")
        y = 5.4 if request.blocked else 1.1
        way = [(3.5, y), (4.5, y)] if request.goal[0] > 4 else [(4.5, y), (3.5, y)]
        crosses = (request.start[0] > 4) != (request.goal[0] > 4)
        points = [request.start, *(way if crosses else []), request.goal]
        return maps.Route(points, sum(itertools.starmap(math.dist, itertools.pairwise(points))))
