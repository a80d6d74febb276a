"""Plans as typed trees: objects are terminals, actions take them, and `prog2` and `prog3` join."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from evarium.evolution.errors import BadInput
from evarium.evolution.gp.dag import Node
from evarium.evolution.gp.influence import Trace
from evarium.evolution.gp.primitives import Primitive, PrimitiveSet
from evarium.evolution.gp.trees import TreeProblem
from evarium.evolution.individual import Objective, Score
from evarium.evolution.problems.planning.briefcase import briefcase_task
from evarium.evolution.problems.planning.model import Grounder, Step, Task
from evarium.evolution.problems.planning.pddl import read_pddl
from evarium.evolution.settings import Settings, file_text

PLAN = "Plan"  # no clash with a PDDL type, which is read in lower case
MAX_KEPT_STEPS = 50_000


class PlanProblem(TreeProblem):
    """An action whose precondition fails is skipped, and a plan ends once all goals hold."""

    in_process = True
    shrinks = True
    objectives = (Objective("goals missed"),)

    def __init__(self, settings: Any, task: Task) -> None:
        super().__init__(settings)
        self._grounder = Grounder(task)
        usable = [a for a in task.actions if all(task.objects_of(t) for _, t in a.parameters)]
        if not usable:
            raise BadInput("the task has no action for which there are objects")
        self._actions = {action.name: action for action in usable}
        self._steps: dict[Node, Step] = {}
        primitives = [Primitive(f"prog{n}", PLAN, (PLAN,) * n, role="sequence") for n in (2, 3)]
        primitives += [Primitive(a.name, PLAN, tuple(t for _, t in a.parameters)) for a in usable]
        primitives += [Primitive(name, kind) for name, kind in task.objects.items()]
        self.primitives = PrimitiveSet(primitives, PLAN, task.subtypes)

    def _step(self, node: Node) -> Step:
        if len(self._steps) > MAX_KEPT_STEPS:
            self._steps.clear()
        objects = [child.primitive.name for child in node.children]
        step = self._steps[node] = self._grounder.step(self._actions[node.primitive.name], objects)
        return step

    def _execute(self, program: Node) -> list[tuple[int, Step, int]]:
        """The steps that are taken: each with its node's prefix index, and the state after it."""
        state, goals, known = self._grounder.initial, self._grounder.goals, self._steps
        taken = []
        index, stack = 0, [program]
        while stack:
            node = stack.pop()
            if node.primitive.role:
                stack += node.children[::-1]
                index += 1
                continue
            step = known.get(node) or self._step(node)
            if step.precondition.holds(state):
                if all(goal.holds(state) for goal in goals):
                    break
                state = step.after(state)
                taken.append((index, step, state))
            index += node.size
        return taken

    def _missed(self, state: int) -> list[float]:
        return [0.0 if goal.holds(state) else 1.0 for goal in self._grounder.goals]

    def evaluate(self, program: Node, seeds: Sequence[int]) -> Score:
        taken = self._execute(program)
        missed = self._missed(taken[-1][2] if taken else self._grounder.initial)
        return Score((float(sum(missed)),), not any(missed), missed)

    def trace(self, program: Node) -> Trace:
        taken = self._execute(program)
        states = [self._grounder.initial, *(state for _, _, state in taken)]
        return Trace([index for index, _, _ in taken], states, lambda a, b: (a ^ b).bit_count())

    def details(self, text: str) -> dict[str, Any]:
        return {"plan": [step.text for _, step, _ in self._execute(self.parse(text))]}

    def demonstrate(self, text: str, seed: int) -> Iterator[dict[str, Any]]:
        taken = self._execute(self.parse(text))
        yield {"kind": "plan", "goals": len(self._grounder.goals)}
        for number, (_, step, state) in enumerate(taken, 1):
            yield {"step": number, "action": step.text, "met": self._missed(state).count(0)}


class Briefcase(PlanProblem):
    """Plan how five briefcases carry five objects between five places."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, briefcase_task())


class PlanningSettings(Settings, frozen=True, kw_only=True):
    domain: Annotated[str, file_text("The PDDL domain.")]
    problem: Annotated[str, file_text("The PDDL problem.")]


class Planning(PlanProblem):
    """Find a plan for a PDDL domain and problem of your own."""

    Settings = PlanningSettings

    def __init__(self, settings: PlanningSettings) -> None:
        super().__init__(settings, read_pddl(settings.domain, settings.problem))
