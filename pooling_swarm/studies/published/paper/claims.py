"""The paper's claims, each beside what was measured and with a verdict computed from that."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from pooling_swarm.maths.properties import fixed_points
from pooling_swarm.results.rows import Row, number_in
from pooling_swarm.results.summary import rate_interval
from pooling_swarm.studies.published.claims import Claim, all_within
from pooling_swarm.studies.published.paper.experiments import (
    HIGH_WEIGHT,
    LOW_WEIGHT,
    POOL_SIZE,
    POOL_SIZES,
    RATE,
    RATES,
    Metrics,
    Results,
    best_size,
)
from pooling_swarm.studies.sweeps.metrics import Estimate, estimate

_NAMES = {'gain': 'Gain', 'robustness': 'Robustness', 'best_weight': 'w*'}
_FORMS = {'gain': '.1f', 'robustness': '.2f', 'best_weight': '.2f'}
NEAR_SEVEN = (6, 7, 8)


def judge(results: Results) -> list[Claim]:
    return [*judge_curves(results.metrics), *_extremes(results), _stability()]


def judge_curves(metrics: Metrics) -> list[Claim]:
    """The claims that rest on Figure 4."""
    return [
        _pooling_helps(metrics),
        _trend(metrics, 'gain', with_rate=True, rises=False),
        _trend(metrics, 'robustness', with_rate=False, rises=False),
        _trend(metrics, 'robustness', with_rate=True, rises=True),
        _robustness_at_seven(metrics),
        _trend(metrics, 'best_weight', with_rate=False, rises=False),
        _trend(metrics, 'best_weight', with_rate=True, rises=True),
        *_best_weights(metrics),
        _peak(metrics),
    ]


def _pooling_helps(metrics: Metrics) -> Claim:
    (size, rate), least = min(metrics.items(), key=lambda item: item[1].gain.value)
    sure = sum(each.gain.low > 0 for each in metrics.values())
    return Claim(
        'Some interval of w beats updating alone, for each k and rate',
        f'the least gain is {least.gain:.1f} rounds, at k = {size} and {rate:.0%}; '
        f'{sure} of {len(metrics)} intervals lie above 0',
        least.gain.value > 0,
        sure == len(metrics) or least.gain.high < 0,
    )


def _trend(metrics: Metrics, name: str, *, with_rate: bool, rises: bool) -> Claim:
    """Holds if every line ends on the claimed side of its start, and no two of its points lie the
    other way round by more than their intervals."""
    lines: dict[float, list[Estimate]] = {}
    for (size, rate), each in metrics.items():
        lines.setdefault(size if with_rate else rate, []).append(getattr(each, name))
    upward = [line if rises else line[::-1] for line in lines.values()]
    agree = sum(line[-1].value > line[0].value for line in upward)
    sure = sum(line[-1].low > line[0].high for line in upward)
    against = sum(_reverses(line) for line in upward)
    example, form = lines[POOL_SIZE if with_rate else RATE], _FORMS[name]
    span = (
        f'at k = {POOL_SIZE}, from {RATES[0]:.0%} to {RATES[-1]:.0%}'
        if with_rate
        else f'at {RATE:.0%}, from k = {POOL_SIZES[0]} to {POOL_SIZES[-1]}'
    )
    return Claim(
        f'{_NAMES[name]} {"rises" if rises else "falls"} with {"the rate" if with_rate else "k"}',
        f'{span}: {example[0]:{form}} to {example[-1]:{form}}; {agree} of {len(lines)} lines go '
        f'that way, {sure} beyond their intervals, and {against} clearly turn back',
        agree == len(lines) and not against,
        sure == len(lines) or against > 0,
    )


def _reverses(line: Sequence[Estimate]) -> bool:
    return any(later.high < earlier.low for earlier, later in combinations(line, 2))


def _robustness_at_seven(metrics: Metrics) -> Claim:
    found = {rate: metrics[7, rate].robustness for rate in RATES}
    return Claim(
        'Robustness at k = 7 is 0.1 to 0.3',
        _by_rate(f'{each:.2f}' for each in found.values()),
        *all_within(found.values(), 0.1, 0.3),
    )


def _best_weights(metrics: Metrics) -> list[Claim]:
    found = {case: each.best_weight for case, each in metrics.items()}
    at_one = [found[2, rate] for rate in RATES if rate >= 0.04]
    others = max(each for (size, _), each in found.items() if size > 2)
    near_one, settled = all_within(at_one, 0.95, 1.05)
    return [
        Claim(
            'w* is in (0, 1]',
            f'from {min(found.values()):.2f} to {max(found.values()):.2f}',
            *all_within(found.values(), 0, 1),
        ),
        Claim(
            'w* is 1 only for k = 2, at 4% or more',
            f'for k = 2: {_by_rate(f"{found[2, rate]:.2f}" for rate in RATES)}; '
            f'for larger k at most {others:.2f}',
            near_one and sum(each.value >= 0.95 for each in found.values()) == len(at_one),
            settled,
        ),
    ]


def _peak(metrics: Metrics) -> Claim:
    best = [best_size(metrics, rate) for rate in RATES]
    seven, last = metrics[7, RATE].gain, metrics[POOL_SIZES[-1], RATE].gain
    return Claim(
        'Gain peaks near k = 7',
        f'the best k is {_by_rate(map(str, best))}; at {RATE:.0%} the gain is {seven:.1f} for '
        f'k = 7 and {last:.1f} for k = {POOL_SIZES[-1]}',
        2 * sum(size in NEAR_SEVEN for size in best) > len(best),
        # The paper has the peak there at every rate, so one clear exception refutes it.
        any(seven_is_beaten(metrics, rate) for rate in RATES),
    )


def seven_is_beaten(metrics: Metrics, rate: float) -> bool:
    """Whether a k that is not near 7 gains more than 7 does, beyond both intervals."""
    others = (metrics[size, rate].gain.low for size in POOL_SIZES if size not in NEAR_SEVEN)
    return max(others) > metrics[7, rate].gain.high


def _extremes(results: Results) -> list[Claim]:
    low, high, belief = results.low_weight, results.high_weight, results.low_weight_belief
    stalled, undecided = estimate(low, 'none_rate'), estimate(high, 'none_rate')
    wrong = estimate(high, 'wrong_rate')
    camps = {moment: _polarised(row) for moment, row in results.on_the_way.items()}
    most = max(camps.values())
    return [
        Claim(
            'Low w ends near 0.5',
            f'at w = {LOW_WEIGHT}, {stalled:.1%} of runs are undecided; the '
            f'first ends with a median belief of {belief:.2f}',
            stalled.value > 0.5 and abs(belief - 0.5) < 0.1,
            not stalled.low < 0.5 < stalled.high,
        ),
        Claim(
            'High w polarises',
            f'at w = {HIGH_WEIGHT:g}, the runs in opposed camps are '
            + ', '.join(f'{share.value:.0%} at round {moment}' for moment, share in camps.items()),
            most.value > 0.5,
            not most.low < 0.5 < most.high,
        ),
        Claim(
            'With high w the camps last to the end',
            f'at w = {HIGH_WEIGHT:g}, {high["polarised"]} of {high["runs"]} runs end polarised '
            f'and {wrong:.1%} in a wrong consensus',
            number_in(high, 'polarised') > number_in(high, 'wrong'),
            undecided.high < wrong.low or wrong.high < undecided.low,
        ),
    ]


def _polarised(row: Row) -> Estimate:
    count, runs = int(number_in(row, 'polarised')), int(number_in(row, 'runs'))
    return Estimate(count / runs, *rate_interval(count, runs))


def _stability() -> Claim:
    points = fixed_points(0.2, POOL_SIZE)
    found = ', '.join(f'{point.belief[0]:g} is {point.stability}' for point in points)
    return Claim(
        '0, 0.5 and 1 are all stable for w < 1/k',
        f'exact, for w = 0.2 and k = {POOL_SIZE}: {found}',
        all(point.stability == 'stable' for point in points),
        settled=True,
    )


def _by_rate(values: Iterable[str]) -> str:
    return ', '.join(f'{value} at {rate:.0%}' for value, rate in zip(values, RATES, strict=True))
