"""What the robots' detectors said in some bags or tables, in order of time."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice, pairwise
from operator import itemgetter
from pathlib import Path

from pooling_swarm.engine.workers.local import Progress, no_progress
from pooling_swarm.errors import InputError, RunError
from pooling_swarm.places.atlas import Listed
from pooling_swarm.protocol.names import naturally
from pooling_swarm.recordings.bag import bags_in
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.recordings.drops import Drops
from pooling_swarm.recordings.placing import Placing
from pooling_swarm.recordings.store import Store, batches
from pooling_swarm.recordings.tables import is_table, read_observations
from pooling_swarm.recordings.topics import NAMELESS, Reading, Topics
from pooling_swarm.recordings.vocabulary import Vocabulary
from pooling_swarm.results.wording import listing

#: Seconds since the first reading, the robot, and what the robot was told.
Entry = tuple[float, str, Call]

# A longer gap than this, in nanoseconds, is a clock being set and no silence.
_YEAR = 365 * 86400 * 10**9


class Recording:
    """Each source is read once, whatever else it holds, and the readings wait in a `Store`."""

    def __init__(
        self,
        sources: Sequence[Path],
        patterns: Sequence[str],
        files: ExitStack,
        warn: Callable[[str], object],
        progress: Progress,
        placing: Placing | None,
    ) -> None:
        self.name = listing([str(each) for each in sources])
        self.atlas = placing.atlas if placing else Listed({})
        self.drops = Drops()
        # A table has no poses.
        self._placing = placing = None if all(map(is_table, sources)) else placing
        self._files, self._progress, self._done, self._total = files, progress, 0, 0
        topics = Topics(patterns, placing.poses if placing else None, warn)
        first, last = self._keep(_readings(sources, topics))
        if not self.counts:
            raise InputError(f'{self.name} has {topics.why_nothing()}')
        for each in sorted(topics.unusable):
            warn(each)
        if last - first >= _YEAR:
            first, last = self._keep(_without_clock_jumps(self._store, warn))
        if bags := _sessions(self._store, topics.nameless):
            self._keep((t, NAMELESS if r in bags else r, s, c) for t, r, s, c in self._store)
        #: In nanoseconds, on the recorder's clock.
        self.start = first
        self.seconds = (last - first) / 1e9
        robots = {*self.counts, *topics.robots}
        self.robots = sorted(robots, key=lambda name: (naturally(name.casefold()), name))
        if placing:
            # Only now are poses and readings in order, since they may come from different files.
            self._keep(placing.route(self._store, first, self.drops))
            if not self.counts:
                raise self.drops.nothing_taken(self.name, self.robots)

    @property
    def place_keys(self) -> set[str]:
        """Those that had a say in what its readings are about."""
        return self._placing.keys_used if self._placing else set()

    @property
    def tracks(self) -> dict[str, list[tuple[float, float, float]]]:
        """Where each robot was, in the time of the readings."""
        return self._placing.tracks if self._placing else {}

    def expect(self, readings: int) -> None:
        """How many `about` will be asked for in all, so that it can report its progress."""
        self._done, self._total = 0, readings

    def about(self, subject: str) -> Iterator[list[Entry]]:
        """In batches."""
        for batch in batches(self._store.about(subject)):
            self._progress(self._done, self._total)
            self._done += len(batch)
            yield [((time - self.start) / 1e9, robot, call) for time, robot, _, call in batch]

    def rename(self, subject: str, name: str) -> None:
        self._store.rename(subject, name)
        self.subjects[name] += self.subjects.pop(subject)

    def _keep(self, readings: Iterable[Reading]) -> tuple[int, int]:
        """These, in place of any that it had. Gives the times of the first and the last."""
        store = self._files.enter_context(closing(Store()))
        self.vocabulary = Vocabulary()
        #: The messages of each robot.
        self.counts = Counter[str]()
        #: The messages about each subject. The question itself is ''.
        self.subjects = Counter[str]()
        #: The robots that ever measure each option.
        self.visitors: dict[int, set[str]] = defaultdict(set)
        ends: list[int] = []
        for batch in batches(readings):
            self._progress(self.counts.total(), 0)
            store.add(batch)
            if said := [each for each in batch if each[3][0] != 'on_pose']:
                times, robots, subjects, calls = (list(map(itemgetter(n), said)) for n in range(4))
                ends += min(times), max(times)
                self.counts.update(robots)
                self.subjects.update(subjects)
                self.vocabulary.note(calls)
                self._note_visitors(robots, calls)
        self._store: Store = store
        return min(ends, default=0), max(ends, default=0)

    def _note_visitors(self, robots: list[str], calls: list[Call]) -> None:
        for robot, (method, given) in zip(robots, calls, strict=True):
            if method == 'on_measurement':
                for option, value in enumerate(given):
                    if not math.isnan(value):
                        self.visitors[option].add(robot)


@contextmanager
def recording_of(
    sources: Sequence[Path],
    patterns: Sequence[str],
    warn: Callable[[str], object],
    progress: Progress = no_progress,
    placing: Placing | None = None,
) -> Iterator[Recording]:
    with ExitStack() as files:
        try:
            yield Recording(sources, patterns, files, warn, progress, placing)
        except sqlite3.OperationalError as error:
            raise RunError(f'cannot keep the readings in a temporary file: {error}') from None


def _readings(sources: Sequence[Path], topics: Topics) -> Iterator[Reading]:
    files = {each.resolve(): each for source in sources for each in bags_in(source)}
    for path in files.values():
        yield from read_observations(path) if is_table(path) else topics.read(path)


def _without_clock_jumps(store: Store, warn: Callable[[str], object]) -> Iterator[Reading]:
    """A robot with no battery for its clock starts in 1970. Most readings keep their times."""
    eras: list[tuple[int, int, int]] = []
    for time, *_ in store:
        first, _, count = eras.pop() if eras and time - eras[-1][1] < _YEAR else (time, time, 0)
        eras.append((first, time, count + 1))
    (begins, ends, _), readings = max(reversed(eras), key=itemgetter(2)), iter(store)
    for first, last, count in eras:
        if shift := max(begins - last, 0) + min(ends - first, 0):
            side = 'before' if shift > 0 else 'after'
            warn(
                f'a clock was set while recording: {count} of the readings, from '
                f'{first / 1e9:.0f} s, are years from the rest, and are played just {side} them'
            )
        for time, robot, subject, call in islice(readings, count):
            yield time + shift, robot, subject, call


def _sessions(store: Store, nameless: set[str]) -> set[str]:
    """Bags with no namespace are one robot's, unless some were recorded at the same time."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for time, robot, _, (method, _) in store if nameless else ():
        if robot in nameless and method != 'on_pose':
            first.setdefault(robot, time)
            last[robot] = time
    return set() if any(first[b] <= last[a] for a, b in pairwise(first)) else nameless
