"""Real Gazebo, on loopback."""

import json
import math
import os
import re
import signal
import threading
import time
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import String
from support.forks import cli, cli_json
from support.helpers import COMMAND, is_gone, require, wait_for
from visualization_msgs.msg import MarkerArray

from pooling_swarm import Scenario
from pooling_swarm.errors import RunError
from pooling_swarm.ros.gazebo import installation, server
from pooling_swarm.ros.gazebo.sdf import world_text
from pooling_swarm.worlds.arena.floor import colour_at, laid_floor
from pooling_swarm.worlds.run import WorldRun

TASK = Scenario.load('collective_perception', world='gazebo', seed=1)
RUN = ['run', 'collective_perception', '--world', 'gazebo', '--headless', '--seed', 1]
ENDLESS = [*RUN, '--robots', 3, '--alpha', 0.5]


@pytest.fixture
def gazebo():
    try:
        installation.find()
    except RunError:
        require(False, 'Gazebo: run `make gazebo`')


def test_the_world_has_every_robot_and_tile_and_none_of_the_users_text():
    scenario = TASK.replace(hypotheses=['</model>&', 'b'], robots=7)
    text = world_text(scenario, window=True, real_time_factor=1)
    world = ElementTree.fromstring(text)
    poses = [
        each.findtext('pose').split()[:2]
        for each in world.iter('model')
        if each.find('joint') is not None
    ]
    assert np.array(poses, float) == pytest.approx(WorldRun(scenario).picture().places)
    areas = {}
    for tile in world.iter('visual'):
        if colour := tile.findtext('material/emissive'):
            length, width, _ = map(float, tile.findtext('geometry/box/size').split())
            areas[colour] = areas.get(colour, 0) + length * width
    assert sorted(areas.values()) == pytest.approx([1.36, 2.64])


def test_a_missing_gazebo_is_a_clear_error(tmp_path):
    result = cli(*RUN, env=os.environ | {'PATH': '', installation.HOME_VARIABLE: str(tmp_path)})
    assert (result.returncode, result.stderr.count('\n')) == (1, 1)
    assert 'install-gazebo' in result.stderr


def test_two_swarms_at_once_each_find_their_own_floors_colour(gazebo, fork):
    flags = ['--robots', 6, '--fill', 0.95, '--json', '--truth']
    runs = {truth: fork(*RUN, *flags, truth) for truth in ('blue', 'orange')}
    for truth, process in runs.items():
        out, err = process.communicate(timeout=300)
        assert err == ''
        assert (json.loads(out)['decision'], len(json.loads(out)['beliefs'])) == (truth, 6)


def test_it_runs_from_the_root_folder_as_in_a_container(gazebo):
    assert cli_json(*ENDLESS, '--max-rounds', 2, cwd='/')['rounds'] == 2


def test_cameras_read_the_floor(gazebo):
    flags = ['--robots', 5, '--floor-sensor', 'camera', '--stamped-cmd-vel', '--fill', 0.7]
    record = cli_json(*RUN, *flags, '--hypotheses', 'white,black,red', '--truth', 'black')
    assert record['decision'] == 'black'


def test_your_own_controller_drives_and_everything_shows_on_standard_topics(
    gazebo, probe, fork, swarm
):
    flags = ['--walk', 'no', '--stamped-cmd-vel', '--swarm', swarm, '--real-time-factor', 3]
    keys = ['--comm-range', 3, '--floor-sensor', 'camera']
    fork(*ENDLESS, *flags, *keys, env=os.environ | {'ROS_DOMAIN_ID': '0'})
    robot, world = f'{swarm}/robot_1', WorldRun(TASK.replace(robots=3))
    odometry, images = (
        probe.heard(f'{robot}/odom', Odometry, 10),
        probe.heard(f'{robot}/image', Image, 10),
    )
    evidence = probe.heard(f'{robot}/evidence', String, 10)
    markers = probe.heard(f'{swarm}/markers', MarkerArray, 10)
    probe.until(lambda: evidence and images, 120)
    rounds_later = len(odometry) + 15
    probe.until(lambda: len(odometry) > rounds_later)
    assert probe.count_publishers('/clock') == 1
    place = odometry[-1].pose.pose.position
    assert (place.x, place.y) == pytest.approx(world.poses[1][:2], abs=1e-3)
    assert [each.data for each in evidence] == [
        TASK.names[colour_at(laid_floor(TASK), place.x, place.y)]
    ]
    assert (images[-1].encoding, len(images[-1].data)) == ('rgb8', 8 * 8 * 3)

    command = TwistStamped()
    command.twist.linear.x, command.twist.angular.z = 0.05, 1.0
    probe.matched_publisher(f'{robot}/cmd_vel', TwistStamped).publish(command)

    def obeys(twist):
        return abs(twist.angular.z - 1) < 0.05 and abs(twist.linear.x - 0.05) < 0.01

    probe.until(lambda: obeys(odometry[-1].twist.twist))

    (floor,) = probe.until(lambda: probe.heard(f'{swarm}/floor', MarkerArray))[0].markers
    assert len(floor.points) == len(floor.colors) == 400
    probe.until(lambda: markers and [len(each.points) for each in markers[-1].markers] == [3, 6])


