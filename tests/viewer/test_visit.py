"""The viewer's side of the bus, with no window."""

import math

import pytest

from evarium.agents import Agent
from evarium.agents.testing import eventually
from evarium.client.viewer.inbox import NEARBY
from evarium.client.viewer.legs import Wish
from evarium.client.viewer.visit import Visit
from evarium.protocols import map as maps

ROOM = "room 0,0 10,0 10,8 0,8"


async def arrive(society):
    visit = Visit(Agent("ada", avatar="person"))
    await society.add(visit.agent)
    await eventually(lambda: not visit.trouble)
    return visit


@pytest.mark.parametrize("is_assisted", [True, False])
async def test_assistance_steers_round_a_pillar_that_otherwise_stops_the_walk(
    society, start_world, is_assisted
):
    await start_world(ROOM, "block 3,3.8 3.4,3.8 3.4,4.2 3,4.2", "start 1,4 facing 0")
    await society.start("renderer")
    visit = await arrive(society)
    body, moves = visit.agent.body, []
    visit.legs.is_assisted = is_assisted
    await anext(scanlines := body.scanlines())
    await scanlines.aclose()
    real_move = body.move

    async def recorded(*move):
        moves.append(await real_move(*move))
        return moves[-1]

    def has_walked():
        visit.legs.want(Wish(0, 0))
        return len(moves) >= 70

    body.move = recorded
    await eventually(has_walked)
    assert (body.pose.x > 4) == is_assisted
    assert any(move.collided for move in moves) != is_assisted


async def test_a_key_takes_over_from_a_walk_and_works_without_a_renderer(society, start_world):
    await start_world(ROOM, "start 5,4 facing 0")
    visit = await arrive(society)
    visit.start(visit.walk_to, (9, 4))
    await eventually(lambda: visit.agent.destination)

    def has_gone_back():
        visit.legs.want(Wish(0, math.pi))
        return visit.agent.body.pose.x < 4.5

    await eventually(has_gone_back)
    assert visit.legs.is_blind and visit.agent.destination is None


async def test_the_map_waits_for_a_mapper_and_grows_with_it(society, start_world):
    await start_world(ROOM, "wall 6,0 6,5", "start 1,2 facing 0")
    for kind in ("renderer", "directory"):
        await society.start(kind)
    visit = await arrive(society)
    await visit.chart.open()
    await visit.chart.plan((9, 1))
    assert visit.chart.refusal == "no mapper is running"

    mapper = await society.start("mapper")
    await visit.eyes.borrow("mapper")
    await eventually(lambda: visit.eyes.glimpse and len(visit.eyes.glimpse.remembered))
    for x, y in visit.eyes.glimpse.remembered:
        assert min(abs(x), abs(x - 6), abs(x - 10), abs(y), abs(y - 8)) < 0.02

    async def is_the_same_as_the_mappers():
        return visit.chart.map == await visit.agent.request("mapper", maps.GetMap())

    await eventually(lambda: visit.chart.map and visit.chart.map.finished)
    await eventually(is_the_same_as_the_mappers)
    await visit.chart.plan((9, 1))
    assert max(y for _, y in visit.chart.route.points) > 5
    await visit.chart.plan((50, 50))
    assert visit.chart.route is None and visit.chart.refusal
    await society.remove(mapper)
    await eventually(lambda: visit.chart.mapper is None)


async def test_a_line_that_does_not_arrive_is_kept_with_the_reason(society, start_world):
    await start_world(ROOM)
    visit = await arrive(society)
    await society.client("mute")
    assert not (await visit.meet("mute")).has("chat")
    assert (await visit.meet("world")).has("chat")
    assert "nobody" in (await visit.meet("nobody")).failure
    await visit.send("mute", "hello?")
    await society.stop_broker()
    await eventually(lambda: "broker has gone" in visit.trouble)
    await visit.send(NEARBY, "anyone?")
    [private], [aloud] = visit.inbox["mute"].lines, visit.inbox[NEARBY].lines
    assert (private.text, aloud.text) == ("hello?", "anyone?")
    assert "does not chat" in private.failure and "broker" in aloud.failure


async def test_go_walks_as_it_does_in_the_terminal(society, start_world):
    await start_world(ROOM)
    visit = await arrive(society)
    await visit.send(NEARBY, "/go Atlantis")
    assert "Atlantis" in visit.notice and not visit.inbox[NEARBY].lines
