"""A character for a small game of your own, which keeps its state from turn to turn.

evarium evolve examples/dungeon.py --out runs/hero
evarium export runs/hero --out hero.py
python examples/dungeon.py hero.py
"""

import random
import runpy
import sys

from evarium.evolution import if_else

TURNS = 60


class Dungeon:
    """Find gold, and come out alive. Exploring wakes monsters, and resting takes food."""

    def begin(self, seed):
        self.dice = random.Random(seed)
        self.turn, self.gold, self.health, self.food, self.monster = 0, 0, 10, 2, 0

    def play(self, character, seed):
        self.begin(seed)
        while self.turn < TURNS and self.health > 0:
            character()
            self.health -= 2 if self.monster else 0
            self.turn += 1
        return self.gold + (20 if self.health > 0 else 0)

    # What the character can sense,

    def monster_here(self) -> bool:
        return self.monster > 0

    def wounded(self) -> bool:
        return self.health <= 6

    def has_food(self) -> bool:
        return self.food > 0

    # and what it can do.

    def explore(self) -> None:
        if not self.monster:
            self.gold += 1
            self.monster = self.dice.choice([0, 0, 1, 2, 3])

    def fight(self) -> None:
        self.gold += 5 if self.monster == 1 else 0
        self.monster = max(0, self.monster - 1)

    def flee(self) -> None:
        self.monster = 0

    def forage(self) -> None:
        self.food += 1

    def rest(self) -> None:
        if self.food and not self.monster:
            self.food, self.health = self.food - 1, min(10, self.health + 5)


game = Dungeon()

primitives = [game.monster_here, game.wounded, game.has_food, if_else(None)]
primitives += [game.explore, game.fight, game.flee, game.forage, game.rest]
output = None
objectives = {"gold": "max"}
settings = {"population": 100, "generations": 15, "trials": 3}


def fitness(program, seed):
    return game.play(program, seed)


if __name__ == "__main__":
    hero = runpy.run_path(sys.argv[1])["program"]
    scores = [game.play(lambda: hero(game), seed) for seed in range(100)]
    print(f"mean gold in 100 games: {sum(scores) / len(scores):.1f}")
