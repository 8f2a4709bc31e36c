"""A radio that loses, repeats, delays and so reorders messages, with links that can fail."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from pooling_swarm.engine.network.clock import Clock
from pooling_swarm.protocol import Message
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.wire.routes import addressees
from pooling_swarm.scenario.sections import Faults

#: The messages that wait for a paused peer. As in a socket's buffer, later ones are lost.
LONGEST_QUEUE = 100

Payload = Message | str | bytes


class Radio:
    def __init__(self, faults: Faults, clock: Clock, draws: random.Random) -> None:
        self.faults = faults
        #: Who is on the air, by address, and who of them hears each kind of message.
        self.peers: dict[str, Peer] = {}
        self._listeners: defaultdict[type, dict[str, Peer]] = defaultdict(dict)
        #: While this is not empty, these peers and the rest cannot hear each other.
        self.island: set[str] = set()
        #: For a sender and a receiver, how many faults now block that direction.
        self.blocked: Counter[tuple[str, str]] = Counter()
        #: The share that a receiver loses, where that is more than `message_loss`.
        self.deafness: dict[str, float] = {}
        #: For each paused peer, what it will do on resuming.
        self.backlogs: dict[str, list[Callable[[], object]]] = {}
        #: Whether messages travel as text or as packets, and so are checked as between processes.
        self.as_text = False
        self.as_packets = False
        #: Told of each message that goes on the air.
        self.on_send: Callable[[Peer, Message], object] = lambda sender, message: None
        #: The addresses that a sender's messages reach when all is well, or None if that is all.
        self.reached_by: Callable[[str], Iterable[str] | None] = lambda sender: None
        self._clock, self._draw = clock, draws.random

    def switch_on(self, address: str, peer: Peer) -> None:
        self.peers[address] = peer
        for kind in peer.hears:
            self._listeners[kind][address] = peer

    def switch_off(self, address: str) -> None:
        for kind in self.peers.pop(address).hears:
            del self._listeners[kind][address]

    def send(self, sender: str, messages: Iterable[Message]) -> None:
        faults, draw = self.faults, self._draw
        for message in messages:
            payload: Payload = message
            if peer := self.peers.get(sender):
                self.on_send(peer, message)
                if self.as_packets:
                    payload = peer.pack(message)
                elif self.as_text:
                    payload = peer.encode(message)
            for address in self._audience(sender, message):
                loss = max(faults.message_loss, self.deafness.get(address, 0.0))
                for _ in range(1 + (draw() < faults.message_duplication)):
                    if draw() >= loss:
                        arrival = partial(self.deliver, address, payload)
                        self._clock.after(draw() * faults.message_delay, arrival)

    def deliver(self, address: str, payload: Payload) -> None:
        backlog = self.backlogs.get(address)
        if backlog is None and (peer := self.peers.get(address)):
            self.send(address, peer.receive(payload, self._clock.now))
        elif backlog is not None and len(backlog) < LONGEST_QUEUE:
            backlog.append(partial(self.deliver, address, payload))

    def _audience(self, sender: str, message: Message) -> list[str]:
        listeners, reached = self._listeners[type(message)], self.reached_by(sender)
        names, stranded = addressees(message), sender in self.island
        return [
            address
            for address in (listeners if reached is None else filter(listeners.get, reached))
            if (names is None or getattr(listeners[address], 'name', None) in names)
            and address != sender
            and (address in self.island) == stranded
            and (sender, address) not in self.blocked
        ]
