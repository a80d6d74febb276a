"""An agent that chats and walks with pyzmq and msgpack alone, as docs/wire.md describes.

pip install pyzmq msgpack
python stroller.py [NAME]
"""

import base64
import contextlib
import math
import os
import random
import secrets
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgpack
import zmq
from zmq.utils import z85

Map = dict[str, Any]

ABOUT = "Strolls about. Say 'stop' or 'go'."
NOTHING = {"type": "object"}
ANY_REQUEST = {"request": NOTHING, "reply": NOTHING}
LINE = {
    "type": "object",
    "properties": {
        "text": {"type": "string", "maxLength": 4000},
        "id": {"type": "integer"},
        "reply_to": {"type": ["integer", "null"]},
        "hops": {"type": "integer"},
    },
    "required": ["text"],
}
VERBS = {
    "core": {"ping": ANY_REQUEST, "protocols": ANY_REQUEST, "describe": ANY_REQUEST},
    "chat": {"say": {"request": LINE, "reply": NOTHING}},
}
SPOKEN = [{"name": name, "version": 1} for name in VERBS]
ANSWERS: dict[str, Map] = {
    "core.ping": {},
    "core.protocols": {"protocols": SPOKEN, "about": ABOUT, "directory": "directory"},
    "core.describe": {
        "protocols": [{**one, "verbs": VERBS[str(one["name"])], "topics": {}} for one in SPOKEN]
    },
    "chat.say": {},
}


def unpack(frame: bytes) -> Any:
    """The broker does not read bodies, so one may be anything."""
    try:
        return msgpack.unpackb(frame)
    except ValueError:
        return None


def is_line(body: Map) -> bool:
    return (
        isinstance(body.get("text"), str)
        and len(body["text"]) <= 4000
        and type(body.get("id", 0)) is int
        and type(body.get("hops", 0)) is int
        and type(body.get("reply_to")) in (int, type(None))
    )


def find_broker() -> tuple[str, str, bytes]:
    """The endpoint, the name to take, and the invite's keys (none on this machine)."""
    file = os.environ.get("EVARIUM_BROKER_FILE")
    if invite := os.environ.get("EVARIUM_BROKER") or (file and Path(file).read_text()):
        address, name, keys = invite.strip().removeprefix("evarium://").split("/")
        return f"tcp://{address}", name, base64.b32decode(keys.upper() + "=")
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    if sys.platform == "darwin":
        state = Path.home() / "Library/Application Support"
    home = os.environ.get("EVARIUM_HOME") or Path(state, "evarium")
    return f"ipc://{home}/bus/socket", "stroller", b""


