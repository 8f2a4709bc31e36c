"""A whole swarm of the live protocol's peers, in one seeded process."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.engine.network.nodes import Network
from pooling_swarm.protocol import Coordinator, Robot, robot_for
from pooling_swarm.protocol.experiment.scoring import shares_of
from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.protocol.names import robot_names, slot_of
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.pools import Wiring, within_reach
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import (
    NO_VOTE,
    awaited_round,
    ends_by_votes,
    ends_run,
    quorum,
)
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.absence import NO_ABSENCE, absence_among
from pooling_swarm.worlds import all_meet, world_of

COORDINATOR = 'coordinator'


class NetworkedSwarm(Network):
    """Real robots and a real coordinator, with a radio and crashes that follow the scenario.

    Sensors are on board, so evidence does not cross the radio. Gossip reaches only those whom the
    world lets a robot meet, and a coordinator reaches all.
    """

    def __init__(self, scenario: Scenario, run: int = 0) -> None:
        # Peers are deployed ones, which come and go and wait for no starting signal. They keep the
        # values that follow from having simulated sensors.
        played = scenario.resolved()
        is_tally = rule_of(played).READS_RECORDS
        followers = 'rule', 'evidence_interval', 'max_age', *['detector_error'] * is_tally
        kept = {name: played[name] for name in followers}
        kept['absent'] = played['absent'] or (absence_among(played.names) and NO_ABSENCE)
        self._played, self._wiring = played, Wiring(played, run)
        if self._wiring.changes and played.pools.pooling == 'gossip':
            # Like real robots, they know of no graph, and pool with whoever the radio brings.
            kept |= {key.name: key.default for key in world_of(played).KEYS}
            kept |= {'world': 'well_mixed', 'robots': played.robots}
        self.scenario = played.replace(simulated_sensors=False, **kept)
        self.round = 0
        super().__init__(self.scenario.faults, random.Random(f'{self.scenario.seed} {run}'))
        self.radio.as_packets = scenario.radio.link != 'dds'
        self.sensors = Sensors(played, run)
        #: The latest incarnation of each robot, whether it is up or not.
        self.robots: dict[str, Robot] = {}
        self._run, self._round_began = run, 0.0
        self._follows_explore = played.sensors.measuring or (
            played.subjects.placed and played['movement'] == 'explore'
        )
        self._names = robot_names(scenario)
        for name in self._names:
            self.start(name)
        self._neighbours: dict[str, list[str]] = {}
        if scenario.pools.pooling == 'gossip' and not all_meet(scenario):
            self.radio.reached_by = self._neighbours_of
        if scenario.pools.pooling == 'coordinator':
            first = self.start(COORDINATOR)
            # Round 1 begins when the coordinator has finished listening.
            while isinstance(first, Coordinator) and not first.leading:
                self.clock.advance(first.heartbeat)

    @property
    def beliefs(self) -> Floats:
        return np.array([self.robots[name].belief for name in self._names])

    @property
    def decision(self) -> int:
        """The hypothesis that a consensus of the sound, running robots acts on, or NO_VOTE."""
        sound = self._names[: self.scenario.sound_robots]
        acting = Counter(self.robots[name].agent.decision for name in sound if name in self.peers)
        needed = max(quorum(self.scenario, acting.total()), len(sound) // 2 + 1)
        return next((h for h, count in acting.items() if count >= needed), NO_VOTE)

    @property
    def pools(self) -> list[list[int]]:
        """The pool of each robot that has adopted one in this round."""
        return [
            [slot_of(name) for name in (robot.name, *robot.agent.partners)]
            for robot in self.robots.values()
            if (robot.agent.last_pool or 0) > self._round_began
        ]

    def shares(self) -> tuple[float, float]:
        """Of the present answers, those that are right and those that are wrong: the decision, or
        where there are places, each sound robot's verdict on each."""
        if not (truths := self.sensors.world.truths):
            decision = self.decision
            right = decision in self.scenario.right_answers_in(self.round)
            return right, decision != NO_VOTE and not right
        sound = [self.robots[name] for name in self._names[: self.scenario.sound_robots]]
        return shares_of(truths, [robot.agent.belief.answer_of for robot in sound])

    def start(self, name: str) -> Peer:
        boot = self._draws.getrandbits(48)
        peer: Peer
        if name == COORDINATOR:
            peer = Coordinator(self.scenario, boot=boot, run=self._run)
        else:
            peer = self.robots[name] = robot_for(name, self.scenario, boot=boot, run=self._run)
        self.attach(name, peer)
        return peer

    def play(self) -> Iterator[None]:
        """Play to the end of the run, pausing after each round."""
        scenario = self.scenario
        awaited = awaited_round(scenario)
        while self.round < scenario.setup.max_rounds:
            self.play_round()
            yield
            if ends_run(self.decision, self.round, awaited, scenario.truth_index):
                return
            if ends_by_votes(scenario, (self.robots[name].belief for name in self._names)):
                return

    def play_round(self) -> None:
        self.round, self._round_began = self.round + 1, self.now
        self._draw_faults()
        for slot, name in enumerate(self._names) if self._follows_explore else ():
            self.sensors.follow(slot, self.robots[name].explore)
        for reading in self.sensors.play_round():
            self.radio.deliver(reading.robot, reading)
        moved = world_of(self.scenario).reach(self.scenario) is not None
        if moved or self._wiring.changes:
            self._neighbours.clear()
        self.clock.advance(1 / self.scenario.live.round_rate)

    def _neighbours_of(self, sender: str) -> list[str]:
        if sender not in self._neighbours:
            names = [sender, *(name for name in self._names if name != sender)]
            places = [self.robots[name].view.position for name in names]
            near = within_reach(self._played, names, places, self._wiring.in_round(self.round))
            self._neighbours[sender] = [names[number] for number in near]
        return self._neighbours[sender]

    def _draw_faults(self) -> None:
        radio, faults, draw = self.radio, self.radio.faults, self._draws.random
        if not radio.island and draw() < faults.partition_rate:
            radio.island = {address for address in self.peers if draw() < 0.5}
            self.clock.after(faults.outage, radio.island.clear)
        if faults.crash_rate:
            for address in [address for address in self.peers if draw() < faults.crash_rate]:
                self.crash(address)
                self.clock.after(faults.outage, partial(self.start, address))
        if faults.one_way_rate:
            for address in [address for address in self.peers if draw() < faults.one_way_rate]:
                self.make_one_way(address, faults.outage, hears=draw() < 0.5)
        if faults.pause_rate:
            for address in [address for address in self.peers if draw() < faults.pause_rate]:
                self.pause(address, faults.outage)
