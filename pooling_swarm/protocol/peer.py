"""What every participant does: check messages, count drops and follow resets."""

import math
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from pooling_swarm.protocol.incidents import Incidents, RejectedError
from pooling_swarm.protocol.members import Members
from pooling_swarm.protocol.names import writer_of
from pooling_swarm.protocol.replica import Replica
from pooling_swarm.protocol.resets import Resets
from pooling_swarm.protocol.subjects import Subjects
from pooling_swarm.protocol.times import times_of
from pooling_swarm.protocol.wire.codec import codec_for
from pooling_swarm.protocol.wire.limits import check_size
from pooling_swarm.protocol.wire.messages import RESET, Heartbeat, Message, Opinion, Reading
from pooling_swarm.protocol.wire.routes import Role, heard_by
from pooling_swarm.replication.store import Key
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds import world_of


class Peer(ABC):
    """A kind of peer fills in the abstract methods."""

    role: ClassVar[Role]
    _MEMBERS: ClassVar[type[Members]] = Members

    def __init__(self, scenario: Scenario, boot: int | None = None, name: str = '') -> None:
        self._take(scenario.resolved(simulated_sensors=False))
        self.boot = secrets.randbits(48) if boot is None else boot
        self.serial = 0
        self.resets = Resets(self.boot)
        self.incidents = Incidents()
        #: The kinds of message that a transport should pass to `receive`.
        self.hears = heard_by(self.role, self.scenario)
        writer = writer_of(name, self.boot)
        members = self._MEMBERS(self.times, self.scenario.robots, writer)
        self.replica = Replica(
            members, Subjects(self.scenario.subjects.max_subjects), writer, self._passes_on
        )
        self._last_timer, self._deaf_until = math.inf, -math.inf

    @property
    def epoch(self) -> int:
        return self.resets.epoch

    @property
    def has_places(self) -> bool:
        return self.scenario.subjects.placed

    @property
    def has_subjects(self) -> bool:
        return self.has_places or self.replica.subjects.any_named

    @property
    def heartbeat(self) -> float:
        """The seconds between calls to `on_heartbeat`."""
        return self.times.heartbeat

    @property
    @abstractmethod
    def keeps_rounds(self) -> bool:
        """Whether `on_round` has anything to do."""

    @abstractmethod
    def _handle(self, message: Message, now: float) -> list[Message]:
        """Act on a message of this epoch, or raise RejectedError."""

    @abstractmethod
    def _restart(self, now: float) -> list[Message]:
        """Forget the old decision and all that led to it."""

    @abstractmethod
    def _concerns(self, now: float) -> Sequence[str]:
        """What is amiss, other than messages that were dropped."""

    def _on_round(self, now: float) -> list[Message]:
        return []

    def _on_heartbeat(self, now: float) -> list[Message]:
        return []

    def _follow_scenario(self) -> None:  # noqa: B027
        """Bring the parts up to date, after `retune`."""

    def _time_of(self, now: float) -> float:
        """The time that records carry."""
        return now

    def _passes_on(self, key: Key, lacked: bool) -> bool:
        """Whether it is to send a record that is news to it, or that another has `lacked`."""
        return False

    def _after_a_pause(self, now: float) -> None:  # noqa: B027
        pass

    def on_start(self, now: float) -> None:
        """Lets it notice a pause that begins before its first timer."""
        self._last_timer = now

    def on_round(self, now: float) -> list[Message]:
        """To be called `round_rate` times a second."""
        self._notice_a_pause(now)
        self._last_timer = now
        return self._on_round(now)

    def on_heartbeat(self, now: float) -> list[Message]:
        """To be called every `heartbeat` seconds."""
        self._notice_a_pause(now)
        self._last_timer = now
        return self._on_heartbeat(now)

    def receive(self, incoming: str | bytes | Message, now: float) -> list[Message]:
        """Act on a peer's message, which is checked if it comes as text or as a packet."""
        replies: list[Message] = []
        try:
            message = (
                self._codec.decode(incoming) if isinstance(incoming, str | bytes) else incoming
            )
            if not isinstance(message, Reading):
                self._notice_a_pause(now)
                if now < self._deaf_until:
                    raise RejectedError('late or repeated')
                parts = message.parts if isinstance(message, Opinion | Heartbeat) else ()
                if parts and parts[0].topic == RESET and self.resets.hear(parts[0], now):
                    replies = self._begin_epoch(now)
                if message.epoch != self.resets.epoch:
                    self.resets.disputed = True
                    return replies
            return replies + self._handle(message, now)
        except RejectedError as rejection:
            self.incidents.note(rejection, now)
            return replies

    def problems(self, now: float) -> list[str]:
        """What a user should know, as `/swarm/status` and `/diagnostics` show it."""
        return [
            *self.incidents.problems(now),
            *self.replica.subjects.problems,
            *self._concerns(now),
        ]

    def retune(self, scenario: Scenario) -> None:
        """Go on under new values. Those that define the question or the rule must not change."""
        scenario, old = scenario.resolved(simulated_sensors=False), self.scenario
        self._take(scenario)
        self.replica.members.times = self.times
        self.replica.subjects.most = scenario.subjects.max_subjects
        if scenario.robots != old.robots:
            self.replica.members.resize(scenario.robots)
        self._follow_scenario()

    def encode(self, message: Message) -> str:
        return self._codec.encode(message)

    def pack(self, message: Message) -> bytes:
        """The compact form, in which what `on_round` returns keeps to `packet_size`."""
        return self._codec.pack(message)

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def name_of(self, decision: int) -> str:
        return '' if decision == NO_VOTE else self.scenario.names[decision]

    def _reset(self, now: float) -> list[Message]:
        self.resets.issue(now)
        return self._begin_epoch(now)

    def _begin_epoch(self, now: float) -> list[Message]:
        self.replica.restart(self.resets.left[-1], self.epoch, now)
        return self._restart(now)

    def _notice_a_pause(self, now: float) -> None:
        """What was queued while the process stood still would pass for news, so it is let go by."""
        if now - self._last_timer > self.times.pause:
            self._last_timer, self._deaf_until = math.inf, now + self.heartbeat
            self._after_a_pause(now)

    def _take(self, scenario: Scenario) -> None:
        check_size(scenario)
        self.scenario, self.times, self._codec = scenario, times_of(scenario), codec_for(scenario)
        #: The metres within which robots pool, or None if their positions do not matter.
        self.comm_range = world_of(scenario).reach(scenario)
