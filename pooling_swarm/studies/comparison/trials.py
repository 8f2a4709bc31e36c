"""Settings put to the test: how long one takes, and how often it fails.

A run *fails* if it ends wrong or undecided.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pooling_swarm.arrays import Integers
from pooling_swarm.engine.simulation import headless
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.engine.workers.local import Workers, split
from pooling_swarm.errors import InputError
from pooling_swarm.results.summary import Summary, summarise, t_quantile
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.values import number
from pooling_swarm.worlds import misleads

MAX_WRONG = number(1e-5, 0.5)

#: Each check errs with a chance of at most 2.5%, so two keep the whole at 95%.
CHECKS = 2
#: The check of a setting with little room to spare has this many times the runs of a search.
CHECK_FACTOR = 4

# This many give a rate to within about a quarter.
_ENOUGH_FAILURES = 20
# An undecided run is the dearest kind, so a setting that mostly stalls is left sooner.
_ENOUGH_STALLED = 8
_RUNS_A_BATCH = 250
# However few runs a trial has, they are part of a job that is worth compiling.
_RUNS_A_SEARCH = 100_000


@dataclass(frozen=True, eq=False)
class Trial:
    """The first runs of one setting."""

    scenario: Scenario
    table: Integers = field(repr=False)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.scenario, self.table)

    @property
    def runs(self) -> int:
        return len(self.table)

    @property
    def failures(self) -> int:
        return self.runs - self.summary.correct

    @property
    def rate(self) -> float:
        return self.failures / self.runs

    @property
    def bound(self) -> float:
        """The upper end of the failure rate's 95% interval."""
        return 1 - self.summary.correct_rate_low

    @property
    def least_rate(self) -> float:
        return 1 - self.summary.correct_rate_high

    @cached_property
    def lengths(self) -> Integers:
        """The rounds of each run, counted from the change of truth if there is one."""
        before = max(self.scenario.hardships.change_round - 1, 0)
        return np.maximum(self.table[:, 1] - before, 1)

    @cached_property
    def time(self) -> float:
        """The mean over all runs, so that one which never decides counts in full."""
        return float(self.lengths.mean())

    @cached_property
    def time_interval(self) -> tuple[float, float] | tuple[None, None]:
        if self.runs < 2:
            return None, None
        reach = t_quantile(self.runs) * float(self.lengths.std(ddof=1)) / self.runs**0.5
        return max(self.time - reach, 1.0), self.time + reach

    @cached_property
    def least_time(self) -> float | None:
        """A hopeful guess, if enough runs ended. It leaves out stalls, which caution may cure."""
        ended = self.lengths[self.table[:, 1] < self.scenario.setup.max_rounds]
        if len(ended) < 2:
            return None
        return float(ended.mean() - 2 * ended.std(ddof=1) / len(ended) ** 0.5)

    @property
    def mostly_errs(self) -> bool:
        """Whether more of its failures are wrong than undecided."""
        return self.summary.wrong > self.summary.none

    @property
    def is_overcautious(self) -> bool:
        """Whether most runs end undecided, and not in opposed camps, as bold robots' can."""
        return 2 * (self.summary.none - self.summary.polarised) > self.runs

    @property
    def fails_clearly(self) -> bool:
        """Whether more runs would add little to what is known of its failure rate."""
        stalled = self.summary.none >= max(_ENOUGH_STALLED, self.runs / 2)
        return stalled or self.failures >= _ENOUGH_FAILURES

    def figures(self) -> dict[str, object]:
        low, high = self.time_interval
        ours = {'time': self.time, 'time_low': low, 'time_high': high}
        return {**self.summary.figures(), **ours, 'wrong_upper_bound': self.bound}


@dataclass(frozen=True)
class Bench:
    """Plays trials. Its switches are those of a `Batch`."""

    workers: Workers
    all_seeing: bool = False
    generic: bool = False

    def batch(self, scenario: Scenario, runs: range) -> Batch:
        return Batch(
            scenario, runs, all_seeing=self.all_seeing, generic=self.generic, job=_RUNS_A_SEARCH
        )

    def trial(self, scenario: Scenario, runs: int) -> Trial:
        return self.extended(Trial(scenario, np.empty((0, 3), np.int32)), runs)

    def extended(self, trial: Trial, runs: int) -> Trial:
        scenario, more = trial.scenario, range(trial.runs, runs)
        shares = min(self.workers.count, 1 + len(more) // _RUNS_A_BATCH)
        played = self.workers.play(self.batch(scenario, x) for x in split(scenario, more, shares))
        return Trial(scenario, np.concatenate([trial.table, *(got.table for _, got in played)]))

    def doubled(self, trial: Trial, most: int) -> Trial:
        """With twice the runs, or four times while none has failed."""
        return self.extended(trial, min(trial.runs * (2 if trial.failures else 4), most))


def search_runs(max_wrong: float, least: int = 1000) -> int:
    """Enough to tell a setting that is well within `max_wrong` from one that is not."""
    return max(least, math.ceil(_ENOUGH_FAILURES / max_wrong))


def timed(scenario: Scenario) -> Scenario:
    """The scenario, headless, if its runs end when the swarm decides."""
    scenario = headless(scenario)
    if scenario.setup.fixed_length:
        raise InputError(
            'with fixed_length or change_every a run has no time to a consensus; '
            'use change_round, or `sweep --vary rule=A,B`'
        )
    return scenario


def with_honest_sensors(scenario: Scenario) -> tuple[Scenario, list[str]]:
    """The scenario to tune on, and what its user should be told."""
    # A floor, or a comparison of qualities, misleads robots without any noise.
    if 'noise' in scenario.stated or misleads(scenario) or scenario.facts.quality:
        return scenario, []
    alpha = scenario['alpha']
    return scenario.replace(noise=alpha), [
        f'The scenario does not state noise, so it is taken to be alpha ({alpha}): '
        'perfect sensors would make any setting look safe.'
    ]
