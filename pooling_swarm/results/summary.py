"""What many runs add up to, with 95% intervals."""

import math
from dataclasses import dataclass, fields

import numpy as np

from pooling_swarm.arrays import Integers
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Summary:
    """Each `_low` and `_high` bounds a 95% interval. A figure that needs more runs is None."""

    scenario: Scenario
    runs: int
    correct: int
    wrong: int
    none: int
    #: Those of `none` that ended in opposed camps.
    polarised: int
    #: Over the correct runs.
    mean_rounds: float | None
    mean_rounds_low: float | None
    mean_rounds_high: float | None
    sd_rounds: float | None
    #: Over all runs, with each wrong or undecided one counted as `max_rounds`.
    paper_time: float
    paper_time_low: float
    paper_time_high: float
    correct_rate: float
    correct_rate_low: float
    correct_rate_high: float
    wrong_rate: float
    wrong_rate_low: float
    wrong_rate_high: float
    none_rate: float
    none_rate_low: float
    none_rate_high: float
    #: In runs of a fixed length, the share of rounds with a consensus on what is then true.
    time_right: float | None = None
    time_right_low: float | None = None
    time_right_high: float | None = None
    #: And with a consensus on anything else.
    time_wrong: float | None = None
    time_wrong_low: float | None = None
    time_wrong_high: float | None = None

    def figures(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in FIGURES}

    def as_dict(self) -> dict[str, object]:
        return {'scenario': self.scenario.as_dict(), **self.figures()}


FIGURES = tuple(field.name for field in fields(Summary)[1:])
COUNTS = ('runs', 'correct', 'wrong', 'none', 'polarised')
TIME_SHARES = ('time_right', 'time_wrong')


def summarise(scenario: Scenario, table: Integers) -> Summary:
    decisions, rounds, polarised = table.T[:3]
    runs = len(table)
    times = rounds[np.isin(decisions, scenario.right_answers)]
    none = int(np.count_nonzero(decisions == NO_VOTE))
    correct, wrong = len(times), runs - len(times) - none
    share, fewest, most_often = correct / runs, *rate_interval(correct, runs)
    wrong_low, wrong_high = rate_interval(wrong, runs)
    none_low, none_high = rate_interval(none, runs)

    most = scenario.setup.max_rounds
    mean, sd = _mean_and_sd(times)
    low, high = 1.0, float(most)
    if mean is not None and sd is not None:
        reach = _reach(sd, len(times))
        low, high = max(low, mean - reach), min(high, mean + reach)

    # One failure in a hundred runs can double the paper's measure, and a sample with none says
    # little of how rare they are. So the exact interval of the failure rate is combined with
    # that of the mean, in place of a t interval over all runs.
    typical = (low + high) / 2 if mean is None else mean
    time = (int(times.sum(dtype=np.int64)) + (runs - len(times)) * most) / runs
    saving = most - (low if mean is None else typical)
    down = math.hypot(share * (typical - low), (most_often - share) * saving)
    up = math.hypot(share * (high - typical), (share - fewest) * saving)
    return Summary(
        scenario,
        runs=runs,
        correct=correct,
        wrong=wrong,
        none=none,
        polarised=int(polarised.sum()),
        mean_rounds=mean,
        mean_rounds_low=None if sd is None else low,
        mean_rounds_high=None if sd is None else high,
        sd_rounds=sd,
        paper_time=time,
        paper_time_low=max(1.0, time - down),
        paper_time_high=min(most * 1.0, time + up),
        correct_rate=share,
        correct_rate_low=fewest,
        correct_rate_high=most_often,
        wrong_rate=wrong / runs,
        wrong_rate_low=wrong_low,
        wrong_rate_high=wrong_high,
        none_rate=none / runs,
        none_rate_low=none_low,
        none_rate_high=none_high,
        **_shares_of_time(table[:, 3:], most),
    )


def rate_interval(count: float, runs: int, tail: float = 0.025) -> tuple[float, float]:
    """The exact (Clopper-Pearson) bounds on a rate, each wrong with a chance of at most `tail`."""
    from scipy.special import betaincinv  # Slow to import, and `replay` has no use for it.

    low = betaincinv(count, runs - count + 1, tail) if count else 0
    high = betaincinv(count + 1, runs - count, 1 - tail) if count < runs else 1
    return float(low), float(high)


def _shares_of_time(rounds: Integers, length: int) -> dict[str, float | None]:
    figures: dict[str, float | None] = {}
    for name, counts in zip(TIME_SHARES, rounds.T, strict=False):
        mean, sd = _mean_and_sd(counts)
        assert mean is not None
        figures[name] = mean / length
        if sd is not None:
            reach = _reach(sd, len(counts))
            figures[f'{name}_low'] = max(mean - reach, 0) / length
            figures[f'{name}_high'] = min(mean + reach, length) / length
    return figures


def t_quantile(count: int) -> float:
    """Half the width of Student's 95% interval for the mean of so many, in standard errors."""
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 0.975))


def _reach(sd: float, count: int) -> float:
    return t_quantile(count) * sd / math.sqrt(count)


def _mean_and_sd(times: Integers) -> tuple[float | None, float | None]:
    # Whole-number sums are exact, so no order of addition can change a digit.
    values, repeats = (each.tolist() for each in np.unique(times, return_counts=True))
    count = len(times)
    total = sum(value * repeat for value, repeat in zip(values, repeats, strict=True))
    squares = sum(value * value * repeat for value, repeat in zip(values, repeats, strict=True))
    if count < 2:
        return (float(total) if count else None), None
    return total / count, math.sqrt((count * squares - total * total) / (count * (count - 1)))
