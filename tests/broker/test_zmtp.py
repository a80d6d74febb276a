"""Our own framing, held against libzmq's."""

import socket
from itertools import pairwise

import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

from evarium.broker.link import zmtp

sizes = st.sampled_from([0, 1, 255, 256, 257, 9_000])
frames = st.builds(lambda size, byte: bytes([byte]) * size, sizes, st.integers(0, 255))
messages = st.lists(st.lists(frames, min_size=1, max_size=3), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def router():
    with zmq.Context() as context, context.socket(zmq.ROUTER) as router:
        router.linger, router.rcvtimeo = 0, 30_000
        router.bind("tcp://127.0.0.1:*")
        yield router


def read_until(connection, decoder, is_enough):
    stream, decoded = b"", []
    while not is_enough(decoded):
        data = connection.recv(65_536)
        assert data, "libzmq hung up"
        stream += data
        decoded += decoder.feed(data)
    return stream, decoded


@settings(max_examples=60, derandomize=True, deadline=None)
@given(sent=messages, cuts=st.lists(st.integers(0, 700), max_size=30))
def test_libzmq_echoes_any_messages_and_they_are_read_however_they_are_cut(router, sent, cuts):
    port = int(router.last_endpoint.rpartition(b":")[2])
    decoder = zmtp.Decoder()
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        connection.sendall(zmtp.HANDSHAKE)
        welcome, _ = read_until(connection, decoder, lambda _: decoder.is_ready)
        connection.sendall(zmtp.encode(sent))
        for message in sent:
            route, *received = router.recv_multipart()
            assert received == message
            router.send_multipart([route, *received])
        echo, echoed = read_until(connection, decoder, lambda found: len(found) == len(sent))
    assert echoed == sent

    stream, again = welcome + echo, zmtp.Decoder()
    pieces = (stream[start:end] for start, end in pairwise([0, *sorted(cuts), len(stream)]))
    assert [message for piece in pieces for message in again.feed(piece)] == sent
