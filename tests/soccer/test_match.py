"""Rules and invariants of the simulator that need no recording."""

import cmath
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from evarium.sim_bridge.soccer import geometry
from evarium.sim_bridge.soccer.interface import NARROW, Action, Call, read_message, write_message
from evarium.sim_bridge.soccer.match import BadMatch, Match, shirt
from evarium.sim_bridge.soccer.pitch import LANDMARKS, LEFT, RIGHT
from evarium.sim_bridge.soccer.sensors import sense
from support.soccer_traces import give, place, shirt_of


def situation(ball, mode=Call.PLAY_ON, side=-1, **players):
    match = Match(sizes=(0, 0))
    state = match.state
    state.rules.noise, state.mode, state.mode_side, state.time = 0.0, mode, side, 1
    standing = {name: [x, y, 0, 0, body] for name, (x, y, body) in players.items()}
    place(match, {"ball": [*ball, 0, 0][:4], "p": standing})
    return match


def play(match, steps=1, **commands):
    """Give the commands once, play some steps, and return all that the referee said."""
    calls = []
    for name, text in commands.items():
        give(match.commands[shirt_of(name)], text)
    for _ in range(steps):
        match.step()
        calls += match.calls
    return calls


def test_fast_trigonometry_agrees_with_the_library():
    for angle in np.random.default_rng(0).uniform(-450, 450, 500):
        exact = cmath.rect(1, math.radians(angle))
        assert abs(geometry.heading(angle) - exact) < 1e-11
        assert abs(geometry.wrap(geometry.bearing(exact * 7) - angle)) < 2e-6


def test_distances_are_blurred_as_the_server_does_it():
    rng, match = np.random.default_rng(0), situation((0, 0), l1=(0, 0, 0))
    viewer, senses = match.state.players[0], match.senses[0]

    def reading(distance, step):
        return round(math.exp(round(math.log(distance) / step) * step), 1)

    for _ in range(300):
        viewer.position, viewer.looked_at = complex(*rng.uniform((-57, -39), (57, 39))), -9
        distance = 0.05 + 100 * rng.random() ** 3
        match.state.ball.position = viewer.position + distance
        sense(match.state, match.senses)
        assert senses.ball.distance == pytest.approx(reading(distance, 0.1))
        for which, seen, _ in senses.landmarks[: senses.landmark_count].tolist():
            assert seen == pytest.approx(reading(abs(LANDMARKS[which] - viewer.position), 0.01))


def test_an_indirect_kick_straight_into_the_goal_is_a_goal_kick():
    for mode, verdict in ((Call.FREE_KICK, "goal_l_1"), (Call.INDIRECT_FREE_KICK, "goal_kick_r")):
        match = situation((40, 0), mode, LEFT, l1=(39.4, 0, 0))
        assert play(match, 10, l1="(kick 100 0)") == ["play_on", verdict]


def test_the_taker_may_follow_the_ball_once_another_has_touched_it():
    match = situation((0, 0), Call.FREE_KICK, LEFT, l1=(-0.6, 0, 0), l2=(0.3, 0.9, 0))
    match.state.rules.offside = False
    calls = play(match, l1="(kick 5 0)") + play(match, l1="(dash 30)", l2="(kick 1 0)")
    assert calls + play(match, l1="(kick 50 0)") == ["play_on"]
    assert match.state.players[0].kicked


def test_bumping_into_the_ball_after_a_restart_is_a_fault():
    match = situation((0, 0), Call.FREE_KICK, LEFT, l1=(-0.6, 0, 0))
    assert play(match, l1="(kick 1 0)") == ["play_on"]
    assert play(match, l1="(dash 100)") == ["free_kick_fault_l"]


@pytest.mark.parametrize(
    ("mode", "calls"), [(Call.FREE_KICK, ["play_on", "offside_l"]), (Call.KICK_IN, ["play_on"])]
)
def test_a_near_miss_is_offside_too_but_not_from_a_kick_in(mode, calls):
    match = situation((10, 0), mode, LEFT, l1=(9.4, 0, 0), l2=(25, 2, 0), r1=(50, 0, 0))
    assert play(match, 7, l1="(kick 100 0)") + play(match, l2="(kick 50 0)") == calls


def test_the_stronger_of_two_kicks_counts_as_the_last_touch():
    match = situation((0, 32), l1=(0, 31.4, 90), r1=(0.6, 32, 180))
    assert play(match, 5, l1="(kick 100 0)", r1="(kick 10 0)") == ["kick_in_r"]


def test_a_message_reaches_both_teams_within_fifty_metres():
    match = situation((0, 9), l1=(-30, 0, 0), l2=(0, 0, 90), l3=(21, 0, 0), r1=(-40, 0, 0))
    write_message(match.commands[0].say, "go (left)")
    match.step()
    near, far, opponent = (match.senses[shirt_of(name)] for name in ("l2", "l3", "r1"))
    assert read_message(near.from_mate.message) == "go (left)"
    assert (near.from_mate.number, near.from_mate.direction) == (1, 90)
    assert read_message(opponent.from_opponent.message) == "go (left)"
    assert read_message(far.from_mate.message) == ""
    write_message(match.commands[0].say, "eleven long")
    match.step()
    assert read_message(near.from_mate.message) == ""


def test_a_move_is_mirrored_for_the_right_team_and_ignored_in_play():
    match = Match()
    play(match, r5="(move -20 5)")
    assert match.state.players[shirt(RIGHT, 5)].position == 20 - 5j
    play(match, 20)
    play(match, r5="(move -30 0)")
    assert match.state.players[shirt(RIGHT, 5)].position == 20 - 5j


def test_wild_commands_break_nothing():
    rng, match = np.random.default_rng(3), Match(seed=3, cycles=400)
    oddities = [np.nan, np.inf, -np.inf, 1e300, -1e300, 0.0, *rng.uniform(-200, 200, 30)]
    while not match.over:
        for field in ("power", "direction", "x", "y", "neck"):
            match.commands[field] = rng.choice(oddities, 22)
        match.commands["action"] = rng.integers(-1, len(Action) + 1, 22)
        match.commands["width"] = rng.choice([0, NARROW, 7, -5], 22)
        match.commands["say"]["length"] = rng.integers(-3, 30, 22)
        match.step()
        places = match.state.players["position"]
        assert (abs(places.real) <= 57.5).all() and (abs(places.imag) <= 39).all()
    assert json.loads(json.dumps(match.frame(), allow_nan=False))["time"] == 400


@pytest.mark.parametrize("options", [{"cycles": 1}, {"sizes": (12, 11)}, {"sizes": (3, -1)}])
def test_impossible_matches_are_refused(options):
    with pytest.raises(BadMatch):
        Match(**options)


@pytest.mark.timeout(900)
def test_kernels_stay_within_their_arrays():
    here = Path(__file__).parent
    chosen = "wild_commands or random_programs or every_size or keepaway_turns or garbled"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", chosen, "--timeout=850", str(here)],
        env={**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout[-3000:]
