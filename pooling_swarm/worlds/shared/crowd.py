"""The robots that are free to meet, and how they gather where not all may."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.worlds.shared.streams import POOLS, Streams, below, shuffle

L = TypeVar('L')

#: The columns of `places`, in metres and radians.
X, Y, HEADING = range(3)


class Crowd(NamedTuple):
    """A simulation's crowd is the whole swarm. A live one is whoever has been heard and is free."""

    pool_size: int
    full_pools: int  # How many are asked for, as far as the robots fill them.
    slots: NDArray[np.int64]  # Each robot's number in the swarm.
    places: Floats  # A row for each, in a world where places matter.
    # Pool after pool. Unsigned, they index without a sign test.
    members: NDArray[np.uint32]
    starts: Integers  # Where each pool begins in `members`, and where the last ends.
    # Scratch space.
    hosts: Integers
    busy: Integers
    candidates: Integers


def new_crowd(
    slots: NDArray[np.int64], places: Floats, pool_size: int, pools: int, one_way: bool = False
) -> Crowd:
    robots, pools = len(slots), pools if pool_size > 1 else 0
    most = robots if one_way else robots // pool_size
    starts = np.minimum(np.arange(min(pools, robots) + 1), most) * pool_size
    return Crowd(
        pool_size,
        min(pools, most),
        slots,
        places,
        np.arange(max(robots, starts[-1]), dtype=np.uint32),
        starts.astype(np.int32),
        *np.empty((3, robots), np.int32),
    )


def pools_in(crowd: Crowd, count: int) -> list[list[int]]:
    starts = crowd.starts[: count + 1].tolist()
    return [crowd.members[starts[pool] : starts[pool + 1]].tolist() for pool in range(count)]


def trying_everyone(
    may_meet: Callable[[L, Crowd, int, int], bool],
) -> Callable[[L, Crowd, int], int]:
    """A function that puts those whom a robot may meet into `candidates`, and counts them."""

    def try_everyone(layout: L, crowd: Crowd, host: int) -> int:
        count = 0
        for other in range(len(crowd.slots)):
            crowd.candidates[count] = other
            count += other != host and may_meet(layout, crowd, host, other)
        return count

    return try_everyone


def gathering(
    may_meet: Callable[[L, Crowd, int, int], bool],
    list_neighbours: Callable[[L, Crowd, int], int] | None = None,
) -> Callable[[L, Crowd, Streams], int]:
    """A `draw_pools`: in random order, each free robot gathers others who may all meet each other.

    A pool is smaller than `pool_size` where there are too few, but has at least two.
    Without `list_neighbours`, every other robot is tried.
    """
    neighbours = list_neighbours or trying_everyone(may_meet)

    def gather(layout: L, crowd: Crowd, streams: Streams, host: int, first: int) -> int:
        left, end = neighbours(layout, crowd, host), first + 1
        crowd.members[first] = host
        while left > 0 and end - first < crowd.pool_size:
            drawn = below(streams, POOLS, left)
            guest, left = crowd.candidates[drawn], left - 1
            crowd.candidates[drawn] = crowd.candidates[left]
            welcome = not crowd.busy[guest]
            for member in crowd.members[first + 1 : end]:
                welcome = welcome and may_meet(layout, crowd, guest, member)
            if welcome:
                crowd.members[end] = guest
                end += 1
        return end

    def draw_pools(layout: L, crowd: Crowd, streams: Streams) -> int:
        for robot in range(len(crowd.hosts)):
            crowd.hosts[robot], crowd.busy[robot] = robot, 0
        shuffle(streams, POOLS, crowd.hosts, len(crowd.hosts))
        pools = 0
        for host in crowd.hosts:
            if pools < len(crowd.starts) - 1 and not crowd.busy[host]:
                first = crowd.starts[pools]
                end = gather(layout, crowd, streams, host, first)
                if end - first > 1:
                    pools += 1
                    crowd.starts[pools] = end
                    for member in crowd.members[first:end]:
                        crowd.busy[member] = 1
        return pools

    return draw_pools
