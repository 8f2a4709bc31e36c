"""What robots are called. In ROS, a robot's name is its namespace."""

import hashlib
import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

from pooling_swarm.errors import RunError
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario import KEYS, Scenario

MOST_LIVE_ROBOTS = 1000
#: Begins the stand-in for a name that has yet to be relayed.
UNKNOWN = '/unknown_'

_NAME = re.compile(r'/|(/[A-Za-z_][A-Za-z0-9_]*)+')
_LONGEST_NAME = 245  # As in ROS.


def is_robot_name(name: object) -> bool:
    return isinstance(name, str) and len(name) <= _LONGEST_NAME and _is_namespace(name)


@lru_cache(maxsize=2 * MOST_LIVE_ROBOTS)
def _is_namespace(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def writer_of(name: str, boot: int) -> int:
    """The one identity of an incarnation, in 32 bits."""
    return int.from_bytes(hashlib.blake2b(f'{name} {boot}'.encode(), digest_size=4).digest(), 'big')


def home(scenario: Scenario) -> str:
    """Where nodes that are launched together live. A renamed swarm keeps its own apart."""
    return '' if scenario.live.swarm == KEYS['swarm'].default else scenario.live.swarm


def robot_names(scenario: Scenario) -> list[str]:
    return [f'{home(scenario)}/robot_{slot}' for slot in range(scenario.robots)]


@lru_cache(maxsize=2 * MOST_LIVE_ROBOTS)
def slot_of(name: str, swarm: str = '') -> int:
    """The number in robot_N, or else one that follows from the name. It picks a random prior."""
    number = number_of(name, swarm)
    return zlib.crc32(name.encode()) if number is None else number


def number_of(name: str, swarm: str = '') -> int | None:
    """In a further question, /robot_3/door is robot_3 of the swarm /swarm/door."""
    parent, _, question = swarm.rpartition('/')
    numbered = re.fullmatch(
        r'.*/robot_(\d{1,9})', name.removesuffix(f'/{question}') if parent else name
    )
    return int(numbered[1]) if numbered else None


@lru_cache(maxsize=20_000)
def naturally(name: str) -> str:
    """A key by which robot_2 comes before robot_10."""
    return re.sub(r'\d+', lambda number: number[0].zfill(12), name)


def overdue(
    scenario: Scenario,
    culprits: Sequence[str],
    complaint: str = 'never connected',
    clues: Sequence[str] = (),
) -> RunError:
    waited = f'connect_timeout: {scenario.live.connect_timeout:g} s'
    return RunError('; '.join([f'{listing(culprits)} {complaint} ({waited})', *clues]))
