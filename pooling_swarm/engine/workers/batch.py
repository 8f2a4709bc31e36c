"""One batch of consecutive runs, played by one worker."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.engine.compiled.compiler import runs_player, specialise
from pooling_swarm.engine.compiled.interpreter import interpret
from pooling_swarm.engine.compiled.state import new_swarm
from pooling_swarm.engine.network.runs import play_runs
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds import world_of
from pooling_swarm.worlds.run import new_scene


@dataclass(frozen=True, eq=False)
class Outcomes:
    #: A row a run: its decision or NO_VOTE, its rounds, and 1 if it ended polarised.
    #: One of a fixed length also has its rounds of right consensus, and of wrong.
    table: Integers
    #: The last beliefs of the runs that kept them, one under the other.
    beliefs: Floats
    #: The readings of each round of each run, if they were asked for.
    series: Floats | None = None
    #: The rule's last rows of each run, if they were asked for.
    states: Floats | None = None


@dataclass(frozen=True)
class Batch:
    scenario: Scenario
    runs: range
    #: How many runs, from the first, keep their last beliefs.
    keep_beliefs: int = 0
    #: Stop early once the runs' summed time, in the paper's measure, passes this.
    budget: float = math.inf
    #: In place of the swarm, play one observer who sees all its evidence at once.
    all_seeing: bool = False
    #: Use slower code that more scenarios share, where compiling would take longer than playing.
    generic: bool = False
    keep_series: bool = False
    keep_states: bool = False
    #: The runs of the whole job, if this is a part of one. A small job is not compiled.
    job: int = 0

    def play(self, stop: Integers | None = None) -> Outcomes:
        """`stop` is a flag that another thread can set to abandon the batch."""
        of_run = world_of(self.scenario).of_run
        if not self.runs or (of_run(self.scenario, 1) is self.scenario and not self.keep_states):
            return self._play_together(stop)
        # Each run needs memory of its own. The budget only saves time, and is not kept here.
        parts = []
        for at, run in enumerate(self.runs):
            one = replace(self, runs=range(run, run + 1), keep_beliefs=int(at < self.keep_beliefs))
            parts.append(replace(one, scenario=of_run(self.scenario, run))._play_together(stop))
            if stop is not None and stop[0]:
                break
        kept = {name: [vars(part)[name] for part in parts] for name in vars(parts[0])}
        return Outcomes(
            **{name: np.concatenate(each) for name, each in kept.items() if each[0] is not None}
        )

    def _play_together(self, stop: Integers | None) -> Outcomes:
        scenario = self.scenario
        table = np.zeros((len(self.runs), 5 if scenario.setup.fixed_length else 3), np.int32)
        series = len(self.runs) * self.keep_series
        if scenario.inexact_keys and not self.all_seeing:
            return Outcomes(*play_runs(scenario, self.runs, table, stop, self.keep_beliefs, series))
        swarm = new_swarm(scenario, stop, keep_beliefs=self.keep_beliefs, keep_series=series)
        settings = rule_of(scenario).configure(scenario)
        kernel = specialise(scenario, all_seeing=self.all_seeing, generic=self.generic)
        rest = new_scene(scenario), settings, self.runs.start, self.budget, table
        played = interpret(kernel, max(self.job, len(table)), swarm, *rest)
        if played is None:
            played = runs_player(kernel)(swarm, *rest)
        states = swarm.rows[np.newaxis] if self.keep_states else None
        return Outcomes(table[:played], swarm.beliefs, swarm.series, states)
