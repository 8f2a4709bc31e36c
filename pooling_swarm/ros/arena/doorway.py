"""The `doorway` node: it reads each place in view, from `scan` and `odom`, onto `observation`."""

import time

from diagnostic_msgs.msg import KeyValue
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from pooling_swarm.errors import InputError
from pooling_swarm.ros.arena.passage import PassageReader
from pooling_swarm.ros.nodes import readings
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.doorways import check_hypotheses

_SECONDS_OF_SILENCE = 3.0


class DoorwayNode(ScenarioNode):
    role = 'doorway'

    def start(self, scenario: Scenario) -> None:
        if not scenario.subjects.placed:
            raise InputError('places: no value is given; this node must be told what to look at')
        check_hypotheses(scenario)
        self._reader = PassageReader(scenario)
        self._looked, self._looked_at = self._reader.looked, time.monotonic()
        self._observation = self.create_publisher(KeyValue, 'observation', 100)
        self.sense(LaserScan, 'scan', self._on_scan)
        self.sense(Odometry, 'odom', self._on_odometry)
        self.mode.watch_sensors(self, 1.0, self._check)

    def _on_scan(self, scan: LaserScan) -> None:
        self._report(self._reader.on_scan(scan, readings.seconds(scan)))

    def _on_odometry(self, odometry: Odometry) -> None:
        self._report(self._reader.on_pose(*readings.pose_in(odometry), readings.seconds(odometry)))

    def _report(self, seen: dict[str, str]) -> None:
        for place, state in seen.items():
            self.publish(self._observation, KeyValue(key=place, value=state))

    def _check(self) -> None:
        if self._reader.looked != self._looked:
            self._looked, self._looked_at = self._reader.looked, time.monotonic()
        if time.monotonic() - self._looked_at > _SECONDS_OF_SILENCE:
            self.problems.report('no new scan has an odom of the same moment, so no place is read')
