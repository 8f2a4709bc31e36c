"""LogOp, with a weight for each robot. A row is a belief, then the weight that it carries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.rules import log_belief, sprod
from pooling_swarm.rules.log_belief import probabilities
from pooling_swarm.rules.shared.dials import THRESHOLDS, Dials
from pooling_swarm.rules.sprod import AUTO
from pooling_swarm.scenario import Scenario, Section, derived, refusal
from pooling_swarm.scenario.values import number, numbers

_LARGEST = 1e6
_FOR_EACH = 'one number or a list, which repeats over the robots'
_WEIGHTS = numbers(number(0, _LARGEST), _FOR_EACH)
_SHAPES = numbers(number(0, _LARGEST, above=True), _FOR_EACH)


@dataclass(frozen=True)
class Weights(Section):
    robot_weights: tuple[float, ...] | None = derived(
        _WEIGHTS, "logop: each robot's weight", 'weight', per_robot=True
    )
    beta_a: tuple[float, ...] | None = derived(
        _SHAPES, "logop: a of a robot's Beta(a, b); its weight is a - b", 'none', per_robot=True
    )
    beta_b: tuple[float, ...] | None = derived(
        _SHAPES, "logop: b of a robot's Beta(a, b)", '2', per_robot=True
    )


KEYS = Weights.declared()


def check(scenario: Scenario) -> None:
    given = scenario.section(Weights)
    for name, listed in vars(given).items():
        if len(listed or ()) > scenario.robots:
            raise refusal(scenario, name, f'it must list at most {scenario.robots} robots')
    if given.beta_a and given.robot_weights:
        raise refusal(scenario, 'robot_weights', 'give either it or beta_a')
    if given.beta_b and not given.beta_a:
        raise refusal(scenario, 'beta_b', 'it needs beta_a')
    if given.beta_a and configure(scenario).min() < 0:
        raise refusal(scenario, 'beta_a', 'it must be at least beta_b, for every robot')


def configure(scenario: Scenario) -> Floats:
    """The weights, which repeat."""
    given = scenario.section(Weights)
    if a := given.beta_a:
        b = given.beta_b or (2.0,)
        period = min(np.lcm(len(a), len(b)), scenario.robots)
        return np.asarray(np.resize(a, period) - np.resize(b, period))
    return np.array(given.robot_weights or [sprod.configure(scenario)])


def dials(scenario: Scenario) -> Dials:
    given = scenario.section(Weights)
    if given.robot_weights or given.beta_a:
        return {'consensus_threshold': THRESHOLDS}
    return sprod.dials(scenario)


def width(scenario: Scenario) -> int:
    return len(scenario.names) + 1


def is_row(row: Sequence[float], hypotheses: int) -> bool:
    return row[-1] == AUTO or 0 <= row[-1] <= _LARGEST


def start(row: Floats, slot: int, prior: Floats, weights: Floats) -> None:
    log_belief.start(row[:-1], slot, prior, weights)
    row[-1] = weights[slot % len(weights)]


def observe(row: Floats, slot: int, log_likelihood: Floats, weights: Floats) -> None:
    log_belief.observe(row[:-1], slot, log_likelihood, weights)


def age(row: Floats, keep: float, weights: Floats) -> None:
    log_belief.age(row[:-1], keep, weights)


def pool(rows: Floats, member: int, draw: float, weights: Floats, out: Floats) -> None:
    for h in range(len(out) - 1):
        out[h] = 0
        for each in range(len(rows)):
            weight = rows[each, -1]
            out[h] += (weight if weight != AUTO else 1 / len(rows)) * rows[each, h]
    log_belief.settle(out[:-1])
    # One weight for all may be retuned while the robot runs.
    out[-1] = weights[0] if len(weights) == 1 else rows[member, -1]
