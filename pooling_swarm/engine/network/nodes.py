"""Peers on a simulated radio: their timers, and the faults that can befall one of them."""

import random
from collections import Counter
from collections.abc import Callable

from pooling_swarm.engine.network.clock import Clock
from pooling_swarm.engine.network.radio import Radio
from pooling_swarm.protocol import Message
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.scenario.sections import Faults


class Network:
    def __init__(self, faults: Faults, draws: random.Random) -> None:
        self.clock = Clock()
        self.radio = Radio(faults, self.clock, draws)
        self.peers = self.radio.peers
        self._draws = draws

    @property
    def now(self) -> float:
        return self.clock.now

    def attach(self, address: str, peer: Peer) -> None:
        """Put a peer on the air, with timers that are out of step with everyone else's."""
        self.radio.switch_on(address, peer)
        self.radio.backlogs.pop(address, None)
        peer.on_start(self.now)
        self._repeat(address, peer, peer.on_heartbeat, peer.heartbeat)
        if peer.keeps_rounds:
            self._repeat(address, peer, peer.on_round, 1 / peer.scenario.live.round_rate)

    def crash(self, address: str) -> None:
        self.radio.switch_off(address)

    def pause(self, address: str, seconds: float) -> None:
        """Stop a peer as SIGSTOP would, unless it is stopped already."""
        backlogs = self.radio.backlogs
        if address in backlogs:
            return
        backlog = backlogs[address] = []

        def resume() -> None:
            if backlogs.get(address) is backlog:
                for event in backlogs.pop(address):
                    self.clock.after(0, event)

        self.clock.after(seconds, resume)

    def make_one_way(self, address: str, seconds: float, *, hears: bool) -> None:
        """Let a peer hear and not be heard, or the reverse."""
        links = Counter((address, other) if hears else (other, address) for other in self.peers)

        def mend() -> None:
            self.radio.blocked -= links

        self.radio.blocked += links
        self.clock.after(seconds, mend)

    def _repeat(
        self, address: str, peer: Peer, timer: Callable[[float], list[Message]], period: float
    ) -> None:
        def tick() -> None:
            if self.peers.get(address) is not peer:
                return
            if address in self.radio.backlogs:
                self.radio.backlogs[address].append(tick)
            else:
                self.radio.send(address, timer(self.now))
                self.clock.after(period, tick)

        self.clock.after(self._draws.random() * period, tick)
