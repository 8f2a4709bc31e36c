"""Best of n: each option is a site, which a robot must travel to before it can measure it.

Any robots may meet, wherever they are.
"""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.scenario import Scenario, Section, derived, key, refusal
from pooling_swarm.scenario.sections import MOST_ROBOTS
from pooling_swarm.scenario.values import choice, numbers, whole
from pooling_swarm.worlds.interface import Picture
from pooling_swarm.worlds.shared.chances import next_by_chance
from pooling_swarm.worlds.shared.scene import NOWHERE, Scene
from pooling_swarm.worlds.shared.sensing import NOBODY
from pooling_swarm.worlds.well_mixed import draw_listeners, draw_pools, layout, may_meet, reach

# The columns of `journeys`: the sites left and sought, the rounds to go, and measurements made.
_FROM, _TO, _TO_GO, _MEASURED = range(4)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True)
class Sites(Section):
    travel_time: int = key(5, whole(0, 1_000_000), 'rounds from any site to any other')
    start_sites: tuple[int, ...] | None = derived(
        numbers(whole(0, MOST_ROBOTS), 'a list with one for each site'),
        'how many robots start at each site, or their proportions',
        'as many at each',
    )
    movement: Literal['explore', 'uniform', 'stay'] = key(
        'explore',
        choice('explore', 'uniform', 'stay'),
        'whether robots follow explore, visit every site in turn, or stay where they start',
        elsewhere='uniform on a patrol',
    )


def _evenly_spaced(scenario: Scenario) -> tuple[float, ...]:
    least, most = scenario['quality_range'][0], scenario['quality_range'][-1]
    return tuple(np.linspace(least, most, len(scenario.names) + 2)[1:-1].tolist())


KEYS = Sites.declared()

#: A round is one second.
DEFAULTS = {
    'measuring': lambda scenario: True,
    'quality': _evenly_spaced,
    'round_rate': lambda scenario: 1.0,
}


class Ground(NamedTuple):
    travel_time: int
    follows: bool
    tours: bool
    dwell: int
    starts: Integers
    journeys: Integers


def check(scenario: Scenario) -> None:
    if not scenario.sensors.measuring:
        raise refusal(scenario, 'measuring', 'among sites it must be true')
    shares, count = scenario.section(Sites).start_sites, len(scenario.names)
    if shares and (len(shares) != count or not sum(shares)):
        raise refusal(scenario, 'start_sites', f'it must be {count} numbers, and not all 0')


def start_site(scenario: Scenario, slot: int) -> int:
    shares = scenario.section(Sites).start_sites
    if not shares:
        return slot % len(scenario.names)
    place = (slot + 0.5) * sum(shares) / scenario.robots
    return sum(end <= place for end in accumulate(shares))


def create(scenario: Scenario) -> Ground:
    keys = scenario.section(Sites)
    return Ground(
        travel_time=keys.travel_time,
        follows=keys.movement == 'explore',
        tours=keys.movement == 'uniform',
        dwell=scenario.surveying.dwell,
        starts=np.array([start_site(scenario, slot) for slot in range(scenario.robots)], np.int32),
        journeys=np.empty((scenario.robots, _MEASURED + 1), np.int32),
    )


def size_in_bytes(scenario: Scenario) -> int:
    return 24 * scenario.robots


def begin(ground: Ground, scene: Scene) -> None:
    for robot in range(len(ground.starts)):
        journey = ground.journeys[robot]
        journey[_FROM] = journey[_TO] = ground.starts[robot]
        journey[_TO_GO] = journey[_MEASURED] = 0


def move(ground: Ground, scene: Scene) -> None:
    for robot in range(len(ground.starts)):
        journey = ground.journeys[robot]
        wish = int(journey[_TO])
        if ground.follows and scene.wishes[robot] != NOWHERE:
            wish = int(scene.wishes[robot])
        elif ground.tours and journey[_MEASURED] >= ground.dwell:
            wish = (wish + 1) % scene.sensing.hypotheses
        if wish != journey[_TO]:
            journey[_FROM], journey[_TO] = journey[_TO], wish
            journey[_TO_GO], journey[_MEASURED] = ground.travel_time, 0
        elif journey[_TO_GO]:
            journey[_TO_GO] -= 1


def next_observer(ground: Ground, scene: Scene) -> int:
    while True:
        robot = next_by_chance(scene.chances, scene.streams)
        if robot == NOBODY:
            return robot
        if not ground.journeys[robot, _TO_GO]:
            ground.journeys[robot, _MEASURED] += 1
            return robot


def actual(ground: Ground, scene: Scene, robot: int) -> int:
    return int(ground.journeys[robot, _TO])


def on_a_circle(count: int, size: float) -> Floats:
    """A row of x, y and radius for each site, in a square of this size."""
    angles = math.pi / 2 - 2 * math.pi * np.arange(count) / count
    radius = min(0.14, 0.29 * math.sin(math.pi / count))
    return np.asarray(size * np.c_[0.33 * np.cos(angles), 0.33 * np.sin(angles), [radius] * count])


def spots(robots: int) -> Floats:
    """A row of x and y for each robot, spread evenly within a site of radius 1."""
    slots = np.arange(robots)
    out, angles = 0.8 * np.sqrt((slots + 0.5) / robots), slots * _GOLDEN_ANGLE
    return np.asarray(np.c_[out * np.cos(angles), out * np.sin(angles)])


def picture(ground: Ground, scene: Scene) -> Picture:
    """Each robot has the same spot within every site."""
    sites, slots = on_a_circle(scene.sensing.hypotheses, 1.0), scene.crowd.slots
    radius, journeys = sites[0, 2], ground.journeys
    to_go = journeys[:, _TO_GO, None] / (ground.travel_time + 1)
    places = to_go * sites[journeys[:, _FROM], :2] + (1 - to_go) * sites[journeys[:, _TO], :2]
    return Picture(
        1.0,
        min(0.5 * radius / math.sqrt(len(slots)), 0.02),
        places + radius * spots(len(slots)),
        sites=sites,
    )
