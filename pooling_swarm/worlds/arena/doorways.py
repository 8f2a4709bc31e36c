"""A patrol of the `places` in Gazebo: which robot watches which, and where the box is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.places.shapes import Point, Shape, distances
from pooling_swarm.scenario import Scenario, Section, derived, key, refusal
from pooling_swarm.scenario.values import PLACE, number
from pooling_swarm.worlds.arena.keys import RADIUS, SPACING, Arena, check_walk

CLEAR, BLOCKED = 'clear', 'blocked'

_ORIGIN = np.zeros((1, 2))
# Of view_range, so that a robot which stops short still has the place in view.
_STAND_OFF = 2 / 3
# Of a place's width and depth. A square this large still fits in a circle.
_BOX_SHARE = 0.7
_SECONDS_TO_SLIDE = 2.0


@dataclass(frozen=True)
class Blockage(Section):
    box_place: str | None = derived(PLACE, 'Gazebo: the place that a box is moved into', 'none')
    box_in: float = key(15.0, number(0, 1e9), 'Gazebo: seconds after which the box is moved in')
    box_out: float = key(60.0, number(0, 1e9), 'Gazebo: seconds after which it is moved out')


class Viewpoints:
    """Robots look at each place from the side that faces the origin."""

    def __init__(self, scenario: Scenario) -> None:
        self._robots, self._gap = scenario.robots, _STAND_OFF * scenario.subjects.view_range
        self._points = []
        for shape in atlas_of(scenario).listed.values():
            edge = shape.nearest(_ORIGIN)[0]
            self._points.append(_moved((edge[0], edge[1]), -self._gap))

    def beat(self, slot: int) -> list[int]:
        """A robot's share of the places, and the next robot's first, which so has two witnesses."""
        count = len(self._points)
        first, last = (each * count // self._robots for each in (slot, slot + 1))
        return [place % count for place in range(first, last + 1)]

    def berth(self, site: int, slot: int) -> Point:
        return self._points[site]

    def hold(self, site: int, places: Iterable[Point]) -> bool:
        return all(math.dist(each, self._points[site]) <= self._gap / 2 for each in places)

    def start_poses(self) -> list[list[float]]:
        points = (self._points[self.beat(slot)[0]] for slot in range(self._robots))
        return [[x, y, math.atan2(y, x)] for x, y in points]


class Box:
    """It waits behind its place, as seen from the origin."""

    def __init__(self, scenario: Scenario) -> None:
        self._keys = scenario.section(Blockage)
        self.name = self._keys.box_place or ''
        self.place: Shape = atlas_of(scenario).listed[self.name]
        width, depth = (_BOX_SHARE * np.ptp(self.place.outline, axis=0)).tolist()
        self.size: Point = width, depth

    def at(self, seconds: float) -> Point:
        gone_in, gone_out = (
            min(max((seconds - start) / _SECONDS_TO_SLIDE, 0), 1)
            for start in (self._keys.box_in, self._keys.box_out)
        )
        return _moved(self.place.centre, 2 * self.place.radius * (1 - gone_in + gone_out))


def _moved(point: Point, outwards: float) -> Point:
    bearing = math.atan2(point[1], point[0])
    return (
        float(point[0] + outwards * math.cos(bearing)),
        float(point[1] + outwards * math.sin(bearing)),
    )


def check_hypotheses(scenario: Scenario) -> None:
    if None in map(scenario.question.index_of, (CLEAR, BLOCKED)):
        raise refusal(scenario, 'hypotheses', f'a lidar reads a place as {CLEAR} or {BLOCKED}')


def check(scenario: Scenario) -> None:
    for name in ('place_size', 'quality', 'measuring', 'change_round', 'change_every'):
        if scenario[name]:
            raise refusal(scenario, name, 'a patrol in Gazebo does not play it')
    check_hypotheses(scenario)
    check_walk(scenario)
    places, viewpoints = atlas_of(scenario).listed, Viewpoints(scenario)
    if scenario.robots > len(places):
        raise refusal(scenario, 'robots', f'each starts at a place, and there are {len(places)}')
    if _STAND_OFF * scenario.subjects.view_range < SPACING:
        least = SPACING / _STAND_OFF
        raise refusal(scenario, 'view_range', f'in Gazebo it must be at least {least:g}')
    for site, (name, shape) in enumerate(places.items()):
        if distances(shape, _ORIGIN)[0] < _STAND_OFF * scenario.subjects.view_range + SPACING:
            why = f'{name} is too near the origin for a robot to look at it from that side'
            raise refusal(scenario, 'view_range', why)
        farthest = max(map(abs, viewpoints.berth(site, 0))) + RADIUS
        if farthest > scenario.section(Arena).arena_size / 2:
            raise refusal(scenario, 'arena_size', f'it must hold the robot that looks at {name}')
    blockage = scenario.section(Blockage)
    if blockage.box_place:
        if blockage.box_place not in places:
            raise refusal(scenario, 'box_place', 'it must be one of the places')
        if blockage.box_out < blockage.box_in + _SECONDS_TO_SLIDE:
            raise refusal(
                scenario, 'box_out', f'it must be at least {_SECONDS_TO_SLIDE:g} s after box_in'
            )
        if scenario.keepout != [scenario.names[scenario.question.index_of(BLOCKED) or 0]]:
            raise refusal(scenario, 'keepout', f'for the box to close a place it must be {BLOCKED}')
