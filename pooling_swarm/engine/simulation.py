"""Many headless runs of one scenario."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.engine.workers.local import (
    RUNS,
    Progress,
    Workers,
    local_workers,
    no_progress,
    split,
)
from pooling_swarm.errors import InputError
from pooling_swarm.processes.memory import require_memory
from pooling_swarm.results.records import RunRecord, outcome_of
from pooling_swarm.results.series import BYTES_A_ROUND, READINGS, Series, SeriesSums
from pooling_swarm.results.summary import TIME_SHARES, Summary, summarise
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import KEYS, Scenario, refusal
from pooling_swarm.worlds import world_of

#: Turns the last beliefs of a run, a row for each robot, into a number.
Measure = Callable[[Floats], float]

_COLUMNS = ('run', 'outcome', 'decision', 'rounds', 'polarised')
# What a batch may bring back, unless one run alone is more.
_BYTES_A_BATCH = 2_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulation(Summary):
    first_run: RunRecord = field(repr=False)
    #: If it was asked for.
    series: Series | None = field(repr=False)
    #: The value of each of the user's measures, for each run.
    measures: dict[str, Floats] = field(repr=False)
    _table: Integers = field(repr=False)

    def each_run(self) -> Iterator[dict[str, object]]:
        """A row for each run, such as `pandas.DataFrame` takes."""
        names = {index: _name(self.scenario, index) for index in set(self._table[:, 0].tolist())}
        ends = {index: (outcome_of(self.scenario, name), name) for index, name in names.items()}
        for run, counts in enumerate(self._table):
            index, rounds, polarised, *times = counts.tolist()
            row = dict(zip(_COLUMNS, (run, *ends[index], rounds, polarised), strict=True))
            for name, time in zip(TIME_SHARES, times, strict=False):
                row[name] = time / rounds
            for name, values in self.measures.items():
                row[name] = float(values[run])
            yield row

    def as_dict(self) -> dict[str, object]:
        return {**super().as_dict(), 'first_run': self.first_run.as_dict()}


def simulate(
    scenario: Scenario,
    runs: int = 1000,
    *,
    rounds: int | None = None,
    series: bool = False,
    measures: Mapping[str, Measure] | None = None,
    states: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Simulation:
    """Play `runs` runs on `jobs` cores (all, by default).

    With `rounds`, each run has exactly that many, and `series` then asks for a row a round.
    Each of `measures` is called with the last beliefs of each run, in order and in this thread.
    With `states` it gets the rule's own rows in their place.
    Run i of a seed is the same whatever `runs` and `jobs` are. `progress` is told how many runs
    are done, and of how many.
    """
    scenario, runs = headless(scenario), RUNS.read('runs', runs)
    scenario, measures = scenario.replace(**length_keys(rounds)), _checked(measures or {})
    if series and not scenario.setup.fixed_length:
        raise InputError('a series needs runs of one length; give rounds as well')
    if states and scenario.inexact_keys:
        raise InputError(f'states need exact rounds, and not {", ".join(scenario.inexact_keys)}')
    width = len(scenario.names) + states * rule_of(scenario).width(scenario)
    tables = []
    with local_workers([scenario], runs, jobs, belief_bytes=8) as workers:
        most = _runs_a_batch(scenario, runs, workers, series, len(measures), width)
        sums = SeriesSums(scenario) if series else None
        values = {name: np.empty(runs) for name in measures}
        shares = split(scenario, range(runs), 8 * workers.count)
        parts = (each[at : at + most] for each in shares for at in range(0, len(each), most))
        batches = (
            Batch(
                scenario,
                part,
                len(part) if measures else int(0 in part),
                keep_series=series,
                keep_states=states and bool(measures),
                job=runs,
            )
            for part in parts
        )
        progress(0, runs)
        for batch, outcomes in workers.play(batches):
            finals = outcomes.beliefs.reshape(-1, scenario.robots, len(scenario.names))
            if 0 in batch.runs:
                first_beliefs = finals[0].copy()
            measured = finals if outcomes.states is None else outcomes.states
            for run, rows in zip(batch.runs, measured, strict=False):
                for name, measure in measures.items():
                    values[name][run] = _number(name, measure(rows.copy()))
            if sums and outcomes.series is not None:
                sums.add(outcomes.series)
            tables.append(outcomes.table)
            progress(batch.runs.stop, runs)
    table = np.concatenate(tables)
    decision, length, _, *counts = table[0].tolist()
    time_right = counts[0] / length if counts else None
    first = RunRecord(scenario, _name(scenario, decision), length, first_beliefs, None, time_right)
    return Simulation(
        **vars(summarise(scenario, table)),
        first_run=first,
        series=sums.series() if sums else None,
        measures=values,
        _table=table,
    )


def length_keys(rounds: object) -> dict[str, object]:
    """The keys that make every run last exactly `rounds`, if that is given."""
    if rounds is None:
        return {}
    return {'max_rounds': KEYS['max_rounds'].kind.read('rounds', rounds), 'fixed_length': True}


def headless(scenario: Scenario) -> Scenario:
    """The scenario resolved for a headless run, whose sensors are simulated whatever it says."""
    if not isinstance(scenario, Scenario):
        raise InputError(f'expected a Scenario, such as Scenario.load("paper"), not {scenario!r}')
    if runtime := world_of(scenario).RUNTIME:
        raise InputError(
            f'world: {scenario.setup.world!r} is not allowed headless; it must be '
            f'{runtime.stand_in(scenario)}, which is the same task, or use `run`'
        )
    if scenario.subjects.placed and scenario.setup.world != 'patrol':
        raise refusal(scenario, 'world', 'places are simulated by world: patrol')
    return scenario.replace(simulated_sensors=True).resolved()


def _name(scenario: Scenario, decision: int) -> str | None:
    return None if decision == NO_VOTE else scenario.names[decision]


def _checked(measures: Mapping[str, Measure]) -> Mapping[str, Measure]:
    if not isinstance(measures, Mapping) or not all(map(callable, measures.values())):
        raise InputError("measures must map names to functions, as in {'spread': numpy.std}")
    for name in measures.keys() & {*_COLUMNS, *TIME_SHARES}:
        raise InputError(f'measures: {name!r} is not allowed; the table of runs has that column')
    return measures


def _number(name: str, value: object) -> float:
    if not isinstance(value, Real | np.bool_):
        raise InputError(f'the measure {name!r} gave a {type(value).__name__}, and not one number')
    return float(value)


def _runs_a_batch(
    scenario: Scenario, runs: int, workers: Workers, series: bool, measures: int, width: int
) -> int:
    """So few that all batches under way fit in memory, with whatever is kept of them."""
    rounds = scenario.setup.max_rounds * series
    each = 8 * (len(READINGS) * rounds + scenario.robots * width * bool(measures))
    if not each:
        return runs
    most = max(_BYTES_A_BATCH // each, 1)
    # Each may be held twice, while it passes from one process to another.
    under_way = 2 * min(runs, most * (8 * workers.count + 2)) * each
    asked = [f'a series of {rounds} rounds'] * series + [f'measures of {runs} runs'] * bool(
        measures
    )
    require_memory(
        under_way + BYTES_A_ROUND * rounds + 8 * measures * runs,
        f'{" and ".join(asked)}, with robots: {scenario.robots} and jobs: {workers.count},',
    )
    return most
