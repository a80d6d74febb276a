"""Bots as text: decision trees and sequences. Reading one needs no numba."""

from dataclasses import dataclass
from functools import cached_property

from evarium.sim_bridge.pacman.bots.instructions import Instruction, compile_tree
from evarium.sim_bridge.pacman.bots.printing import show
from evarium.sim_bridge.pacman.bots.pruning import prune
from evarium.sim_bridge.pacman.bots.sequence import compile_sequence, is_sequence
from evarium.sim_bridge.pacman.bots.syntax import BotError, parse_sequence, parse_tree
from evarium.sim_bridge.pacman.bots.tree import Statement

__all__ = ["Bot", "BotError", "read_bot"]


@dataclass(frozen=True, eq=False, repr=False)
class Bot:
    program: Statement | str  # a tree, or the letters of a sequence

    @cached_property
    def text(self) -> str:
        return self.program if isinstance(self.program, str) else show(self.program)

    @cached_property
    def instructions(self) -> list[Instruction]:
        if isinstance(self.program, str):
            return compile_sequence(self.program)
        return compile_tree(self.program)

    def pruned(self, *, quirks: bool) -> "Bot":
        """The same player, without the branches that it can never take."""
        return self if isinstance(self.program, str) else Bot(prune(self.program, quirks=quirks))


def read_bot(text: str) -> Bot:
    return Bot(parse_sequence(text) if is_sequence(text) else parse_tree(text))
