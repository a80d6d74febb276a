"""Uses the protocol of weather.py: it waits for an agent that speaks it, subscribes, and asks."""

from weather import WEATHER, GetWeather, Reading

from evarium.agents import Agent

agent = Agent("reporter")
highest = {}


@agent.task
async def follow():
    station = await agent.wait_for(WEATHER)
    async for reading in agent.subscribe(station, Reading):
        highest[reading.city] = max(reading.celsius, highest.get(reading.city, -273))


@agent.chat
async def report(city):
    reading = await agent.request(await agent.wait_for(WEATHER), GetWeather(city))
    return f"{city}: {reading.celsius} °C; the highest so far is {highest.get(city, 'unknown')}."
