"""The walker and the floor, on the topics of a base that is not ours."""

import math
import re
import shlex
import time
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import String


def scan(ahead=2.0):
    ranges = [2.0, ahead, *[2.0] * 6]
    return LaserScan(angle_increment=math.tau / 8, range_min=0.1, range_max=8.0, ranges=ranges)


def image(*pixel, encoding='rgb8'):
    return Image(width=2, height=1, step=2 * len(pixel), encoding=encoding, data=bytes(pixel * 2))


def odometry(x):
    message = Odometry()
    message.pose.pose.position.x = x
    return message


def sensor(probe, topic, kind):
    return probe.matched_publisher(topic, kind, qos_profile_sensor_data)


def feed(probe, send, condition):
    """Sends twenty times a second, until the condition holds."""
    due = 0

    def step():
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 0.05
            send()
        return condition()

    return probe.until(step)


def says(probe, name, words):
    heard = probe.heard('/diagnostics', DiagnosticArray, 100)
    statuses = [each for array in heard for each in array.status if each.name.endswith(name)]
    return bool(statuses) and words in statuses[-1].message


@pytest.mark.parametrize('use_sim_time', [False, True])
def test_a_walker_stops_without_scans_whatever_its_clock(node, probe, swarm, use_sim_time):
    node('walker', 'robot_0', clearance=0.3, speed=0.2, seed=37, use_sim_time=use_sim_time)
    commands = probe.heard(f'{swarm}/robot_0/cmd_vel', Twist, 10)
    lidar = sensor(probe, f'{swarm}/robot_0/scan', LaserScan)
    for _ in range(2):
        feed(probe, lambda: lidar.publish(scan()), lambda: commands and commands[-1].linear.x > 0)
        probe.until(lambda: commands[-1] == Twist())
    probe.until(lambda: says(probe, f'{swarm}/robot_0/walker', 'no scan'))


def test_a_walker_turns_away_stamps_its_own_time_and_stops_when_it_ends(node, probe, swarm):
    walker = node('walker', 'robot_0', stamped_cmd_vel=True, clearance=0.3, scan_timeout=60)
    commands = probe.heard(f'{swarm}/robot_0/cmd_vel', TwistStamped, 10)
    lidar = sensor(probe, f'{swarm}/robot_0/scan', LaserScan)
    feed(
        probe,
        lambda: lidar.publish(scan(-math.inf)),
        lambda: len(commands) > 3 and commands[-1].twist.angular.z < 0,
    )
    assert {each.twist.linear.x for each in commands} == {0}
    assert commands[-1].header.stamp.sec == pytest.approx(time.time(), abs=60)
    walker.terminate()
    probe.until(lambda: commands[-1].twist == Twist())


def test_the_floor_names_what_it_cannot_read_and_needs_no_stamps(node, probe, swarm):
    node('floor', 'a', scenario='collective_perception', floor_sensor='camera')
    evidence = probe.heard(f'{swarm}/a/evidence', String, 10)
    wheels = sensor(probe, f'{swarm}/a/odom', Odometry)
    camera = sensor(probe, f'{swarm}/a/image', Image)

    def show(picture, x, condition):
        feed(probe, lambda: (wheels.publish(odometry(x)), camera.publish(picture)), condition)

    def said(words):
        return lambda: says(probe, f'{swarm}/a/floor', words)

    probe.until(said('no odom'))
    show(image(162, encoding='mono8'), math.nan, said('not finite'))
    show(image(162, encoding='mono8'), 5.05, said('mono8 tells only black from white'))
    assert evidence == []
    show(image(230, 159, 0), 5.05, lambda: evidence)
    show(image(230, 159, 0), 5.55, lambda: len(evidence) == 2)  # Far outside the arena.
    assert [each.data for each in evidence] == ['orange'] * 2


def test_with_a_look_period_a_robot_that_stands_still_reads_again(node, probe, swarm):
    node('floor', 'a', scenario='collective_perception', look_period=3)
    evidence = probe.heard(f'{swarm}/a/evidence', String, 10)
    wheels, message = sensor(probe, f'{swarm}/a/odom', Odometry), odometry(0.05)

    def a_second_passes():
        message.header.stamp.sec += 1
        wheels.publish(message)

    feed(probe, a_second_passes, lambda: len(evidence) >= 3)
    assert message.header.stamp.sec >= 9


def test_the_documented_commands_for_your_own_world_decide(probe, fork):
    page = (Path(__file__).parents[2] / 'docs' / 'gazebo.md').read_text()
    page = page.partition('## Your own robots')[2]
    (common,) = re.findall(r'^common="(.*)"$', page, re.MULTILINE)
    lines = re.findall(r'^ros2 run pooling_swarm (.*?)(?: &)?$', page, re.MULTILINE)
    assert len(lines) == 3
    for line in lines:
        fork('node', *shlex.split(line.replace('$common', common)))
    clock = probe.create_publisher(Clock, '/clock', 10)
    outlets = [
        sensor(probe, f'/tb1/{name}', kind)
        for name, kind in (('scan', LaserScan), ('odom', Odometry), ('image', Image))
    ]
    commands = probe.heard('/tb1/cmd_vel', TwistStamped, 10)
    tick, x = Clock(), 0.0

    def step():
        """A fifth of a second in a world that is all orange, and where the walker moves us."""
        nonlocal x
        carry, tick.clock.nanosec = divmod(tick.clock.nanosec + 200_000_000, 10**9)
        tick.clock.sec += carry
        x += 0.2 * commands[-1].twist.linear.x if commands else 0
        clock.publish(tick)
        for outlet, message in zip(outlets, (scan(), odometry(x), image(230, 159, 0)), strict=True):
            message.header.stamp = tick.clock
            outlet.publish(message)

    assert feed(probe, step, lambda: probe.latest('/tb1/decision')) == 'orange'
    probe.destroy_publisher(clock)
