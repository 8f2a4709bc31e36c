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
from pooling_swarm.ros.topics import LATCHED
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.gazebo import Body

_SECONDS_BETWEEN_CHECKS = 0.1


class WalkerNode(ScenarioNode):
    role = 'walker'

    def start(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._pilot = Pilot(scenario, slot_of(self.get_namespace()), time.monotonic())
        self._command = readings.velocity_type(scenario)()
        self._wheels = self.create_publisher(type(self._command), 'cmd_vel', 10)
        self.sense(LaserScan, 'scan', self._on_scan)
        if navigator := self._pilot.navigator:
            for topic in ('explore', 'decision'):
                self.create_subscription(
                    String, topic, partial(_on_wish, navigator, topic), LATCHED
                )
            self.sense(Odometry, 'odom', partial(_on_odometry, navigator))
        self.mode.watch_sensors(self, _SECONDS_BETWEEN_CHECKS, self._check)

    def destroy_node(self) -> None:
        self._drive(STOP)
        time.sleep(self.mode.seconds_to_deliver)
        super().destroy_node()

    def _on_scan(self, scan: LaserScan) -> None:
        self._drive(self._pilot.on_scan(scan, readings.seconds(scan), time.monotonic()))

    def _check(self) -> None:
        now = time.monotonic()
        self._drive(self._pilot.on_tick(now))
        self.problems.report(*self._pilot.problems(now))

    def _drive(self, command: Command | None) -> None:
        if command is None:
            return
        if self._scenario.section(Body).stamped_cmd_vel:
            # Not the scan's stamp: a base ignores a command that looks old.
            self._command.header.stamp = self.get_clock().now().to_msg()
            self._command.header.frame_id = readings.frame_of(self.get_namespace())
        twist = readings.twist_of(self._command)
        twist.linear.x, twist.angular.z = command
        self.publish(self._wheels, self._command)


def _on_wish(navigator: Navigator, topic: str, message: String) -> None:
    setattr(navigator, topic, message.data)


def _on_odometry(navigator: Navigator, odometry: Odometry) -> None:
    navigator.on_pose(*readings.pose_in(odometry))
