"""Eight processes on real DDS, of which one or two look at a door for 5 s in every 30.

The times run ten times as fast, with a coordinator. With VISITS_SECOND=1 they are the true ones, in
both pooling modes, which takes six minutes each. Run with -s for the figures.
"""

import itertools
import os
import re
import time

import pytest
from std_msgs.msg import Float64MultiArray, String

SECOND = float(os.environ.get('VISITS_SECOND', '0.1'))
LOOKS, SECONDS_A_VISIT = 5, 30
HEARTBEAT = 0.5
MODES = ['coordinator', 'gossip'] if 'VISITS_SECOND' in os.environ else ['coordinator']


class Patrol:
    """The robots take turns at the door, two and then one."""

    def __init__(self, probe, robots):
        self.truth, self.visits = 'clear', 0
        self._probe = probe
        self._outlets = itertools.cycle(
            [probe.matched_publisher(f'{robot}/evidence') for robot in robots]
        )

    def visit(self):
        began, self.visits = time.monotonic(), self.visits + 1
        visitors = list(itertools.islice(self._outlets, 1 + self.visits % 2))
        for look in range(LOOKS):
            self._wait_until(began + look * SECOND)
            for outlet in visitors:
                outlet.publish(String(data=self.truth))
        self._wait_until(began + SECONDS_A_VISIT * SECOND)

    def visits_until(self, condition, most):
        for count in range(most + 1):
            if condition():
                return count
            assert count < most, f'not after {most} visits'
            self.visit()

    def _wait_until(self, moment):
        self._probe.until(lambda: time.monotonic() >= moment)


@pytest.mark.parametrize('pooling', MODES)
@pytest.mark.slow
def test_rare_visits_follow_a_change_and_a_restarted_robot_catches_up(node, probe, swarm, pooling):
    keys = {'robots': 8, 'hypotheses': '[clear, blocked]', 'pooling': pooling}
    keys |= {'evidence_interval': SECOND / 2, 'max_age': 300 * SECOND} if SECOND != 1 else {}
    robots = [f'{swarm}/r{number}' for number in range(8)]
    processes = [node('robot', f'r{number}', **keys) for number in range(8)]
    if pooling == 'coordinator':
        node('coordinator', **keys)
    patrol, figures = Patrol(probe, robots), {}

    def decisions():
        return {probe.latest(f'{robot}/decision') for robot in robots}

    def restart(number, truth):
        """`belief` shows a robot's verdict. Its node was up a heartbeat before it first logs."""
        beliefs = probe.heard(f'{robots[number]}/belief', Float64MultiArray)
        probe.until(lambda: beliefs and beliefs[-1].data[truth] > 0.99)
        processes[number].kill()
        processes[number].wait()
        old, launched = len(beliefs), time.time()
        process = node('robot', f'r{number}', **keys)
        probe.until(lambda: beliefs[old:] and beliefs[-1].data[truth] > 0.99)
        knows = time.time()
        up = float(re.search(r'\[([\d.]+)\]', probe.line(process.stderr, '[INFO]'))[1]) - HEARTBEAT
        figures[f'seconds for r{number} to catch up'] = round(knows - up, 1)
        figures[f'the same from its launch (r{number})'] = round(knows - launched, 1)
        assert knows - up < 5

    probe.until(lambda: decisions() == {''} and probe.status(swarm)['live'] == 8)
    figures['visits to decide'] = patrol.visits_until(lambda: decisions() == {'clear'}, 10)
    restart(1, 0)
    patrol.visit()
    assert decisions() == {'clear'}
    patrol.truth, changed = 'blocked', patrol.visits
    figures['visits to withdraw'] = patrol.visits_until(lambda: 'clear' not in decisions(), 2)
    withdrawn = {robot: len(probe.heard(f'{robot}/decision')) for robot in robots}
    patrol.visits_until(lambda: decisions() == {'blocked'}, 8)
    figures['visits to the new decision'] = patrol.visits - changed
    restart(0, 1)
    probe.until(lambda: decisions() == {'blocked'})
    print(pooling, figures)
    for robot, count in withdrawn.items():
        assert 'clear' not in [each.data for each in probe.heard(f'{robot}/decision')[count:]]
