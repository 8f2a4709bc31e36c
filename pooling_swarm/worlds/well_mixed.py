"""The paper's world: any robots may meet, and each observes the truth by chance.

Any other world gets these parts for those that it leaves out.
"""

import math
from collections.abc import Callable

import numpy as np

from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.interface import Picture
from pooling_swarm.worlds.shared.chances import next_by_chance
from pooling_swarm.worlds.shared.crowd import Crowd
from pooling_swarm.worlds.shared.listening import listen_to_anyone
from pooling_swarm.worlds.shared.scene import Scene
from pooling_swarm.worlds.shared.streams import POOLS, Streams, shuffle

#: The scenario keys that the world adds.
KEYS = ()

#: Its own defaults for other keys, each a function of the scenario.
DEFAULTS: dict[str, Callable[[Scenario], object]] = {}

RUNTIME = None


def of_run(scenario: Scenario, run: int) -> Scenario:
    return scenario


def check(scenario: Scenario) -> None:
    """Raise InputError for a scenario that the world cannot play."""


def layout(scenario: Scenario, robots: int) -> int:
    return 0


def may_meet(layout: object, crowd: Crowd, one: int, other: int) -> bool:
    return True


def draw_pools(layout: object, crowd: Crowd, streams: Streams) -> int:
    """The robots are shuffled just as far as the pools need."""
    shuffle(streams, POOLS, crowd.members, crowd.full_pools * crowd.pool_size)
    return crowd.full_pools


draw_listeners = listen_to_anyone


def reach(scenario: Scenario) -> float | None:
    return None


def rewiring(scenario: Scenario, run: int) -> Callable[[int], object] | None:
    return None


def create(scenario: Scenario) -> int:
    return 0


def size_in_bytes(scenario: Scenario) -> int:
    return 0


def begin(ground: object, scene: Scene) -> None:
    pass


def move(ground: object, scene: Scene) -> None:
    pass


def next_observer(ground: object, scene: Scene) -> int:
    return next_by_chance(scene.chances, scene.streams)


def actual(ground: object, scene: Scene, robot: int) -> int:
    return scene.sensing.truth


def subject(ground: object, scene: Scene, robot: int) -> int:
    return 0


def subjects(ground: object) -> dict[str, int]:
    return {}


def picture(ground: object, scene: Scene) -> Picture:
    """Robots that are nowhere stand in rows."""
    across = math.ceil(math.sqrt(len(scene.crowd.slots)))
    rows, columns = np.divmod(scene.crowd.slots, across)
    places = ((np.c_[columns, rows] + 0.5) / across - 0.5) * (1, -1)
    return Picture(1.0, min(0.3 / across, 0.05), places)
