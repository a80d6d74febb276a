"""How a bot spells its actions, queries and relations."""

from evarium.sim_bridge.pacman.bots.tree import EQUAL, GREATER, LESS, Operand
from evarium.sim_bridge.pacman.names import Action, Query

BASELINES = {
    "RandomPacMan": Action.RANDOM,
    "RandomNonRevPacMan": Action.RANDOM_FORWARD,
    "NearestPillPacMan": Action.TO_FOOD,
    "StarterPacMan": Action.STARTER,
}

ACTIONS = {
    "moveUp": Action.UP,
    "moveDown": Action.DOWN,
    "moveLeft": Action.LEFT,
    "moveRight": Action.RIGHT,
    "keepGoing": Action.KEEP_GOING,
    "getDirectionTowardsClosestPill": Action.TO_PILL,
    "getDirectionAwayFromClosestNonEdibleGhost": Action.FROM_THREAT,
    "getDirectionTowardsClosestEdibleGhost": Action.TO_EDIBLE,
    "getDirectionTowardsClosestPowerPill": Action.TO_POWER_PILL,
    "getSafestDirection": Action.SAFEST,
    "escapeHL": Action.ESCAPE,
    "attackHL": Action.ATTACK,
    "seekFoodHL": Action.SEEK_FOOD,
    **BASELINES,
}

ADVISERS = {
    name: action
    for name, action in ACTIONS.items()
    if action > Action.KEEP_GOING and action not in (Action.RANDOM, Action.RANDOM_FORWARD)
}

_PLAIN = {"": Action.KEEP_GOING}
_COMPASS = {"Up": Action.UP, "Down": Action.DOWN, "Left": Action.LEFT, "Right": Action.RIGHT}
_TARGETS = {
    "TowardsClosestPill": Action.TO_PILL,
    "TowardsClosestPowerPill": Action.TO_POWER_PILL,
    "TowardsClosestEdibleGhost": Action.TO_EDIBLE,
}

QUERIES = {
    stem + suffix: Operand(query, aim)
    for stem, query, suffixes in [
        ("getDistanceToClosestNonEdibleGhost", Query.THREAT, _PLAIN | _COMPASS),
        ("getDistanceToClosestEdibleGhost", Query.EDIBLE, _PLAIN | _COMPASS),
        ("getNumberOfActivePowerPills", Query.POWER_PILLS_LEFT, _PLAIN),
        ("getDistToClosestPill", Query.PILL, _PLAIN | _COMPASS),
        ("getDistToClosestPowerPill", Query.POWER_PILL, _PLAIN | _COMPASS),
        ("getClosestJunctionExitsNumber", Query.JUNCTION_EXITS, _COMPASS),
        ("getDistanceToClosestJunction", Query.JUNCTION, _COMPASS),
        ("getClosestNonEdibleGhostDistanceToClosestJunction", Query.THREAT_TO_JUNCTION, _COMPASS),
        ("getClosestEdibleGhostDistanceToClosestJunction", Query.EDIBLE_TO_JUNCTION, _COMPASS),
        ("getGeometricMeanDistanceToNonEdibleGhosts", Query.MEAN_THREAT, _PLAIN),
        ("getGeometricMeanDistanceToEdibleGhosts", Query.MEAN_EDIBLE, _PLAIN),
        ("getPathDistanceToClosestNonEdibleGhost", Query.THREAT_BY_PATH, _PLAIN),
        ("getEdibleTimeLeft", Query.EDIBLE_TIME, _PLAIN),
        ("getNumberOfGhostsInLair", Query.GHOSTS_IN_LAIR, _PLAIN),
        ("getJunctionLead", Query.JUNCTION_LEAD, _COMPASS | _TARGETS),
        ("getSafety", Query.SAFETY, _COMPASS | _TARGETS),
    ]
    for suffix, aim in suffixes.items()
}

RELATIONS = {
    "==": EQUAL,
    "!=": LESS + GREATER,
    "<": LESS,
    ">": GREATER,
    "<=": LESS + EQUAL,
    ">=": GREATER + EQUAL,
}
# How the original's mapper spells them.
RELATION_WORDS = dict(zip(["EQ", "NE", "LT", "GT", "LE", "GE"], RELATIONS.values(), strict=True))
