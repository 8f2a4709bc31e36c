"""Robots on a graph: its shapes, its pools and its way through a study."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from support.helpers import command_json, log_odds, read_csv

import pooling_swarm as ps
from pooling_swarm.engine.replay import replay
from pooling_swarm.errors import InputError
from pooling_swarm.studies.animation import animate
from pooling_swarm.studies.reading import typed_row
from pooling_swarm.studies.sweeps import plots
from pooling_swarm.worlds import graph as world
from pooling_swarm.worlds.run import WorldRun
from pooling_swarm.worlds.shared.crowd import new_crowd, pools_in
from pooling_swarm.worlds.shared.streams import seeded_streams


def edges_of(**keys):
    scenario = ps.Scenario(**keys)
    scene = WorldRun(scenario).scene
    pairs = list(combinations(range(scenario.robots), 2))
    edges = {(a, b) for a, b in pairs if world.may_meet(scene.layout, scene.crowd, a, b)}
    assert edges == {(a, b) for a, b in pairs if world.may_meet(scene.layout, scene.crowd, b, a)}
    return edges


@pytest.mark.parametrize(
    ('graph', 'robots', 'expected'),
    [
        ('line', 4, '01 12 23'),
        ('ring', 4, '01 12 23 03'),
        ('star', 4, '01 02 03'),
        ('grid', 6, '01 12 34 45 03 14 25'),
        ('grid', 7, '01 12 34 45 03 14 25 36'),
        ('random', 4, '01 02 03 12 13 23'),
        ('small_world', 3, '01 02 12'),
        ('ring', 2, '01'),
        ('ring', 1, ''),
    ],
)
def test_a_shape_has_exactly_its_edges(graph, robots, expected):
    assert edges_of(graph=graph, robots=robots) == {(int(a), int(b)) for a, b in expected.split()}


def test_a_small_world_without_rewiring_is_a_ring_of_its_degree():
    edges = edges_of(graph='small_world', robots=20, graph_degree=6, graph_rewiring=0)
    assert edges == {(a, b) for a, b in combinations(range(20), 2) if not 3 < b - a < 17}


@pytest.mark.parametrize('graph', ['small_world', 'random'])
def test_a_random_shape_is_connected_and_follows_the_seed(graph):
    keys = {'graph': graph, 'robots': 60, 'graph_degree': 2, 'graph_rewiring': 1}
    drawn = [frozenset(edges_of(**keys, seed=seed)) for seed in range(5)]
    assert len(set(drawn)) == 5
    for edges in drawn:
        assert len(nx.node_connected_component(nx.Graph(list(edges)), 0)) == 60
        assert 60 <= len(edges) < 80


@pytest.mark.parametrize('graph', ['line', 'star', 'grid', 'random'])
def test_pools_are_a_host_and_its_neighbours_until_no_edge_is_free(graph):
    keys = {'graph': graph, 'robots': 24, 'seed': 1, 'pool_size': 2, 'pools_per_round': 'max'}
    edges, run, used = edges_of(**keys), WorldRun(ps.Scenario(**keys)), set()
    for _ in range(300):
        pools = run.draw_pools()
        busy = [robot for pool in pools for robot in pool]
        assert len(busy) == len(set(busy))
        assert all(a in busy or b in busy for a, b in edges)
        used |= {tuple(sorted(pool)) for pool in pools}
    assert used == edges


def test_every_robot_of_a_line_hosts_equally_often():
    run = WorldRun(ps.Scenario(graph='line', robots=4, seed=1))
    pools = Counter(frozenset(run.draw_pools()[0]) for _ in range(4000))
    assert set(pools) == set(map(frozenset, [(0, 1), (0, 1, 2), (1, 2, 3), (2, 3)]))
    assert list(pools.values()) == pytest.approx([1000] * 4, rel=0.1)


def test_a_live_crowd_meets_by_its_slots_and_a_stranger_meets_nobody():
    scenario, slots = ps.Scenario(graph='line', robots=8), np.array([7, 2, 99, 4, 3, 0])
    crowd, layout = new_crowd(slots, np.empty((0, 3)), 3, 2), world.layout(scenario, 6)
    pairs = [(a, b) for a in range(6) for b in range(6) if world.may_meet(layout, crowd, a, b)]
    assert pairs == [(1, 4), (3, 4), (4, 1), (4, 3)]
    streams, seen = seeded_streams(1, 0), set()
    for _ in range(50):
        (pool,) = pools_in(crowd, world.draw_pools(layout, crowd, streams))
        seen.add(tuple(sorted(slots[pool])))
    assert seen == {(2, 3), (3, 4), (2, 3, 4)}


def test_short_pools_too_conserve_log_odds_and_a_line_ends_at_their_mean():
    keys = {'prior': 'random', 'evidence_rate': 0, 'consensus_threshold': 0.9999, 'seed': 1}
    shots = list(replay(ps.Scenario(graph='line', robots=6, max_rounds=400, **keys)))
    odds = np.array([[log_odds(belief) for belief in shot.beliefs] for shot in shots])
    assert {len(pool) for shot in shots for pool in shot.pools} == {2, 3}
    assert odds.sum(axis=1) == pytest.approx(odds[0].sum())
    assert odds[-1] == pytest.approx(odds[0].mean(), abs=1e-6)


def test_a_complete_graph_is_well_mixed_and_a_line_is_slower():
    def rounds(**keys):
        scenario = ps.Scenario(robots=30, weight=0.5, seed=1, **keys)
        return ps.simulate(scenario, runs=3000).figures()['mean_rounds']

    assert rounds(graph=nx.complete_graph(30)) == pytest.approx(rounds(), rel=0.02)
    assert rounds(graph='line') > 1.05 * rounds()


@pytest.mark.usefixtures('compiled')
def test_a_compiled_run_is_the_plain_one():
    scenario = ps.Scenario(graph='random', robots=20, pools_per_round=5, noise=0.2, seed=3)
    *_, last = replay(scenario)
    assert ps.simulate(scenario, runs=1).figures()['mean_rounds'] == last.round


@pytest.mark.parametrize(
    ('graph', 'robots', 'edges'),
    [
        (nx.grid_2d_graph(2, 2), 4, {(0, 1), (0, 2), (1, 3), (2, 3)}),
        (nx.Graph([('r10', 'r1'), ('r2', 'r10')]), 3, {(0, 2), (1, 2)}),
        (nx.MultiGraph([(2, 0), (0, 2), (1, 1), (3, 3)]), 4, {(0, 2)}),
        (nx.DiGraph([('a', 1), (1, 'a')]), 2, {(0, 1)}),
        ('1-0  3-1', 4, {(0, 1), (1, 3)}),
    ],
)
def test_a_given_graph_sets_the_swarm_and_survives_being_saved(graph, robots, edges):
    scenario = ps.Scenario(graph=graph)
    assert (scenario.world, scenario.robots) == ('graph', robots)
    assert edges_of(**json.loads(json.dumps(scenario.as_dict()))) == edges
    assert pickle.loads(pickle.dumps(scenario)) == scenario


@pytest.mark.parametrize(
    ('keys', 'complaint'),
    [
        ({'world': 'graph'}, 'graph: no value'),
        ({'graph': 'lien'}, 'no file .*lien; it must be line'),
        ({'graph': '5'}, 'no file'),
        ({'graph': 5}, 'must be line'),
        ({'graph': '0-1', 'robots': 3}, 'robots: 3 .* the graph has 2'),
        ({'graph': nx.DiGraph([(0, 1)])}, 'to_undirected'),
        ({'graph': nx.Graph()}, '0 robots'),
        ({'graph': nx.complete_graph(150)}, 'at most 10000 edges'),
        ({'graph': 'line', 'robots': 100_001}, 'at most 100000'),
        ({'graph': 'random', 'robots': 100_000, 'graph_degree': 30}, 'at most 1000000 edges'),
        ({'graph': 'small_world', 'graph_degree': 3}, 'even'),
        ({'graph': 'random', 'simulated_sensors': False}, 'seed: no value'),
    ],
)
def test_an_impossible_graph_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        ps.Scenario(**keys)


def test_a_sweep_holds_the_edges_and_an_edited_file_is_another_study(tmp_path):
    file, out = tmp_path / 'edges.txt', tmp_path / 's.csv'
    file.write_text('0 1\n1 2\n')
    study = ps.Scenario(robots=3, seed=1), {'graph': f'ring,{file}'}, 5
    rows = ps.sweep(*study, out=out)
    assert [typed_row(row)['graph'] for row in read_csv(out)] == ['ring', 'edges.txt := 0-1 1-2']
    assert ps.sweep(*study, out=out) == rows
    file.write_text('0 1\n0 2\n')
    with pytest.raises(InputError, match='another study'):
        ps.sweep(*study, out=out)


def test_a_plot_names_a_graph_by_its_file(tmp_path):
    (tmp_path / 'hall, 2.txt').write_text('0 1\n1 2\n')
    graphs = {'graph': ['ring', tmp_path / 'hall, 2.txt']}
    rows = ps.sweep(ps.Scenario(robots=3, seed=1), graphs, 5)
    assert plots._values(rows, 'graph') == ['hall__2.txt', 'ring']


@pytest.mark.slow
def test_a_sweep_can_set_no_graph_beside_a_shape(tmp_path):
    flags = ['--robots', 6, '--runs', 5, '--vary', 'graph=none,line', '--out', tmp_path / 's.csv']
    command_json('sweep', *flags)
    assert [row['world'] for row in read_csv(tmp_path / 's.csv')] == ['well_mixed', 'graph']


def test_the_film_draws_edges_and_nothing_between_a_hosts_guests(tmp_path):
    scenario = ps.Scenario(graph='grid', robots=4, max_rounds=3, evidence_rate=0, seed=1)
    animate(scenario.resolved(), 3, tmp_path / 'g.gif')
    with Image.open(tmp_path / 'g.gif') as film:
        start = np.asarray(film.convert('L'))
        film.seek(film.n_frames - 1)
        end = np.asarray(film.convert('L'))
    assert 150 < start[45:65, 206].min() < 230  # The middle of the top edge.
    assert end[200:256, 180:232].min() > 240  # Where the diagonals would cross.


def test_networkx_is_loaded_only_to_build_a_shape():
    program = """
import sys, pooling_swarm as ps
from pooling_swarm.worlds.run import WorldRun
for graph in None, '0-1', 'line':
    WorldRun(ps.Scenario(graph=graph))
    print('networkx' in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, '-c', program], text=True)
    assert printed.split() == ['False', 'False', 'True']
