"""An experiment that keeps every run of every point, and the estimates made from those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from pooling_swarm.arrays import Floats
from pooling_swarm.engine.simulation import Measure, simulate
from pooling_swarm.engine.workers.local import Progress
from pooling_swarm.results.rows import Row
from pooling_swarm.results.summary import t_quantile
from pooling_swarm.scenario import Scenario
from pooling_swarm.studies.drawing import figure
from pooling_swarm.studies.published.claims import Claim
from pooling_swarm.studies.published.study import Study
from pooling_swarm.studies.sweeps.metrics import Estimate

#: The values of an experiment's `keys`.
Point = tuple[float, ...]
#: For each point, the `rounds` and each measure of every run.
Samples = Mapping[Point, Mapping[str, Floats]]


@dataclass(frozen=True)
class Experiment:
    scenario: str
    #: How the claims were measured, for the report.
    method: str
    keys: Sequence[str]
    points: Sequence[Point]
    measures: Mapping[str, Measure]
    #: Whether the measures read the rule's rows, and not beliefs.
    states: bool = False

    def play(self, runs: int, seed: int, jobs: int | None, progress: Progress) -> Samples:
        """Each point has a seed of its own, so that the runs of several can be pooled."""
        base, samples = Scenario.load(self.scenario, seed=seed), {}
        for done, point in enumerate(self.points):
            progress(done, len(self.points))
            scenario = base.reseeded(done).replace(**dict(zip(self.keys, point, strict=True)))
            result = simulate(scenario, runs, measures=self.measures, states=self.states, jobs=jobs)
            rounds = np.array([run['rounds'] for run in result.each_run()])
            samples[point] = {'rounds': rounds, **result.measures}
        progress(len(self.points), len(self.points))
        return samples

    def study(
        self,
        source: str,
        panels: Callable[[Figure, Samples], None],
        judge: Callable[[Samples], list[Claim]],
    ) -> Study[Samples]:
        """It has one figure, whose data is every run."""

        def draw(paths: Sequence[Path], samples: Samples) -> Iterator[Row]:
            with figure(paths, 9.6, 3.8) as drawn:
                panels(drawn, samples)
            return self._rows(samples)

        name = self.scenario
        return Study(source, self.play, {name: draw}, judge, f'{name}.md', self._text)

    def _rows(self, samples: Samples) -> Iterator[Row]:
        for point, sample in samples.items():
            keys = {'experiment': self.scenario, **dict(zip(self.keys, point, strict=True))}
            for run in range(len(sample['rounds'])):
                yield {**keys, 'run': run, **{name: x[run].item() for name, x in sample.items()}}

    def _text(self, samples: Samples, claims: str) -> str:
        return (
            f'{claims}\n\n{self.method} Ranges are 95% intervals. A claim is inconclusive if it '
            f'could go either way within them. `{self.scenario}.csv` has every run.\n\n'
            f'![The measured points]({self.scenario}.png)\n'
        )


def median(values: Floats) -> Estimate:
    """Its interval lies between two of the values. Fewer than six cannot bound it."""
    ordered = np.r_[-np.inf, np.sort(values), np.inf]
    rank = int(stats.binom.ppf(0.025, len(values), 0.5))
    return Estimate(float(np.median(values)), float(ordered[rank]), float(ordered[-1 - rank]))


def mean_share(values: Floats) -> Estimate:
    count, mean = len(values), float(np.mean(values))
    margin = t_quantile(count) * float(stats.sem(values)) if count > 1 else 1.0
    return Estimate(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))
