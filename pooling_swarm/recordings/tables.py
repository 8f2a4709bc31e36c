"""The two CSV files that a user gives: a recording, and the truth."""

import math
import reprlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pooling_swarm.errors import InputError
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.recordings.topics import Reading
from pooling_swarm.results.sheets import converted, sheet
from pooling_swarm.scenario.subjects import LONGEST_SUBJECT, is_subject
from pooling_swarm.scenario.values import fold

#: For each subject, what became true of it and when, in order of time.
Truth = dict[str, list[tuple[float, str]]]

_RECORDING = {'time', 'robot', 'observation'}
_LATEST = 9e9  # As nanoseconds, it still fits 64 bits.
_fold = lru_cache(maxsize=4096)(fold)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in ('.csv', '.tsv', '.txt')


def read_observations(path: Path) -> Iterator[Reading]:
    """Whatever their order in the file. An empty cell is a frame in which nothing was detected."""

    def row(cells: dict[str, str]) -> tuple[float, str, str, str]:
        if not cells['robot']:
            raise InputError('the robot has no name')
        return _seconds(cells['time']), cells['robot'], _subject(cells), cells['observation']

    wanted = 'a recording has the columns time, robot, subject and observation'
    with sheet(path, _RECORDING.issubset, wanted, 'time'.__eq__) as (header, records):
        _refuse_strangers(header, _RECORDING)
        rows = converted(records, row)
    robots = {_fold(name): name for name in sorted({each[1] for each in rows})}
    rows.sort(key=lambda each: (each[0], *map(_fold, each[1:])))
    for time, robot, subject, seen in rows:
        call: Call = ('on_evidence', seen) if seen else ('on_things', [])
        yield round(time * 1e9), robots[_fold(robot)], subject, call


def read_truth(path: Path) -> Truth:
    """A row with no time holds from the start."""
    found: dict[str, dict[float, str]] = defaultdict(dict)

    def add(cells: dict[str, str]) -> None:
        subject, truth = _subject(cells), cells['truth']
        time = _seconds(cells['time']) if cells.get('time') else -math.inf
        if truth and _fold(other := found[subject].setdefault(time, truth)) != _fold(truth):
            when = 'give each its time' if time == -math.inf else f'both are at {time:g} s'
            raise InputError(f'{subject or "the truth"} is both {other} and {truth}; {when}')

    wanted = 'a truth file has the columns subject and truth, and time where a subject changes'
    with sheet(path, {'truth'}.issubset, wanted, 'time'.__eq__) as (_, records):
        converted(records, add)
    return {subject: sorted(changes.items()) for subject, changes in found.items()}


def _refuse_strangers(header: list[str], needed: set[str]) -> None:
    """A misspelt heading would make all subjects one."""
    if 'subject' not in header and (others := sorted(set(header) - needed - {''})):
        raise InputError(
            f'there is no column subject, but there is {others[0]}; rename or remove it'
        )


def _subject(cells: dict[str, str]) -> str:
    subject = cells.get('subject', '').replace('\N{NO-BREAK SPACE}', ' ')
    if not is_subject(subject):
        raise InputError(
            f'subject: {reprlib.repr(subject)} is not allowed; '
            f'it must be printable text of at most {LONGEST_SUBJECT} characters'
        )
    return subject


def _seconds(text: str) -> float:
    try:
        if abs(seconds := float(text)) < _LATEST:
            return seconds
    except ValueError:
        pass
    raise InputError(f'time: {reprlib.repr(text)} is not allowed; it must be a number of seconds')
