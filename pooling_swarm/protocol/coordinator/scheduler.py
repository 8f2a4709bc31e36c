"""Forms a coordinator's pools, and knows which robots are still busy with one."""

from collections.abc import Iterable, Sequence

from pooling_swarm.protocol.coordinator.mirrors import Mirrors
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.pools import Wiring, groups_among, pool_of
from pooling_swarm.protocol.wire.messages import Opinion, Pool
from pooling_swarm.worlds.shared.streams import RULE, seeded_streams, uniform


class Scheduler:
    def __init__(self, owner: Peer, run: int) -> None:
        self._owner = owner
        self._streams = seeded_streams(owner.scenario.seed, run)
        self._wiring = Wiring(owner.scenario, run)

    def start(self) -> None:
        self.mirrors = Mirrors(self._owner)
        #: For each robot in a pool: the pools it had adopted before, and when to stop waiting.
        self.busy: dict[str, tuple[int, float]] = {}

    def hear(self, opinion: Opinion, now: float) -> None:
        """A robot that speaks without acknowledging has lost its pool. One that stays silent is
        left out, or its last opinion would be counted again and again."""
        busy = self.busy.get(opinion.robot)
        if busy and (opinion.pools > busy[0] or now > busy[1]):
            del self.busy[opinion.robot]

    def keep_only(self, robots: Iterable[str]) -> None:
        self.mirrors.tidy()
        self.busy = {name: self.busy[name] for name in robots if name in self.busy}

    def draw(self, reachable: Sequence[Opinion], round_: int) -> list[list[Opinion]]:
        """One round's groups, of whoever is free."""
        scenario = self._owner.scenario
        free = [each for each in reachable if each.robot not in self.busy]
        size = max(2, min(scenario.pools.pool_size, len(reachable)))
        return groups_among(scenario, free, size, self._streams, self._wiring.in_round(round_))

    def pool(self, members: Iterable[Opinion], now: float, wait_until: float) -> Pool:
        draw = uniform(self._streams, RULE)
        pool = pool_of(members, self._owner.epoch, draw, self._owner.scenario.pools.one_way)
        for quote in pool.adopters:
            self.busy[quote.robot] = quote.pools, wait_until
        return self.mirrors.fill(pool, now)
