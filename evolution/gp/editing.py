"""Removes inactive code: children whose influence is at most a threshold."""

from collections.abc import Callable

from evarium.evolution.gp import influence
from evarium.evolution.gp.dag import Dag, Node, prefix
from evarium.evolution.gp.influence import Trace

_SELF_INVERSE = ("not", "negate", "invert")


class Editor:
    def __init__(self, dag: Dag, threshold: float) -> None:
        self._dag = dag
        self._threshold = threshold
        self._by_role = {
            (p.role, len(p.arguments), p.returns): p for p in dag.primitives.primitives
        }
        self._all_cases = (1 << dag.primitives.cases) - 1
        self._edited: dict[tuple[Node, int], Node] = {}  # by the test cases that reach the node

    def forget(self) -> None:
        self._edited.clear()

    def by_values(self, root: Node) -> Node:
        """For cached sets. A branch is judged only on the test cases that take it."""
        edited = self._edited
        stack = [(root, self._all_cases)]
        while stack:
            node, cases = key = stack[-1]
            if key in edited:
                stack.pop()
                continue
            below = self._children_reached(node, cases)
            if waiting := [child for child in below if child not in edited]:
                stack += waiting
            elif len(below) < len(node.children):
                edited[key] = edited[below[0]]
            else:
                rebuilt = self._dag.like(node, [edited[child] for child in below])
                edited[key] = self._reduced(rebuilt, cases)
        return edited[root, self._all_cases]

    def _children_reached(self, node: Node, cases: int) -> list[tuple[Node, int]]:
        if node.primitive.role != "if":
            return [(child, cases) for child in node.children]
        condition, yes, no = node.children
        _, of_yes, of_no = influence.of_if(condition.value, cases)
        if min(of_yes, of_no) <= self._threshold:
            return [(yes if of_yes > of_no else no, cases)]
        return [(condition, cases), (yes, cases & condition.value), (no, cases & ~condition.value)]

    def _reduced(self, node: Node, cases: int) -> Node:
        role = node.primitive.role
        if role in _SELF_INVERSE and node.children[0].primitive is node.primitive:
            return node.children[0].children[0]
        if role in ("and", "or"):
            return self._logic(node, cases)
        if role in ("add", "subtract"):
            return self._sum(node)
        if role in ("multiply", "divide"):
            return self._product(node)
        return node

    def _logic(self, node: Node, cases: int) -> Node:
        first, second = node.children
        measure = influence.of_and if node.primitive.role == "and" else influence.of_or
        of_first, of_second = measure(first.value, second.value, cases)
        if min(of_first, of_second) > self._threshold:
            return node
        return first if (of_first, -first.size) >= (of_second, -second.size) else second

    def _sum(self, node: Node) -> Node:
        first, second = node.children
        of_first, of_second = influence.of_sum(first.value, second.value)
        if of_second <= self._threshold:
            return first
        if of_first > self._threshold:
            return node
        return second if node.primitive.role == "add" else self._unary("negate", second) or node

    def _product(self, node: Node) -> Node:
        first, second = node.children
        of_first, of_second = influence.of_magnitudes(first.value, second.value)
        kept: Node | None
        if of_second <= self._threshold:
            idle, kept = second, first
        elif of_first <= self._threshold:
            dividing = node.primitive.role == "divide"
            idle, kept = first, self._unary("invert", second) if dividing else second
        else:
            return node
        if kept and (idle.value < 0).any():  # it may go only if it always flips the sign
            kept = None if (idle.value > 0).any() else self._unary("negate", kept)
        return kept or node

    def _unary(self, role: str, child: Node) -> Node | None:
        primitive = self._by_role.get((role, 1, child.primitive.returns))
        return self._reduced(self._dag.node(primitive, (child,)), 0) if primitive else None

    def by_trace(self, root: Node, run: Callable[[Node], Trace]) -> Node:
        """For programs that act: drop branches never taken, and steps that change nothing."""
        trace, nodes = run(root), list(prefix(root))
        acted = set(trace.actors)
        built: list[tuple[Node, range, bool]] = []  # a subtree, its indices, and whether it acted
        for index in reversed(range(len(nodes))):
            node = nodes[index]
            below = [built.pop() for _ in node.children]
            children = [child for child, _, _ in below]
            active = [ran for _, _, ran in below]
            if node.primitive.role == "sequence" and any(active):
                shares = influence.of_sequence(trace, [span for _, span, _ in below])
                edited = self._only(node, children, [share > self._threshold for share in shares])
            elif node.primitive.role == "branch":
                edited = self._only(node, children, active)
            else:
                edited = self._dag.like(node, children)
            built.append((edited, range(index, index + node.size), index in acted or any(active)))
        return built[0][0]

    def _only(self, node: Node, children: list[Node], active: list[bool]) -> Node:
        kept = [child for child, stays in zip(children, active, strict=True) if stays]
        if len(kept) == 1:
            return kept[0]
        shorter = self._by_role.get((node.primitive.role, len(kept), node.primitive.returns))
        return self._dag.node(shorter, tuple(kept)) if shorter else self._dag.like(node, children)
