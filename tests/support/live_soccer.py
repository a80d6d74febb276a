"""Small players and a way to ask for matches, for the tests of the stadium."""

from evarium.agents import Agent
from evarium.agents.testing import PATIENCE, eventually
from evarium.protocols.soccer import Command, GetStatus, Team, Think


class Recorder(Agent):
    """Knows only `think`. It keeps what it is told, and answers with `await act(told)`."""

    def __init__(self, name, act=None, **options):
        super().__init__(name, register=False, **options)
        self.told = []

        @self.on(Think)
        async def think(told):
            self.told.append(told)
            return await act(told) if act else Command("turn", direction=1.0)


def team_of(*agents, name=""):
    return Team(name, shirts=[(number, each.name) for number, each in enumerate(agents, 1)])


async def ask_stadium(client, request):
    return await client.request("stadium", request, timeout=PATIENCE)


async def until(client, match, condition):
    """The match's report once it meets `condition`, which it must do before it ends."""

    async def report_if_so():
        report = await ask_stadium(client, GetStatus(match.id, 0.05))
        assert condition(report) or not report.has_ended, report
        return condition(report) and report

    return await eventually(report_if_so, timeout=280)  # the players may be compiling


async def play(client, order):
    return await until(client, await ask_stadium(client, order), lambda match: match.has_ended)
