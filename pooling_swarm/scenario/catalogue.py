"""Finds keys by name, among the scenario's own and those of every plug-in."""

import difflib
import reprlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from pooling_swarm.errors import InputError
from pooling_swarm.scenario import values
from pooling_swarm.scenario.keys import Key
from pooling_swarm.scenario.plug_ins import families
from pooling_swarm.scenario.sections import KEYS

#: The keys that `--help` and a launch file's arguments lead with.
FLEET_KEYS = (
    *('robots', 'hypotheses', 'pooling', 'link', 'places'),
    *('keepout', 'risk', 'faulty', 'detector_error', 'max_age'),
)
STUDY_KEYS = (
    *('robots', 'hypotheses', 'rule', 'weight', 'pool_size'),
    *('evidence_rate', 'noise', 'alpha', 'world', 'seed'),
)


@cache
def all_keys() -> dict[str, Key]:
    keys = dict(KEYS)
    for family in families():
        choices = values.word(f'{", ".join(family.built_in)} or your own')
        keys[family.key] = replace(keys[family.key], kind=choices)
        for name in family.names:
            for key in family.extension(name).keys:
                if keys.setdefault(key.name, key) is not key:
                    raise InputError(
                        f'the {family.key} {name} declares the key {key.name}, which is taken'
                    )
    return keys


@cache
def standard_keys() -> dict[str, Key]:
    """Those that every result lists, whichever plug-ins it used."""
    extensions = (
        family.extension(name)
        for family in families()
        if family.always_reported
        for name in family.built_in
    )
    return KEYS | {key.name: key for extension in extensions for key in extension.keys}


def find_key(name: object) -> Key:
    """The key that `name` spells, in any case and with hyphens or underscores."""
    if key := standard_keys().get(str(name)):
        return key
    spelt = _fold(str(name))
    if spelt not in all_keys():
        nearest = difflib.get_close_matches(spelt[:100], all_keys(), n=1, cutoff=0)[0]
        raise InputError(f'unknown key {reprlib.repr(name)}; the nearest is {nearest!r}')
    return all_keys()[spelt]


def spelling(name: str) -> str | None:
    """Our own spelling of a parameter's name, or None if it is not ours."""
    spelt = _fold(name)
    return spelt if spelt in standard_keys() or spelt == 'scenario' or spelt in all_keys() else None


def refuse_typos(names: Iterable[str], *, shared: bool = False) -> None:
    """Refuse near misses of a key. Among names `shared` with other programs, only slips count."""
    for name in names:
        if name in standard_keys() or '.' in name:
            continue
        keys, spelt = [*all_keys(), 'scenario'], _fold(name)
        if name in keys:
            continue
        near = [key for key in keys if _is_slip(spelt, key)]
        if not shared:
            near += difflib.get_close_matches(spelt[:100], keys, 1, 0.8)
        if near:
            raise InputError(f'unknown key {reprlib.repr(name)}; the nearest is {near[0]!r}')


def _is_slip(name: str, key: str) -> bool:
    """Whether one letter is lost, added, wrong or swapped, and that makes no likely name."""
    if name.replace('_', '') == key.replace('_', ''):
        return True
    # Such as alpha1, weights and robot, which other nodes have.
    if abs(len(name) - len(key)) > 1 or name == 'robot' or name.rstrip('s0123456789') == key:
        return False
    start = next(at for at in range(len(key) + 1) if name[at : at + 1] != key[at : at + 1])
    typed, meant = name[start:], key[start:]
    lost, swapped = typed == meant[1:], typed == meant[1::-1] + meant[2:]
    # A short word is one letter from many others: mode, model, node.
    return lost or swapped or (len(key) > 4 and typed[1:] in (meant, meant[1:]))


def _fold(name: str) -> str:
    return values.fold(name).replace('-', '_').replace(' ', '_')
