"""The arena's keys, and the combinations that it cannot play."""

import os
import reprlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pooling_swarm.arrays import Integers
from pooling_swarm.errors import InputError
from pooling_swarm.scenario import Scenario, Section, derived, find_key, key, refusal
from pooling_swarm.scenario.keys import Derivation
from pooling_swarm.scenario.values import SHARE, choice, label_of, number, whole
from pooling_swarm.worlds.arena import image, tiling
from pooling_swarm.worlds.arena.patterns import PATTERNS, SCATTERED
from pooling_swarm.worlds.shared.own_files import Explained, existing

MOST_TILES = 16_000_000

#: Metres.
ROBOT_DIAMETER = 0.07
RADIUS = ROBOT_DIAMETER / 2
#: The side of the square that each robot needs to start in.
SPACING = 0.12
#: Seconds between a walking robot's commands.
CONTROL_PERIOD = 0.2
#: Radians a second.
TURN_RATE = 2.5


def _floor(value: object) -> str:
    """A pattern's name, or the image itself, so that no result or node depends on a file."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(
            f'floor: {reprlib.repr(value)} is not allowed; it must be {_FLOOR.allowed}'
        )
    if isinstance(value, str):
        value = value.strip().strip('\'"')
        if image.is_written_out(value):
            return value
        with suppress(ValueError):  # The field calls the scattered floor random.
            return choice(*PATTERNS, 'random').convert(value).replace('random', SCATTERED)
    return image.read(existing('floor', value, _FLOOR.allowed))


_FLOOR = Explained(f'{", ".join(PATTERNS)} or an image file', _floor, takes_files=True)


@dataclass(frozen=True)
class Arena(Section):
    arena_size: float = key(
        2.0,
        number(0.3, 1000),
        'metres along a side of the square arena',
        elsewhere="as much as Gazebo's sites need",
    )
    tile_size: float = key(0.1, number(0.01, 1000), 'metres along a side of a tile')
    floor: str = key(SCATTERED, _FLOOR, 'how the colours lie on the floor')
    fill: float = key(0.66, SHARE, "the true colour's share of the floor")
    cluster_size: int = key(
        1, whole(1, 10_000), 'tiles along a side of a patch of one colour; 1 scatters them'
    )
    comm_range: float = key(
        0.5,
        number(0, 10_000),
        'metres within which robots can pool',
        elsewhere="25 on a patrol, or the whole arena among Gazebo's sites",
    )
    look_period: int = key(
        0, whole(0, 86_400), 'seconds between looks at the floor; 0 looks once at each new tile'
    )

    @property
    def tiles_a_side(self) -> int:
        return round(self.arena_size / self.tile_size)


@dataclass(frozen=True)
class Walk(Section):
    speed: float = key(0.1, number(0, 0.5), 'metres a second that a robot walks')
    leg_time: float = key(
        10.0, number(CONTROL_PERIOD, 1e6), 'mean seconds that a robot walks straight before a turn'
    )
    clearance: float = derived(
        number(0, 10),
        "metres from a robot's centre at which an obstacle makes it turn",
        '0.08 at the default speed',
        # Two robots may close in on each other for a whole period before either reacts.
        lambda scenario: round(RADIUS + 2 * float(scenario['speed']) * CONTROL_PERIOD + 0.005, 9),
    )


def _tiles_a_side(scenario: Scenario) -> int:
    """From single keys, since `fill`, which the section holds too, may follow from this."""
    size = scenario['arena_size']
    side: int = round(size / scenario['tile_size'])
    fewest = 1 + (len(scenario.names) if scenario['floor'] in PATTERNS else 2)
    if not fewest <= side**2 <= MOST_TILES:
        raise refusal(
            scenario,
            'tile_size',
            f'with arena_size: {size} it must make from {fewest} to {MOST_TILES} tiles',
        )
    return side


def image_tiles(scenario: Scenario) -> Integers:
    return tiling.tiles_of(scenario['floor'], _tiles_a_side(scenario), scenario.names)


def _from_an_image(name: str, derive: Derivation) -> dict[str, Derivation]:
    def default(scenario: Scenario) -> object:
        if scenario['floor'] not in PATTERNS:
            return derive(scenario)
        usual = find_key(name)
        return usual.follows(scenario) if usual.follows else usual.default

    return {name: default}


FROM_AN_IMAGE = {
    **_from_an_image(
        'hypotheses', lambda each: tiling.options_in(each['floor'], _tiles_a_side(each))
    ),
    **_from_an_image('truth', lambda each: each.names[int(np.argmax(tile_counts(each)))]),
    **_from_an_image('fill', lambda each: max(tile_counts(each)) / _tiles_a_side(each) ** 2),
}


def tile_counts(scenario: Scenario) -> list[int]:
    """The tiles of each colour. In a pattern the wrong ones share what `fill` leaves, evenly."""
    if scenario['floor'] not in PATTERNS:
        return list(np.bincount(image_tiles(scenario).ravel(), None, len(scenario.names)).tolist())
    arena, others = scenario.section(Arena), len(scenario.names) - 1
    tiles = arena.tiles_a_side**2
    true = round(arena.fill * tiles)
    counts = [(tiles - true + each) // others for each in range(others)]
    counts.insert(scenario.truth_index, true)
    return counts


def check(scenario: Scenario) -> None:
    if scenario.facts.quality:
        raise refusal(scenario, 'quality', 'a floor has none; use world: sites')
    tiles, arena = _tiles_a_side(scenario) ** 2, scenario.section(Arena)
    size, colours, counts = arena.arena_size, len(scenario.names), tile_counts(scenario)
    if arena.floor != SCATTERED and arena.cluster_size > 1:
        raise refusal(scenario, 'cluster_size', f'it must be 1, except on floor: {SCATTERED}')
    if arena.floor not in PATTERNS:
        _check_against_image(scenario, counts)
    if counts[scenario.truth_index] <= sorted(counts)[-2]:
        raise refusal(
            scenario,
            'fill',
            f'it must be far enough above 1/{colours} that the true colour has the most of the '
            f'{tiles} tiles',
        )
    room = int(size / SPACING) ** 2
    if scenario.robots > room:
        raise refusal(scenario, 'robots', f'it must be at most {room} in arena_size: {size}')
    check_walk(scenario)


def _check_against_image(scenario: Scenario, counts: list[int]) -> None:
    most, tiles = max(counts), sum(counts)
    instead = (
        f'{label_of(scenario["floor"])} gives {scenario.names[counts.index(most)]} the most '
        f'tiles, {most} of {tiles}, so state that or leave it out'
    )
    if counts[scenario.truth_index] < most:
        raise refusal(scenario, 'truth', instead)
    if round(scenario['fill'] * tiles) != most:
        raise refusal(scenario, 'fill', instead)


def check_walk(scenario: Scenario) -> None:
    if scenario.section(Walk).clearance <= RADIUS:
        raise refusal(scenario, 'clearance', f"it must exceed a robot's radius, {RADIUS}")
