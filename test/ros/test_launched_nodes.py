"""Real nodes, started with what the launch files give them."""

import signal

import pytest
from geometry_msgs.msg import Twist
from rclpy.qos import qos_profile_sensor_data
from support.helpers import COMMAND

from pooling_swarm import Scenario
from pooling_swarm.protocol.wire.codec import codec_for
from pooling_swarm.ros.launch.descriptions import single_node, swarm_nodes
from pooling_swarm.ros.launch.plan import Process


@pytest.fixture
def launch_coordinator(fork, ros_network, swarm):
    def launch(**arguments):
        (options,) = single_node('coordinator', arguments | {'swarm': swarm})
        fork('node', 'coordinator', *options['arguments'])
        return f'{swarm}/coordinator'

    return launch


def pools_become(probe, coordinator, count):
    return probe.until(lambda: probe.get(coordinator, 'pools_per_round') == count)


def test_a_launched_swarm_with_max_pools_forms_three_pools_of_four(probe, start, swarm):
    arguments = {'robots': '12', 'pools_per_round': 'max', 'evidence_rate': '0', 'swarm': swarm}
    for options in swarm_nodes(arguments):
        start([*COMMAND, 'host', *options['arguments']])
    coordinator = f'{swarm}/coordinator'
    assert probe.get(coordinator, 'pools_per_round') == 4
    assert probe.set(coordinator, 'pool_size', 4).successful
    assert pools_become(probe, coordinator, 3)

    codec = codec_for(Scenario(robots=12, pool_size=4))
    robots = [f'{swarm}/robot_{number}' for number in range(12)]

    def latest_pools_share_out_the_swarm():
        heard = [probe.heard(f'{robot}/pool', qos=qos_profile_sensor_data) for robot in robots]
        latest = [codec.decode(each[-1].data) for each in heard if each]
        pools = {frozenset(quote.robot for quote in pool.quotes) for pool in latest}
        return [len(pool) for pool in pools] == [4, 4, 4] and set().union(*pools) == set(robots)

    assert probe.until(latest_pools_share_out_the_swarm)


def test_max_pools_follow_each_change_until_a_number_is_set(probe, launch_coordinator):
    coordinator = launch_coordinator(robots='12', pools_per_round='max')
    for pool_size, pools in ((4, 3), (6, 2), (2, 6)):
        assert probe.set(coordinator, 'pool_size', pool_size).successful
        assert pools_become(probe, coordinator, pools)
    assert probe.set(coordinator, 'pools_per_round', 5).successful
    assert 'disjoint' in probe.set(coordinator, 'pool_size', 4).reason
    assert probe.set(coordinator, 'pools_per_round', 'max').successful
    assert pools_become(probe, coordinator, 6)
    assert probe.set(coordinator, 'pool_size', 4).successful
    assert pools_become(probe, coordinator, 3)


def test_a_lock_step_coordinator_keeps_its_speed_and_change_round(probe, launch_coordinator):
    coordinator = launch_coordinator(
        robots='12', world='arena', lockstep='true', speed='0.25', change_round='40'
    )
    assert [probe.get(coordinator, key) for key in ('speed', 'change_round')] == [0.25, 40]


def test_a_launched_walker_ends_cleanly_on_ctrl_c(probe, start, swarm):
    keys = {'world': 'arena', 'robots': 1, 'simulated_sensors': True, 'swarm': swarm}
    process = Process('walker', [('walker', f'{swarm}/robot_0')], keys)
    host = start([*COMMAND, 'host', *process.arguments()])
    probe.until(lambda: probe.heard(f'{swarm}/robot_0/cmd_vel', Twist, 10))
    host.send_signal(signal.SIGINT)
    assert host.wait(60) == 0
