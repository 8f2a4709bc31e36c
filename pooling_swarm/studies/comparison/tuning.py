"""The fastest weight and pool size that rarely fail."""

from collections.abc import Iterator
from dataclasses import dataclass

from pooling_swarm.engine.workers.local import Progress, local_workers, no_progress
from pooling_swarm.errors import InputError
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import Scenario
from pooling_swarm.studies.comparison.dial_search import DialSearch
from pooling_swarm.studies.comparison.trials import CHECK_FACTOR, Bench, Trial, search_runs, timed


@dataclass(frozen=True)
class Tuning:
    #: The choice, measured on a seed that the search did not use. None if nothing qualifies.
    best: Trial | None
    candidates: int
    search_seed: int


def tune(
    scenario: Scenario,
    max_wrong: float,
    *,
    max_pool_size: int,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Tuning:
    if not scenario.pools.pools_per_round:
        raise InputError('pools_per_round: 0 leaves nothing to tune; it must be at least 1')
    scenario = timed(scenario)
    candidates = list(_candidates(scenario, max_pool_size))
    runs = search_runs(max_wrong)
    # Time does not follow the weight as it does a threshold, so each is a ladder of one rung.
    ladders = [[{name: each[name] for name in ('pool_size', 'weight')}] for each in candidates]
    with local_workers(candidates, CHECK_FACTOR * runs, jobs) as workers:
        progress(0, 1)
        best = DialSearch(Bench(workers), scenario, ladders, runs).confirmed(max_wrong)
        progress(1, 1)
    return Tuning(best if best.bound <= max_wrong else None, len(candidates), scenario.seed or 0)


def _candidates(scenario: Scenario, max_pool_size: int) -> Iterator[Scenario]:
    for size in range(2, max(2, min(max_pool_size, scenario.robots)) + 1):
        try:
            sized = scenario.replace(pool_size=size)
        except InputError:  # That many pools of this size no longer fit.
            return
        for weight in rule_of(sized).dials(sized).get('weight', ['auto']):
            yield sized.replace(weight=weight)
