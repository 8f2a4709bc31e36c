"""Who hears whom, in few bytes even where a hundred robots all hear each other."""

from pooling_swarm.protocol.census import Census
from pooling_swarm.protocol.wire.messages import Neighbours

_MARKS = 2**16
_ALWAYS_LISTED = 8


def neighbours_of(census: Census) -> Neighbours:
    heard, missed = list[int](), list[int]()
    for name, one in census.present.items():
        if one.writer != census.owner.replica.writer:
            (heard if name in census.opinions else missed).append(one.writer % _MARKS)
    # It cannot name a robot that it has no word of.
    by_exception = census.live >= census.size and len(heard) > max(len(missed), _ALWAYS_LISTED)
    listed = missed if by_exception else heard
    return Neighbours(len(heard), tuple(sorted(listed)))


def who_hears_whom(census: Census) -> dict[str, list[str]]:
    """A robot is left out unless its report says, of robots that are known here."""
    names, hears = {one.writer % _MARKS: name for name, one in census.present.items()}, {}
    for robot, one in census.present.items():
        if not (neighbours := one.neighbours):
            continue
        if neighbours.robots == len(neighbours.listed):
            hears[robot] = sorted(names[mark] for mark in neighbours.listed if mark in names)
        else:
            rest = [n for mark, n in names.items() if mark not in neighbours.listed and n != robot]
            if len(rest) == neighbours.robots:
                hears[robot] = sorted(rest)
    return hears
