"""Finds the fastest setting that fails rarely enough, and confirms it on fresh seeds.

Settings stand on *ladders*, from bold to cautious. The search is a race: the next runs always go
to the setting that might be the fastest, of those that have not yet failed too often. So a bold
setting costs the few short runs that expose it, and one slower than the winner costs almost none.
"""

import heapq
import itertools
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence

from pooling_swarm.errors import InputError
from pooling_swarm.results.summary import rate_interval
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.dials import Dials, talk
from pooling_swarm.scenario import Scenario, find_key
from pooling_swarm.studies.comparison.trials import CHECK_FACTOR, CHECKS, Bench, Trial

#: The keys of each rung.
Ladder = Sequence[Mapping[str, object]]

_FIRST_RUNS = 4
_STRIDES = 8
_FEWEST_CHECKED_RUNS = 100


def free_dials(scenario: Scenario, pinned: Collection[str] = ()) -> Dials:
    """The rule's dials and how often it talks. One that is pinned has only its given value."""
    rule, held = rule_of(scenario), {find_key(name).name for name in pinned}
    dials: dict[str, Sequence[object]] = {}
    own = rule.dials(scenario)
    for name, values in {**own, **talk(scenario), **own}.items():
        try:
            if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
                raise InputError(f'{name} must have a list of values')
            key = find_key(name)
            read = [key.read(each) for each in values]
        except InputError as error:
            raise InputError(f'the dials of {scenario.setup.rule}: {error}') from None
        dials[key.name] = [scenario[key.name]] if key.name in held else read
    return {name: values for name, values in dials.items() if name not in rule.IGNORES}


def ladders_of(dials: Dials) -> list[Ladder]:
    """The first dial is the ladder, once for each combination of the others."""
    if not dials:
        return [[{}]]
    first, *others = dials
    return [
        [dict(zip(dials, (rung, *rest), strict=True)) for rung in dials[first]]
        for rest in itertools.product(*(dials[name] for name in others))
    ]


class DialSearch:
    """A setting gets at most `runs` runs, which are kept from one question to the next."""

    def __init__(
        self, bench: Bench, scenario: Scenario, ladders: Sequence[Ladder], runs: int
    ) -> None:
        self._bench, self._scenario, self._ladders, self._runs = bench, scenario, ladders, runs
        self._tried: list[dict[int, Trial]] = [{} for _ in ladders]

    def confirmed(self, max_wrong: float) -> Trial:
        """The fastest setting within `max_wrong`, or else the safest, on seeds of its own.

        The search favours settings that were lucky, so its own figures are never the result.
        """
        for attempt in range(1, CHECKS + 1):
            # After a failed check, the last one is kept for a setting with room to spare.
            found = self._fastest(self._allowed(max_wrong / attempt))
            chosen = found or self._safest()
            factor = 1 if chosen.bound <= max_wrong / CHECKS else CHECK_FACTOR
            runs = max(factor * chosen.runs, _FEWEST_CHECKED_RUNS)
            check = self._bench.trial(chosen.scenario.reseeded(attempt), runs)
            if check.bound <= max_wrong or not found:
                break
        return check

    def curve(self, max_wrong: float | None) -> list[Trial]:
        """The fastest setting, the fastest that fails half as often, and so on, while it helps."""
        enough = max(self._allowed(max_wrong / CHECKS), 0) if max_wrong else 0
        points = [self._fastest(self._runs) or self._safest()]
        while points[-1].failures > enough:
            safer = self._fastest(points[-1].failures // 2)
            if safer is None:
                last = self._safest()
                return [*points, last] if last.rate < points[-1].rate else points
            points.append(safer)
        return points

    def _allowed(self, max_wrong: float) -> int:
        """The most failures that show a setting to be within `max_wrong`. It may be -1."""
        counts = range(self._runs + 1)
        return bisect_right(counts, max_wrong, key=lambda x: rate_interval(x, self._runs)[1]) - 1

    def _fastest(self, allowed: int) -> Trial | None:
        race: list[tuple[float, int, int]] = []

        def enter(ladder: int) -> None:
            if lead := min(self._leads(ladder, allowed), default=None):
                heapq.heappush(race, (lead[0], ladder, lead[1]))

        for ladder in range(len(self._ladders)):
            enter(ladder)
        while race:
            _, ladder, rung = heapq.heappop(race)
            trial = self._tried[ladder].get(rung)
            if trial and trial.runs == self._runs:
                return trial
            self._play(ladder, rung)
            enter(ladder)
        return None

    def _leads(self, ladder: int, allowed: int) -> Iterator[tuple[float, int]]:
        """The rungs that are worth more runs, each after the least time that it might take."""
        tried, top = self._tried[ladder], len(self._ladders[ladder]) - 1
        rungs, least = sorted(tried), 0.0
        if not tried:
            yield least, 0
        for rung, above in itertools.zip_longest(rungs, rungs[1:]):
            trial = tried[rung]
            least = trial.least_time or least
            if not self._is_out(trial, allowed):
                yield trial.time if self._is_known(trial) else least, rung
            elif above is None:
                if rung < top and not trial.is_overcautious:
                    yield least, min(rung + max(1, top // _STRIDES), top)
            elif above > rung + 1:
                upper = tried[above]
                if self._is_out(upper, allowed):
                    # A stride can step from too many errors to too many stalls, over all the good.
                    if upper.mostly_errs != trial.mostly_errs:
                        yield least, (rung + above) // 2
                elif upper.runs < min(2 * trial.runs, self._runs):
                    yield least, above  # If it is out as well, so are all between.
                else:
                    yield least, (rung + above) // 2

    def _is_known(self, trial: Trial) -> bool:
        return trial.runs == self._runs or trial.fails_clearly

    def _is_out(self, trial: Trial, allowed: int) -> bool:
        return trial.failures > allowed or trial.least_rate > allowed / self._runs

    def _safest(self) -> Trial:
        """Of those tried. A few lucky runs do not make a setting that."""
        while True:
            *_, ladder, rung = min(
                (trial.rate, trial.time, ladder, rung)
                for ladder, tried in enumerate(self._tried)
                for rung, trial in tried.items()
            )
            trial = self._tried[ladder][rung]
            if self._is_known(trial):
                return trial
            self._play(ladder, rung)

    def _play(self, ladder: int, rung: int) -> None:
        tried = self._tried[ladder]
        if rung in tried:
            tried[rung] = self._bench.doubled(tried[rung], self._runs)
        else:
            scenario = self._scenario.replace(**self._ladders[ladder][rung])
            tried[rung] = self._bench.trial(scenario, min(_FIRST_RUNS, self._runs))
