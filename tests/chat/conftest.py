import asyncio

import pytest

from evarium.agents import Agent


@pytest.fixture
async def parrot(society):
    agent = Agent("parrot", about="Repeats things.")

    @agent.chat
    async def repeat(text, sender):
        if text.startswith("slowly"):
            await asyncio.sleep(0.3)
        return None if text == "hush" else f"{sender} said {text}"

    return await society.add(agent)


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "Ada")
