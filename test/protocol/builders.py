"""Sound peers and messages, so that a test states only what it is about."""

from pooling_swarm import Scenario
from pooling_swarm.protocol import CoordinatedRobot, Heartbeat, Pool
from pooling_swarm.protocol.health import status_of
from pooling_swarm.protocol.robot.lockstep import LockStepRobot
from pooling_swarm.protocol.wire.messages import REPORT, RESET, Ready, Report, Sensed, Step, Tick
from pooling_swarm.replication.store import Part, part_of
from pooling_swarm.rules.shared.voting import NO_VOTE


def robot(name='/a', **keys):
    kind = LockStepRobot if keys.get('lockstep') else CoordinatedRobot
    return kind(name, Scenario(**{'rule': 'sprod', 'evidence_interval': 0} | keys))


def opinion(name='/a', boot=1, report=None, **fields):
    """The first of an undecided robot, with two hypotheses."""
    first = CoordinatedRobot(name, Scenario(rule='sprod'), boot=boot).opinion(0)
    parts = (Part(first.writer, REPORT, 1, 0, Report(*report)),) if report else ()
    return first._replace(**{'hearing': 100, 'parts': parts} | fields)


def pool_of(*robots):
    """With all the records that they hold."""
    quotes = tuple(each.opinion(0).quote() for each in robots)
    parts = [part_of(*item, 0) for each in robots for item in each.replica.records.items()]
    return Pool(epoch=robots[0].epoch, draw=0.5, quotes=quotes, parts=tuple(parts))


def heartbeat(**fields):
    """The first of a coordinator that leads."""
    sound = {'epoch': 0, 'boot': 7, 'serial': 1, 'leading': True, 'running': True, 'round': 0}
    return Heartbeat(**sound | {'decision': NO_VOTE} | fields)


def after_a_reset(message):
    return message._replace(epoch=1, parts=(Part(1, RESET, version=1, age=0, value=0),))


def ready(*unreached):
    return Ready(epoch=0, unreached=unreached)


def tick(round_):
    return Tick(epoch=0, round=round_)


def step(round_):
    return Step(epoch=0, round=round_)


def sensed(round_, *observers):
    return Sensed(epoch=0, round=round_, observers=observers)


def status_seen(observer, now):
    """What a robot would publish, if it knew what this observer does."""
    return status_of(observer.census, observer.round, observer.decision, observer.waiting_for, now)


def kinds(messages):
    return [type(message).__name__ for message in messages]
