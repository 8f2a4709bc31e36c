"""Reads the CSV file of a sweep, a trace or a series, also after a spreadsheet has saved it."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.errors import InputError
from pooling_swarm.results.rows import Row
from pooling_swarm.results.series import READINGS, Series
from pooling_swarm.results.sheets import PROBABILITY, Records, converted, sheet
from pooling_swarm.results.summary import COUNTS, FIGURES, TIME_SHARES
from pooling_swarm.results.tables import NUMBER, uncell
from pooling_swarm.scenario import all_keys, standard_keys
from pooling_swarm.scenario.draft import NAMING_KEYS
from pooling_swarm.scenario.values import SHARE, fold, number, plain, user_path, whole

_HEADERS = (
    "a sweep's has runs and mean_rounds, a trace's has round and robot, "
    "and a series' has round and belief_in_truth"
)
_COUNT, _FIGURE = whole(0, 10**12), number(0, 1e12)
_MOST_REMEMBERED = 100_000
# What statistics packages write for an empty cell.
_MISSING = {'na', 'nan', 'n/a', '#n/a', '<na>', '.', 'missing', 'null', 'none'}


@dataclass(frozen=True)
class Trace:
    hypotheses: list[str]
    #: For each robot, a row for each round: the round, then the probabilities.
    robots: dict[str, Floats]


def read_sweep(path: str | PathLike[str]) -> list[Row]:
    """The rows of a sweep's file, as `sweep` returned them."""
    table = read_table(user_path(path))
    if not isinstance(table, list):
        found = 'the trace of a run' if isinstance(table, Trace) else 'a series'
        raise InputError(f'{path} is {found}, not a sweep')
    return table


def read_table(path: Path) -> list[Row] | Trace | Series:
    with sheet(path, _is_header, _HEADERS, lambda name: name != 'version') as (header, records):
        if _is_series(header):
            return _series(header, records)
        if 'round' in header:
            return _trace(header, records)
        return converted(records, typed_row)


def typed_row(cells: Mapping[str, str]) -> Row:
    names = _typed('hypotheses', cells.get('hypotheses') or '2')
    missing = _MISSING - {fold(name) for name in names} if isinstance(names, list) else _MISSING
    blank = {
        name
        for name, text in cells.items()
        if fold(text) in (missing if name in NAMING_KEYS else _MISSING)
    }
    return {name: _typed(name, '' if name in blank else text) for name, text in cells.items()}


def _typed(name: str, text: str) -> object:
    if name in all_keys():
        of_another_rule = not text and name not in standard_keys()
        value = None if of_another_rule else all_keys()[name].read(uncell(text))
        return plain(value)
    if name not in FIGURES:
        # Perhaps the key of a rule that is not installed here.
        return float(text) if name != 'version' and NUMBER.fullmatch(text) else text
    of_time = name.startswith(TIME_SHARES)
    if not text and ('_rounds' in name or of_time):
        return None
    share = '_rate' in name or of_time
    return (_COUNT if name in COUNTS else SHARE if share else _FIGURE).read(name, text)


def _is_header(header: list[str]) -> bool:
    over_time = {'round', 'robot'} <= set(header) or _is_series(header)
    return over_time or len(set(header) & set(FIGURES)) > 1


def _is_series(header: list[str]) -> bool:
    return 'round' in header and 'robot' not in header and any(name in header for name in READINGS)


def _series(header: list[str], records: Records) -> Series:
    known = (name + end for name in READINGS for end in ('', '_low', '_high'))
    columns = [name for name in known if name in header]
    rounds: dict[int, list[float]] = {}
    truths: dict[int, str] = {}

    def add(cells: dict[str, str]) -> None:
        round_ = _COUNT.read('round', cells['round'])
        if round_ in rounds:
            raise InputError(f'round {round_} comes twice; a series has one row a round')
        rounds[round_] = [_reading(name, cells[name]) for name in columns]
        truths[round_] = uncell(cells.get('truth', ''))

    converted(records, add)
    order = sorted(rounds)
    values = zip(columns, np.array([rounds[each] for each in order]).T, strict=True)
    truth = np.array([truths[each] for each in order], object)
    return {'round': np.array(order), 'truth': truth, **dict(values)}


def _reading(name: str, text: str) -> float:
    if name not in READINGS and fold(text) in {'', *_MISSING}:  # One run has no interval.
        return np.nan
    return (_FIGURE if name.startswith('entropy') else SHARE).read(name, text)


def _trace(header: list[str], records: Records) -> Trace:
    columns = {name: match[1] for name in header if (match := PROBABILITY.fullmatch(name))}
    if not columns:
        raise InputError(f'a trace needs columns such as P(H1), not just {reprlib.repr(header)}')
    robots: dict[str, dict[int, list[float]]] = {}
    # Most cells repeat, as few beliefs change in a round.
    share_in, count_in = (lru_cache(_MOST_REMEMBERED)(kind.read) for kind in (SHARE, _COUNT))

    def add(cells: dict[str, str]) -> None:
        belief = [share_in(name, cells[name]) for name in columns]
        round_ = int(count_in('round', cells['round']))
        if not cells['robot']:
            raise InputError('the robot has no name')
        if robots.setdefault(cells['robot'], {}).setdefault(round_, belief) != belief:
            raise InputError(f'{cells["robot"]} has two beliefs in round {round_}')

    converted(records, add)
    arrays = {
        robot: np.array([[round_, *belief] for round_, belief in sorted(beliefs.items())])
        for robot, beliefs in sorted(robots.items())
    }
    return Trace(list(columns.values()), arrays)
