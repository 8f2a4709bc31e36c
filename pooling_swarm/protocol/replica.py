"""One peer's copy of the swarm's records: what each kind is, and when it is news."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from operator import sub
from typing import Any

from pooling_swarm.evidence.blocks import has_gap
from pooling_swarm.evidence.record import Head, Packed, count_of, keeps
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.members import Incarnation, Members
from pooling_swarm.protocol.names import MOST_LIVE_ROBOTS
from pooling_swarm.protocol.subjects import Subjects
from pooling_swarm.protocol.wire.messages import (
    NAME,
    PRESENCE,
    REPORT,
    RESET,
    Opinion,
    Stance,
    Summary,
    is_evidence,
    subject_of,
)
from pooling_swarm.replication.digests import Digests
from pooling_swarm.replication.outbox import Outbox
from pooling_swarm.replication.store import (
    NO_PIECES,
    TICKS,
    Key,
    Part,
    Record,
    Store,
    Topic,
    part_of,
)

#: The queues of the outbox, and their shares of a packet that cannot hold everything.
_VOTES, _CONTESTED, _EVIDENCE, _SIGNS_OF_LIFE, _REST = range(5)
_SHARES = (8, 8, 3, 3, 0.5)
# Where news of evidence does not all fit, one boundary in so many is passed on.
_BOUNDARIES_WHEN_CROWDED = 4
# Of a presence that says nothing new, one version in so many is passed on.
_VERSIONS_A_SIGN = 4
_MOST_WRITERS, _MOST_RECORDS, _RECORDS_A_SUBJECT = 10 * MOST_LIVE_ROBOTS, 200_000, 200
_MOST_FORGOTTEN = 256
# A neighbour that cannot hear differs for ever, so mending is rationed.
_MENDED_A_SECOND, _SECONDS_OF_MENDING_AHEAD = 100, 5.0


def is_sign_of_life(held: Record | None, presence: Record) -> bool:
    """Whether this version of a presence is one to pass on."""
    if not held or held.value.vote != presence.value.vote:
        return True
    return held.version // _VERSIONS_A_SIGN != presence.version // _VERSIONS_A_SIGN


class Replica:
    def __init__(
        self,
        members: Members,
        subjects: Subjects,
        writer: int,
        passes_on: Callable[[Key, bool], bool],
    ) -> None:
        """`passes_on` tells whether this peer is one to send a record."""
        self.members, self.writer, self._passes_on = members, writer, passes_on
        self.subjects = subjects
        self.store = Store(keeps)
        self.records = self.store.records
        self.outbox = Outbox(self.store, _SHARES, writer)
        #: Told of each record of evidence that changes or goes.
        self.on_change: Callable[[Key], object] = lambda key: None
        #: Told what a subject's record has gained. It says whether that contests an answer.
        self.contests: Callable[[str, Sequence[int]], bool] = lambda subject, gained: False
        self._digests = Digests(self.store)
        self._mending_until = -math.inf
        self._unchecked: set[Key] = set()
        self._lacking: dict[Key, None] = {}
        # For writers that have been dropped, their last sign of life.
        self._forgotten: dict[int, float] = {}
        # The last epoch, and this peer's own records of it.
        self._left_behind: tuple[int, dict[Key, Record]] = -1, {}

    @property
    def has_news(self) -> bool:
        """Whether anything should go before the next heartbeat. Signs of life can wait."""
        return bool(self.outbox.crowded) or self.outbox.holds((_VOTES, _CONTESTED, _EVIDENCE))

    def write(
        self, topic: Topic, value: object, now: float, pieces: Any = NO_PIECES, version: int = 0
    ) -> None:
        """As the next version, unless one is given."""
        held = self.records.get((self.writer, topic))
        version = version or (held.version + 1 if held else 1)
        self.merge([Part(self.writer, topic, version, 0, value, pieces)], now, ours=True)

    def hear(self, opinion: Opinion, stance: Stance, now: float) -> Incarnation:
        """A message is itself the newest version of its sender's presence."""
        writer, members = opinion.writer, self.members
        held = self.records.get((writer, PRESENCE))
        one = members.all.get(writer)
        if one and one.opinion and opinion.serial <= one.opinion.serial:
            raise RejectedError('late or repeated')
        if not (one and one.live) and len(members.present) >= MOST_LIVE_ROBOTS:
            raise RejectedError('too many robots', f'{opinion.robot} is past {MOST_LIVE_ROBOTS}')
        self._forgotten.pop(writer, None)
        one = one or members.get(writer)
        if not held or opinion.serial > held.version:
            record = self.store.put((writer, PRESENCE), Record(opinion.serial, now, stance))
            members.note_presence(one, stance, now, now, heard=True)
            if writer != self.writer:
                self._owe_presence((writer, PRESENCE), held, record)
        if opinion.robot and not one.named:
            self.merge([Part(writer, NAME, 1, opinion.uptime, opinion.robot)], now, ours=True)
        return one

    def merge(self, parts: Iterable[Part], now: float, *, ours: bool = False) -> None:
        records, members, merge = self.records, self.members, self.store.merge
        for part in parts:
            writer, topic = key = part[:2]
            if (writer == self.writer and not ours) or topic == RESET:
                continue
            held = records.get(key)
            if (held is None and not self._admits(part, now)) or not (record := merge(part, now)):
                continue
            one = members.get(writer)
            if topic == PRESENCE:
                members.note_presence(one, record.value, record.written, now, heard=False)
                self._owe_presence(key, held, record)
                continue
            if topic == NAME:
                members.note_name(one, record.value, record.written)
            if topic == REPORT:
                one.neighbours = record.value.neighbours or one.neighbours
            if is_evidence(topic):
                self._note_evidence(one, key, held, record)
            elif self._passes_on(key, False):
                self.outbox.owe(key, _REST, once=True)

    def owe_again(self, keys: Iterable[Key], queue: int = _REST) -> None:
        for key in keys:
            if key in self.records and self._passes_on(key, True):
                self.outbox.owe(key, queue, 0.1, self.records[key].pieces, once=True)

    def summary(self, now: float, circle: int, buckets: int, wants: int) -> Summary:
        """With the next few hashes, and the next few keys that this peer knows that it lacks."""
        self._refresh_digests(now)
        for key in self._unchecked:
            record = self.records.get(key)
            if record and has_gap(count_of(record.version), record.pieces):
                self._lacking[key] = None
            else:
                self._lacking.pop(key, None)
        self._unchecked.clear()
        everyone = self.members.all.values()
        nameless = [(one.writer, NAME) for one in everyone if one.live and not one.named]
        wanted = list(islice(chain(self._lacking, nameless), wants))
        for key in wanted:  # To the back of the queue.
            if self._lacking.pop(key, True) is None:
                self._lacking[key] = None
        return Summary(circle, *self._digests.next(buckets), tuple(wanted))

    def compare(self, summary: Summary, now: float) -> None:
        self._refresh_digests(now)
        if self._mending_until < now + _SECONDS_OF_MENDING_AHEAD:
            differing = self._digests.differing(summary.digest)
            self._mending_until = max(self._mending_until, now) + len(differing) / _MENDED_A_SECOND
            self.owe_again(differing)
        if summary.wants:
            self.owe_again((key for key in summary.wants if key not in self._lacking), _EVIDENCE)

    def tidy(self) -> None:
        """Drop the records that can no longer affect a verdict or the quorum."""
        if gone := {one.writer: one.last for one in self.members.order()}:
            self._forgotten |= gone
            for writer in list(self._forgotten)[:-_MOST_FORGOTTEN]:
                del self._forgotten[writer]
            self._drop([key for key in self.records if key[0] in gone])

    def restart(self, left: int, entered: int, now: float) -> None:
        """A reset keeps who is in the swarm, and nothing that they saw or thought.

        Two resets at once can send a peer back to an epoch. It then goes on from what it wrote
        there, since others may hold that.
        """
        dropped = {
            key: each for key, each in self.records.items() if key[1] not in (PRESENCE, NAME)
        }
        own = {key: each for key, each in dropped.items() if key[0] == self.writer}
        earlier, self._left_behind = self._left_behind, (left, own)
        self._drop(list(dropped))
        self.subjects.restart()
        for one in self.members.all.values():
            one.stance, one.opinion, one.has_evidence = one.stance.undecided(), None, False
            if record := self.records.get((one.writer, PRESENCE)):
                self.records[one.writer, PRESENCE] = record._replace(value=one.stance)
        if earlier[0] == entered:
            self.merge([part_of(*item, now) for item in earlier[1].items()], now, ours=True)

    def _admits(self, part: Part, now: float) -> bool:
        """A writer that was dropped comes back only if it has run since."""
        if (last := self._forgotten.get(part.writer)) is not None:
            if now - part.age / TICKS <= last + self.members.times.lease:
                return False
            del self._forgotten[part.writer]
        written = now - part.age / TICKS
        if not self.subjects.admits(subject_of(part.topic), written):
            return False
        known = part.writer in self.members.all or len(self.members.all) < _MOST_WRITERS
        return known and len(self.records) < _MOST_RECORDS + _RECORDS_A_SUBJECT * self.subjects.most

    def _note_evidence(
        self, one: Incarnation, key: Key, held: Record | None, record: Record
    ) -> None:
        started, subject, queue = None, subject_of(key[1]), _EVIDENCE
        if isinstance(head := record.value, Head):
            started = record.written - head.tick / TICKS
            self._unchecked.add(key)
            if record.written >= one.weighed:
                one.weight, one.weighed = head.percent / 100, record.written
        if subject:
            self.records[key] = record._replace(pieces=Packed(record.pieces, len(head.totals)))
            gained = list(map(sub, head.totals, held.value.totals)) if held else head.totals
            queue = _CONTESTED if self.contests(subject, gained) else _EVIDENCE
        self.members.note_evidence(one, record.written, started)
        self.subjects.note(subject, key, record.written, new=not held)
        self.on_change(key)
        if self._passes_on(key, False):
            self._owe_news(key, held, record, queue)
        while surplus := self.subjects.surplus():
            self._drop(surplus)

    def _owe_news(self, key: Key, held: Record | None, record: Record, queue: int) -> None:
        fresh = set(record.pieces).difference(held.pieces if held else ())
        if queue in self.outbox.crowded:  # Digests bring the rest, once there is room.
            fresh = {number for number in fresh if number % _BOUNDARIES_WHEN_CROWDED == 0}
        self.outbox.owe(key, queue, record.version - (held.version if held else 0), fresh)

    def _owe_presence(self, key: Key, held: Record | None, record: Record) -> None:
        if self._passes_on(key, False) and is_sign_of_life(held, record):
            before = held.value.vote if held else record.value.undecided().vote
            self.outbox.owe(key, _SIGNS_OF_LIFE if before == record.value.vote else _VOTES)

    def _refresh_digests(self, now: float) -> None:
        times = self.members.times
        self._digests.refresh(now - times.settled, times.heartbeat)

    def _drop(self, keys: list[Key]) -> None:
        for key in keys:
            self.store.drop(key)
            self._lacking.pop(key, None)
            self._unchecked.discard(key)
            if is_evidence(key[1]):
                self.subjects.remove(subject_of(key[1]), key)
                self.on_change(key)
