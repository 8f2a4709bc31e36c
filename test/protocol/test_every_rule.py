"""Every rule in every runtime."""

import math
from itertools import product

import pytest
from numpy.testing import assert_allclose
from support.lock_step import LockStepSwarm
from support.schedules import decisions, play

from pooling_swarm import Scenario
from pooling_swarm.engine.network.swarm import NetworkedSwarm
from pooling_swarm.engine.replay import replay
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.protocol import Opinion
from pooling_swarm.protocol.wire.messages import ENTRY
from pooling_swarm.rules import RULES

every_rule = pytest.mark.parametrize('rule', RULES.built_in)

PROBLEMS = {
    'arena': {'world': 'arena', 'arena_size': 1, 'evidence_rate': 0.8, 'pools_per_round': 'max'},
    'quality': {'quality': [0.2, 0.9, 0.7], 'lying_fraction': 0.15, 'max_likelihood_ratio': 3},
    'stuck': {'stuck_fraction': 0.15, 'truth': 'H2', 'prior': 'random', 'robot_weights': '.1,.5'},
    'sites': {'world': 'sites', 'noise': 0, 'travel_time': 1, 'dwell': 2, 'stuck_fraction': 0.15},
    'one way': {'one_way': True, 'graph': 'ring', 'pools_per_round': 4, 'round_rate': 0.5},
    'change': {'change_round': 12, 'forgetting': 0.03, 'evidence_rate': 0.6, 'pools_per_round': 2},
    'own priors': {'prior': [[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.3, 0.4, 0.3]]},
    'camps': {'stuck_fraction': 0.3, 'lying_fraction': 0.3, 'decoy_camps': ['H3', 'H2']},
    'changes': {'change_every': 8, 'forgetting': 0.1, 'evidence_rate': 0.9, 'pools_per_round': 2},
}


@every_rule
@pytest.mark.parametrize('problem', PROBLEMS)
def test_the_protocol_and_the_engine_agree_in_every_round(rule, problem):
    keys = {'robots': 7, 'hypotheses': 3, 'noise': 0.1, 'evidence_rate': 0.3} | PROBLEMS[problem]
    scenario = Scenario(**keys, rule=rule, seed=4, max_rounds=30, lockstep=True).resolved()
    headless = [shot.beliefs for shot in replay(scenario)]
    assert_allclose(LockStepSwarm(scenario).play_to(len(headless) - 1), headless, atol=1e-9)


def test_they_agree_about_stubborn_liars():
    keys = {'rule': 'dmvd', 'lying_fraction': 0.3, 'stubborn_liars': True, 'evidence_rate': 0.5}
    scenario = Scenario(**keys, robots=7, round_rate=0.2, seed=4, max_rounds=30, lockstep=True)
    headless = [shot.beliefs for shot in replay(scenario.resolved())]
    assert_allclose(LockStepSwarm(scenario.resolved()).play_to(len(headless) - 1), headless)


def test_retuning_a_lock_step_coordinator_leaves_its_arena_where_it_was():
    scenario = Scenario.load('collective_perception', seed=4, alpha=0.49, lockstep=True).resolved()
    swarm = LockStepSwarm(scenario)
    swarm.play_to(5)
    swarm.coordinator.retune(swarm.coordinator.scenario.replace(consensus_fraction=0.95))
    headless = [shot.beliefs for shot in replay(scenario.replace(max_rounds=12))]
    assert_allclose(swarm.play_to(12), headless, atol=1e-9)


@pytest.mark.slow
@every_rule
@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
@pytest.mark.parametrize('world', ['well_mixed', 'arena'])
def test_it_decides_over_a_lossy_radio(rule, pooling, world):
    keys = {'world': world, 'arena_size': 1, 'fill': 1, 'evidence_rate': 0.2, 'message_loss': 0.2}
    scenario = Scenario(rule=rule, pooling=pooling, robots=6, seed=1, **keys).resolved()
    assert Batch(scenario, range(2)).play().table[:, 0].tolist() == [0, 0]


@pytest.mark.slow
@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
@pytest.mark.parametrize('seed', range(4))
def test_under_every_fault_a_ledger_holds_the_exact_posterior(pooling, seed):
    radio = {'message_loss': 0.3, 'message_duplication': 0.3, 'message_delay': 1, 'outage': 3}
    faults = {'partition_rate': 0.02, 'crash_rate': 0.003}
    sensing = {'evidence_rate': 0.05, 'noise': 0.4, 'alpha': 0.4}
    scenario = Scenario(
        rule='ledger', robots=6, pooling=pooling, seed=seed, **radio, **faults, **sensing
    )
    swarm = NetworkedSwarm(scenario)
    # What each life of each robot really saw, as running totals of evidence for H1.
    seen = {}

    def play_round(honest=swarm.sensors.play_round):
        readings = [each for each in honest() if each.robot in swarm.peers]
        for reading in readings:
            totals = seen.setdefault(swarm.robots[reading.robot].replica.writer, [0])
            totals.append(totals[-1] + (1 if reading.hypothesis == 'H1' else -1))
        return readings

    def check(robot, message):
        if isinstance(message, Opinion):
            held = robot.agent.belief._entries._held
            net = sum(seen[writer][count] for (writer, _), count in held.items() if count)
            net += seen.get(message.writer, [0])[-1]
            assert math.log(robot.belief[0] / robot.belief[1], 1.5) == pytest.approx(net)

    swarm.sensors.play_round, swarm.radio.on_send = play_round, check
    play(swarm, 30)
    assert len(seen) > 6, 'some robot must have restarted'
    swarm.radio.faults = swarm.scenario.replace(partition_rate=0, crash_rate=0).faults
    swarm.sensors.play_round = list
    play(swarm, 30)
    for robot, other in product(swarm.robots.values(), repeat=2):
        entry = other.replica.records.get((robot.replica.writer, ENTRY))
        assert (entry.value[0] if entry else 0) == robot.observations
    assert_allclose(swarm.beliefs, [swarm.beliefs[0]] * 6)
    assert len(decisions(swarm)) == 1
