"""Runs a bot's instructions, and whole games."""

from evarium.sim_bridge.pacman.actions import act
from evarium.sim_bridge.pacman.chance import uniform
from evarium.sim_bridge.pacman.ghosts import give_orders
from evarium.sim_bridge.pacman.names import IS_TEST, Query
from evarium.sim_bridge.pacman.queries import ask
from evarium.sim_bridge.pacman.records import Maze, Records, State, lean_kernel
from evarium.sim_bridge.pacman.rules import REVERSAL_CHANCE, advance, begin


@lean_kernel
def decide(state: State, maze: Maze, code: Records) -> int:
    line = code[state.cursor]
    query = aim = left = 0
    while line.action == IS_TEST:
        # Tests in a row often ask the same.
        if line.left.query == Query.CONSTANT:
            left = line.left.constant
        elif line.left.query != query or line.left.aim != aim:
            left = ask(state, maze, line.left.query, line.left.aim)
        query, aim, right = line.left.query, line.left.aim, line.right.constant
        if line.right.query != Query.CONSTANT:
            right = ask(state, maze, line.right.query, line.right.aim)
        order = (left >= right) + (left > right)
        line = code[line.then if line.relation >> order & 1 else line.otherwise]
    state.cursor = line.then
    return act(state, maze, line.action)


@lean_kernel
def answer_all(state: State, maze: Maze, code: Records, answers: Records) -> None:
    """For each instruction, its left query's value or its action's move."""
    for index in range(len(code)):
        line = code[index]
        if line.action == IS_TEST:
            answers[index] = ask(state, maze, line.left.query, line.left.aim)
        else:
            answers[index] = act(state, maze, line.action)


@lean_kernel
def step(state: State, mazes: Records, move: int) -> None:
    give_orders(state, mazes[state.maze])
    advance(state, mazes, move, uniform(state) < REVERSAL_CHANCE)


@lean_kernel
def play_games(
    state: State, mazes: Records, code: Records, seeds: Records, outcomes: Records
) -> None:
    for game in range(len(seeds)):
        begin(state, mazes, seeds[game])
        while not state.over:
            step(state, mazes, decide(state, mazes[state.maze], code))
        outcome = outcomes[game]
        outcome.score, outcome.level, outcome.time = state.score, state.level, state.time
        outcome.ghosts_eaten, outcome.pills_eaten = state.ghosts_eaten, state.pills_eaten
        outcome.power_pills_eaten = state.power_pills_eaten
