"""One peer's verdicts under `tally`, on the evidence in its replica, and when each is read again.

A subject is read only once its records have changed or its doubt falls due. Asked about, it is read
at once. Otherwise it waits its turn, and news that only confirms its answer waits longest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from pooling_swarm.evidence.blocks import FIRST
from pooling_swarm.evidence.grounds import Grounds
from pooling_swarm.evidence.reading import NO_ANSWER
from pooling_swarm.evidence.record import ImpossibleError, blocks_of, count_of
from pooling_swarm.evidence.verdict import Cause, Judgement, Outlook, Verdict
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.reasons import explain
from pooling_swarm.protocol.wire.messages import OPTIONS, subject_of
from pooling_swarm.replication.store import TICKS, Key
from pooling_swarm.rules.tally.keys import Promise, terms_of
from pooling_swarm.scenario import Scenario

Blocks = list[list[float]]

# A reading is booked at about ten times what it takes, and one that nobody waits for at fifty. That
# bounds their share of the processor. A burst may run ahead of the clock, a slice at a time.
_SECONDS_A_BLOCK, _BLOCKS_OF_OVERHEAD, _FOR_AN_ANSWER, _FOR_A_FINDING = 2e-4, 30, 5, 10
_SECONDS_BOOKED_AHEAD, _SECONDS_A_SLICE = 60.0, 2.0
# The next reading may need a few more blocks than the last.
_WITH_A_MARGIN = 1.25
# So many subjects keep their blocks between readings.
_MOST_AT_HAND = 50
# The interval of a robot with real sensors that was told nothing else.
_USUAL_INTERVAL = 1.0


class Finding(NamedTuple):
    """A verdict, with what does not change as it ages."""

    verdict: Verdict
    cause: int
    supported: float | None
    #: How many more of its observations are this peer's own than any other robot's.
    lead: float = 0.0
    #: By how many the newest looks of other robots are against the answer.
    dissent: float = 0.0
    #: Only for those who explain it to a person.
    grounds: Grounds | None = None

    def at(self, now: float) -> Verdict:
        if self.supported is None:
            return self.verdict
        answer, leaning, _, *rest = self.verdict
        return Verdict._make((answer, leaning, max(now - self.supported, 0.0), *rest))


@dataclass(slots=True)
class _Subject:
    #: The standing answer, which is all the state that a verdict has.
    answer: int = NO_ANSWER
    ever_answered: bool = False
    changed: bool = True
    due: float = math.inf
    #: Before this it is not read again, unless somebody asks.
    rests_until: float = -math.inf
    #: How far back the answer is likely to need blocks.
    reach: float = -math.inf
    finding: Finding | None = None


@dataclass(slots=True)
class _Reading:
    blocks: dict[Key, Blocks] = field(default_factory=dict)
    judgement: Judgement | None = None


class _Queue(dict[str, None]):
    """Subjects that wait for some work, in turn."""

    booked_until = -math.inf

    def work_off(self, now: float, work: Callable[[str, float], float]) -> None:
        """`work` returns the seconds to book."""
        self.booked_until = max(self.booked_until, now)
        end = min(self.booked_until + _SECONDS_A_SLICE, now + _SECONDS_BOOKED_AHEAD)
        for _ in range(len(self)):
            if not self or self.booked_until >= end:
                return
            name = next(iter(self))
            del self[name]
            self.booked_until += work(name, now)


class Verdicts:
    def __init__(self, owner: Peer, scenario: Scenario) -> None:
        self._owner, self._replica = owner, owner.replica
        #: Makes of a subject's reading, at some time, what the owner needs to know.
        self.examine: Callable[[str, Judgement, float], Finding] = self._for_a_robot
        #: Whether the question is one of measurements, once this peer's own sensor has shown that.
        self.measures: bool | None = None
        self._preferred, self._least_interval = NO_ANSWER, _USUAL_INTERVAL
        self._subjects = {'': _Subject()}
        #: The most recently read is last.
        self._at_hand = {'': _Reading()}
        self._changed = dict.fromkeys(chain.from_iterable(self._replica.subjects.keys.values()))
        #: Those that may lose an answer, those that may gain one, and those with an old finding.
        self._urgent, self._open, self._stale = _Queue(), _Queue(), _Queue()
        self._witnesses: dict[int, int] = {}
        self._swept = -math.inf
        self._replica.on_change, self._replica.contests = self._changed.setdefault, self._contests
        self.retune(scenario)

    @property
    def names(self) -> list[str]:
        """Of the subjects that anybody has observed."""
        self._notice_changes()
        return list(self._replica.subjects.keys)

    @property
    def last_judgement(self) -> Judgement | None:
        """Of the question itself."""
        return self._at_hand[''].judgement

    def answer(self, name: str = '') -> int:
        """The one that stands, as of the last reading."""
        subject = self._subjects.get(name)
        return subject.answer if subject else NO_ANSWER

    def retune(self, scenario: Scenario) -> None:
        self._scenario, self._faulty = scenario, scenario.section(Promise).faulty
        self._terms = [terms_of(scenario, measures=each) for each in (False, True)]
        self.tolerance = scenario.surveying.tolerance / scenario.surveying.span
        self._least_interval = min(self._least_interval, scenario.updating.evidence_interval)
        self._read_all_again()

    def prefer(self, option: int) -> None:
        """Where several options would do, try this one first."""
        if option not in (NO_ANSWER, self.answer()):
            self._preferred, self._subjects[''].changed = option, True

    def keep_up(self, now: float) -> None:
        self.judged('', now, patient=True)
        if now - self._swept >= 1:
            self._swept = now
            for name, subject in self._subjects.items():
                if subject.due <= now and name:
                    self._queue_for(subject)[name] = self._stale[name] = None
        for queue in filter(None, (self._urgent, self._open)):
            queue.work_off(now, partial(self._answer_again, queue))

    def findings(self, now: float, *, patient: bool) -> dict[str, Finding]:
        """If `patient`, only the answers are sure to be as of the last `keep_up`."""
        names = self.names
        if not patient:
            return {name: self.finding(name, now) for name in names}
        self._stale.work_off(now, self._find_again)
        return {name: self._subjects[name].finding or self.finding(name, now) for name in names}

    def finding(self, name: str, now: float, since: float = -math.inf) -> Finding:
        """Evidence from `since` on is read afresh, with no standing answer."""
        self._notice_changes()
        subject = self._subjects.get(name)
        if since > -math.inf or not subject:
            return self.examine(name, self._read(name, _Reading(), now, since), now)
        if subject.changed or now >= subject.due or name in self._stale or not subject.finding:
            judgement = self.judged(name, now)
            subject.finding, subject.due = self.examine(name, judgement, now), judgement.due
            self._stale.pop(name, None)
        return subject.finding

    def judged(self, name: str, now: float, *, patient: bool = False) -> Judgement:
        self._notice_changes()
        if name not in self._subjects:  # It may have been forgotten as soon as it was written.
            return self._read(name, _Reading(), now, -math.inf)
        subject, reading = self._subjects[name], self._take_in_hand(name)
        current = not subject.changed and now < subject.due
        if reading.judgement and (current or (patient and now < subject.rests_until)):
            return reading.judgement
        reading.judgement = judgement = self._judge(name, subject, reading, now)
        if judgement.answer != subject.answer:
            subject.answer, subject.ever_answered, subject.finding = judgement.answer, True, None
        if judgement.answer != NO_ANSWER:
            likely = judgement.reading.blocks[: int(_WITH_A_MARGIN * judgement.settle())]
            subject.reach = likely[-1][FIRST]
        subject.changed, subject.due, self._stale[name] = False, judgement.due, None
        self._urgent.pop(name, None)
        self._open.pop(name, None)
        if rest := self._owner.times.reading:
            rest *= 1 if judgement.answer == NO_ANSWER else 2
            subject.rests_until = now + max(rest, self._seconds_for(judgement))
        return judgement

    def reads_measurements(self) -> bool:
        """Until a robot has a reading of its own, it goes by what most records hold."""
        if self.measures is not None:
            return self.measures
        keys = self._replica.subjects.keys.get('', [])
        return 2 * sum(isinstance(topic, int) for _, topic in keys) > len(keys)

    def _contests(self, name: str, gained: Sequence[int]) -> bool:
        subject = self._subjects.get(name)
        if subject and subject.answer != NO_ANSWER and gained[subject.answer] >= sum(gained):
            return False
        self._queue_for(subject)[name] = None
        return bool(subject and subject.ever_answered)

    def _queue_for(self, subject: _Subject | None) -> _Queue:
        return self._urgent if subject and subject.answer != NO_ANSWER else self._open

    def _notice_changes(self) -> None:
        replica = self._replica
        replica.tidy()
        for key in self._changed:
            name = subject_of(key[1])
            if name and name not in replica.subjects.keys:
                self._subjects.pop(name, None)
                self._at_hand.pop(name, None)
                for queue in (self._urgent, self._open, self._stale):
                    queue.pop(name, None)
                continue
            if name not in self._subjects:
                self._subjects[name] = _Subject()
            self._subjects[name].changed, self._stale[name] = True, None
            if name in self._at_hand:
                self._at_hand[name].blocks.pop(key, None)
        self._changed.clear()
        if (witnesses := replica.members.witnesses) is not self._witnesses:
            before, self._witnesses = self._witnesses, witnesses
            if any(witnesses.get(writer, slot) != slot for writer, slot in before.items()):
                self._read_all_again()

    def _read_all_again(self) -> None:
        for name, subject in self._subjects.items():
            subject.changed = True
            self._queue_for(subject)[name] = self._stale[name] = None
        for reading in self._at_hand.values():
            reading.blocks.clear()

    def _take_in_hand(self, name: str) -> _Reading:
        if not name:
            return self._at_hand['']
        reading = self._at_hand[name] = self._at_hand.pop(name, _Reading())
        if len(self._at_hand) > _MOST_AT_HAND:
            del self._at_hand[next(filter(None, self._at_hand))]
        return reading

    def _answer_again(self, queue: _Queue, name: str, now: float) -> float:
        subject = self._subjects.get(name)
        if subject and now < subject.rests_until:
            queue[name] = None
            return 0.0
        return _FOR_AN_ANSWER * self._seconds_for(self.judged(name, now)) if subject else 0.0

    def _find_again(self, name: str, now: float) -> float:
        self._subjects[name].finding = None
        self.finding(name, now)
        return _FOR_A_FINDING * self._seconds_for(self.judged(name, now))

    def _seconds_for(self, judgement: Judgement) -> float:
        work = len(judgement.reading.blocks) * len(self._scenario.names) / 2
        return _SECONDS_A_BLOCK * (work + _BLOCKS_OF_OVERHEAD)

    def _judge(self, name: str, subject: _Subject, reading: _Reading, now: float) -> Judgement:
        """An answer usually holds within the blocks that it last rested on. Then the rest would
        make no difference, and need not be laid out."""
        standing, preferred = subject.answer, NO_ANSWER if name else self._preferred
        if not name:
            self._preferred = NO_ANSWER
        if standing != NO_ANSWER and (name or not self.reads_measurements()):
            judgement = self._read(name, _Reading(), now, subject.reach, standing, whole=True)
            if judgement.answer == standing:
                return judgement
        return self._read(name, reading, now, -math.inf, standing, preferred, whole=True)

    def _read(
        self,
        name: str,
        reading: _Reading,
        now: float,
        since: float,
        standing: int = NO_ANSWER,
        preferred: int = NO_ANSWER,
        *,
        whole: bool = False,
    ) -> Judgement:
        """The bar goes by the `whole` of the evidence, or else by what is read."""
        replica, measures = self._replica, not name and self.reads_measurements()
        alone, blocks, observations = not self._scenario.pools.pools_per_round, [], 0
        tolerance, terms = self.tolerance if measures else None, self._terms[measures]
        keys = [
            key
            for key in replica.subjects.keys.get(name, ())
            if isinstance(key[1], int) == measures and (not alone or key[0] == replica.writer)
        ]
        for key in self._of_one_sensor_each(keys) if measures and not terms.alike else keys:
            record = replica.records[key]
            if record.written >= since - 1 / TICKS:
                if key not in reading.blocks:
                    reading.blocks[key] = self.blocks_of(key, now, since)
                blocks += reading.blocks[key]
            observations += count_of(record.version) * whole
        witnesses = replica.members.slots
        return Judgement(
            blocks,
            witnesses,
            self._faulty,
            terms,
            tolerance,
            now,
            standing,
            preferred,
            observations,
        )

    def _of_one_sensor_each(self, keys: list[Key]) -> list[Key]:
        """A witness's earlier names may have been other robots, with offsets of their own."""
        members = self._replica.members
        writers = sorted((members.all[writer] for writer, _ in keys), key=attrgetter('started'))
        latest = {members.witnesses[one.writer]: one.name for one in writers}
        return [
            key for key in keys if members.all[key[0]].name == latest[members.witnesses[key[0]]]
        ]

    def blocks_of(self, key: Key, now: float, since: float = -math.inf) -> Blocks:
        (writer, topic), members = key, self._replica.members
        version, written, head, boundaries = self._replica.records[key]
        option = topic - OPTIONS if isinstance(topic, int) else None
        started, witness = written - head.tick / TICKS, members.witnesses[writer]
        count, interval = count_of(version), self._least_interval
        try:
            return blocks_of(count, head, boundaries, started, witness, option, interval, since)
        except ImpossibleError as error:
            detail = f'{members.all[writer].name} sent {error}'
            self._owner.incidents.note(RejectedError('impossible evidence', detail), now)
            return []

    def _for_a_robot(self, name: str, judgement: Judgement, now: float) -> Finding:
        own = self._witnesses.get(self._replica.writer, -1)
        return finding_of(judgement, self._scenario)._replace(
            lead=judgement.lead_of(own), dissent=judgement.dissent_for(own)
        )


def finding_of(judgement: Judgement, scenario: Scenario) -> Finding:
    outlook, (witnesses, observations, supported) = judgement.outlook, judgement.grounds
    answer, leaning = (
        None if h == NO_ANSWER else scenario.names[h] for h in (judgement.answer, outlook.leaning)
    )
    progress, why = outlook.progress / 100, explain(outlook, scenario)
    verdict = Verdict(answer, leaning, None, witnesses, observations, progress, why)
    return Finding(verdict, outlook.cause, supported)


def unseen(scenario: Scenario) -> Finding:
    why = explain(Outlook(Cause.NO_EVIDENCE, NO_ANSWER, 0), scenario)
    return Finding(Verdict(None, None, None, 0, 0, 0.0, why), Cause.NO_EVIDENCE, None)
