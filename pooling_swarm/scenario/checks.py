"""Combinations of keys that are impossible, though each value alone is allowed."""

from pooling_swarm.errors import InputError
from pooling_swarm.scenario.draft import Draft, refusal

_MOST_CELLS_IN_RANGE = 20


def check(scenario: Draft) -> None:
    _check_hypotheses(scenario)
    _check_measurements(scenario)
    _check_flaws(scenario)
    _check_places(scenario)
    _check_problem(scenario)
    _check_swarm(scenario)
    for extension in scenario.extensions:
        extension.check(scenario)


def _check_hypotheses(scenario: Draft) -> None:
    count = len(scenario.names)
    for key, what, lists in (
        ('prior', 'probability', scenario.question.priors),
        ('quality', 'number', [scenario['quality']]),
    ):
        if any(each and len(each) != count for each in lists):
            raise refusal(
                scenario, key, f'it must have one {what} for each of the {count} hypotheses'
            )
    if scenario.updating.alpha > (count - 1) / count:
        raise refusal(
            scenario,
            'alpha',
            f'with {count} hypotheses it must be from 0 to {count - 1}/{count}, '
            'or evidence would count against what it names',
        )


def _check_measurements(scenario: Draft) -> None:
    bounds = scenario.surveying.quality_range
    if len(bounds) != 2 or bounds[0] >= bounds[1]:
        raise refusal(scenario, 'quality_range', 'it must be two numbers, the lower first')
    if scenario.surveying.tolerance >= scenario.surveying.span:
        raise refusal(scenario, 'tolerance', 'it must be less than the width of quality_range')
    if not scenario.sensors.measuring:
        return
    quality = scenario.facts.quality
    if not quality or not any('measuring' in each.defaults for each in scenario.extensions):
        raise refusal(scenario, 'measuring', 'it needs a world with sites, such as world: sites')
    if not bounds[0] <= min(quality) <= max(quality) <= bounds[1]:
        raise refusal(scenario, 'quality', f'each must be within quality_range: {list(bounds)}')
    if any(scenario.sensors.noises) or scenario.sensors.noise_persistence:
        name = 'noise' if any(scenario.sensors.noises) else 'noise_persistence'
        raise refusal(scenario, name, "it must be 0, as a measurement's error is quality_noise")


def _check_flaws(scenario: Draft) -> None:
    sensors = scenario.sensors
    if len(sensors.hard_noise) > 2 or sensors.hard_noise[0] > sensors.hard_noise[-1]:
        raise refusal(scenario, 'hard_noise', 'it must be one share, or two with the lower first')
    for name in sensors.flaws:
        if scenario.facts.quality:
            raise refusal(scenario, name, "with quality, a sensor's error is quality_noise")
        if name == 'hard_fraction' and scenario.setup.world in ('arena', 'gazebo'):
            raise refusal(scenario, name, 'each look at a floor is at another tile')
        if name.endswith('_rate'):
            require_absent(scenario, name)


def require_absent(scenario: Draft, key: str) -> None:
    if scenario.absent_index is None:
        raise refusal(scenario, key, 'it needs absent, the hypothesis that nothing is there')


def _check_places(scenario: Draft) -> None:
    keys = scenario.subjects
    if keys.places and keys.place_size:
        raise refusal(scenario, 'place_size', 'give either it or places')
    if keys.place_size and keys.view_range > _MOST_CELLS_IN_RANGE * keys.place_size:
        least = keys.view_range / _MOST_CELLS_IN_RANGE
        raise refusal(scenario, 'place_size', f'with that view_range it must be at least {least:g}')
    if keys.placed and scenario.setup.rule != 'tally':
        raise refusal(scenario, 'rule', 'only tally has an answer for each place')
    if scenario.keepout and not keys.placed:
        raise refusal(scenario, 'keepout', 'it needs places or place_size')


def _check_problem(scenario: Draft) -> None:
    if quality := scenario.facts.quality:
        if quality.count(max(quality)) > 1 and not scenario.sensors.measuring:
            raise refusal(scenario, 'quality', 'one option must be the best')
        if quality[scenario.truth_index] < max(quality):
            raise refusal(scenario, 'truth', 'it must be the option of the highest quality')
        if scenario.updating.alpha > 0.5:
            raise refusal(scenario, 'alpha', 'for comparisons of quality it must be at most 0.5')
    if scenario.sound_robots < 1:
        raise refusal(scenario, 'stuck_fraction', 'with lying_fraction it must leave a sound robot')
    if scenario.indices_of('decoy_camps') and 'decoy' in scenario.stated:
        raise refusal(scenario, 'decoy', 'give either it or decoy_camps')
    change, last = scenario.first_change, scenario.setup.max_rounds
    if scenario.hardships.change_round > last:
        raise refusal(scenario, 'change_round', f'it must be at most max_rounds: {last}')
    if change > last:
        raise refusal(scenario, 'change_every', f'it must be less than max_rounds: {last}')
    if scenario.hardships.change_every and not scenario.setup.fixed_length:
        raise refusal(scenario, 'fixed_length', 'with change_every no consensus ends a run')
    if scenario.setup.stop_when_all_vote and (change or scenario.setup.fixed_length):
        raise refusal(scenario, 'stop_when_all_vote', 'it needs a lasting truth and a free length')
    if change and scenario.new_truth_index == scenario.truth_index:
        raise refusal(scenario, 'new_truth', 'it must differ from truth')


def _check_swarm(scenario: Draft) -> None:
    pools, live, robots = scenario.pools, scenario.live, scenario.robots
    if pools.pool_size < min(2, robots):
        raise refusal(scenario, 'pool_size', 'it must be at least 2, except for a lone robot')
    if pools.one_way and max(pools.pools_per_round, pools.pool_size) > robots:
        name = 'pool_size' if pools.pool_size > robots else 'pools_per_round'
        raise refusal(scenario, name, f'it must be at most robots: {robots}')
    disjoint = pools.pooling == 'coordinator' and not pools.one_way
    if disjoint and pools.pools_per_round * pools.pool_size > robots:
        raise InputError(
            f'pool_size: {pools.pool_size} with pools_per_round: {pools.pools_per_round} is not '
            f'allowed; pools are disjoint, so their product must be at most robots: {robots}'
        )
    if scenario.radio.packet_size and pools.pooling != 'gossip':
        raise refusal(scenario, 'pooling', 'with a link of packets it must be gossip')
    if (scenario.consensus.quorum or 0) > robots:
        raise refusal(scenario, 'quorum', f'it must be at most robots: {robots}')
    if live.processes > robots:
        raise refusal(scenario, 'processes', f'it must be at most robots: {robots}')
    if live.lockstep:
        real = [] if live.simulated_sensors else ['simulated_sensors: false']
        if obstacles := real or scenario.inexact_keys:
            raise lockstep_refusal(obstacles)


def lockstep_refusal(obstacles: list[str]) -> InputError:
    return InputError(
        f'lockstep: true is not allowed with {", ".join(obstacles)}; lock-step needs a '
        'coordinator, exact simulated sensors, and every message and observation to count'
    )
