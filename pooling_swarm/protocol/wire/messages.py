"""What peers say to each other. Each field is declared here, with its range, and nowhere else.

A `boot` is a random number that a peer draws when it starts, and `serial` counts its messages.
A `writer` is a digest of a robot's name and boot. An `epoch` is the identity of the last reset,
or 0 if there has been none.
"""

from typing import Annotated, NamedTuple

from pooling_swarm.protocol.names import MOST_LIVE_ROBOTS
from pooling_swarm.protocol.wire import fields
from pooling_swarm.protocol.wire.fields import Maybe, Real, Record, Several, Whole
from pooling_swarm.replication.digests import BITS, DEEPEST, Digest
from pooling_swarm.replication.store import Key, Part, Topic
from pooling_swarm.rules.shared.voting import NO_VOTE, favourite
from pooling_swarm.scenario.subjects import is_subject

#: The topics of records. That of evidence is its subject, and `OPTIONS` + h is that of option h.
PRESENCE, NAME, REPORT, RESET, ENTRY, OPTIONS = range(6)

Count = Annotated[int, Whole()]
Flag = Annotated[bool, fields.Switch()]
Percent = Annotated[int, Whole(101)]
Writer = Annotated[int, Whole(2**32)]
Metres = Annotated[float, Real()]
RobotName = Annotated[str, fields.Name()]
Decision = Annotated[int, fields.Choice()]
Choices = Annotated[tuple[int, ...], Several(fields.Choice())]
Parts = Annotated[tuple[Part, ...], Several(fields.RecordPart())]
Row = Annotated[tuple[float, ...], fields.RuleRow()]
Slots = Annotated[tuple[int, ...], Several(Whole(MOST_LIVE_ROBOTS))]


class Quote(NamedTuple):
    """As much of an opinion as pooling needs."""

    robot: RobotName
    writer: Writer
    pools: Count
    updates: Count
    row: Row


class Place(NamedTuple):
    """Where a robot is, and who else was in its last pool."""

    x: Metres
    y: Metres
    partners: Annotated[tuple[str, ...], Several(fields.Name())]


class Stance(NamedTuple):
    """The value of a record of presence."""

    favourite: int
    sure: bool
    hearing: int
    left: bool

    @property
    def vote(self) -> tuple[int, bool]:
        """As much of it as others must hear of at once."""
        return self.favourite if self.sure else NO_VOTE, self.left

    def undecided(self) -> 'Stance':
        return self._replace(favourite=NO_VOTE, sure=False)


class SentOutlook(NamedTuple):
    """How a robot's verdict on the question stands: the fields of an `Outlook`."""

    cause: Annotated[int, Whole(16)]
    leaning: Decision
    progress: Percent
    share: Percent
    others: Choices


class Neighbours(NamedTuple):
    """The robots that one hears for itself, each by the last 16 bits of its writer."""

    robots: Count
    #: Those or, if there are fewer of these than `robots`, the live ones that it does not hear.
    listed: Annotated[tuple[int, ...], Several(Whole(2**16))]


class Report(NamedTuple):
    """How a robot is faring."""

    observations: Count
    rate: Count  # Counted observations in 1,000 s.
    idle: Count  # Ticks since the last.
    recent: Annotated[tuple[int, ...], fields.Counts()]  # What they named, fading with age.
    #: Each is a code and its fields.
    problems: Annotated[tuple[tuple[str, ...], ...], Several(fields.Complaint())] = ()
    outlook: Annotated[SentOutlook | None, Maybe(Record(SentOutlook))] = None
    neighbours: Annotated[Neighbours | None, Maybe(Record(Neighbours))] = None


class Summary(NamedTuple):
    """What others need to tell which records this peer lacks."""

    circle: Annotated[int, Whole(2**BITS)]  # A digest of the robots that it hears for itself.
    depth: Annotated[int, Whole(DEEPEST + 1)]
    first: Annotated[int, Whole(2**BITS)]
    hashes: Annotated[tuple[int, ...], Several(Whole(2**BITS))]
    wants: Annotated[tuple[Key, ...], Several(fields.RecordKey())]

    @property
    def digest(self) -> Digest:
        return Digest(self.depth, self.first, self.hashes)


