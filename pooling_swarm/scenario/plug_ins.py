"""Rules and worlds register here, with the keys, defaults and checks that they add.

A scenario only ever names a plug-in. Code is loaded from this package, from installed packages and
from the files that the user lists in an environment variable, so reading a file runs nothing new.
"""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from pooling_swarm.errors import InputError
from pooling_swarm.scenario.keys import Derivation, Key
from pooling_swarm.scenario.values import is_word, user_path

P = TypeVar('P', covariant=True)


@dataclass(frozen=True)
class Extension:
    """What one plug-in adds to the scenarios that name it."""

    keys: Sequence[Key]
    #: For keys that are not its own.
    defaults: Mapping[str, Derivation]
    #: Raises InputError for a `Scenario` that it cannot play.
    check: Callable[[Any], None]
    #: Keys that it does not use, each with the value that sections then hold in its place.
    ignores: Mapping[str, object] = field(default_factory=dict)


class Family(Generic[P]):
    """The plug-ins among which one key chooses. Each is a module."""

    def __init__(
        self,
        key: str,
        built_in: Iterable[object],
        adopt: Callable[[ModuleType], tuple[P, Extension]],
        *,
        always_reported: bool = False,
        extras: Mapping[str, str] | None = None,
    ) -> None:
        """`adopt` completes a module, or raises InputError to say what it lacks.

        Results list the keys of built-in members that are `always_reported`, chosen or not.
        `extras` names modules that come with the package, but count as outside ones.
        """
        self.key, self.always_reported = key, always_reported
        modules = [each for each in built_in if isinstance(each, ModuleType)]
        self.built_in = {module.__name__.rpartition('.')[2]: module for module in modules}
        self.variable = f'POOLING_SWARM_{key.upper()}S'
        self._adopt, self._extras = adopt, extras or {}
        self._loaded: dict[str, tuple[P, Extension]] = {}

    @property
    def names(self) -> list[str]:
        return [*self.built_in, *self._outside]

    def __getitem__(self, name: str) -> P:
        return (self._loaded.get(name) or self._load(name))[0]

    def extension(self, name: str) -> Extension:
        return (self._loaded.get(name) or self._load(name))[1]

    def _load(self, name: str) -> tuple[P, Extension]:
        if name in self.built_in:
            return self._loaded.setdefault(name, self._adopt(self.built_in[name]))
        if name not in self._outside:
            raise InputError(
                f'{self.key}: {name!r} is not allowed; it must be one of {", ".join(self.names)}. '
                f'For a {self.key} of your own, put the path of its file in {self.variable}'
            )
        source = self._outside[name]
        try:
            module = import_module(source) if isinstance(source, str) else self._import(source)
        except Exception as error:
            raise InputError(f'the {self.key} in {source} does not load: {error!r}') from error
        try:
            return self._loaded.setdefault(name, self._adopt(module))
        except InputError as error:
            raise InputError(f'the {self.key} in {source} {error}') from None

    @cached_property
    def _outside(self) -> dict[str, str | Path]:
        """The module or the file of each member that is not ours."""
        from importlib.metadata import entry_points

        offered = entry_points(group=f'pooling_swarm.{self.key}s')
        sources: dict[str, str | Path] = dict(self._extras)
        sources |= {each.name: each.module for each in offered}
        for entry in filter(None, os.environ.get(self.variable, '').split(os.pathsep)):
            path = user_path(entry).resolve()
            sources[path.stem] = path
        for name, source in sources.items():
            if name in self.built_in or not is_word(name):
                raise InputError(
                    f'the {self.key} in {source} cannot be called {name!r}; it needs a new name, '
                    'of lower-case letters, digits and underscores'
                )
        return sources

    def _import(self, path: Path) -> ModuleType:
        spec = util.spec_from_file_location(f'pooling_swarm_{self.key}_{path.stem}', path)
        if not (spec and spec.loader):
            raise ImportError(f'a {self.key} must be a .py file')
        # Numba's cache looks the module up by name.
        module = sys.modules[spec.name] = util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def fill_in(module: ModuleType, defaults: object, *protocols: type) -> None:
    """Give a plug-in each part of these protocols that it leaves out."""
    for protocol in protocols:
        for part in (*vars(protocol), *protocol.__annotations__):
            if not part.startswith('_'):
                vars(module).setdefault(part, getattr(defaults, part))


_finders: list[Callable[[], Iterable[Family[object]]]] = []


def register(find: Callable[[], Iterable[Family[object]]]) -> None:
    """`find` is called when the first scenario is read, so `--help` loads no plug-in."""
    _finders.append(find)


@cache
def families() -> tuple[Family[object], ...]:
    return tuple(family for find in _finders for family in find())
