from evarium.agents import Agent

agent = Agent("greeter", avatar="host")


@agent.chat
async def greet(text, sender):
    return f"Hello, {sender}! You said {text!r}."
