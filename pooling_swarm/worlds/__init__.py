"""Worlds: who meets whom and who observes what.

A world makes its own random draws and never looks at a belief. Like a rule, it is a module written
in the Python that Numba compiles. `interface` has its parts, and for any that it leaves out it gets
the paper's, from `well_mixed`.
"""

from collections.abc import Callable
from functools import partial
from types import ModuleType

from pooling_swarm.scenario import Scenario, find_key, refusal
from pooling_swarm.scenario.plug_ins import Extension, Family, fill_in
from pooling_swarm.worlds import arena, gazebo, graph, patrol, sites, well_mixed
from pooling_swarm.worlds.interface import Parts, Picture, World, checked
from pooling_swarm.worlds.shared.crowd import Crowd, gathering, trying_everyone
from pooling_swarm.worlds.shared.listening import listening
from pooling_swarm.worlds.shared.scene import Scene
from pooling_swarm.worlds.shared.streams import Streams

__all__ = [
    'WORLDS',
    'Crowd',
    'Picture',
    'Scene',
    'World',
    'all_meet',
    'misleads',
    'pool_drawer',
    'world_of',
]


def _adopt(module: ModuleType) -> tuple[World[object, object], Extension]:
    if hasattr(module, 'may_meet'):
        vars(module).setdefault('draw_pools', gathering(module.may_meet))
        vars(module).setdefault('draw_listeners', listening(trying_everyone(module.may_meet)))
    fill_in(module, well_mixed, Parts, World)
    assert isinstance(module, World)
    return module, Extension(module.KEYS, module.DEFAULTS, partial(_check, module))


def _check(world: World[object, object], scenario: Scenario) -> None:
    """To ignore one of these keys would be to play quite another problem than was asked for."""
    own = {key.name for key in world.KEYS}
    for name, home in (('graph', 'graph'), ('graph_churn', 'graph'), ('floor', 'arena')):
        if name not in own and scenario[name] != find_key(name).default:
            instead = (
                f'world: {scenario.setup.world} has none; leave it out, or state world: {home}'
            )
            raise refusal(scenario, name, instead)
    world.check(scenario)


WORLDS = Family(
    'world',
    [
        checked(well_mixed),
        checked(arena),
        checked(gazebo),
        checked(graph),
        checked(patrol),
        checked(sites),
    ],
    _adopt,
    always_reported=True,
)


def world_of(scenario: Scenario) -> World[object, object]:
    return WORLDS[scenario.setup.world]


def pool_drawer(scenario: Scenario) -> Callable[[object, Crowd, Streams], int]:
    world = world_of(scenario)
    return world.draw_listeners if scenario.pools.one_way else world.draw_pools


def all_meet(scenario: Scenario) -> bool:
    """Whether pools are drawn evenly from the whole swarm, and so are always full."""
    return world_of(scenario).draw_pools is well_mixed.draw_pools


def misleads(scenario: Scenario) -> bool:
    """Whether what a robot observes depends on more than the truth and its sensor."""
    world = world_of(scenario)
    return (world.next_observer, world.actual) != (well_mixed.next_observer, well_mixed.actual)
