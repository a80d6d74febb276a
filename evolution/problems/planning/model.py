"""A planning task, and how its actions change a state. A state is a bit set of true facts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

# ("fact", predicate, term...), ("=", term, term), ("not", f), ("and", f...), ("or", f...),
# ("forall", variables, f) or ("exists", variables, f). A term is an object or a variable.
Formula = tuple[Any, ...]
Variables = tuple[tuple[str, str], ...]  # each with its type
Binding = Mapping[str, str]
TRUE: Formula = ("and",)


class Effect(NamedTuple):
    fact: Formula
    value: bool
    when: Formula = TRUE
    forall: Variables = ()


class Action(NamedTuple):
    name: str
    parameters: Variables
    precondition: Formula
    effects: Sequence[Effect]


class Task(NamedTuple):
    objects: Mapping[str, str]  # to their types
    subtypes: Mapping[str, str]  # to their parents
    actions: Sequence[Action]
    initial: Sequence[Formula]
    goals: Sequence[Formula]

    def objects_of(self, kind: str) -> list[str]:
        def is_a(own: str | None) -> bool:
            return own == kind or (own is not None and is_a(self.subtypes.get(own)))

        return [name for name, own in self.objects.items() if is_a(own)]


class Condition(NamedTuple):
    true: int = 0
    false: int = 0
    choices: tuple[tuple["Condition", ...], ...] = ()  # of each, one must hold

    def holds(self, state: int) -> bool:
        true, false, choices = self
        if state & true != true or state & false:
            return False
        return not choices or all(any(c.holds(state) for c in choice) for choice in choices)


_NEVER = Condition(choices=((),))


class Step(NamedTuple):
    """An action with its objects filled in."""

    words: tuple[str, ...]  # the action, then the objects
    precondition: Condition
    effects: list[tuple[Condition, int, int]]  # when, facts added, facts deleted

    @property
    def text(self) -> str:
        return f"({' '.join(self.words)})"

    def after(self, state: int) -> int:
        added = deleted = 0
        for when, adds, deletes in self.effects:
            if when.holds(state):
                added |= adds
                deleted |= deletes
        return state & ~deleted | added


class Grounder:
    """Fills in variables on demand, so that a task's size does not matter until it is explored."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._bits: dict[tuple[str, ...], int] = {}
        self.initial = sum({self._bit(fact, {}) for fact in task.initial})
        self.goals = [self._condition(goal, {}, True) for goal in task.goals]

    def step(self, action: Action, objects: Sequence[str]) -> Step:
        binding = {name: each for (name, _), each in zip(action.parameters, objects, strict=True)}
        changes: dict[Condition, list[int]] = {}
        for effect in action.effects:
            for inner in self._bindings(effect.forall, binding):
                change = changes.setdefault(self._condition(effect.when, inner, True), [0, 0])
                change[not effect.value] |= self._bit(effect.fact, inner)
        return Step(
            (action.name, *objects),
            self._condition(action.precondition, binding, True),
            [(when, adds, deletes) for when, (adds, deletes) in changes.items()],
        )

    def _bit(self, fact: Formula, binding: Binding) -> int:
        key = (fact[1], *(binding.get(term, term) for term in fact[2:]))
        return 1 << self._bits.setdefault(key, len(self._bits))

    def _bindings(self, variables: Variables, outer: Binding) -> Iterator[Binding]:
        names = [name for name, _ in variables]
        for objects in product(*(self._task.objects_of(kind) for _, kind in variables)):
            yield {**outer, **dict(zip(names, objects, strict=True))}

    def _condition(self, formula: Formula, binding: Binding, wanted: bool) -> Condition:
        """That the formula is true or, if not `wanted`, false."""
        operator, *rest = formula
        if operator == "fact":
            bit = self._bit(formula, binding)
            return Condition(true=bit) if wanted else Condition(false=bit)
        if operator == "=":
            first, second = (binding.get(term, term) for term in rest)
            return Condition() if (first == second) == wanted else _NEVER
        if operator == "not":
            return self._condition(rest[0], binding, not wanted)
        if operator in ("and", "or"):
            parts = [self._condition(part, binding, wanted) for part in rest]
        else:
            parts = [self._condition(rest[1], b, wanted) for b in self._bindings(rest[0], binding)]
        if (operator in ("and", "forall")) != wanted:
            return Condition(choices=(tuple(parts),))
        true = false = 0
        for part in parts:
            true, false = true | part.true, false | part.false
        return Condition(true, false, tuple(choice for part in parts for choice in part.choices))
