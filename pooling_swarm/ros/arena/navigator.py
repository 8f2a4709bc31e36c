"""A walker's way to the site that its robot names. No ROS here."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pooling_swarm.arrays import Floats
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.doorways import Viewpoints
from pooling_swarm.worlds.arena.keys import CONTROL_PERIOD, TURN_RATE, Walk
from pooling_swarm.worlds.arena.sites import MarkedSites, Point

# Turns from the straight way, in the order in which they are tried.
_DETOURS = np.radians(np.arange(0, 360, 10))
# In clearances: half the width, and the length, of the lane that must be free.
_HALF_LANE, _LANE = 0.75, 1.5
# The share of a turn that is made in one period. More would overshoot, as odometry comes late.
_GAIN = 0.4
_NEAR_ENOUGH = 0.03
_SECONDS_OF_ODOMETRY = 1.0
_SECONDS_OF_PATIENCE, _SECONDS_OF_WANDERING = 12.0, 3.0


class Navigator:
    """Drives at a berth, and keeps to one side of what is in the way. It has no map."""

    def __init__(self, scenario: Scenario, slot: int, sites: Viewpoints | None = None) -> None:
        self._question, self._walk = scenario.question, scenario.section(Walk)
        self._sites, self._slot = sites or MarkedSites(scenario), slot
        #: What the robot last said on these topics.
        self.explore = self.decision = ''
        self._place, self._heading, self._age = (0.0, 0.0), 0.0, math.inf
        self._site: int | None = None
        self._side, self._nearest, self._stalled = -1, math.inf, 0.0

    def on_pose(self, x: float, y: float, heading: float) -> None:
        if math.isfinite(x + y + heading):
            self._place, self._heading, self._age = (x, y), heading, 0.0

    def on_time(self, seconds: float) -> None:
        self._age += seconds
        self._stalled += seconds

    @property
    def problem(self) -> str:
        if self._age > _SECONDS_OF_ODOMETRY:
            return 'no position comes on odom, so the walker stands still'
        if self._wish() is None:
            return 'neither explore nor decision names a site, so the walker stands still'
        return ''

    def steer(self, obstacles: Sequence[Point]) -> tuple[float, float] | None:
        """A speed and a turn rate, or None to walk at random out of a dead end.

        Each obstacle is a bearing and a gap.
        """
        site = self._wish()
        if site is None or self.problem:
            self._site = None
            return 0.0, 0.0
        (x, y), (east, north) = self._place, self._sites.berth(site, self._slot)
        distance = math.hypot(east - x, north - y)
        if site != self._site or distance < self._nearest - _NEAR_ENOUGH:
            self._site, self._nearest, self._stalled = site, distance, 0.0
        ways = math.atan2(north - y, east - x) - self._heading + self._side * _DETOURS
        free = self._are_free(ways, obstacles, min(distance, _LANE * self._walk.clearance))
        arrived = self._sites.hold(site, [self._place])
        if arrived and (distance < _NEAR_ENOUGH or not free[0]):
            self._site = None
            return 0.0, 0.0
        if self._stalled > _SECONDS_OF_PATIENCE + _SECONDS_OF_WANDERING:
            self._site, self._side = None, -self._side
        if self._stalled > _SECONDS_OF_PATIENCE or not free.any():
            return None
        turn = math.remainder(ways[free.argmax()], math.tau)
        stride = 3 * self._walk.speed * CONTROL_PERIOD
        may_go = abs(turn) < 1 and self._are_free(np.zeros(1), obstacles, stride)[0]
        rate = min(max(_GAIN * turn / CONTROL_PERIOD, -TURN_RATE), TURN_RATE)
        return self._walk.speed * math.cos(turn) if may_go else 0.0, rate

    def _wish(self) -> int | None:
        return self._question.index_of(self.decision or self.explore)

    def _are_free(
        self, ways: Floats, obstacles: Sequence[Point], length: float
    ) -> NDArray[np.bool_]:
        """For each bearing, whether the robot could go this far along it."""
        bearings, gaps = np.reshape(obstacles, (-1, 2)).T
        angles, half = bearings - ways[:, None], _HALF_LANE * self._walk.clearance
        along, across = gaps * np.cos(angles), gaps * np.sin(angles)
        beyond = np.maximum(along - length, 0)
        in_the_way = (np.cos(angles) > 0.1) & (np.hypot(beyond, across) < half)
        return np.asarray(~in_the_way.any(axis=1))