MaybeSummary = Annotated[Summary | None, Maybe(Record(Summary))]


class Opinion(NamedTuple):
    """A robot's state. Sending one is also how it joins, and how it acknowledges a pool."""

    epoch: Count
    robot: Annotated[str, fields.Name(may_be_empty=True)]  # A packet leaves that to a record.
    writer: Writer
    serial: Count
    pools: Count  # Adopted in this epoch.
    updates: Count  # Observations counted and rounds passed in this epoch.
    row: Row
    belief: Annotated[tuple[float, ...], fields.Probabilities()]
    decision: Decision
    place: Annotated[Place | None, Maybe(Record(Place))]
    hearing: Percent = 100  # Of the messages that are sent to it.
    uptime: Count = 0  # In ticks.
    left: Flag = False
    adopted: Count = 0  # The serial of its last pool.
    explore: Decision = NO_VOTE  # In lock-step, the option that it would measure next.
    summary: MaybeSummary = None
    parts: Parts = ()

    def quote(self) -> Quote:
        return Quote(self.robot, self.writer, self.pools, self.updates, self.row)


def stance_of(opinion: Opinion, threshold: float) -> Stance:
    best = favourite(opinion.belief)
    return Stance(best, opinion.belief[best] > threshold, opinion.hearing, opinion.left)


def is_evidence(topic: Topic) -> bool:
    return isinstance(topic, str) or topic >= ENTRY


def subject_of(topic: Topic) -> str:
    """Of evidence. A robot that has forgotten a subject starts a new record of it, since others may
    hold the old, and that record's topic has a number on a second line."""
    return topic.partition('\n')[0] if isinstance(topic, str) else ''


def is_subject_topic(topic: object) -> bool:
    if type(topic) is not str:
        return False
    subject, again, number = topic.partition('\n')
    return is_subject(subject) and (not again or (number.isdecimal() and len(number) < 20))


class Pool(NamedTuple):
    """The opinions of a pool, sent to each of its members, or one way to just the first."""

    epoch: Count
    draw: Annotated[float, Real(0, 1)]
    quotes: Annotated[tuple[Quote, ...], Several(Record(Quote), least=2, distinct='robot')]
    one_way: Flag = False
    serial: Count = 0
    parts: Parts = ()  # The records that some members hold and others lack.

    @property
    def adopters(self) -> tuple[Quote, ...]:
        return self.quotes[:1] if self.one_way else self.quotes


class Heartbeat(NamedTuple):
    """A coordinator's state. Only that of one who is `leading` has a say."""

    epoch: Count
    boot: Count
    serial: Count
    leading: Flag
    running: Flag
    round: Count
    decision: Decision
    robots: Count = 0  # The size of the swarm.
    voters: Count = 0  # The robots that vote for the decision.
    observations: Count = 0  # What those have counted.
    waiting_for: Annotated[str, fields.Text()] = ''
    summary: MaybeSummary = None
    parts: Parts = ()


class Ready(NamedTuple):
    """The simulated sensors are there, with the robots that they cannot reach yet."""

    epoch: Count
    unreached: Slots


class Tick(NamedTuple):
    """In lock-step, where robots forget or keep time: a round begins."""

    epoch: Count
    round: Count


class Step(NamedTuple):
    """In lock-step: this round's pools are acknowledged, and its evidence is due."""

    epoch: Count
    round: Count
    wishes: Choices = ()  # Where robots measure, what each would explore.


class Sensed(NamedTuple):
    """In lock-step: the robots that were sent evidence in this round."""

    epoch: Count
    round: Count
    observers: Slots


class Evidence(NamedTuple):
    robot: str
    hypothesis: str
    subject: str = ''


class Likelihood(NamedTuple):
    robot: str
    values: tuple[float, ...]
    subject: str = ''


class Measurement(NamedTuple):
    robot: str
    values: tuple[float, ...]  # A quality for each option, or NaN.


class Pose(NamedTuple):
    robot: str
    x: float
    y: float
    heading: float


#: What a simulated sensor tells its robot. It travels as a real sensor's would, not as our JSON.
Reading = Evidence | Likelihood | Measurement | Pose
#: What travels between peers.
Signal = Opinion | Pool | Heartbeat | Ready | Tick | Step | Sensed
Message = Signal | Reading
