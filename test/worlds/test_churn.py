"""Graphs that are rewired as a run goes, in every runtime."""

from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from support.lock_step import LockStepSwarm

import pooling_swarm as ps
from pooling_swarm.engine.replay import replay
from pooling_swarm.errors import InputError
from pooling_swarm.protocol import GossipRobot
from pooling_swarm.protocol.wire.messages import Heartbeat
from pooling_swarm.worlds.run import WorldRun

RING = ps.Scenario(graph='ring', robots=12, graph_churn=0.3, pools_per_round=2, seed=1)


def graphs(scenario, rounds, run=0):
    """The edges of round 1, of round 2, and so on."""
    world, found = WorldRun(scenario, run), []
    for _ in range(rounds):
        found.append(frozenset(map(tuple, world.picture().edges.tolist())))
        world.move()
    return found


def joins(edges, pool):
    return all(tuple(sorted((pool[0], guest))) in edges for guest in pool[1:])


def test_every_robot_keeps_its_degree_and_each_run_starts_from_the_stated_graph():
    start = nx.barabasi_albert_graph(30, 2, seed=1)
    runs = [graphs(ps.Scenario(graph=start, graph_churn=0.5, seed=1), 40, run) for run in (0, 1)]
    assert runs[0][0] == runs[1][0] == {tuple(sorted(edge)) for edge in start.edges}
    assert len({*runs[0], *runs[1]}) == 79
    for edges in runs[0]:
        assert dict(nx.Graph(list(edges)).degree) == dict(start.degree)


def test_in_time_every_graph_of_those_degrees_is_as_likely():
    # Five robots make 4! / 2 = 12 rings.
    rings = Counter(graphs(RING.replace(robots=5, pools_per_round=1, graph_churn=1), 9000))
    assert list(rings.values()) == pytest.approx([750] * 12, rel=0.25)


@pytest.mark.parametrize('churn', [0.001, 0.02])
def test_churn_is_the_share_of_a_sparse_graphs_edges_that_change_in_a_round(churn):
    each = graphs(RING.replace(robots=1000, graph_churn=churn), 400)
    changed = [len(now - last) for last, now in pairwise(each)]
    assert np.mean(changed) == pytest.approx(1000 * churn, rel=0.1)


@pytest.mark.usefixtures('compiled')
def test_compiled_runs_are_the_plain_ones_however_they_are_shared_out():
    scenario = RING.replace(noise=0.2)
    one, two = (ps.simulate(scenario, runs=200, jobs=jobs) for jobs in (1, 2))
    assert one.figures() == two.figures()
    assert one.first_run.rounds == list(replay(scenario))[-1].round


@pytest.mark.parametrize('keys', [{}, {'one_way': True}, {'pooling': 'gossip'}])
def test_pools_follow_the_edges_of_their_round(keys):
    scenario = RING.replace(evidence_rate=0, max_rounds=60, **keys)
    each, strangers = graphs(scenario, 60), 0
    for shot in list(replay(scenario))[2:]:
        edges = each[shot.round - 1]
        assert set(map(tuple, shot.edges.tolist())) == edges
        if 'pooling' in keys:  # What a robot heard late in the last round counts too.
            edges |= each[shot.round - 2]
        assert all(joins(edges, pool) for pool in shot.pools)
        strangers += sum(not joins(each[0], pool) for pool in shot.pools)
    assert strangers > 60


def test_a_free_running_coordinator_leaves_the_first_graph_too():
    scenario = RING.replace(evidence_rate=0, max_rounds=60, pool_size=2, message_loss=0.1)
    met = {frozenset(pool) for shot in replay(scenario) for pool in shot.pools}
    assert len(met) > 30  # The ring has 12.


def test_lock_step_plays_the_engines_run_even_across_a_change_of_keys():
    scenario = RING.replace(lockstep=True, prior='random', evidence_rate=0, max_rounds=30)
    swarm = LockStepSwarm(scenario)
    swarm.play_to(10)
    swarm.coordinator.retune(swarm.coordinator.scenario)
    expected = [shot.beliefs for shot in replay(scenario)][:21]
    assert np.array(swarm.play_to(20)) == pytest.approx(np.array(expected))


def test_a_live_gossiping_robot_that_starts_late_hears_its_neighbours_of_that_round():
    scenario = RING.replace(pooling='gossip').resolved()
    robot, *others = (GossipRobot(f'/robot_{n}', scenario) for n in range(12))
    robot.receive(Heartbeat(robot.epoch, 1, 1, True, True, 25, -1), 0)
    for other in others:
        robot.receive(other.opinion(0), 0)
    neighbours = {b for a, b in graphs(scenario, 25)[-1] if a == 0}
    assert neighbours != {1, 11}
    assert set(robot.census.opinions) == {f'/robot_{n}' for n in (0, *neighbours)}


@pytest.mark.parametrize(
    ('keys', 'complaint'),
    [
        ({'pooling': 'gossip', 'simulated_sensors': False}, 'share no count of rounds'),
        ({'graph': 'star'}, 'star'),
        ({'world': 'arena'}, "graph: 'ring' .* world: arena has none"),
        ({'graph': None}, 'graph_churn: 0.3 .* world: well_mixed has none'),
    ],
)
def test_a_graph_that_cannot_be_played_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        RING.replace(**keys)
