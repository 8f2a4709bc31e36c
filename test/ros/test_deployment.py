"""What real robots tell their users, with nothing stated that a lab would not know."""

import json
import os
import random
import signal
import time

import pytest
import rclpy
from std_msgs.msg import String
from support.helpers import COMMAND, ROOT, wait_for

from pooling_swarm.protocol.snapshot import frame_of
from pooling_swarm.ros.nodes import watch as watching


def detect(probe, robots, report, period):
    """Gives each robot a detector, which publishes `report(robot)`."""
    outlets = {robot: probe.matched_publisher(f'{robot}/evidence') for robot in robots}

    def look():
        for robot, outlet in outlets.items():
            outlet.publish(String(data=report(robot)))

    return probe.create_timer(period, look)


def decide(probe, owners, decision, seconds=60):
    probe.until(
        lambda: {probe.latest(f'{each}/decision') for each in owners} == {decision}, seconds
    )


def output(process):
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, 'Traceback' in err) == (0, False), err
    return out + err


def eight_robots(node, probe, fork, swarm, pooling, interval):
    """The seconds that each step took. An `interval` of None leaves the default."""
    keys = {'robots': 8, 'hypotheses': '[clear, blocked]', 'pooling': pooling}
    keys |= {'evidence_interval': interval} if interval else {}
    robots = [f'{swarm}/r{number}' for number in range(8)]
    for number in range(8):
        node('robot', f'r{number}', **keys)
    if pooling == 'coordinator':
        node('coordinator', **keys)
    watch = fork('watch', '--swarm', swarm)
    decide(probe, robots, '')
    probe.until(lambda: probe.status(swarm)['live'] == 8)
    stuck, draw, world = robots[3], random.Random(1), ['blocked', 'clear']

    def report(robot):
        return 'clear' if robot == stuck else world[draw.random() < 0.1]

    def named():
        return [each.split()[0] for each in probe.status(swarm)['problems'] if 'disagrees' in each]

    detect(probe, robots, report, interval or 1.0)
    began, took = time.monotonic(), {}
    decide(probe, [*robots, swarm], 'blocked')
    took['decide'] = time.monotonic() - began
    assert probe.until(named) == [stuck]
    took['name'] = time.monotonic() - began
    said = {each.data for robot in robots for each in probe.heard(f'{robot}/decision')}
    assert said == {'', 'blocked'}
    assert probe.line(watch.stdout, 'disagrees').startswith(f'  {stuck}: vote')
    world.reverse()
    began = time.monotonic()
    decide(probe, [*robots, swarm], 'clear', 120)
    took['follow'] = time.monotonic() - began
    assert probe.status(swarm)['epoch'] == 0
    return took


@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
def test_eight_processes_decide_follow_a_change_and_name_the_stuck_detector(
    node, probe, fork, swarm, pooling
):
    eight_robots(node, probe, fork, swarm, pooling, 0.2)


def test_decision_info_says_how_sure_and_since_when(node, probe, swarm):
    robot = f'{swarm}/a'
    node('robot', 'a', robots=1, pooling='gossip', evidence_interval=0, risk=0.01)

    def infos():
        return [json.loads(each.data) for each in probe.heard(f'{robot}/decision_info')]

    first = probe.until(infos)[0]
    assert [first[key] for key in ('decision', 'risk', 'confirmed')] == [None, 0.01, None]
    assert first['waiting_for']
    before = time.time()
    detector = detect(probe, [robot], lambda _: 'H2', 0.05)
    info = probe.until(lambda: infos()[-1]['decision'] and infos()[-1])
    detector.cancel()
    assert (info['decision'], info['robots'], info['waiting_for']) == ('H2', 1, '')
    # No test at this risk is passed by fewer than log2(100) observations.
    assert info['observations'] >= 7
    assert before < info['confirmed'] <= time.time() + 0.001  # It is rounded to that.

    def wait_rounds(count):
        last = probe.status(swarm)['round'] + count
        probe.until(lambda: probe.status(swarm)['round'] > last)

    wait_rounds(10)
    settled = infos()
    wait_rounds(15)
    assert infos() == settled


def test_unused_keys_are_named_once_and_a_new_weight_keeps_the_rule(node, probe, swarm):
    process, name = node('robot', 'a', alpha=0.2), f'{swarm}/a/robot'
    for key, value in (('alpha', 0.3), ('weight', 0.5), ('weight', 0.4)):
        assert probe.set(name, key, value).successful
    assert probe.get(name, 'rule') == 'tally'
    notices = [line.split(': ')[-1] for line in output(process).splitlines() if 'not use' in line]
    assert notices == ['rule tally does not use alpha', 'rule tally does not use weight']


