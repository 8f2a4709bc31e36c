"""Collective perception with simple kinematics: robots walk on a tiled floor, between walls."""

from pooling_swarm.worlds.arena.ground import (
    actual,
    begin,
    create,
    move,
    next_observer,
    picture,
    size_in_bytes,
)
from pooling_swarm.worlds.arena.keys import FROM_AN_IMAGE, Arena, Walk, check
from pooling_swarm.worlds.arena.neighbours import (
    draw_listeners,
    draw_pools,
    layout,
    may_meet,
    reach,
)

KEYS = (*Arena.declared(), *Walk.declared())

#: A round is one second.
DEFAULTS = {'round_rate': lambda scenario: 1.0, **FROM_AN_IMAGE}
