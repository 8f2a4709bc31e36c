"""The `walker` node: it drives on `cmd_vel`, at random or to a site, around what `scan` shows."""

import time
from functools import partial

from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from pooling_swarm.protocol.names import slot_of
from pooling_swarm.ros.arena.navigator import Navigator
from pooling_swarm.ros.arena.pilot import STOP, Command, Pilot
from pooling_swarm.ros.nodes import readings
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.ros.settings.keys import in_gazebo
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.ros.topics import LATCHED
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.gazebo import Body

_SECONDS_TO_DELIVER = 0.5
_SECONDS_BETWEEN_CHECKS = 0.1


class WalkerNode(ScenarioNode):
    role = 'walker'

    def start(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._pilot = Pilot(scenario, slot_of(self.get_namespace()), time.monotonic())
        self._command = readings.velocity_type(scenario)()
        self._wheels = self.create_publisher(type(self._command), 'cmd_vel', 10)
        readings.sense(self, scenario, LaserScan, 'scan', self._on_scan)
        if navigator := self._pilot.navigator:
            for topic in ('explore', 'decision'):
                self.create_subscription(
                    String, topic, partial(_on_wish, navigator, topic), LATCHED
                )
            readings.sense(self, scenario, Odometry, 'odom', partial(_on_odometry, navigator))
        # Our own Gazebo moves only when it scans, and would take a stop for the walker's answer.
        if not (scenario.live.simulated_sensors and in_gazebo(scenario)):
            self.create_timer(_SECONDS_BETWEEN_CHECKS, self._check, clock=steady_clock())

    def destroy_node(self) -> None:
        self._drive(STOP)
        # DDS drops what a vanished publisher had sent, and a real base would drive on.
        if not self._scenario.live.simulated_sensors:
            time.sleep(_SECONDS_TO_DELIVER)
        super().destroy_node()

    def _on_scan(self, scan: LaserScan) -> None:
        self._drive(self._pilot.on_scan(scan, readings.seconds(scan), time.monotonic()))

    def _check(self) -> None:
        now = time.monotonic()
        self._drive(self._pilot.on_tick(now))
        self.problems.report(*self._pilot.problems(now))

    def _drive(self, command: Command | None) -> None:
        if command is None or not self.names_are_free():
            return
        if self._scenario.section(Body).stamped_cmd_vel:
            # Not the scan's stamp: a base ignores a command that looks old.
            self._command.header.stamp = self.get_clock().now().to_msg()
            self._command.header.frame_id = readings.frame_of(self.get_namespace())
        twist = readings.twist_of(self._command)
        twist.linear.x, twist.angular.z = command
        self._wheels.publish(self._command)


def _on_wish(navigator: Navigator, topic: str, message: String) -> None:
    setattr(navigator, topic, message.data)


def _on_odometry(navigator: Navigator, odometry: Odometry) -> None:
    place, turned = odometry.pose.pose.position, odometry.pose.pose.orientation
    navigator.on_pose(place.x, place.y, readings.yaw_of(turned))
