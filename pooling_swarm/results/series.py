"""A time series: what a swarm is like after each round, over all runs, with 95% intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pooling_swarm.arrays import Floats
from pooling_swarm.results.rows import Row
from pooling_swarm.results.summary import rate_interval, t_quantile
from pooling_swarm.scenario import Scenario

#: A column for each name, such as `pandas.DataFrame` takes. A bound that needs more runs is NaN.
Series = dict[str, NDArray[Any]]

#: In the order in which the engine reads them. Each also has a `_low` and a `_high`.
READINGS = (
    'belief_in_truth',
    'entropy',
    'right_votes',
    'wrong_votes',
    'correct_rate',
    'wrong_rate',
)

#: The most that the sums, the series and the steps between them take.
BYTES_A_ROUND = 500


class SeriesSums:
    """Takes the runs in order, and keeps none but the first."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._runs = scenario, 0
        shape = scenario.setup.max_rounds, len(READINGS)
        # Sums are of differences from the first run, so a small spread is not lost to rounding.
        self._first, self._total, self._squares = np.zeros((3, *shape))

    def add(self, runs: Floats) -> None:
        if not self._runs:
            self._first[:] = runs[0]
        self._runs += len(runs)
        differences = runs - self._first
        for terms, total in ((differences**2, self._squares), (differences, self._total)):
            # One after another, so that how the runs are batched cannot change a digit.
            terms[0] += total
            total[:] = np.cumsum(terms, axis=0, out=terms)[-1]

    def series(self) -> Series:
        scenario, runs = self._scenario, self._runs
        rounds = range(1, len(self._first) + 1)
        truths = [scenario.names[scenario.truth_in(round_)] for round_ in rounds]
        series: Series = {'round': np.array(rounds), 'truth': np.array(truths, object)}
        for place, name in enumerate(READINGS):
            first, total = self._first[:, place], self._total[:, place]
            if name.endswith('_rate'):
                counts, which = np.unique(first * runs + total, return_inverse=True)
                rates = [(count / runs, *rate_interval(int(count), runs)) for count in counts]
                columns = np.array(rates)[which].T
            else:
                spread = np.maximum(self._squares[:, place] - total**2 / runs, 0)
                reach = t_quantile(runs) * np.sqrt(spread / max(runs * (runs - 1), 1))
                most = np.log2(len(scenario.names)) if name == 'entropy' else 1
                mean = first + total / runs
                columns = np.clip([mean, mean - reach, mean + reach], 0, most)
            series.update(zip((name, f'{name}_low', f'{name}_high'), columns, strict=True))
        return series


def series_rows(series: Series) -> Iterator[Row]:
    # Only NaN differs from itself.
    columns = [np.where(each == each, each, np.array(None)) for each in series.values()]
    return (dict(zip(series, cells, strict=True)) for cells in zip(*columns, strict=True))
