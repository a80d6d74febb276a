"""Diversity by marking the DAG: how much of an individual the fitter ones do not already have."""

from evarium.evolution.gp.dag import Node
from evarium.evolution.individual import Individual


def unmarked_nodes(root: Node, marked: set[Node]) -> list[Node]:
    """Each as often as it occurs. All below a marked node are marked, so the walk stops there."""
    nodes = [] if root in marked else [root]
    for node in nodes:
        nodes += [child for child in node.children if child not in marked]
    return nodes


def prune(ranked: list[Individual], exponent: float) -> list[Individual]:
    """Keep those whose share of new nodes is at least (rank / population) ** exponent."""
    marked: set[Node] = set()
    kept = []
    for rank, individual in enumerate(ranked):
        new = unmarked_nodes(individual.genome, marked)
        if len(new) / individual.size >= (rank / len(ranked)) ** exponent:
            marked.update(new)
            kept.append(individual)
    return kept
