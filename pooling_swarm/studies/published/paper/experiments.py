"""Every run that the reproduction makes."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import product
from statistics import median

import numpy as np

from pooling_swarm.arrays import Integers
from pooling_swarm.engine.simulation import headless, simulate
from pooling_swarm.engine.workers.batch import Batch, Outcomes
from pooling_swarm.engine.workers.local import Progress, Workers, local_workers
from pooling_swarm.results.rows import Row, number_in
from pooling_swarm.results.summary import summarise
from pooling_swarm.scenario import Scenario
from pooling_swarm.studies.sweeps.metrics import Estimate, WeightMetrics, estimate, measure

POOL_SIZES = tuple(range(2, 11))
RATES = (0.01, 0.02, 0.04, 0.06, 0.08, 0.1)
WEIGHTS = tuple(step / 50 for step in range(1, 501))
COARSE_WEIGHTS = WEIGHTS[4::5]
SWARM_SIZES = (10, 30, 100, 300)
#: The case of Figure 2.
POOL_SIZE, RATE = 3, 0.02
LOW_WEIGHT, HIGH_WEIGHT = 0.01, 10.0
#: When a swarm with the high weight is looked at.
MOMENTS = (10, 25, 50, 100, 200, 400)
#: Figure 5's priors and errors of sensors. The first is the paper's.
SENSING = (('random', 0.0), ('even', 0.0), ('even', 0.1))
PAPER_RUNS = 100
REPEATS = 10
#: How many times the runs are spent on updating alone, and on the weights around each w*.
CLOSER_LOOK = 10

#: By pool size and evidence rate.
Metrics = dict[tuple[int, float], WeightMetrics]

_STAGES = 6
_WEIGHTS_AT_ONCE = 10
_SHARES_OF_BEST_WEIGHT = (0.76, 0.84, 0.92, 1)
_KEYS = (
    'robots',
    'pool_size',
    'pools_per_round',
    'evidence_rate',
    'weight',
    'seed',
    'prior',
    'noise',
)


@dataclass(frozen=True)
class Results:
    runs: int
    alone: dict[float, Estimate]
    figure2: list[Row]
    grid: list[Row]
    metrics: Metrics
    #: The same from 100 runs a point, and from all the runs on a coarse grid.
    few_runs: Metrics
    coarse: Metrics
    #: The best k at the rate of Figure 2 in each repeat with 100 runs, by step of the grid.
    best_sizes: dict[float, list[int]]
    wrong: list[Row]
    #: The ends of the range of w, and the robots' median last P(truth) at the low one.
    low_weight: Row
    high_weight: Row
    low_weight_belief: float
    #: The high weight, with its runs cut off at each of the moments.
    on_the_way: dict[int, Row]
    points: int

    def __len__(self) -> int:
        return self.points


def run_experiments(runs: int, seed: int, jobs: int | None, progress: Progress) -> Results:
    paper = headless(Scenario.load('paper', seed=seed))
    with local_workers([paper], CLOSER_LOOK * runs, jobs) as workers:
        progress(0, _STAGES)
        lab = _Lab(paper, workers, runs)
        figure2 = lab.play(
            [paper.replace(weight=weight) for weight in WEIGHTS if weight <= 2], runs
        )
        progress(1, _STAGES)
        grid = lab.grid(RATES, runs)
        progress(2, _STAGES)
        closer = lab.closer_look(lab.metrics(grid))
        progress(3, _STAGES)
        few_runs = lab.metrics(lab.grid(RATES, PAPER_RUNS))
        progress(4, _STAGES)
        best_sizes = lab.best_sizes()
        progress(5, _STAGES)
        wrong = lab.play(_risky_scenarios(paper), runs)
        extremes = [paper.replace(weight=weight) for weight in (LOW_WEIGHT, HIGH_WEIGHT)]
        low, high = lab.play(extremes, runs)
        cut_off = lab.play([extremes[1].replace(max_rounds=each) for each in MOMENTS], runs)
        progress(6, _STAGES)
    return Results(
        runs=runs,
        alone=lab.alone,
        figure2=figure2,
        grid=grid + closer,
        metrics=lab.metrics(grid + closer),
        few_runs=few_runs,
        coarse=lab.metrics(_coarse(grid)),
        best_sizes=best_sizes,
        wrong=wrong,
        low_weight=low,
        high_weight=high,
        low_weight_belief=median(simulate(extremes[0], 1).first_run.beliefs[:, 0].tolist()),
        on_the_way=dict(zip(MOMENTS, cut_off, strict=True)),
        points=len(figure2) + len(grid) + len(wrong),
    )


def best_size(metrics: Metrics, rate: float) -> int:
    return max(POOL_SIZES, key=lambda size: metrics[size, rate].gain.value)


class _Lab:
    def __init__(self, paper: Scenario, workers: Workers, runs: int) -> None:
        self._paper, self._workers, self._runs = paper, workers, runs
        #: The first runs of each point so far. The grid of few runs is made of those.
        self._first_runs: dict[object, Integers] = {}
        alone = [paper.replace(pools_per_round=0, evidence_rate=rate) for rate in RATES]
        # So many runs that a failure is as good as ruled out, and the line is sharp.
        rows = self.play(alone, CLOSER_LOOK * runs)
        self.alone = {number_in(row, 'evidence_rate'): estimate(row, 'mean_rounds') for row in rows}

    def play(self, scenarios: Iterable[Scenario], runs: int, *, abandon: bool = False) -> list[Row]:
        """With `abandon`, a point stops once it is sure to end slower than updating alone."""

        def budget(scenario: Scenario) -> float:
            return runs * self.alone[scenario.sensors.rates[0]].high if abandon else math.inf

        batches = (Batch(each, range(runs), budget=budget(each)) for each in scenarios)
        rows = []
        for batch, outcomes in replace(self._workers, submit=self._submit).play(batches):
            scenario, table = batch.scenario, outcomes.table
            self._first_runs[tuple(scenario.stated.items())] = table[:PAPER_RUNS].copy()
            keys = {key: scenario[key] for key in _KEYS} | {'abandoned': len(table) < runs}
            rows.append(keys | summarise(scenario, table).figures())
        return rows

    def _submit(self, batch: Batch) -> Future[Outcomes]:
        """Runs that have been played are not played again."""
        scenario = batch.scenario
        if (table := self._first_runs.get(tuple(scenario.stated.items()))) is not None:
            decisions, rounds, _ = table.T
            times = np.where(decisions == scenario.answer_index, rounds, scenario.setup.max_rounds)
            needed = min(len(batch.runs), 1 + int((times.cumsum() <= batch.budget).sum()))
            if needed <= len(table):
                known: Future[Outcomes] = Future()
                known.set_result(Outcomes(table[:needed], np.empty(0)))
                return known
        return self._workers.submit(batch)

    def grid(self, rates: Sequence[float], runs: int, repeat: int = 0) -> list[Row]:
        """Each curve goes up in w until it is past 2/k, and ten weights in a row save no time."""
        paper = self._paper.reseeded(repeat)
        curves: dict[tuple[int, float], list[Row]] = {
            case: [] for case in product(POOL_SIZES, rates)
        }
        unfinished = list(curves)
        for first in range(0, len(WEIGHTS), _WEIGHTS_AT_ONCE):
            weights = WEIGHTS[first : first + _WEIGHTS_AT_ONCE]
            scenarios = (
                paper.replace(pool_size=size, evidence_rate=rate, weight=weight)
                for (size, rate), weight in product(unfinished, weights)
            )
            for row in self.play(scenarios, runs, abandon=True):
                curves[_case(row)].append(row)
            unfinished = [
                (size, rate)
                for size, rate in unfinished
                if weights[0] < 2 / size
                or any(
                    number_in(row, 'paper_time') < self.alone[rate].high
                    for row in curves[size, rate][-_WEIGHTS_AT_ONCE:]
                )
            ]
        return [row for curve in curves.values() for row in curve]

    def metrics(self, rows: Iterable[Row]) -> Metrics:
        """A later row for the same point takes the place of an earlier one."""
        curves: dict[tuple[int, float], list[Row]] = {}
        for row in rows:
            curves.setdefault(_case(row), []).append(row)
        return {
            (size, rate): measure(
                self._paper.replace(pool_size=size, evidence_rate=rate), curve, self.alone[rate]
            )
            for (size, rate), curve in curves.items()
        }

    def closer_look(self, metrics: Metrics) -> list[Row]:
        """Fresh runs around each w*. The best of a noisy curve is partly luck, and it lies at too
        high a weight, where failures are too rare to have shown."""
        scenarios = []
        for each in metrics.values():
            steps = WEIGHTS.index(each.best_weight.value) + 1
            for step in sorted({round(steps * share) for share in _SHARES_OF_BEST_WEIGHT}):
                scenarios.append(each.scenario.replace(weight=WEIGHTS[step - 1]).reseeded(1))
        return self.play(scenarios, CLOSER_LOOK * self._runs, abandon=True)

    def best_sizes(self) -> dict[float, list[int]]:
        found: dict[float, list[int]] = {WEIGHTS[0]: [], COARSE_WEIGHTS[0]: []}
        for repeat in range(REPEATS):
            rows = self.grid([RATE], PAPER_RUNS, 2 + repeat)
            found[WEIGHTS[0]].append(best_size(self.metrics(rows), RATE))
            found[COARSE_WEIGHTS[0]].append(best_size(self.metrics(_coarse(rows)), RATE))
        return found


def _case(row: Row) -> tuple[int, float]:
    return int(number_in(row, 'pool_size')), number_in(row, 'evidence_rate')


def _coarse(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row['weight'] in COARSE_WEIGHTS]


def _risky_scenarios(paper: Scenario) -> list[Scenario]:
    """From 1/k up: with one pool a round, with three, and with every robot pooled."""
    fine, coarse = (
        [1 / POOL_SIZE, *(weight for weight in grid if 1 / POOL_SIZE < weight <= 1.2)]
        for grid in (WEIGHTS, COARSE_WEIGHTS)
    )
    return [
        paper.replace(robots=robots, pools_per_round=pools, weight=weight, prior=prior, noise=noise)
        for prior, noise in SENSING
        for robots in SWARM_SIZES
        for pools in sorted({1, 3, robots // POOL_SIZE})
        for weight in (fine if prior == 'random' else coarse)
    ]