def test_quorum_can_change_while_running_and_watch_follows(node, probe, fork, swarm):
    node('coordinator', robots=3, max_age=60)
    node('robot', 'a', evidence_interval=0)
    coordinator = f'{swarm}/coordinator'
    watch = fork('watch', '--swarm', swarm)
    detect(probe, [f'{swarm}/a'], lambda _: 'H2', 0.1)
    assert probe.line(watch.stdout, '1 live, need 2')
    assert probe.line(watch.stdout, 'the swarm leans to H2')
    assert probe.line(watch.stdout, f'{swarm}/a: vote H2? ')
    assert probe.describe(coordinator, 'quorum').integer_range
    # Showing what follows from another key must not delete one that has no value.
    assert probe.set(coordinator, 'round_rate', 5).successful
    probe.until(lambda: isinstance(probe.get(coordinator, 'round_rate'), float))
    assert [probe.get(coordinator, key) for key in ('quorum', 'max_age')] == [None, 60]
    for value in (4, None):
        assert not probe.set(coordinator, 'quorum', value).successful
    for value, needed in ((3, 3), ('', 2)):
        assert probe.set(coordinator, 'quorum', value).successful
        probe.until(lambda n=needed: f'1 live, need {n}' in probe.status(swarm)['waiting_for'])
        assert probe.line(watch.stdout, f'1 live, need {needed}')


def test_watch_shows_no_size_before_the_coordinator_has_told_it(node, swarm, monkeypatch):
    monkeypatch.setattr(watching, '_SECONDS_TO_LEARN_THE_SIZE', 600)
    frames = []
    watch = watching.WatchNode(swarm, lambda scenario: lambda *seen: frames.append(frame_of(*seen)))

    def until(condition):
        wait_for(condition, pause=lambda: rclpy.spin_once(watch, timeout_sec=0.02))

    node('robot', 'a')
    until(lambda: watch.observer and watch.observer.census.live)
    node('coordinator', robots=1, max_age=70)
    until(lambda: frames and watch.observer.scenario['max_age'] == 70)
    watch.destroy_node()
    assert frames[0].waiting_for.partition(';')[0].endswith('need 1')


def test_watch_names_a_rule_that_it_lacks(fork, start, ros_network, swarm):
    outside = os.environ | {'POOLING_SWARM_RULES': str(ROOT / 'examples/rules/stubborn.py')}
    start([*COMMAND, 'node', 'robot', '--rule', 'stubborn', '--swarm', swarm], env=outside)
    watch = fork('watch', '--swarm', swarm)
    _, err = watch.communicate(timeout=60)
    assert (watch.returncode, 'Traceback' in err) == (2, False), err
    assert "rule: 'stubborn' is not allowed" in err


def test_watch_ends_quietly_when_its_reader_has_gone(node, start, swarm):
    node('coordinator', robots=2)
    reader, writer = os.pipe()
    os.close(reader)
    watch = start([*COMMAND, 'watch', '--swarm', swarm], stdout=writer)
    os.close(writer)
    assert watch.communicate(timeout=60)[1] == f'Looking for {swarm}\n'


def test_under_gossip_one_node_at_a_time_speaks_for_the_swarm(node, probe, swarm):
    keys = {'robots': 3, 'pooling': 'gossip', 'evidence_interval': 0, 'robot_timeout': 2}

    def speaker_becomes(name):
        def speakers():
            found = probe.get_publishers_info_by_topic(f'{swarm}/decision')
            return [each.node_namespace for each in found]

        probe.until(lambda: speakers() == [name])

    processes = {name: node('robot', name, **keys) for name in 'bc'}
    detector = detect(probe, [f'{swarm}/b', f'{swarm}/c'], lambda _: 'H2', 0.05)
    decide(probe, [swarm], 'H2')
    speaker_becomes(f'{swarm}/b')
    processes['a'] = node('robot', 'a', **keys)
    speaker_becomes(f'{swarm}/a')
    coordinator = node('coordinator', **keys)
    speaker_becomes(swarm)
    output(coordinator)
    speaker_becomes(f'{swarm}/a')
    decide(probe, [swarm], 'H2')
    detector.cancel()
    assert probe.call(f'{swarm}/reset').success
    decide(probe, [swarm, f'{swarm}/b', f'{swarm}/c'], '')
    detector.reset()
    decide(probe, [swarm], 'H2')
    for name in 'ab':
        processes[name].kill()
    decide(probe, [swarm], '')
    probe.until(lambda: probe.status(swarm)['members'] == [f'{swarm}/c'])
