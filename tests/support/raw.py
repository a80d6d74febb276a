"""A client that speaks the wire format by hand, and so can speak it wrongly."""

import msgpack
import zmq
import zmq.asyncio
from zmq.utils import z85

from evarium.broker.address import Invite, find_broker


class RawClient:
    def __init__(self, broker=None, **options):
        address = find_broker(broker)
        self.socket = zmq.asyncio.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.rcvtimeo = 60_000
        if isinstance(address, Invite):
            self.socket.curve_serverkey = z85.encode(address.broker_key)
            self.socket.curve_secretkey = z85.encode(address.secret_key)
            self.socket.curve_publickey = zmq.curve_public(z85.encode(address.secret_key))
        for option, value in options.items():
            setattr(self.socket, option, value)
        self.socket.connect(address.endpoint)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    async def send(self, header, body=None, *arrays):
        body = {} if body is None else body
        await self.socket.send_multipart([msgpack.packb(header), msgpack.packb(body), *arrays])

    async def receive(self):
        header, body, *_ = await self.socket.recv_multipart()
        return msgpack.unpackb(header), msgpack.unpackb(body)

    async def request(self, to, verb, body=None, **header):
        await self.send(
            {"op": "request", "id": 7, "to": to, "verb": verb, "version": 1} | header, body
        )
        while True:
            answer, body = await self.receive()
            if answer["op"] in ("reply", "error") and answer.get("id") == 7:
                return body

    async def hello(self, name, **fields):
        return await self.request("broker", "bus.hello", {"name": name, **fields})
