"""A *spell* is a subject's time in one state. It is the unit of a score, as the frames of one scene
are not independent."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.errors import InputError
from pooling_swarm.recordings.recording import Recording
from pooling_swarm.recordings.tables import Truth
from pooling_swarm.results.wording import listing
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.values import fold

# A clock that has passed this is the calendar's, and no stopwatch.
_CALENDAR = 1e8


class Spell(NamedTuple):
    subject: str
    truth: int
    #: Its first and last observation, in seconds since the recording's first.
    first: float
    last: float


class Score(NamedTuple):
    """Counts of spells."""

    right: int
    wrong: int
    undecided: int

    @classmethod
    def of(cls, judged: Iterable[tuple[Spell, int]]) -> 'Score':
        counts = Counter(None if answer == NO_VOTE else answer == s.truth for s, answer in judged)
        return cls(counts[True], counts[False], counts[None])


def draw_for(subject: str, seed: int = 0) -> int:
    """Its place in an order that is as good as random, and the same for every copy of a file."""
    return zlib.crc32(fold(subject).encode(), seed)


def match_subjects(recording: Recording, truth: Truth) -> Truth:
    """Letter case tells subjects apart only where both files have them, with different truths.
    The truth may also give the one question a name."""
    spellings = defaultdict(list)
    for subject in sorted(truth):
        spellings[fold(subject)].append(subject)
    matched: Truth = {}
    for names in spellings.values():
        changes = sorted(change for name in names for change in truth[name])
        if all(t < u or fold(a) == fold(b) for (t, a), (u, b) in pairwise(changes)):
            matched[names[0]] = changes
        elif all(name in recording.subjects for name in names):
            matched |= {name: truth[name] for name in names}
        else:
            raise InputError(f'the truth differs for {listing(names)}; are they one subject?')
    if set(recording.subjects) == {''} and len(matched) == 1:
        return {'': matched.popitem()[1]}
    for subject in sorted(recording.subjects.keys() - matched.keys()):
        names = spellings[fold(subject)]
        if len(ours := [name for name in names if name in matched]) == 1:
            recording.rename(subject, ours[0])
    return matched


def spells_in(
    recording: Recording,
    truth: Truth,
    scenario: Scenario,
    observed: Mapping[str, Floats],
    warn: Callable[[str], object],
) -> list[Spell]:
    """Those in which anything was observed. `observed` has the times of each subject's frames."""
    start = recording.start / 1e9
    latest = max((time for each in truth.values() for time, _ in each), default=0.0)
    origin = 0.0 if start > _CALENDAR > latest else start
    spells, unknown = [], []
    for subject in sorted(recording.subjects, key=fold):
        changes = [
            (time - origin, _index(scenario, subject, h)) for time, h in truth.get(subject, ())
        ]
        changes = [next(run) for _, run in groupby(changes, itemgetter(1))]
        times = observed[subject]
        cuts = np.searchsorted(times, [*(time - 1e-6 for time, _ in changes), math.inf]).tolist()
        if cuts[0]:
            unknown.append((subject or 'the question') + ' before its first row' * bool(changes))
        spells += [
            Spell(subject, h, float(times[low]), float(times[high - 1]))
            for (_, h), (low, high) in zip(changes, pairwise(cuts), strict=True)
            if high > low
        ]
    if not spells:
        raise InputError(f'there is no truth for {listing(unknown)}, and so nothing to score')
    if unknown:
        warn(f'there is no truth for {listing(unknown)}, so that is not scored')
    if latest - origin > recording.seconds:
        warn(
            f'the truth goes on until {latest:.1f} s, but the recording runs only from '
            f'{origin:.1f} to {origin + recording.seconds:.1f} s'
        )
    return spells


def _index(scenario: Scenario, subject: str, name: str) -> int:
    index = scenario.question.index_of(name)
    if index is None:
        raise InputError(
            f'the truth of {subject or "the question"} is {name}, '
            f'which is none of the hypotheses {listing(scenario.names)}'
        )
    return index
