"""A simulation in a ROS domain that has real robots."""

import json
import os

import pytest
from support.helpers import COMMAND
from support.radio_lab import require_namespaces, run_isolated

from pooling_swarm.ros.launch.descriptions import swarm_nodes

REAL = {'rule': 'sprod', 'evidence_interval': 0}


@pytest.fixture
def run(fork, ros_network, swarm):
    def run(*flags):
        command = ['run', '--robots', 4, '--evidence-rate', 1, '--swarm', swarm, *flags]
        return fork(*command, env=os.environ | {'ROS_DOMAIN_ID': '0'})

    return run


def stopped_for(process):
    _, err = process.communicate(timeout=60)
    assert (process.returncode, 'Traceback' in err) == (1, False), err
    return err.split('real robots use ')[1].split(' in this ROS domain')[0]


@pytest.mark.parametrize('shared', ['swarm', 'name'])
def test_run_stops_among_real_robots_and_has_published_nothing(node, probe, run, swarm, shared):
    name, its_swarm = ('ann', swarm) if shared == 'swarm' else ('robot_1', f'{swarm}_lab')
    node('robot', name, swarm=its_swarm, **REAL)
    assert probe.belief(f'{swarm}/{name}') == [0.5, 0.5]
    simulated = probe.heard(f'{swarm}/robot_0/decision')
    assert stopped_for(run('--fixed-length', 'true')) == (
        swarm if shared == 'swarm' else f'{swarm}/robot_1'
    )
    assert probe.get(f'{swarm}/{name}/robot', 'simulated_sensors') is False
    assert probe.belief(f'{swarm}/{name}') == [0.5, 0.5]
    assert simulated == []


def test_run_goes_ahead_beside_real_robots_with_other_names(node, probe, run, swarm):
    node('robot', 'lab/robot_0', swarm=f'{swarm}/lab', **REAL)
    probe.belief(f'{swarm}/lab/robot_0')
    assert json.loads(run('--json').communicate(timeout=60)[0])['outcome'] == 'correct'


def test_a_real_robot_that_comes_later_gets_nothing_from_a_launched_swarm(
    node, probe, start, swarm
):
    arguments = {'robots': '4', 'evidence_rate': '1', 'round_rate': '100', 'swarm': swarm}
    arguments |= {'max_rounds': '1000000'}
    hosts = [start([*COMMAND, 'host', *each['arguments']]) for each in swarm_nodes(arguments)]
    robot = f'{swarm}/robot_0'
    probe.until(lambda: probe.latest(f'{robot}/decision') == 'H1')
    # So nothing depends on how soon the simulation finds the newcomer.
    assert probe.count_publishers(f'{robot}/evidence') == 0
    node('robot', 'robot_0', **REAL)
    assert [stopped_for(each).split(',')[0] for each in hosts] == [swarm, swarm]
    probe.until(lambda: probe.count_publishers(f'{robot}/belief') == 1)
    assert probe.belief(robot) == [0.5, 0.5]
    probe.until(lambda: probe.latest(f'{robot}/decision') == '')


def test_a_sensor_node_on_its_own_feeds_real_robots(node, probe, swarm):
    node('robot', 'robot_0', **REAL)
    node('sensor', robots=1, evidence_rate=1, truth='H2')
    probe.until(lambda: probe.belief(f'{swarm}/robot_0')[1] > 0.99)


def test_a_simulation_finds_real_robots_through_a_discovery_server():
    require_namespaces()
    outcome = run_isolated('support.server_lab', [])
    assert 'real robots use /swarm, /robot_1' in outcome['said']
    assert outcome['belief'] == [0.5, 0.5]
