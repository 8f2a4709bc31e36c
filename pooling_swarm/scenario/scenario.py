"""A scenario: keys that are valid together, and the ways to make one."""

import secrets
from collections.abc import Mapping
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, NoReturn

from pooling_swarm.scenario.catalogue import all_keys, find_key
from pooling_swarm.scenario.checks import check
from pooling_swarm.scenario.draft import Draft
from pooling_swarm.scenario.files import read_keys
from pooling_swarm.scenario.sections import KEYS, LARGEST_SEED


class Scenario(Draft):
    """An immutable, validated set of keys: `Scenario(robots=50, weight=0.4)`.

    It keeps only what was stated. Every other value follows from that, and so follows a `replace`.
    Read a key by its flat name (`scenario.alpha`), or with its type from its section
    (`scenario.updating.alpha`).
    """

    def __init__(self, /, **keys: object) -> None:
        self._state(_read(keys))

    def _state(self, stated: Mapping[str, object]) -> None:
        super().__init__(stated)
        check(self)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Scenario, **self._stated), ()

    @classmethod
    def load(cls, source: str | PathLike[str] | None, /, **overrides: object) -> 'Scenario':
        """Read a file, or a shipped scenario by its name."""
        return cls(**{**read_keys(source), **overrides})

    def replace(self, /, **changes: object) -> 'Scenario':
        scenario = object.__new__(Scenario)
        scenario._state(self._stated | _read(changes))
        return scenario

    def seeded(self) -> 'Scenario':
        # Nine digits survive a spreadsheet, and can be read out to a colleague.
        return self if self.seed is not None else self.replace(seed=secrets.randbelow(10**9))

    def reseeded(self, offset: int) -> 'Scenario':
        """The same scenario with a later seed, whose draws are unrelated."""
        return self.replace(seed=((self.seed or 0) + offset) % (LARGEST_SEED + 1))

    def resolved(self, *, simulated_sensors: bool = True) -> 'Scenario':
        """With the two things that a runtime supplies, unless stated: a seed, and its sensors."""
        if 'simulated_sensors' in self._stated:
            return self.seeded()
        return self.replace(simulated_sensors=simulated_sensors or self.live.lockstep).seeded()

    if not TYPE_CHECKING:  # So that a type checker still catches a misspelt name.

        def __getattr__(self, name: str) -> object:
            if name.startswith('_') or name not in all_keys():
                raise AttributeError(f'a Scenario has no key {name!r}')
            return self[name]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f'a Scenario cannot be changed; use replace({name}=...)')

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError('a Scenario cannot be changed')

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self[name] for name in KEYS))

    def __repr__(self) -> str:
        return f'Scenario({", ".join(f"{k}={v!r}" for k, v in self._stated.items())})'


def _read(keys: Mapping[str, object]) -> dict[str, object]:
    found = ((find_key(name), value) for name, value in keys.items())
    return {key.name: key.read(value) for key, value in found}
