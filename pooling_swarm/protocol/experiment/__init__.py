"""Experiments: known robots, simulated sensors and an end."""

from collections.abc import Callable

from pooling_swarm.protocol.coordinator.coordinator import Coordinator
from pooling_swarm.protocol.experiment.environment import (
    DeployedEnvironment,
    Environment,
    LockStepEnvironment,
)
from pooling_swarm.protocol.experiment.experiment import Experiment
from pooling_swarm.protocol.experiment.lockstep import LockStep
from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.sections import Mode

__all__ = ['Environment', 'Experiment', 'coordinator_for', 'environment_for']

_KINDS: dict[Mode, tuple[type[Coordinator], type[Environment]]] = {
    'deployment': (Coordinator, DeployedEnvironment),
    'experiment': (Experiment, Environment),
    'lockstep': (LockStep, LockStepEnvironment),
}


def coordinator_for(
    scenario: Scenario, reaches: Callable[[str], bool] = lambda robot: True
) -> Coordinator:
    return _KINDS[scenario.live.mode][0](scenario, reaches=reaches)


def environment_for(
    scenario: Scenario, sensors: Sensors | None, reaches: Callable[[str], bool] = lambda robot: True
) -> Environment:
    return _KINDS[scenario.live.mode][1](scenario, sensors, reaches)
