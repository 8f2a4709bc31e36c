"""The paper's measures of a sweep of the weight: gain, w* and robustness."""

import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pooling_swarm.engine.simulation import simulate
from pooling_swarm.errors import InputError
from pooling_swarm.results.rows import number_in
from pooling_swarm.scenario import Scenario, all_keys


class Estimate(NamedTuple):
    """A value, and the bounds that follow from the 95% interval of each point."""

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return f'{self.value:{form}} ({self.low:{form}} to {self.high:{form}})'


@dataclass(frozen=True)
class WeightMetrics:
    #: The curve's scenario, with the best weight.
    scenario: Scenario
    #: The `paper_time` of updating alone.
    alone: Estimate
    #: The most time that any weight saves. It is negative if none does.
    gain: Estimate
    #: That weight, w*. Its bounds span the weights that may be as good.
    best_weight: Estimate
    #: The length of the range of weights that save any time.
    robustness: Estimate
    #: Whether the sweep's first or last weight saves time, so that the range may be longer.
    clipped: bool


def weight_metrics(
    rows: Iterable[Mapping[str, object]], *, jobs: int | None = None
) -> list[WeightMetrics]:
    """The measures of each curve in a sweep's rows: one for each combination of the other keys.

    Updating alone is simulated here, with the curve's seed and ten times its runs.
    """
    curves: dict[str, list[Mapping[str, object]]] = {}
    for row in rows:
        if not isinstance(row, Mapping) or 'paper_time' not in row:
            raise InputError('expected the rows of a sweep; for a DataFrame, to_dict("records")')
        rest = {name: row[name] for name in all_keys() if row.get(name) is not None}
        rest.pop('weight', None)
        curves.setdefault(json.dumps(rest), []).append(row)
    results = []
    for keys, curve in curves.items():
        scenario = Scenario(**json.loads(keys))
        runs = 10 * int(number_in(curve[0], 'runs'))
        alone = simulate(scenario.replace(pools_per_round=0), runs, jobs=jobs)
        results.append(measure(scenario, curve, estimate(alone.figures(), 'paper_time')))
    return results


def estimate(row: Mapping[str, object], name: str) -> Estimate:
    return Estimate(*(number_in(row, name + end) for end in ('', '_low', '_high')))


def measure(
    scenario: Scenario, curve: Sequence[Mapping[str, object]], alone: Estimate
) -> WeightMetrics:
    """Where some points have more runs than others, the best is chosen among those."""
    by_weight = {
        1 / scenario.pools.pool_size if row['weight'] == 'auto' else float(str(row['weight'])): row
        for row in curve
    }
    if len(by_weight) < 2:
        raise InputError('gain, w* and robustness need a sweep of at least two weights')
    times = {weight: estimate(by_weight[weight], 'paper_time') for weight in sorted(by_weight)}
    most_runs = max(number_in(row, 'runs') for row in curve)
    finalists = [weight for weight in times if by_weight[weight]['runs'] == most_runs]
    best = min(finalists, key=lambda weight: times[weight].value)
    rivals = [weight for weight, time in times.items() if time.low <= times[best].high]
    fastest = min(times[weight].low for weight in finalists)
    savings = {
        weight: Estimate(alone.value - time.value, alone.low - time.high, alone.high - time.low)
        for weight, time in times.items()
    }
    lengths = (
        _length_above_zero([(weight, saving[part]) for weight, saving in savings.items()])
        for part in range(3)
    )
    return WeightMetrics(
        scenario=scenario.replace(weight=best),
        alone=alone,
        gain=savings[best]._replace(high=alone.high - fastest),
        best_weight=Estimate(best, min(rivals), max(rivals)),
        robustness=Estimate(*lengths),
        clipped=savings[min(times)].value > 0 or savings[max(times)].value > 0,
    )


def _length_above_zero(curve: list[tuple[float, float]]) -> float:
    """Along straight lines between the points."""
    length = 0.0
    for (left, first), (right, second) in itertools.pairwise(curve):
        above = max(first, 0) + max(second, 0)
        if above:
            length += (right - left) * above / (abs(first) + abs(second))
    return length
