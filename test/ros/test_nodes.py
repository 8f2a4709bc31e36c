"""Nodes started one by one, as on real robots."""

import json
import math
import os
import re
import signal
import sys
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, String
from support.helpers import COMMAND, ROOT, log_odds, read_csv

from pooling_swarm.cli import run_command

ONE = math.log(9)


def reaches(probe, robot, value):
    return probe.until(lambda: log_odds(probe.belief(robot)) == pytest.approx(value))


def figures(probe, node):
    """The latest diagnostics of a node, with its message."""

    def latest():
        heard = probe.heard('/diagnostics', DiagnosticArray, 100)
        ours = [each.status[0] for each in heard if each.status[0].name.endswith(node)]
        return ours and ours[-1]

    status = probe.until(latest)
    return {each.key: each.value for each in status.values} | {'message': status.message}


def test_any_publishers_evidence_counts_once_and_a_late_subscriber_hears_of_it(node, probe, swarm):
    node('robot', 'a', rule='sprod', hypotheses='[red, Blue]', evidence_interval=0)
    robot = f'{swarm}/a'
    assert 'no evidence yet' in figures(probe, f'{robot}/robot')['message']
    reliable = probe.matched_publisher(f'{robot}/evidence')
    for _ in range(5):
        reliable.publish(String(data='RED '))
    probe.until(lambda: figures(probe, f'{robot}/robot')['observations'] == '5')
    best_effort = probe.matched_publisher(f'{robot}/evidence', qos=qos_profile_sensor_data)
    soft = probe.matched_publisher(f'{robot}/likelihood', Float64MultiArray)
    soft.publish(Float64MultiArray(data=[0.2, 0.6]))
    soft.publish(Float64MultiArray(data=[math.nan, 0.6]))
    reliable.publish(String(data='green'))
    probe.until(lambda: figures(probe, f'{robot}/robot').get('dropped: unknown name') == '1')
    # The robot learns of publishers in order, so once it has heard `soft` it knows `best_effort`.
    probe.until(lambda: figures(probe, f'{robot}/robot').get('dropped: invalid likelihood'))
    for name in ('blue', 'blue'):
        best_effort.publish(String(data=name))
    probe.until(lambda: int(figures(probe, f'{robot}/robot')['observations']) >= 8)
    assert log_odds(probe.belief(robot)) == pytest.approx(3 * ONE - math.log(3))
    assert probe.until(lambda: probe.heard(f'{robot}/decision'))[0].data == ''
    report = figures(probe, f'{robot}/robot')
    assert report['dropped: invalid likelihood'] == '1'
    assert 'no pool yet' in report['message']


def test_parameters_change_or_say_why_not(node, probe, swarm):
    node('robot', 'a', rule='sprod', evidence_interval=0, alpha='"1e-1"')
    robot, name = f'{swarm}/a', f'{swarm}/a/robot'
    described = probe.describe(name, 'alpha')
    assert (described.floating_point_range[0].to_value, probe.get(name, 'alpha')) == (1, 0.1)
    assert 'error rate' in described.description
    assert 'from 0 to 1/2' in probe.set(name, 'alpha', 0.7).reason
    assert 'read-only' in probe.set(name, 'hypotheses', 3).reason
    assert probe.set(name, 'alpha', '0.2').successful
    probe.until(lambda: probe.get(name, 'max_likelihood_ratio') == pytest.approx(4))
    evidence = probe.matched_publisher(f'{robot}/evidence')
    assert probe.set(name, 'sensing', False).successful
    evidence.publish(String(data='H2'))
    probe.until(lambda: figures(probe, name).get('dropped: sensing paused'))
    assert probe.set(name, 'sensing', True).successful
    evidence.publish(String(data='H1'))
    assert reaches(probe, robot, math.log(4))


def test_a_parameter_file_applies_under_namespaces_and_wildcards(node, probe, swarm, tmp_path):
    (tmp_path / 'f.yaml').write_text(
        '/**:\n  ros__parameters: {alpha: 0.2, weight: 1, wheel_radius: 0.03}\n'
        f'{swarm}/a/robot:\n  ros__parameters: {{alpha: 0.3}}\n'
        f'{swarm}/*/robot:\n  ros__parameters: {{evidence_interval: 2}}\n'
    )
    for name, alpha in (('a', 0.3), ('b', 0.2)):
        node('robot', name, '--params-file', tmp_path / 'f.yaml')
        found = [
            probe.get(f'{swarm}/{name}/robot', key)
            for key in ('alpha', 'weight', 'evidence_interval')
        ]
        assert found == [alpha, 1.0, 2.0]


@pytest.mark.parametrize(
    ('role', 'parameters', 'status', 'message'),
    [
        ('robot', {'alpah': 0.2}, 2, "nearest is 'alpha'"),
        ('robot', {'pooling': 'gossip'}, 2, 'must be told the size'),
        ('coordinator', {}, 2, 'must be told the size'),
        ('sensor', {'robots': 3, 'connect_timeout': 0.5}, 1, '/robot_2 never connected'),
    ],
)
def test_a_node_that_cannot_run_says_why(node, role, parameters, status, message):
    process = node(role, **parameters)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, message in err, 'Traceback' in err) == (status, True, False)


