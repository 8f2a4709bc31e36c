"""What other authors' experiments ask of a run: its stop, looks, walk, graph, draws and states."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support.lock_step import LockStepSwarm

from pooling_swarm import Scenario, simulate
from pooling_swarm.engine.network.swarm import NetworkedSwarm
from pooling_swarm.engine.replay import replay
from pooling_swarm.errors import InputError
from pooling_swarm.worlds import world_of
from pooling_swarm.worlds.run import WorldRun

# Looks in every second commit each robot to the tile that it starts on.
HASTY = {'robots': 10, 'look_period': 1, 'max_rounds': 200, 'seed': 1}
LEARNING = {'robots': 12, 'graph_degree': 4, 'graph_rewiring': 0.5, 'propositions': 6, 'seed': 1}


def all_vote(beliefs):
    return bool((np.max(beliefs, axis=1) > 0.9).all())


def test_a_split_swarm_stops_in_the_first_round_in_which_all_vote_live_and_headless():
    scenario = Scenario.load('ebert', **HASTY, lockstep=True).resolved()
    unstopped = [shot.beliefs for shot in replay(scenario.replace(stop_when_all_vote=False))]
    last = [all_vote(each) for each in unstopped].index(True)
    assert last < 100 < len(unstopped)

    run = simulate(scenario, 1, jobs=1).first_run
    assert (run.rounds, run.decision) == (last, None)
    assert len(list(replay(scenario))) == last + 1
    live = LockStepSwarm(scenario)
    assert_allclose(live.play_to(last), unstopped[: last + 1], atol=1e-9)
    assert live.coordinator.over


def test_a_split_swarm_stops_over_a_radio_too():
    swarm = NetworkedSwarm(Scenario.load('ebert', **HASTY, pooling='gossip'))
    voted = [all_vote(swarm.beliefs) for _ in swarm.play()]
    assert voted == [False] * (len(voted) - 1) + [True]


@pytest.mark.parametrize('keys', [{'fixed_length': True}, {'change_round': 5}])
def test_that_stop_is_refused_where_a_run_must_go_on(keys):
    with pytest.raises(InputError, match='stop_when_all_vote'):
        Scenario(stop_when_all_vote=True, **keys)


def test_robots_look_once_in_each_period_even_if_they_stand_still():
    world, looks = (
        WorldRun(Scenario.load('ebert', robots=3, pool_size=2, speed=0, look_period=4)),
        {},
    )
    for round_ in range(1, 10):
        world.move()
        looks[round_] = [robot for robot, *_ in world.observations(round_)]
    assert {round_: who for round_, who in looks.items() if who} == {4: [0, 1, 2], 8: [0, 1, 2]}


@pytest.mark.parametrize('leg_time', [20, 80])
def test_legs_last_as_long_as_asked_where_nothing_is_in_the_way(leg_time):
    keys = {'arena_size': 1000, 'tile_size': 100, 'robots': 20, 'leg_time': leg_time, 'seed': 1}
    world, headings = WorldRun(Scenario.load('ebert', **keys)), []
    for _ in range(10 * leg_time):
        world.move()
        headings.append(np.array(world.poses)[:, 2])
    turning = np.diff(headings, axis=0) != 0
    turns = (turning[1:] & ~turning[:-1]).sum()
    assert (~turning).sum() / turns == pytest.approx(leg_time, rel=0.2)


def edges(scenario, run):
    return WorldRun(world_of(scenario).of_run(scenario, run)).picture().edges.tolist()


def test_each_run_can_have_its_own_graph_and_the_first_has_that_of_the_seed():
    fresh = Scenario.load('crosscombe', **LEARNING)
    shared = fresh.replace(graph_seed=None)
    assert edges(fresh, 0) == edges(shared, 0) == edges(shared, 1)
    assert all(edges(fresh, one) != edges(fresh, other) for one, other in pairwise(range(4)))
    assert edges(shared.replace(seed=2, graph_seed=1), 0) == edges(shared, 0)


def test_each_run_is_played_on_its_own_graph_however_runs_are_batched():
    fresh = Scenario.load('crosscombe', **LEARNING, max_rounds=40)

    def beliefs(scenario, runs):
        result = simulate(scenario, runs, measures={'sum': lambda b: b[:, 0] @ range(12)}, jobs=1)
        return result.measures['sum'].tolist()

    each = [beliefs(world_of(fresh).of_run(fresh, run), 3)[run] for run in range(3)]
    assert beliefs(fresh, 30)[:3] == each != beliefs(fresh.replace(graph_seed=None), 3)


def test_a_measure_sees_states_and_a_rule_draws_evenly_as_it_observes():
    keys = {'noise': 0, 'evidence_rate': 1, 'pools_per_round': 0, 'max_rounds': 2, 'robots': 100}
    known = Counter()

    def count(rows):
        known.update(tuple(np.flatnonzero(row[:-1] == 0)) for row in rows)
        return 0

    scenario = Scenario.load('crosscombe', **LEARNING | keys)
    simulate(scenario, 10, measures={'count': count}, states=True, jobs=1)
    assert {len(pair) for pair in known} == {2}
    assert len(known) == 15
    assert stats.chisquare(list(known.values())).pvalue > 0.001


def test_states_are_refused_over_a_radio():
    with pytest.raises(InputError, match='message_loss'):
        simulate(Scenario(message_loss=0.1), 1, measures={'sum': np.sum}, states=True)


@pytest.mark.parametrize(
    'keys', [{}, {'stuck_fraction': 0.1, 'lying_fraction': 0.1}, {'hypotheses': 3, 'pool_size': 3}]
)
def test_live_robots_make_the_draws_that_the_engine_makes_as_they_observe(keys):
    more = {'evidence_rate': 0.5, 'max_rounds': 30, 'lockstep': True}
    scenario = Scenario.load('crosscombe', **LEARNING, **more, **keys).resolved()
    headless = [shot.beliefs for shot in replay(scenario)]
    assert_allclose(LockStepSwarm(scenario).play_to(30), headless, atol=1e-9)
