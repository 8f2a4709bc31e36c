import os
import re
import shutil
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import pytest
from support.helpers import COMMAND, require
from support.pause_lab import run_pauses
from support.radio_lab import ISOLATE, SEARCH_PATH, require_namespaces
from support.switch_off_lab import run_switch_off

from pooling_swarm.processes.isolation import without_network
from pooling_swarm.ros.launch.lease import Profile
from pooling_swarm.ros.nodes.robot import RobotNode

LIMIT = int(Path('/proc/sys/net/core/wmem_max').read_text())


@pytest.mark.slow
def test_all_agree_after_a_pause_that_outlasts_the_default_lease_of_dds():
    require(shutil.which('ip', path=SEARCH_PATH), 'iproute2')
    require(subprocess.run([*ISOLATE, 'true']).returncode == 0, 'leave to make namespaces')
    # Whether forgetting does harm is a race, so the swarm's agreement alone would prove little.
    assert not run_pauses('coordinator', robots=3, first=7, second=22)['forgotten']


@pytest.mark.slow
def test_robots_that_are_switched_off_do_not_hold_up_the_survivors():
    require_namespaces()
    rates = run_switch_off(robots=9, off=7, seconds=10)
    assert rates['after'] > 0.85 * min(rates['before'], 10)


def profile(folder, settings):
    default = 'is_default_profile="true"'
    participant = f'<participant profile_name="a" {default}><rtps>{settings}</rtps></participant>'
    (folder / 'mine.xml').write_text(f'<dds><profiles xmlns="urn:a">{participant}</profiles></dds>')
    return {'FASTRTPS_DEFAULT_PROFILES_FILE': str(folder / 'mine.xml')}


def test_a_users_own_profile_is_kept_and_told_what_it_lacks(tmp_path):
    own = profile(tmp_path, '<useBuiltinTransports>false</useBuiltinTransports>')
    assert Profile(own).variables == {}
    assert 'leaseDuration' in Profile(own).lease_warning()
    own = profile(tmp_path, '<builtin><leaseDuration><sec>60</sec></leaseDuration></builtin>')
    assert (Profile(own).variables, Profile(own).lease_warning()) == ({}, '')


def test_a_profile_that_sets_nothing_gives_way_to_ours(tmp_path):
    empty = Profile(profile(tmp_path, ''))
    assert (empty.variables, empty.lease_warning()) == (Profile({}).variables, '')
    assert empty.variables


def lasting(folder, buffer, lease=600):
    lease = f'<leaseDuration><sec>{lease}</sec></leaseDuration>'
    size = f'<sendSocketBufferSize>{buffer}</sendSocketBufferSize>'
    return profile(folder, f'{size}<builtin><discovery_config>{lease}</discovery_config></builtin>')


def test_a_send_buffer_is_called_too_small_where_the_survivors_were_held_up(tmp_path):
    # With Linux's usual limit, the lab's survivors coped with 8 robots off, and not with 12.
    usual = Profile(lasting(tmp_path, 212992))
    assert usual.buffer_warning(8, 10) == usual.buffer_warning(12, 2) == ''
    enough = int(re.search(r'sendSocketBufferSize to (\d+)', usual.buffer_warning(12, 10))[1])
    assert 'sendSocket' not in Profile(lasting(tmp_path, enough)).buffer_warning(12, 10)
    assert Profile(lasting(tmp_path, 212992, lease=20)).buffer_warning(12, 10) == ''


def test_the_systems_limit_is_named_only_if_it_is_what_keeps_the_buffer_small(tmp_path):
    warning = Profile(lasting(tmp_path, 2**30)).buffer_warning(LIMIT // 10_000, 10)
    assert f'net.core.wmem_max={2**30}' in warning
    assert 'sendSocket' not in warning
    warning = Profile(lasting(tmp_path, 70_000)).buffer_warning(6, 10)
    assert 'sendSocket' in warning
    assert 'wmem_max' not in warning


def test_a_robot_logs_that_its_send_buffer_is_too_small(tmp_path):
    require_namespaces()
    robot = [*COMMAND, 'node', 'robot', '--robots', '30', '--round-rate', '10']
    command = [*ISOLATE, 'timeout', '60', *robot]
    environment = without_network(os.environ) | lasting(tmp_path, 212992)
    environment['FASTDDS_BUILTIN_TRANSPORTS'] = 'UDPv4'  # Or killing it would leave litter.
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as node:
        warned = any('more than 10 robots are switched off' in line for line in node.stderr)
        node.kill()
    assert warned


def test_a_variable_that_this_fast_dds_ignores_names_no_profile():
    reads_it = version('rclpy').split('.')[0] not in ('3', '4', '7')
    assert bool(Profile({'FASTDDS_DEFAULT_PROFILES_FILE': 'mine.xml'}).variables) != reads_it


def test_a_node_on_real_time_sees_the_whole_of_a_pause(ros_network, swarm):
    node = RobotNode({'swarm': swarm, 'robot_timeout': 0.5}, namespace=f'{swarm}/a')
    before, pause = node.now(), 1.5 * node.peer.times.lease
    time.sleep(pause)
    seen = node.now() - before
    node.destroy_node()
    assert seen >= pause
