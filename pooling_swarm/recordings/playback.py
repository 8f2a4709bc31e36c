"""Real robots and a real coordinator on a simulated radio, told what the detectors said."""

import math
import random
from collections import Counter, deque
from collections.abc import Callable, Iterable
from itertools import count, islice

from pooling_swarm.engine.network.nodes import Network
from pooling_swarm.engine.network.swarm import COORDINATOR
from pooling_swarm.evidence.frames import interval_from
from pooling_swarm.maths.evidence import log_likelihood
from pooling_swarm.protocol import Coordinator, Message, robot_for
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.robot.belief import Observed
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.recordings.recording import Entry, Recording
from pooling_swarm.recordings.thinning import Thinning
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE, favourite, quorum
from pooling_swarm.scenario import Scenario

#: A clock that was set during the recording would otherwise leave years to be played.
#: It is played for this long, after the `max_age` at which a decision ends.
LONGEST_SILENCE = 300.0
_LONGEST_MAX_AGE = 3600.0

_SECONDS_BETWEEN_LOOKS = 0.1
_ROUNDS_TO_SETTLE = 20
_OF_A_LEASE = 0.4


def longest_silence(scenario: Scenario) -> float:
    return LONGEST_SILENCE + min(scenario.consensus.max_age, _LONGEST_MAX_AGE)


class Playback(Network):
    """A swarm that is up and connected when the recording begins."""

    def __init__(self, scenario: Scenario, recording: Recording, thinning: Thinning) -> None:
        super().__init__(scenario.faults, random.Random(scenario.seed))
        self._scenario, self._thinning, self._held = scenario, thinning, NO_VOTE
        self._interval = scenario.updating.evidence_interval
        self._averages = rule_of(scenario).READS_RECORDS
        self._named = {
            name: Observed(log_likelihood(len(scenario.names), h, scenario.updating.alpha), '')
            for h, name in enumerate(scenario.names if self._averages else ())
        }
        self._settling = _ROUNDS_TO_SETTLE / scenario.live.round_rate
        self.radio.as_packets = scenario.radio.link != 'dds'
        spare = (each for n in count() if (each := f'/robot_{n}') not in recording.robots)
        # A table may call a robot anything.
        self.addresses = {n: n if is_robot_name(n) else next(spare) for n in recording.robots}
        names = [*self.addresses.values(), *islice(spare, scenario.robots - len(recording.robots))]
        self.robots = {each: robot_for(each, scenario, boot=self._boot()) for each in names}
        for each, robot in self.robots.items():
            self.attach(each, robot)
        if scenario.pools.pooling == 'coordinator':
            coordinator = Coordinator(scenario, boot=self._boot())
            self.attach(COORDINATOR, coordinator)
            while not coordinator.leading:
                self.clock.advance(coordinator.heartbeat)
        #: The swarm's clock, less the recording's.
        self._offset = self.now
        #: When each robot's `evidence_interval` last began, on the swarm's clock.
        self._began = dict.fromkeys(names, -math.inf)
        #: Each robot's decision and belief at the last look, and the votes that they came to.
        self._seen: list[tuple[int, tuple[float, ...]]] = []
        self._votes: list[int] = []
        self.thinned_seconds = 0.0
        #: Told the recording's time and the swarm's decision, whenever that changes.
        self.on_change: Callable[[float, int], None] = lambda time, decision: None
        #: Told the recording's time, ten times in each second that is played.
        self.on_look: Callable[[float], None] = lambda time: None

    @property
    def time(self) -> float:
        """The recording's."""
        return round(self.now - self._offset, 2)

    def play(
        self, entries: Iterable[Entry], moments: Iterable[float], patience: float
    ) -> list[int]:
        """The decision once what came by each of the `moments` has settled, or before anything
        later comes. A silence is played for at most `patience`."""
        due, decisions = deque(moments), []
        self._look()
        for time, robot, call in entries:
            while due and due[0] < time:
                self._wait(min(due.popleft() + self._settling, time), patience)
                decisions.append(self._held)
            self._wait(time, patience)
            self._tell(self.addresses[robot], call)
        self.clock.advance(self._settling)
        return decisions + [self._held] * len(due)

    def _tell(self, name: str, call: Call) -> None:
        """Most of a fast detector's frames come within an interval, and are spared the checks."""
        robot, (method, given), now = self.robots[name], call, self.clock.now
        began = interval_from(self._began[name], now, self._interval)
        if began is None and method != 'on_measurement':
            if not self._averages:
                return
            if method == 'on_evidence' and given in self._named:
                robot.agent.blend(self._named[given])
                return
        counted = robot.observations
        self.radio.send(name, getattr(robot, method)(given, now))
        if began is not None and method != 'on_measurement' and robot.observations > counted:
            self._began[name] = began

    def _wait(self, time: float, patience: float) -> None:
        if (wait := time + self._offset - self.clock.now) > patience:
            self.clock.advance(patience)
            self._offset = self.now - time
        elif wait > 0:
            self.clock.advance(wait)

    def _repeat(
        self, address: str, peer: Peer, timer: Callable[[float], list[Message]], period: float
    ) -> None:
        """While all is quiet, no timer fires more often than the heartbeat. Records lose nothing by
        waiting, so where they are all that counts it is enough to keep the leases."""
        rest = peer.times.lease * _OF_A_LEASE if self._averages else peer.heartbeat
        ticks, stride = count(), max(round(rest / period), 1)

        def thinned(now: float) -> list[Message]:
            return [] if self._thinning.is_quiet and next(ticks) % stride else timer(now)

        super()._repeat(address, peer, thinned, period)

    def _boot(self) -> int:
        return self._draws.getrandbits(48)

    def _look(self) -> None:
        time, seen = self.time, [(r.agent.decision, r.belief) for r in self.robots.values()]
        if seen != self._seen:
            held, robots = Counter(decision for decision, _ in seen).most_common(1)[0]
            decision = held if robots >= quorum(self._scenario, len(seen)) else NO_VOTE
            if decision != self._held:
                self.on_change(time, decision)
            self._seen, self._held = seen, decision
            self._votes = [decision, *(favourite(belief) for _, belief in seen)]
        self.on_look(time)
        self._thinning.note(time, self._votes)
        self.thinned_seconds += _SECONDS_BETWEEN_LOOKS * self._thinning.is_quiet
        self.clock.after(_SECONDS_BETWEEN_LOOKS, self._look)