class Stroller:
    def __init__(self, endpoint: str, name: str, keys: bytes) -> None:
        self.endpoint, self.name, self.keys = endpoint, name, keys
        self.token = secrets.token_hex(16)
        self.last_id = 0
        self.waiting: dict[int, Callable[[Map], None]] = {}
        self.body: Map = {}
        self.strolling = True
        self.swerve = 0.0
        self.connect()

    def connect(self) -> None:
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 200
        if self.keys:
            self.socket.curve_serverkey, secret = self.keys[:32], self.keys[32:]
            self.socket.curve_secretkey = secret
            self.socket.curve_publickey = zmq.curve_public(z85.encode(secret))
        self.socket.connect(self.endpoint)
        self.heard_at = time.monotonic()
        self.say_hello()

    def run(self) -> None:
        while True:
            next_ping = time.monotonic() + 1
            while (left := next_ping - time.monotonic()) > 0 and self.socket.poll(left * 1000):
                header, body = map(unpack, self.socket.recv_multipart()[:2])
                self.heard_at = time.monotonic()
                self.receive(header, body)
            if time.monotonic() - self.heard_at > 4:
                self.socket.close(linger=0)
                self.connect()
            self.ask("broker", "core.ping", {})

    def send(self, header: Map, body: Map) -> None:
        without_defaults = {field: value for field, value in header.items() if value}
        self.socket.send_multipart([msgpack.packb(without_defaults), msgpack.packb(body)])

    def ask(self, to: str, verb: str, body: Map, then: Callable[[Map], None] | None = None) -> None:
        self.last_id = number = self.last_id + 1
        if then:
            self.waiting[number] = then
        self.send({"op": "request", "id": number, "to": to, "verb": verb, "version": 1}, body)

    def receive(self, header: Map, body: Any) -> None:
        number = header.get("id", 0)
        match header["op"]:
            case "request":
                self.answer(header, body)
            case "event" if header["topic"].startswith("bus.presence/"):
                for item in body:
                    if item["present"]:
                        self.greet(item["name"])
            case "reply" if number in self.waiting:
                self.waiting.pop(number)(body)
            case "error" if body["code"] == "not_joined":
                # A restart fails several requests at once, and one hello serves them all.
                if number > self.hello_id:
                    self.say_hello()
            case "error":
                self.waiting.pop(number, None)
                print(f"{self.name}: {body['message']}", file=sys.stderr)
                if number == self.hello_id:
                    sys.exit(1)

    def say_hello(self) -> None:
        self.waiting.clear()
        hello = {"name": self.name, "pid": os.getpid(), "token": self.token}
        self.ask("broker", "bus.hello", hello, self.joined)
        self.hello_id = self.last_id

    def joined(self, _: Map) -> None:
        print(f"{self.name} has joined.", flush=True)
        for name in ("directory", "world"):
            topic = f"bus.presence/{name}"
            self.ask("broker", "bus.subscribe", {"publisher": "broker", "topic": topic})

    def greet(self, name: str) -> None:
        if name == "directory":
            self.ask(name, "directory.register", {"protocols": SPOKEN, "about": ABOUT})
        else:
            self.ask(name, "world.enter", {}, self.entered)

    def answer(self, header: Map, body: Any) -> None:
        verb, op = header["verb"], "error"
        if verb not in ANSWERS or header.get("version", 0) not in (0, 1):
            answer = {"code": "unknown_verb", "message": "I speak core/1 and chat/1"}
        elif not isinstance(body, dict) or (verb == "chat.say" and not is_line(body)):
            answer = {"code": "malformed", "message": f"see `evarium describe {self.name}`"}
        else:
            op, answer = "reply", ANSWERS[verb]
        self.send({"op": op, "id": header.get("id")}, answer)
        if op == "reply" and verb == "chat.say":
            self.hear(header["from"], body)

    def hear(self, sender: str, line: Map) -> None:
        hops = line.get("hops", 0)
        if line.get("reply_to") is not None or hops >= 8:
            return
        order = line["text"].strip().lower()
        self.strolling = {"go": True, "stop": False}.get(order, self.strolling)
        text = "I am strolling. Say 'stop'." if self.strolling else "I am resting. Say 'go'."
        answer = {"text": text, "reply_to": line.get("id", 0), "hops": hops + 1}
        self.ask(sender, "chat.say", answer)

    def entered(self, body: Map) -> None:
        self.body = body
        self.step(body)

    def step(self, last: Map) -> None:
        """Walk straight on, and turn away after a bump. Each answer brings the next move."""
        if last.get("collided") and not self.swerve:
            self.swerve = random.uniform(math.pi / 2, 3 * math.pi / 2)
        turn = min(self.swerve, self.body["max_turn"])
        self.swerve -= turn
        stride = self.body["max_step"] / 2 if self.strolling and not turn else 0
        heading = last["pose"]["heading"]
        move = {"turn": turn, "dx": stride * math.cos(heading), "dy": stride * math.sin(heading)}
        self.ask("world", "world.move", move, self.step)


if __name__ == "__main__":
    endpoint, usual_name, keys = find_broker()
    stroller = Stroller(endpoint, sys.argv[1] if sys.argv[1:] else usual_name, keys)
    with contextlib.suppress(KeyboardInterrupt):
        stroller.run()
    stroller.ask("broker", "bus.goodbye", {})
    stroller.socket.context.destroy()
