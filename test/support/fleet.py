"""Deployed robots on the simulated radio, whose looks a test dictates."""

import random

from pooling_swarm import Scenario
from pooling_swarm.engine.network.nodes import Network
from pooling_swarm.protocol import Coordinator, robot_for
from pooling_swarm.protocol.wire.messages import Evidence

STATES = 'clear', 'blocked'


def deployed(**keys):
    """With detectors good enough that two robots settle a subject in a few looks."""
    usual = {'hypotheses': STATES, 'pooling': 'gossip', 'robots': 3, 'round_rate': 4, 'seed': 1}
    return Scenario(**usual | {'simulated_sensors': False, 'detector_error': 0.05} | keys)


def doors(count):
    return {f'door_{number}': STATES[number % 2] for number in range(count)}


def answers(robot, now):
    return {name: each.answer for name, each in robot.verdicts(now).items()}


class Fleet(Network):
    def __init__(self, absent_robots=0, **keys):
        self.scenario = scenario = deployed(**keys).resolved()
        super().__init__(scenario.faults, random.Random(scenario.seed))
        self.radio.as_packets, self.radio.as_text = scenario.radio.link != 'dds', True
        self.robots = {}
        for slot in range(scenario.robots - absent_robots):
            self.start(slot)
        if scenario.pools.pooling == 'coordinator':
            self.attach('coordinator', Coordinator(scenario, boot=1))
            self.wait(5)

    def start(self, slot):
        name, boot = f'/robot_{slot}', self._draws.getrandbits(48)
        robot = self.robots[slot] = robot_for(name, self.scenario, boot=boot)
        self.attach(name, robot)
        return robot

    def line_up(self):
        """From now on each robot hears only the two beside it."""

        def beside(sender):
            slot = int(sender.rpartition('_')[2])
            return f'/robot_{slot - 1}', f'/robot_{slot + 1}'

        self.radio.reached_by = beside

    def wait(self, seconds):
        self.clock.advance(seconds)

    def look(self, slot, subject, state):
        name = self.robots[slot].name
        self.radio.deliver(name, Evidence(name, state, subject))

    def show(self, truths, slots=None, looks=6):
        """Each of those robots looks at every subject, once a second."""
        for _ in range(looks):
            for slot in slots or self.robots:
                for subject, state in truths.items():
                    self.look(slot, subject, state)
            self.wait(1)

    def patrol(self, truths, slots=None, witnesses=3, looks=5):
        """Each robot looks at one subject at a time, until each has had so many visits."""
        slots, names = list(slots or self.robots), list(truths)
        for first in range(0, len(names), len(slots)):
            for turn in range(witnesses):
                for _ in range(looks):
                    for place, name in enumerate(names[first : first + len(slots)]):
                        self.look(slots[(place + turn) % len(slots)], name, truths[name])
                    self.wait(1)

    def knows(self, slot, truths):
        """By the answers that stand, since asking for verdicts would make it read sooner."""
        robot = self.robots[slot]
        return all(robot.name_of(robot.agent.belief.answer_of(n)) == s for n, s in truths.items())

    def seconds_until(self, condition, most=120):
        began = self.now
        while not condition():
            assert self.now - began < most, 'waited in vain'
            self.wait(0.25)
        return self.now - began

    def agree_on(self, truths, most=120):
        return self.seconds_until(lambda: all(self.knows(s, truths) for s in self.robots), most)

    def bytes_a_second(self, seconds):
        """That a robot sends, on average."""
        sizes, packed = [], self.radio.as_packets
        self.radio.on_send = lambda peer, message: sizes.append(
            len(peer.pack(message) if packed else peer.encode(message))
        )
        self.wait(seconds)
        self.radio.on_send = lambda peer, message: None
        return sum(sizes) / seconds / len(self.robots)
