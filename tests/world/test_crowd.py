import math

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

from evarium.sim_bridge.world import (
    BUILT_IN,
    MAX_STEP,
    MAX_TURN,
    RADIUS,
    WorldError,
    load_world,
    reachable_floor,
)
from evarium.sim_bridge.world.crowd import IDLE_TICKS, Crowd
from evarium.sim_bridge.world.floor import wall_lines
from evarium.sim_bridge.world.world_file import parse_world

ROOM = "evarium world 1\nroom 0,0 10,0 10,10 0,10\n"
TWO_ROOMS = ROOM + "wall 5,0 5,4\nwall 5,6 5,10\ndoor 5,4 5,6 gate\nstart 2,5\n"


def crowd_in(text):
    return Crowd(parse_world(text, "test"))


def test_a_move_is_cut_to_the_speed_limits_without_counting_as_a_collision():
    crowd = crowd_in(ROOM)
    crowd.spawn("a", (5, 5, 0))
    assert not crowd.move("a", 3.0, 30, 40)
    assert crowd.pose("a") == pytest.approx((5 + 0.6 * MAX_STEP, 5 + 0.8 * MAX_STEP, MAX_TURN))


def test_a_wall_shortens_a_move_and_the_body_slides_along_it():
    crowd = crowd_in(ROOM)
    crowd.spawn("a", (9.77, 5, 0))
    assert crowd.move("a", 0, 0.06, 0.08)
    assert crowd.pose("a")[:2] == pytest.approx((10 - RADIUS, 5.08))
    assert not crowd.move("a", 0, 0, 0.1)
    assert crowd.collisions == {"a": 1}


def test_a_move_that_is_not_a_number_is_refused():
    crowd = crowd_in(ROOM)
    before = crowd.spawn("a")
    with pytest.raises(WorldError, match="finite"):
        crowd.move("a", 0, math.nan, 0)
    assert crowd.pose("a") == before


@pytest.mark.parametrize("name", BUILT_IN)
def test_jostling_avatars_never_enter_a_wall_or_each_other(name):
    world, random = load_world(name), np.random.default_rng(1)
    crowd, walls = Crowd(world), wall_lines(world)
    for number in range(30):
        crowd.spawn(str(number))
    for tick in range(300):
        crowd.advance()
        if tick % 40 == 0:
            steps = random.normal(size=(20, 2))
        for walker, (dx, dy) in enumerate(steps):  # the other ten stand idle, and are pushed
            crowd.move(str(walker), 0, dx, dy)
        assert pdist(crowd.poses[:, :2]).min() > 2 * RADIUS - 1e-6
        assert shapely.distance(walls, shapely.points(crowd.poses[:, :2])).min() > RADIUS - 1e-6
    assert sum(crowd.collisions.values()) > 500
    assert shapely.contains_xy(reachable_floor(world), *crowd.poses[:, :2].T).all()


@pytest.mark.parametrize("name", BUILT_IN)
def test_fifty_avatars_spawn_with_room_to_pass_between_them(name):
    world = load_world(name)
    crowd = Crowd(world)
    for number in range(50):
        crowd.spawn(str(number))
    assert pdist(crowd.poses[:, :2]).min() >= 5 * RADIUS
    assert shapely.contains_xy(reachable_floor(world), *crowd.poses[:, :2].T).all()


def test_a_full_world_says_so():
    crowd = crowd_in("evarium world 1\nroom 0,0 1,0 1,1 0,1")
    with pytest.raises(WorldError, match="no room for another avatar"):
        for number in range(10):
            crowd.spawn(str(number))


def ringed(rings):
    crowd = crowd_in(ROOM)
    crowd.spawn("walker", (5, 5, 0))
    for ring in range(1, rings + 1):
        for place in range(6 * ring):
            angle, distance = math.tau * place / (6 * ring), ring * 2.01 * RADIUS
            spot = (5 + distance * math.cos(angle), 5 + distance * math.sin(angle), 0)
            assert crowd.spawn(f"{ring}-{place}", spot) == pytest.approx(spot)
    return crowd


@pytest.mark.parametrize("rings", [1, 3])
@pytest.mark.parametrize("degrees", [0, 17, 30])
def test_rings_of_idle_avatars_trap_nobody(rings, degrees):
    crowd, angle = ringed(rings), math.radians(degrees)
    for _ in range(IDLE_TICKS + 60):
        crowd.advance()
        crowd.move("walker", 0, math.cos(angle), math.sin(angle))
    assert math.dist(crowd.pose("walker")[:2], (5, 5)) > 3


def test_an_avatar_that_is_busy_is_not_pushed():
    crowd = crowd_in(ROOM)
    crowd.spawn("walker", (4, 5, 0))
    crowd.spawn("spinner", (5, 5, 0))
    for _ in range(3 * IDLE_TICKS):
        crowd.advance()
        crowd.move("spinner", 0.1, 0, 0)
        crowd.move("walker", 0, 0.1, 0)
    assert crowd.pose("spinner")[:2] == (5, 5)
    assert crowd.pose("walker").x == pytest.approx(5 - 2 * RADIUS)


@pytest.mark.parametrize(
    ("spot", "cause"),
    [((7.5, 7.2), "inside a wall"), ((0.1, 5), "within 0.2 m"), ((-3, 5), "outside the world")],
)
def test_a_bad_spot_is_refused_with_its_cause(spot, cause):
    with pytest.raises(WorldError, match=cause):
        crowd_in(ROOM + "block 7,7 9,7 9,9").spawn("a", (*spot, 0))


def test_a_closed_door_stops_a_body_and_an_open_one_does_not():
    crowd = crowd_in(TWO_ROOMS)
    crowd.spawn("a", (4.5, 5, 0))
    crowd.set_door("gate", open=False)
    assert any([crowd.move("a", 0, 0.1, 0) for _ in range(10)])  # noqa: C419
    assert crowd.pose("a").x == pytest.approx(5 - RADIUS)
    crowd.set_door("gate", open=True)
    assert not any(crowd.move("a", 0, 0.1, 0) for _ in range(10))
    assert crowd.pose("a").x == pytest.approx(5.8)


def test_a_door_does_not_close_on_an_avatar():
    crowd = crowd_in(TWO_ROOMS)
    crowd.spawn("a", (4.9, 5, 0))
    with pytest.raises(WorldError, match="a is standing in the doorway"):
        crowd.set_door("gate", open=False)
    assert crowd.closed_doors == []
