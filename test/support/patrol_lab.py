"""A patrol's looks, judged by one observer who hears them all, by baselines, or by its robots."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pooling_swarm.engine.network.swarm import NetworkedSwarm
from pooling_swarm.evidence.blocks import UNIT
from pooling_swarm.protocol import robot_for
from pooling_swarm.protocol.experiment.scoring import shares_of, warm_up_rounds
from pooling_swarm.protocol.names import robot_names
from pooling_swarm.protocol.robot.recorder import Recorder
from pooling_swarm.protocol.wire.messages import NAME
from pooling_swarm.replication.store import part_of
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.rules.tally.keys import limits_of
from pooling_swarm.worlds.run import WorldRun


class Score(NamedTuple):
    """In percent of the time, over all places."""

    right: float
    wrong: float

    @property
    def silent(self):
        return 100 - self.right - self.wrong


class LastVisit:
    """The majority of the last visit that was completed."""

    def __init__(self, scenario):
        self._length, self._visits, self._answers = scenario.sensors.visit_looks, {}, {}

    def look(self, robot, place, seen, now):
        visit = self._visits.setdefault((robot, place), [])
        visit.append(seen)
        if len(visit) == self._length:
            self._answers[place] = max(visit, key=visit.count)
            visit.clear()

    def at(self, now):
        return lambda place: self._answers.get(place, NO_VOTE)


class LogOdds:
    """As in an occupancy grid."""

    STEP, CLAMP, THRESHOLD = 0.85, 6, 3

    def __init__(self, scenario):
        self._odds = defaultdict(float)

    def look(self, robot, place, seen, now):
        moved = self._odds[place] + (self.STEP if seen else -self.STEP)
        self._odds[place] = min(max(moved, -self.CLAMP), self.CLAMP)

    def at(self, now):
        odds = self._odds
        return lambda place: int(odds[place] > 0) if abs(odds[place]) > self.THRESHOLD else NO_VOTE


class Tally:
    """One robot's real verdicts. Each other's record reaches it as soon as that is written."""

    def __init__(self, scenario):
        scenario = NetworkedSwarm(scenario).scenario
        robots = [robot_for(name, scenario, boot=1) for name in robot_names(scenario)]
        self._replicas, self._limits = [each.replica for each in robots], limits_of(scenario)
        self._recorders = [Recorder(each) for each in self._replicas]
        self._verdicts = robots[0].agent.belief.verdicts
        for slot, robot in enumerate(robots):
            robot.on_start(0)
            self._pass_on(slot, NAME, 0)

    def look(self, robot, place, seen, now):
        shares = [UNIT * (seen == each) for each in range(2)]
        self._recorders[robot].observe(place, shares, self._limits, now)
        self._pass_on(robot, place, now)
        self._recorders[robot].learn(place, shares, self._verdicts.judged(place, now).leaning)

    def at(self, now):
        self._verdicts.keep_up(now)
        return self._verdicts.answer

    def _pass_on(self, slot, topic, now):
        replica = self._replicas[slot]
        record = replica.records[replica.writer, topic]
        newest = sorted(record.pieces)[-1:]
        self._replicas[0].merge([part_of((replica.writer, topic), record, now, newest)], now)


def observed(scenario, judges, run=0):
    """Each judge's score, on the looks of the fixed round that the robots of that run get."""
    world, shares, rate = WorldRun(scenario, run), [], scenario.live.round_rate
    places, warm_up = list(world.truths), warm_up_rounds(scenario)
    for round_ in range(1, scenario.setup.max_rounds + 1):
        world.move()
        for robot, seen, _ in world.observations(round_):
            for judge in judges:
                judge.look(
                    robot, places[world.scene.ground.walkers[robot].target], seen, round_ / rate
                )
        if round_ % rate == 0:
            answers = [judge.at(round_ / rate) for judge in judges]
            if round_ > warm_up:
                shares.append([shares_of(world.truths, [each]) for each in answers])
    return _scores(shares)


def patrolled(scenario, run=0):
    """Each robot's score, over the real protocol."""
    swarm, shares, warm_up = NetworkedSwarm(scenario, run), [], warm_up_rounds(scenario)
    for _ in swarm.play():
        if swarm.round > warm_up and swarm.round % scenario.live.round_rate == 0:
            truths, robots = swarm.sensors.world.truths, swarm.robots.values()
            shares.append([shares_of(truths, [each.agent.belief.answer_of]) for each in robots])
    return _scores(shares)


def mean_of(scores):
    return Score(*np.mean(scores, axis=0).tolist())


def _scores(shares):
    return [Score(*each) for each in (100 * np.mean(shares, axis=0)).tolist()]