@pytest.mark.slow
def test_robots_gather_at_the_best_site_round_a_wall_of_the_users_world(
    gazebo, probe, fork, swarm, tmp_path
):
    # It covers robot_0's start, and bars the straight way from the north to the east.
    box = '<geometry><box><size>0.6 0.3 0.2</size></box></geometry>'
    (tmp_path / 'wall.sdf').write_text(
        f"""<sdf version="1.9"><model name="wall"><static>true</static><link name="wall">
        <collision name="solid">{box}</collision><visual name="look">{box}</visual>
        </link></model></sdf>"""
    )
    (tmp_path / 'lab.sdf').write_text(
        """<sdf version="1.9"><world name="lab">
        <include><uri>wall.sdf</uri><pose>0.3 0.52 0.1 0 0 0</pose></include></world></sdf>"""
    )
    flags = ['--world-file', tmp_path / 'lab.sdf', '--robots', 3, '--quality', '0.1,0.9,0.1']
    flags += ['--swarm', swarm, '--faulty', 0, '--risk', 0.2]  # The best is plain to see.
    process = fork('run', 'sites', *RUN[2:], *flags, env=os.environ | {'ROS_DOMAIN_ID': '0'})
    tracks = [probe.heard(f'{swarm}/robot_{slot}/odom', Odometry, 100) for slot in range(3)]
    floors = probe.heard(f'{swarm}/floor', MarkerArray)
    probe.until(lambda: process.poll() is not None, 600)
    assert 'east, which is correct.\nThe robots have gathered at east.' in process.communicate()[0]
    east = floors[0].markers[1]
    disc = east.pose.position.x, east.pose.position.y, east.scale.x
    assert disc == pytest.approx((0.572, -0.33, 0.56), abs=1e-3)

    def place(odometry):
        return odometry.pose.pose.position.x, odometry.pose.pose.position.y

    probe.until(lambda: all(math.dist(place(each[-1]), (0.572, -0.33)) < 0.28 for each in tracks))
    for track in tracks:
        places = np.array([place(each) for each in track])
        from_the_wall = np.maximum(abs(places - (0.3, 0.52)) - (0.3, 0.15), 0)
        assert np.linalg.norm(from_the_wall, axis=1).min() > 0.035  # A robot's radius.


def test_a_robot_that_is_missing_from_the_world_is_named(gazebo, monkeypatch):
    def without_one(*arguments, **options):
        text = world_text(*arguments, **options)
        return re.sub('<model name="robot_1">.*?</model>', '', text, flags=re.DOTALL)

    monkeypatch.setattr(server, 'world_text', without_one)
    scenario = TASK.replace(robots=3, headless=True, real_time_factor=1, connect_timeout=15)
    with pytest.raises(RunError, match='lacks robot_1, from'), server.gazebo(scenario) as running:
        next(running.events(threading.Event()))


@pytest.mark.parametrize(
    ('version', 'conda', 'advice'),
    [
        ('8.9.0', False, 'run `sudo apt install python3-gz-transport13 python3-gz-msgs10`'),
        ('9.1.0', False, 'run `sudo apt install python3-gz-transport14 python3-gz-msgs11`'),
        ('9.1.0', True, 'bindings; run `pooling-swarm install-gazebo`'),
        ('6.16.0', False, 'run `sudo apt install gz-harmonic`'),
    ],
)
def test_a_gazebo_without_bindings_is_told_the_step_that_works(
    tmp_path, monkeypatch, version, conda, advice
):
    for name in ['gz'] + ['conda'] * conda:
        (tmp_path / name).write_text(f'#!/bin/sh\necho {version}\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv('PATH', str(tmp_path))
    monkeypatch.setenv(installation.HOME_VARIABLE, str(tmp_path))
    monkeypatch.setattr(installation, '_bindings', lambda: None)
    with pytest.raises(RunError, match=re.escape(advice)):
        installation.find.__wrapped__()


@pytest.mark.parametrize('first', ['theirs', 'ours'])
def test_a_second_clock_is_refused(gazebo, probe, fork, swarm, first):
    process = fork(*ENDLESS, '--swarm', swarm, env=os.environ | {'ROS_DOMAIN_ID': '0'})
    if first == 'ours':
        probe.until(lambda: probe.heard(f'{swarm}/robot_0/odom', Odometry, 10), 120)
    probe.create_publisher(Clock, '/clock', 1)
    _, err = process.communicate(timeout=120)
    assert process.returncode == 1
    assert 'another simulator publishes /clock' in err


def started_run(start, tmp_path, *flags, running=True):
    trace = tmp_path / 'trace.csv'
    process = start([*COMMAND, *ENDLESS, *flags, '--trace', trace], start_new_session=True)

    def simulator():
        for each in psutil.Process(process.pid).children(recursive=True):
            try:
                if 'arena.sdf' in ' '.join(each.cmdline()) and each.children():
                    return each
            except psutil.NoSuchProcess:
                continue
        return None

    found = wait_for(simulator, pause=lambda: time.sleep(0.1))  # Listing processes is slow.
    wait_for(lambda: trace.exists() or not running, 120)
    return process, found, psutil.Process(process.pid).children(recursive=True)


@pytest.mark.parametrize('how', ['interrupted at once', 'killed', 'bridge killed'])
def test_no_gazebo_process_outlives_a_run(gazebo, start, tmp_path, how):
    process, simulator, family = started_run(start, tmp_path, running=how != 'interrupted at once')
    if how == 'interrupted at once':
        os.killpg(process.pid, signal.SIGINT)
    else:
        (process if how == 'killed' else simulator.parent()).kill()
    assert 'Traceback' not in process.communicate(timeout=60)[1]
    wait_for(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize(
    ('fault', 'message'), [(signal.SIGKILL, 'gz sim'), (signal.SIGSTOP, 'clock is silent')]
)
def test_a_crashed_or_frozen_gazebo_is_a_clear_error(gazebo, start, tmp_path, fault, message):
    process, simulator, family = started_run(start, tmp_path, '--connect-timeout', 15)
    simulator.send_signal(fault)
    _, err = process.communicate(timeout=120)
    assert (process.returncode, message in err, 'Traceback' in err) == (1, True, False)
    wait_for(lambda: all(map(is_gone, family)))
