"""The engine's state as bytes. It is msgpack, never a pickle, so any later release can read it."""

from typing import Any

import msgspec

from evarium.evolution.engine import State
from evarium.evolution.individual import Individual, Score
from evarium.evolution.representation import Representation


class Checkpoint(msgspec.Struct):
    generation: int
    genomes: Any  # the champion's, then the population's, as the representation dumps them
    scores: list[Score]
    losses: list[float]
    evaluations: int
    failures: int
    error: str | None
    record: float
    stalled: int
    cpu_seconds: float


_COUNTERS = ("generation", "evaluations", "failures", "error", "record", "stalled")


def encode(state: State, representation: Representation[Any], cpu_seconds: float) -> bytes:
    everyone = [state.champion, *state.population]
    checkpoint = Checkpoint(
        genomes=representation.dump([each.genome for each in everyone]),
        scores=[each.score for each in everyone],
        losses=[each.loss for each in everyone],
        cpu_seconds=cpu_seconds,
        **{name: getattr(state, name) for name in _COUNTERS},
    )
    return msgspec.msgpack.encode(checkpoint, enc_hook=lambda array: array.tolist())


def decode(data: bytes, representation: Representation[Any]) -> tuple[State, float]:
    saved = msgspec.msgpack.decode(data, type=Checkpoint)
    genomes = representation.load(saved.genomes)
    champion, *population = (
        Individual(genome, representation.size(genome), score, loss)
        for genome, score, loss in zip(genomes, saved.scores, saved.losses, strict=True)
    )
    counters = {name: getattr(saved, name) for name in _COUNTERS}
    return State(population=population, champion=champion, **counters), saved.cpu_seconds
