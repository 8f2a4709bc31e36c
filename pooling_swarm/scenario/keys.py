"""What a key is, and how a section declares its own."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, TypeVar, cast

from pooling_swarm.scenario.values import NAME, NOTHING, Kind

T = TypeVar('T')

#: Works out a key's value from a `Scenario`. That is made of keys, so it has no type here.
Derivation = Callable[[Any], object]


@dataclass(frozen=True)
class Key:
    name: str
    default: object
    kind: Kind[object]
    meaning: str
    #: In words, the default of a key that has no fixed one.
    derived: str = ''
    #: Whether a list holds a value for each robot, in the order of robot_0, robot_1...
    per_robot: bool = False
    #: Gives the value in place of `placeholder`.
    follows: Derivation | None = None
    placeholder: str | None = None
    #: In words, the defaults that some worlds give it instead.
    elsewhere: str = ''

    def read(self, value: object) -> object:
        """The value as its kind holds it, or None where a blank leaves it to be derived."""
        # Only a whole scenario can tell whether a hypothesis is called null.
        blanks = ('',) if self.kind is NAME else ('', *NOTHING)
        blank = value is None or (isinstance(value, str) and value.strip() in blanks)
        if self.derived and blank:
            return None
        return self.kind.read(self.name, value)

    @property
    def description(self) -> str:
        default = self.derived or str(self.default).lower().strip('()')
        default += f', or {self.elsewhere}' if self.elsewhere else ''
        return f'{self.meaning} ({self.kind.allowed}; default: {default})'


@dataclass(frozen=True)
class Section:
    """Keys that belong together, with their values. Each field is made by `key` or `derived`."""

    @classmethod
    @cache
    def declared(cls) -> tuple[Key, ...]:
        return tuple(replace(each.metadata['key'], name=each.name) for each in fields(cls))


def key(default: T, kind: Kind[T], meaning: str, *, elsewhere: str = '') -> T:
    return cast(T, _field(Key('', default, kind, meaning, elsewhere=elsewhere)))


def derived(
    kind: Kind[T],
    meaning: str,
    default: str,
    follows: Derivation | None = None,
    *,
    per_robot: bool = False,
) -> T:
    """A key whose `default` can only be told in words. Without `follows` it is None."""
    return cast(T, _field(Key('', None, kind, meaning, default, per_robot, follows)))


def count_or(word: str, default: int, kind: Kind[object], meaning: str, follows: Derivation) -> int:
    """A whole number, or a `word` that stands for whichever one `follows`."""
    return cast(int, _field(Key('', default, kind, meaning, follows=follows, placeholder=word)))


def _field(unnamed: Key) -> object:
    return field(metadata={'key': unnamed})
