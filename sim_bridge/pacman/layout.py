"""A maze as its file gives it: nodes one step apart, their neighbours, and what lies on them."""

from dataclasses import dataclass

from evarium.sim_bridge.pacman.names import NOBODY, OPPOSITE, PacmanError

MOST_NODES = 2000
MOST_JUNCTIONS = 128
MOST_PILLS = 512
MOST_POWER_PILLS = 4
FARTHEST = 1000  # the greatest x or y


@dataclass(frozen=True)
class Layout:
    """Kernels index by these numbers unchecked, so no unsound layout can be made."""

    name: str
    points: list[tuple[int, int]]
    neighbours: list[list[int]]  # of each node, by move
    pills: list[int]  # nodes, by pill number
    power_pills: list[int]
    start: int
    ghost_start: int
    lair: int

    def __post_init__(self) -> None:
        self._check_counts()
        self._check_edges()
        self._check_connected()

    def exits(self, node: int) -> list[int]:
        return [move for move, other in enumerate(self.neighbours[node]) if other != NOBODY]

    @property
    def junctions(self) -> list[int]:
        return [node for node in range(len(self.points)) if len(self.exits(node)) > 2]

    def _check_counts(self) -> None:
        for count, most, what in [
            (len(self.points), MOST_NODES, "nodes (four to a tile)"),
            (len(self.pills), MOST_PILLS, "pills"),
            (len(self.power_pills), MOST_POWER_PILLS, "power pills"),
            (len(self.junctions), MOST_JUNCTIONS, "junctions"),
        ]:
            if not 1 <= count <= most:
                raise PacmanError(f"a maze has 1 to {most:,} {what}, and this has {count:,}")
        if not all(0 <= value <= FARTHEST for point in self.points for value in point):
            raise PacmanError(f"x and y run from 0 to {FARTHEST}")
        on_floor = [self.start, self.ghost_start, *self.pills, *self.power_pills]
        if not all(0 <= node < len(self.points) for node in [self.lair, *on_floor]):
            raise PacmanError("a start or the lair is on a node that does not exist")
        if self.lair in on_floor or self.exits(self.lair):
            raise PacmanError("the lair must be a node of its own, with no neighbours")

    def _check_edges(self) -> None:
        for node, around in enumerate(self.neighbours):
            if node != self.lair and len(self.exits(node)) < 2:
                raise PacmanError(f"node {node} is a dead end, where a ghost could not turn")
            for move in self.exits(node):
                other = around[move]
                exists = 0 <= other < len(self.points) and other != node
                if not exists or self.neighbours[other][OPPOSITE[move]] != node:
                    raise PacmanError(f"node {node} leads to {other}, which does not lead back")

    def _check_connected(self) -> None:
        reached, frontier = {self.start, self.lair, NOBODY}, [self.start]
        while frontier:
            found = set(self.neighbours[frontier.pop()]) - reached
            reached |= found
            frontier += found
        for node in range(len(self.points)):
            if node not in reached:
                raise CutOff(node)


class CutOff(PacmanError):
    def __init__(self, node: int) -> None:
        super().__init__(node)
        self.node = node

    def __str__(self) -> str:
        return f"node {self.node} cannot be reached from the start"
