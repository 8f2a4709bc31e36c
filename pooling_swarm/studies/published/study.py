"""What the studies share: playing their points, judging a claim, and the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from pooling_swarm import __version__
from pooling_swarm.arrays import Floats
from pooling_swarm.engine.simulation import Measure, simulate
from pooling_swarm.engine.workers.local import Progress
from pooling_swarm.results.files import Kind, require_kind, write_text
from pooling_swarm.results.tables import markdown_table, write_table
from pooling_swarm.scenario import Scenario
from pooling_swarm.studies.drawing import figure
from pooling_swarm.studies.published.paper.claims import Claim
from pooling_swarm.studies.sweeps.metrics import Estimate

#: The values of a study's `keys`.
Point = tuple[float, ...]
#: For each point, the `rounds` and each measure of every run.
Samples = Mapping[Point, Mapping[str, Floats]]

_FILES: dict[str, Kind] = {
    'csv': 'the data of a figure',
    'png': 'a picture',
    'pdf': 'a picture',
    'md': 'a report',
}


@dataclass(frozen=True)
class Study:
    scenario: str
    source: str
    #: How the claims were measured, for the report.
    method: str
    keys: Sequence[str]
    points: Sequence[Point]
    measures: Mapping[str, Measure]
    judge: Callable[[Samples], list[Claim]]
    draw: Callable[[Figure, Samples], None]
    #: Whether the measures read the rule's rows, and not beliefs.
    states: bool = False

    def check_folder(self, folder: Path) -> None:
        for suffix, kind in _FILES.items():
            require_kind(folder / f'{self.scenario}.{suffix}', kind)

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

    def write(self, samples: Samples, runs: int, seed: int, folder: Path) -> list[Claim]:
        table, *images, report = (folder / f'{self.scenario}.{suffix}' for suffix in _FILES)
        rows = (
            {'experiment': self.scenario}
            | dict(zip(self.keys, point, strict=True))
            | {'run': run}
            | {name: values[run].item() for name, values in sample.items()}
            for point, sample in samples.items()
            for run in range(runs)
        )
        write_table(table, rows)
        for image in images:
            with figure(image, 9.6, 3.8) as drawn:
                self.draw(drawn, samples)
        claims = self.judge(samples)
        cells = [(each.claim, each.measured, each.verdict) for each in claims]
        command = f'pooling-swarm reproduce {self.scenario} --runs {runs} --seed {seed}'
        parts = (
            f'# Reproduction of {self.source}',
            f'Made by `{command}`, version {__version__}.',
            markdown_table(('Claim', 'Measured', 'Verdict'), cells),
            f'{self.method} Ranges are 95% intervals. A claim is inconclusive if it could go '
            f'either way within them. `{table.name}` has every run.',
            f'![The measured points]({images[0].name})',
        )
        write_text(report, '\n\n'.join(parts) + '\n')
        return claims


def median(values: Floats) -> Estimate:
    """Its interval lies between two of the values. Fewer than six cannot bound it."""
    ordered = np.r_[-np.inf, np.sort(values), np.inf]
    rank = int(stats.binom.ppf(0.025, len(values), 0.5))
    return Estimate(float(np.median(values)), float(ordered[rank]), float(ordered[-1 - rank]))


def mean_share(values: Floats) -> Estimate:
    count, mean = len(values), float(np.mean(values))
    margin = float(stats.t.ppf(0.975, count - 1) * stats.sem(values)) if count > 1 else 1.0
    return Estimate(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))


def exceeds(claim: str, more: Estimate, less: Estimate, form: str) -> Claim:
    apart = more.low > less.high or more.high < less.low
    return Claim(claim, f'{more:{form}} against {less:{form}}', more.value > less.value, apart)


def within(claim: str, found: Estimate, least: float, most: float, form: str) -> Claim:
    inside = least <= found.low and found.high <= most
    outside = found.high < least or most < found.low
    return Claim(claim, f'{found:{form}}', least <= found.value <= most, inside or outside)
