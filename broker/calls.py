"""Requests that await their answer.

Each is forwarded under a ticket of the broker's own. So an answer can come only from the agent that
was asked, and never reaches a later holder of the asker's name.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from evarium.broker.peer import Peer

MOST_UNANSWERED = 256  # from one agent to another: a flood delays the rest by no more than this
_STALE_SECONDS = 30.0


class Call(NamedTuple):
    asker: Peer
    id: int
    asked: Peer
    since: float


class Calls:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        # An agent may yet answer tickets of the broker that ran before this one.
        self._tickets = itertools.count(random.randrange(1, 2**31))
        self._calls: dict[int, Call] = {}
        # Tickets, oldest first, by asker and then by the asked.
        self._open: defaultdict[Peer, dict[Peer, dict[int, None]]] = defaultdict(dict)
        self._askers: defaultdict[Peer, set[Peer]] = defaultdict(set)

    def open(self, asker: Peer, request_id: int, asked: Peer) -> int | None:
        """A ticket, or None if `asked` already owes `asker` too many answers."""
        now = self._clock()
        tickets = self._open[asker].get(asked)
        if tickets is None:
            tickets = self._open[asker][asked] = {}
            self._askers[asked].add(asker)
        elif len(tickets) >= MOST_UNANSWERED:
            oldest = next(iter(tickets))
            if now - self._calls[oldest].since < _STALE_SECONDS:
                return None
            self.close(oldest, asked)
        ticket = next(self._tickets)
        tickets[ticket] = None
        self._calls[ticket] = Call(asker, request_id, asked, now)
        return ticket

    def close(self, ticket: int, asked: Peer) -> Call | None:
        call = self._calls.get(ticket)
        if call is None or call.asked is not asked:
            return None
        del self._calls[ticket], self._open[call.asker][asked][ticket]
        return call

    def forget(self, peer: Peer) -> list[Call]:
        """Drop every call from or to `peer`, and return those that it left unanswered."""
        for asked, tickets in self._open.pop(peer, {}).items():
            self._askers[asked].discard(peer)
            for ticket in tickets:
                del self._calls[ticket]
        return [
            self._calls.pop(ticket)
            for asker in self._askers.pop(peer, ())
            for ticket in self._open[asker].pop(peer)
        ]