@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
def test_a_swarm_decides_is_watched_and_starts_again(node, probe, start, swarm, tmp_path, pooling):
    keys = {'robots': 3, 'rule': 'sprod', 'pooling': pooling, 'evidence_interval': 0}
    robots = [f'{swarm}/{name}' for name in ('ann', 'lab/bo', '_cy')]
    processes = [node('robot', robot.removeprefix(f'{swarm}/'), **keys) for robot in robots]
    if pooling == 'coordinator':
        processes.append(node('coordinator', **keys))
    watch = start([*COMMAND, 'watch', '--swarm', swarm, '--trace', tmp_path / 't.csv'])
    # A second swarm, on the same network, which must stay as it is.
    node('robot', 'outsider', **keys | {'swarm': f'{swarm}_2'})
    evidence, sent = probe.matched_publisher(f'{robots[0]}/evidence'), []
    # One burst would not do: while discovery is one-sided, `sprod` dilutes it and nobody gains.
    detector = probe.create_timer(0.1, lambda: sent.append(evidence.publish(String(data='H2'))))
    probe.until(lambda: all(probe.latest(f'{robot}/decision') == 'H2' for robot in robots))
    assert probe.line(watch.stdout, '3 robots, decided H2')
    # Under gossip `watch` can count a robot before it has learnt its name.
    probe.until(lambda: all(robot in (tmp_path / 't.csv').read_text() for robot in robots))
    probe.until(lambda: probe.status(swarm)['votes'] == {'H1': 0, 'H2': 3})
    assert probe.until(lambda: probe.latest(f'{swarm}/decision')) == 'H2'
    probe.until(lambda: probe.status(swarm)['members'] == sorted(robots))
    assert probe.belief(f'{swarm}/outsider') == [0.5, 0.5]
    detector.cancel()
    probe.until(lambda: figures(probe, f'{robots[0]}/robot')['observations'] == str(len(sent)))

    assert probe.call(f'{swarm if pooling == "coordinator" else robots[1]}/reset').success
    for robot in robots:
        reaches(probe, robot, 0)
        probe.until(lambda robot=robot: probe.latest(f'{robot}/decision') == '')
    for process in (*processes, watch):
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), 'Traceback' in process.stderr.read()) == (0, False)
    assert {row['robot'] for row in read_csv(tmp_path / 't.csv')} == set(robots)
    assert run_command(['plot', str(tmp_path / 't.csv'), '--out', str(tmp_path / 't.png')]) == 0


def test_simulated_time_can_pause_and_jump_back(node, probe, swarm):
    keys = {'robots': 3, 'rule': 'sprod', 'pool_size': 2, 'use_sim_time': True}
    remap = '-r', f'/clock:={swarm}/clock'
    for name in ('a', 'b'):
        node('robot', name, *remap, **keys)
    node('coordinator', '', *remap, **keys)
    clock = probe.create_publisher(Clock, f'{swarm}/clock', 10)
    evidence = probe.matched_publisher(f'{swarm}/a/evidence')
    probe.heard('/diagnostics', DiagnosticArray, 100)
    now = [1000.0]

    def tick():
        now[0] += 0.05
        message = Clock()
        message.clock.sec, message.clock.nanosec = int(now[0]), int(now[0] % 1 * 1e9)
        clock.publish(message)
        time.sleep(0.01)
        return probe.status(swarm) if probe.latest(f'{swarm}/status') else {}

    def observations():
        return int(figures(probe, f'{swarm}/a/robot')['observations'])

    def has_stopped(name):
        still = re.search(r'stands still at ([\d.]+)', figures(probe, name)['message'])
        return still and float(still[1]) > 1000

    probe.until(lambda: tick().get('live') == 2 and tick()['round'] > 20)
    probe.until(lambda: has_stopped(f'{swarm}/coordinator') and has_stopped(f'{swarm}/a/robot'))
    paused_until = time.monotonic() + 1
    before = len(probe.heard(f'{swarm}/status'))
    evidence.publish(String(data='H1'))
    probe.until(lambda: time.monotonic() > paused_until)
    evidence.publish(String(data='H1'))  # A second later by the wall, but not by the clock.
    assert len(probe.heard(f'{swarm}/status')) == before
    assert reaches(probe, f'{swarm}/a', ONE)

    now[0], last_round = 1.0, probe.status(swarm)['round']
    probe.until(lambda: tick()['round'] > last_round + 30)
    assert probe.until(observations) == 1
    evidence.publish(String(data='H1'))
    probe.until(lambda: tick() and observations() == 2)
    since = probe.heard(f'{swarm}/status')[before:]
    assert {json.loads(each.data)['live'] for each in since} == {2}


def test_run_joins_the_domain_that_it_is_given(probe, fork, swarm):
    flags = ['run', '--robots', 4, '--evidence-rate', 0, '--swarm', swarm, '--json']
    process = fork(*flags, env=os.environ | {'ROS_DOMAIN_ID': '0'})
    probe.until(lambda: probe.status(swarm)['round'])
    assert probe.get(f'{swarm}/robot_3/robot', 'pool_size') == 3
    evidence = probe.matched_publisher(f'{swarm}/robot_1/evidence')
    probe.create_timer(0.05, lambda: evidence.publish(String(data='H2')))
    probe.until(lambda: process.poll() is not None)
    assert json.loads(process.communicate(timeout=60)[0])['outcome'] == 'wrong'


def test_the_example_detects_and_acts(node, probe, start, swarm):
    keys = {'robots': 3, 'hypotheses': '[clear, blocked]'}
    node('coordinator', **keys)
    example = [sys.executable, ROOT / 'examples' / 'detect_and_act.py', '--ros-args', '-r']
    for name in 'abc':
        node('robot', name, **keys)
        process = start([*example, f'__ns:={swarm}/{name}'])
    assert 'detour' in probe.line(process.stderr, 'taking', 180)
    assert 'risk 0.001' in probe.line(process.stderr, 'observations')
