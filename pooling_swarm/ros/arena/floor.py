"""The `floor` node: it reads the tile under a robot, from `odom` or `image`, onto `evidence`.

Among sites it measures the one that the robot stands on, onto `measurement`.
"""

import math
import time

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray, String

from pooling_swarm.protocol.names import slot_of
from pooling_swarm.ros.arena.colours import ColourReader
from pooling_swarm.ros.arena.pixels import UnreadableError
from pooling_swarm.ros.arena.stamps import SensorTime
from pooling_swarm.ros.nodes import readings
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.floor import colour_at, laid_floor, take_new_tile
from pooling_swarm.worlds.arena.sites import MarkedSites
from pooling_swarm.worlds.gazebo import Body
from pooling_swarm.worlds.shared.chances import looks, new_chances
from pooling_swarm.worlds.shared.sensing import measured, report, sensing_of
from pooling_swarm.worlds.shared.streams import robot_streams

_SECONDS_OF_SILENCE = 3.0
_ROUNDS_ON_ONE_TILE = 10


class FloorNode(ScenarioNode):
    role = 'floor'

    def start(self, scenario: Scenario) -> None:
        self._scenario = scenario
        slot = slot_of(self.get_namespace())
        self._slot = slot if slot < scenario.robots else 0  # Only the swarm's own can be liars.
        self._streams = robot_streams(scenario.seed, slot)
        self._sensing, self._chances = sensing_of(scenario), new_chances(scenario)
        self._camera = scenario.section(Body).floor_sensor == 'camera'
        self._reader = ColourReader(scenario.names)
        self._place: tuple[float, float] | None = None
        self._last_read = np.full(2, math.inf)
        self._round, self._seconds_of_round, self._rounds_on_tile = 0, 0.0, 0
        self._times = {name: SensorTime(name) for name in ['odom'] + ['image'] * self._camera}
        self._started = time.monotonic()
        self._sites = MarkedSites(scenario) if scenario.sensors.measuring else None
        if self._sites:
            self._measurement = self.create_publisher(Float64MultiArray, 'measurement', 10)
        else:
            self._floor = laid_floor(scenario)
            self._evidence = self.create_publisher(String, 'evidence', 10)
        self.sense(Odometry, 'odom', self._on_odometry)
        if self._camera:
            self.sense(Image, 'image', self._on_image)
        self.mode.watch_sensors(self, 1.0, self._check)

    def _on_odometry(self, odometry: Odometry) -> None:
        step = self._times['odom'].step(readings.seconds(odometry), time.monotonic())
        x, y = odometry.pose.pose.position.x, odometry.pose.pose.position.y
        if not math.isfinite(x + y):
            self.problems.report('odom gives no reading: its position is not finite')
        elif self._sites:
            if self._ends_round(step) and (site := self._sites.at((x, y))) is not None:
                self._measure(site)
        elif self._camera:  # A real floor goes on beyond the arena.
            self._place = math.remainder(x, self._floor.size), math.remainder(y, self._floor.size)
        elif max(abs(x), abs(y)) > self._floor.size / 2:
            self.problems.report('odom gives no reading: its position is beyond arena_size')
        elif self._ends_round(step) and self._takes_tile(x, y):
            self._report(colour_at(self._floor, x, y))

    def _on_image(self, image: Image) -> None:
        step = self._times['image'].step(readings.seconds(image), time.monotonic())
        if self._place and self._ends_round(step):
            try:
                colour = self._reader.read(image)
            except UnreadableError as error:
                self.problems.report(f'image gives no reading: {error}')
                return
            if self._takes_tile(*self._place):
                self._report(colour)

    def _ends_round(self, step: float) -> bool:
        self._seconds_of_round += step
        if self._seconds_of_round < 0.95:
            return False
        self._round, self._seconds_of_round = self._round + 1, 0.0
        return True

    def _takes_tile(self, x: float, y: float) -> bool:
        """Whether the robot looks in this round, by the clock or at a tile that is new to it."""
        if period := self._scenario['look_period']:
            return not self._round % period and looks(self._chances, self._streams, self._slot)
        if not looks(self._chances, self._streams, self._slot):
            return False
        new = take_new_tile(self._floor, self._last_read, x, y)
        self._rounds_on_tile = 0 if new else self._rounds_on_tile + 1
        return new

    def _report(self, colour: int) -> None:
        seen, _ = report(self._sensing, self._streams, self._slot, self._round, colour)
        self.publish(self._evidence, String(data=self._scenario.names[seen]))

    def _measure(self, site: int) -> None:
        if looks(self._chances, self._streams, self._slot):
            values = [math.nan] * len(self._scenario.names)
            values[site] = measured(self._sensing, self._streams, self._slot, self._round, site)
            self.publish(self._measurement, Float64MultiArray(data=values))

    def _check(self) -> None:
        for name, sensor in self._times.items():
            if time.monotonic() - (sensor.heard or self._started) > _SECONDS_OF_SILENCE:
                self.problems.report(
                    f'no {name} for {_SECONDS_OF_SILENCE:g} s, so the floor is not read'
                )
            self.problems.report(*sensor.problems)
        if self._rounds_on_tile >= _ROUNDS_ON_ONE_TILE:
            self.problems.report('odom stays on one tile, and a tile is read only once')
