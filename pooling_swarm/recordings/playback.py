"""Real robots and a real coordinator on a simulated radio, told what the detectors said."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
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
from pooling_swarm.recordings.pace import Pace
from pooling_swarm.recordings.recording import Entry, Recording
from pooling_swarm.recordings.spells import Score
from pooling_swarm.recordings.timeline import Timeline
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE, favourite, quorum
from pooling_swarm.scenario import Scenario

#: A clock that was set during the recording would otherwise leave years to be played.
#: It is played for this long, after the `max_age` at which a decision ends.
LONGEST_SILENCE = 300.0
_LONGEST_MAX_AGE = 3600.0
MOST_CHANGES_LISTED = 1000

_SECONDS_BETWEEN_LOOKS = 0.1
_ROUNDS_TO_SETTLE = 20
_OF_A_LEASE = 0.4


@dataclass
class Outcome:
    """What a swarm decided. Times are seconds since the first reading."""

    name: str
    scenario: Scenario
    timeline: Timeline
    #: At the end, and since when.
    decision: str | None = None
    seconds: float | None = None
    #: The first few times at which it took a decision or withdrew one, and how many there were.
    history: list[tuple[float, str | None]] = field(default_factory=list)
    changes: int = 0
    #: The readings that the robots counted.
    counted: int = 0
    #: For how long rounds were left out.
    thinned_seconds: float = 0.0
    #: The verdict on each subject at its last observation, and with the truth, on each spell.
    verdicts: dict[str, str | None] = field(default_factory=dict)
    score: Score | None = None

    @classmethod
    def blank(cls, name: str, scenario: Scenario, seconds: float) -> 'Outcome':
        columns = int(seconds / _SECONDS_BETWEEN_LOOKS / 2)
        return cls(name, scenario, Timeline(seconds, len(scenario.names), columns))

    def note(self, time: float, held: int) -> None:
        decision = None if held == NO_VOTE else self.scenario.names[held]
        if decision is not None:
            self.timeline.add(time, held)
        if decision != self.decision:
            self.changes += bool(self.history)
            if len(self.history) < MOST_CHANGES_LISTED:
                self.history.append((time, decision))
            self.decision, self.seconds = decision, None if decision is None else time

    def note_verdict(self, subject: str, first: float, last: float, held: int) -> None:
        """It is drawn over the looks that led to it."""
        self.verdicts[subject] = None if held == NO_VOTE else self.scenario.names[held]
        if held != NO_VOTE:
            self.timeline.fill(first, last, held)

    def as_dict(self) -> dict[str, object]:
        first_seconds, first_decision = self.history[0] if self.history else (None, None)
        return {
            'name': self.name,
            'decision': self.decision,
            'seconds': self.seconds,
            'first_decision': first_decision,
            'first_seconds': first_seconds,
            'changes': self.changes,
            'history': [{'seconds': time, 'decision': held} for time, held in self.history],
            'counted': self.counted,
            'thinned_seconds': round(self.thinned_seconds, 1),
            'verdicts': self.verdicts,
            **({'subjects': self.score._asdict()} if self.score else {}),
        }


def longest_silence(scenario: Scenario) -> float:
    return LONGEST_SILENCE + min(scenario.consensus.max_age, _LONGEST_MAX_AGE)


class Playback(Network):
    """A swarm that is up and connected when the recording begins."""

    def __init__(self, outcome: Outcome, recording: Recording, pace: Pace) -> None:
        scenario = self._scenario = outcome.scenario
        super().__init__(scenario.faults, random.Random(scenario.seed))
        self._outcome, self._pace, self._held = outcome, pace, NO_VOTE
        self._averages = rule_of(scenario).READS_RECORDS
        self._named = {
            name: Observed(log_likelihood(len(scenario.names), h, scenario.updating.alpha), '')
            for h, name in enumerate(scenario.names if self._averages else ())
        }
        self._settling = _ROUNDS_TO_SETTLE / scenario.live.round_rate
        self.radio.as_packets = scenario.radio.link != 'dds'
        spare = (each for n in count() if (each := f'/robot_{n}') not in recording.counts)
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
        for time, robot, _, call in entries:
            while due and due[0] < time:
                self._wait(min(due.popleft() + self._settling, time), patience)
                decisions.append(self._held)
            self._wait(time, patience)
            self._tell(self.addresses[robot], call)
        self.clock.advance(self._settling)
        self._outcome.counted += sum(robot.observations for robot in self.robots.values())
        return decisions + [self._held] * len(due)

    def _tell(self, name: str, call: Call) -> None:
        """Most of a fast detector's frames come within an interval, and are spared the checks."""
        robot, (method, given), now = self.robots[name], call, self.now
        last, interval = robot.intake.last_evidence, self._scenario.updating.evidence_interval
        if method != 'on_measurement' and last and interval_from(last, now, interval) is None:
            if not self._averages:
                return
            if method == 'on_evidence' and given in self._named:
                robot.agent.blend(self._named[given])
                return
        self.radio.send(name, getattr(robot, method)(given, now))

    def _wait(self, time: float, patience: float) -> None:
        if (wait := time + self._offset - self.now) > patience:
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

        def paced(now: float) -> list[Message]:
            return [] if self._pace.is_quiet and next(ticks) % stride else timer(now)

        super()._repeat(address, peer, paced, period)

    def _boot(self) -> int:
        return self._draws.getrandbits(48)

    def _look(self) -> None:
        acting = Counter(robot.agent.decision for robot in self.robots.values())
        held, robots = acting.most_common(1)[0]
        agreed = robots >= quorum(self._scenario, len(self.robots))
        time, decision = self.time, held if agreed else NO_VOTE
        self._held = decision
        self._outcome.note(time, decision)
        self.on_look(time)
        self._pace.note(time, [decision, *(favourite(r.belief) for r in self.robots.values())])
        self._outcome.thinned_seconds += _SECONDS_BETWEEN_LOOKS * self._pace.is_quiet
        self.clock.after(_SECONDS_BETWEEN_LOOKS, self._look)
