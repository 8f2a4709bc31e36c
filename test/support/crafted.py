"""One gossiping robot, and neighbours whose every word a test writes."""

from collections import Counter

from support.fleet import deployed
from support.records import amounts_of, parts_of, whole

from pooling_swarm.protocol import GossipRobot, Opinion
from pooling_swarm.protocol.wire.messages import NAME, PRESENCE, Stance
from pooling_swarm.replication.store import Part, part_of

UNDECIDED = Stance(-1, sure=False, hearing=100, left=False)


def word(writer, serial, *parts, **fields):
    """An opinion of the undecided robot /r<writer>."""
    first = Opinion(0, f'/r{writer}', writer, serial, 0, 0, (-1,), (0.5, 0.5), -1, None)
    return first._replace(parts=parts, **fields)


def presence(writer, version, age=0, **stance):
    return Part(writer, PRESENCE, version, age, UNDECIDED._replace(**stance))


def name(writer, age=0, called=None):
    return Part(writer, NAME, 1, age, called or f'/r{writer}')


def evidence(writer, named, subject='', age=0, pieces=None, every=1):
    """The record of these looks, with the boundaries of these numbers or with all."""
    times = [every * n for n in range(len(named))]
    record = whole(parts_of(times, amounts_of(named, 2), writer=writer, topic=subject))
    return part_of((writer, subject), record, 0, pieces)._replace(age=age)


def parts_in(messages, topic, writer=None):
    parts = (part for each in messages for part in each.parts if part.topic == topic)
    return [part for part in parts if writer in (None, part.writer)]


class Gossiper:
    """Its rounds are an eighth of a second, so that every time is exact."""

    def __init__(self, **keys):
        self.robot = GossipRobot('/me', deployed(**{'round_rate': 8} | keys), boot=1)
        self.now, self.serials = 100.0, Counter()
        self.writer = self.robot.opinion(self.now).writer

    def hear(self, writer, *parts, missed=0, **fields):
        self.serials[writer] += 1 + missed
        self.robot.receive(word(writer, self.serials[writer], *parts, **fields), self.now)

    def round(self):
        self.now += 1 / self.robot.scenario['round_rate']
        return self.robot.on_round(self.now)

    def run(self, seconds, hearing=()):
        """What it says, while those neighbours speak in each round."""
        said, end = [], self.now + seconds
        while self.now < end:
            for writer in hearing:
                self.hear(writer)
            said += self.round()
        return said

    def look(self, state='clear', subject=''):
        self.robot.on_evidence(state, self.now, subject)

    def status(self):
        return self.robot.status(self.now)
