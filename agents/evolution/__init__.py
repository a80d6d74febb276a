"""The evolution master: it starts, watches and resumes runs (docs/experiments.md).

Its own process only keeps the books. Child processes do whatever needs a problem's code.
"""

from pathlib import Path

from evarium.agents import Agent
from evarium.agents.evolution.chat import add_chat
from evarium.agents.evolution.inquiries import Inquiries
from evarium.agents.evolution.ledger import Ledger
from evarium.agents.evolution.master import Master
from evarium.agents.evolution.runner import Means
from evarium.agents.evolution.touchline import Touchline
from evarium.broker.home import home_folder
from evarium.evolution.errors import BadInput
from evarium.protocols import evolution as messages
from evarium.protocols.soccer import Match


def create(
    name: str,
    runs: Path | None = None,
    at_once: int = 2,
    workers: int | None = None,
    scheduler: str = "",
    guest_seconds: float = 3600.0,
) -> Agent:
    """Runs are kept in the folder `runs`, and those beyond `at_once` wait their turn.

    Each evaluates on `workers` local processes, or on the Dask cluster at `scheduler`. A guest's
    run is stopped after `guest_seconds`.
    """
    if at_once < 1 or (workers is not None and workers < 1):
        raise BadInput("at_once and workers must be 1 or more")
    agent = Agent(name, about="Evolves readable programs: starts, watches and resumes runs.")
    ledger = Ledger((runs or home_folder() / "runs" / name).expanduser().resolve())
    inquiries = Inquiries(agent, ledger)
    master = Master(agent, ledger, inquiries, Means(workers, scheduler), at_once, guest_seconds)
    agent.task(master.take_up)
    _serve_runs(agent, master, ledger)
    _serve_inquiries(agent, inquiries)
    touchline = Touchline(agent, ledger)
    _serve_soccer(agent, touchline)
    add_chat(agent, master, ledger, inquiries, touchline)
    return agent


def _serve_runs(agent: Agent, master: Master, ledger: Ledger) -> None:
    @agent.on(messages.Start)
    async def start(request: messages.Start, _sender: str, owner: str) -> messages.Run:
        return await master.start(request.problem, request.settings, owner, live=request.live)

    @agent.on(messages.Cancel)
    async def cancel(request: messages.Cancel, _sender: str, owner: str) -> messages.Run:
        return await master.cancel(request.run, owner)

    @agent.on(messages.Resume)
    async def resume(request: messages.Resume, _sender: str, owner: str) -> messages.Run:
        return await master.resume(request.run, request.generations, owner)

    @agent.on(messages.Delete)
    async def delete(request: messages.Delete, _sender: str, owner: str) -> None:
        await master.delete(request.run, owner)

    @agent.on(messages.ListRuns)
    async def list_runs() -> messages.Runs:
        return messages.Runs([entry.run for entry in reversed(ledger.entries())])

    @agent.on(messages.GetStatus)
    async def status(request: messages.GetStatus) -> messages.Run:
        return ledger[request.run].run

    @agent.on(messages.GetHistory)
    async def history(request: messages.GetHistory) -> messages.History:
        return await ledger[request.run].history(request.start)

    @agent.on(messages.GetSettings)
    async def settings(request: messages.GetSettings) -> messages.RunSettings:
        return await ledger[request.run].settings()

    @agent.on(messages.GetBest)
    async def best(request: messages.GetBest) -> messages.Best:
        return await ledger[request.run].best()


def _serve_inquiries(agent: Agent, inquiries: Inquiries) -> None:
    @agent.on(messages.GetProblems)
    async def problems() -> messages.Problems:
        return await inquiries.problems()

    @agent.on(messages.Export)
    async def export(request: messages.Export, _sender: str, owner: str) -> messages.Exported:
        return await inquiries.export(request, owner)

    @agent.on(messages.CheckSettings)
    async def check(
        request: messages.CheckSettings, _sender: str, owner: str
    ) -> messages.RunSettings:
        checked = await inquiries.check(request.problem, request.settings, owner)
        return messages.RunSettings(request.problem, checked.settings)

    @agent.on(messages.Parse)
    async def parse(request: messages.Parse, _sender: str, owner: str) -> messages.Parsed:
        return await inquiries.parse(request, owner)

    @agent.on(messages.Demonstrate)
    async def demonstrate(
        request: messages.Demonstrate, _sender: str, owner: str
    ) -> messages.Demonstration:
        return await inquiries.demonstrate(request, owner)


def _serve_soccer(agent: Agent, touchline: Touchline) -> None:
    @agent.on(messages.Coach)
    async def coach(request: messages.Coach, _sender: str, owner: str) -> messages.Coached:
        return await touchline.coach(request, owner)

    @agent.on(messages.Stage)
    async def stage(request: messages.Stage, _sender: str, owner: str) -> Match:
        return await touchline.stage(request, owner)
