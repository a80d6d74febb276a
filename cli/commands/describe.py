from collections.abc import Iterator
from typing import Any

from evarium.cli.bus import BrokerOption, NameArgument, on_bus
from evarium.cli.output import JsonOption, print_json, print_text
from evarium.protocols import core
from evarium.protocols.text import one_line


def command(name: NameArgument, broker: BrokerOption = None, json: JsonOption = False) -> None:
    """Show an agent's verbs and topics; with --json, their JSON Schemas."""
    description = on_bus(broker, lambda agent: agent.request(name, core.Describe()))
    if json:
        print_json(description)
    else:
        print_text("\n\n".join("\n".join(_lines(each)) for each in description.protocols))


def _lines(protocol: core.ProtocolSchema) -> Iterator[str]:
    yield one_line(f"{protocol.name}/{protocol.version} {protocol.about}")
    for name, verb in protocol.verbs.items():
        yield "  " + one_line(
            f"{protocol.name}.{name} {_shape(verb.request)} -> {_shape(verb.reply)}"
        )
        yield from _remark(verb.about)
    for name, topic in protocol.topics.items():
        kind = "stream" if topic.stream else "topic"
        yield "  " + one_line(f"{kind} {protocol.name}.{name} {_shape(topic.item)}")
        yield from _remark(topic.about)


def _remark(about: str) -> list[str]:
    return [f"      {one_line(about)}"] if about else []


def _shape(schema: Any, depth: int = 0) -> str:
    """A schema in short, such as `{city: string, days?: integer}`."""
    match schema:
        case _ if depth > 4:
            return "..."
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"title": "ArrayReference"}:
            return "array"
        case {"properties": dict(fields)}:
            required = schema.get("required") or ()
            shapes = (
                f"{name}{'' if name in required else '?'}: {_shape(field, depth + 1)}"
                for name, field in fields.items()
            )
            return "{" + ", ".join(shapes) + "}"
        case {"anyOf": list(choices)}:
            return " | ".join(_shape(choice, depth + 1) for choice in choices)
        case {"enum": list(values)}:
            return " | ".join(map(repr, values))
        case {"prefixItems": list(items)}:
            return "[" + ", ".join(_shape(item, depth + 1) for item in items) + "]"
        case {"items": item}:
            return f"[{_shape(item, depth + 1)}, ...]"
        case {"type": kind}:
            return str(kind)
    return "any"
