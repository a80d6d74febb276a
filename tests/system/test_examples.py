import re

from evarium.agents.testing import eventually
from support.reference import REPOSITORY

EXAMPLES = REPOSITORY / "examples"


async def test_the_greeter_chats_and_has_an_avatar_in_ten_lines(society):
    assert len((EXAMPLES / "greeter.py").read_text().splitlines()) <= 10
    society.spawn("agent", EXAMPLES / "greeter.py", "--name", "doorman")
    await society.start("world")
    await society.until_present("doorman")
    ada = await society.client("ada")
    assert await ada.ask("doorman", "hi") == "Hello, ada! You said 'hi'."

    async def looks():
        return [each["look"] for each in (await ada.call("world", "world.state"))["avatars"]]

    assert await eventually(looks) == ["host"]


async def test_the_reporter_finds_the_weather_whatever_the_order_of_starting(society):
    society.spawn("agent", EXAMPLES / "reporter.py")
    await society.until_present("reporter")
    society.spawn("agent", EXAMPLES / "weather.py", "--name", "station")
    await society.start("directory")

    async def reports_a_high():
        return re.fullmatch(r"Oslo: .* is -?[\d.]+\.", await society.ask("reporter", "Oslo"))

    await eventually(reports_a_high)
    assert await society.ask("reporter", "Atlantis") == "I know only Oslo, Lima"


def test_the_manual_quotes_the_examples_as_they_are():
    greeter, weather = ((EXAMPLES / name).read_text() for name in ("greeter.py", "weather.py"))
    assert greeter in (REPOSITORY / "README.md").read_text()
    assert weather.partition("import random\n\n")[2] in (REPOSITORY / "docs/agents.md").read_text()
