import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.spatial.distance import pdist, squareform
from support.helpers import command_json, require_module

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.engine.replay import replay
from pooling_swarm.results.palette import colours_of
from pooling_swarm.worlds.arena import ground, neighbours, ranging
from pooling_swarm.worlds.arena.floor import laid_floor
from pooling_swarm.worlds.arena.walk import CLEAR
from pooling_swarm.worlds.run import WorldRun

TASK = Scenario.load('collective_perception', seed=1)
ENDLESS = TASK.replace(alpha=0.5, max_rounds=150)


@pytest.mark.parametrize(
    ('keys', 'counts'),
    [
        ({}, [264, 136]),
        ({'fill': 0.52, 'truth': 'orange'}, [192, 208]),
        ({'hypotheses': 4, 'fill': 0.3, 'cluster_size': 3}, [120, 93, 93, 94]),
        ({'arena_size': 3, 'fill': 1}, [900, 0]),
    ],
)
def test_the_floor_has_exactly_its_share_of_each_colour(keys, counts):
    tiles = laid_floor(TASK.replace(**keys)).tiles
    assert np.bincount(tiles.flat, minlength=len(counts)).tolist() == counts


def test_a_clustered_floor_has_few_edges():
    def edges(size):
        return np.count_nonzero(np.diff(laid_floor(TASK.replace(cluster_size=size)).tiles))

    assert edges(5) < edges(1) / 3


def test_robots_keep_clear_of_walls_and_each_other_and_cover_the_floor():
    places = np.array([shot.places for shot in replay(ENDLESS.resolved())])
    assert np.abs(places).max() < 1 - 0.035
    assert min(pdist(each).min() for each in places) > 0.07
    steps = np.linalg.norm(np.diff(places, axis=0), axis=-1)
    assert np.median(steps) == pytest.approx(0.1, abs=1e-4) == steps.max()
    assert np.histogram2d(*places.reshape(-1, 2).T, bins=5)[0].min() > 30


@given(st.integers(0, 2**32), st.floats(0, 3), st.integers(2, 6))
def test_pools_are_disjoint_within_range_and_leave_no_two_neighbours_out(seed, reach, size):
    scenario = TASK.replace(robots=30, comm_range=reach, pool_size=size, seed=seed)
    scenario = scenario.replace(pooling='gossip', pools_per_round=30)
    places = np.random.default_rng(seed).uniform(-1.5, 1.5, (30, 2))  # Some outside the arena.
    world, gaps = WorldRun(scenario), squareform(pdist(places))
    world.scene.crowd.places[:, :2] = places
    pools = world.draw_pools()
    taken = [member for pool in pools for member in pool]
    assert len(taken) == len(set(taken))
    assert all(2 <= len(pool) <= size and gaps[np.ix_(pool, pool)].max() <= reach for pool in pools)
    left = set(range(30)) - set(taken)
    assert all(gaps[pair] > reach for pair in itertools.combinations(left, 2))


def test_a_robot_that_stands_still_counts_its_tile_once():
    *_, last = replay(TASK.replace(speed=0, pools_per_round=0, max_rounds=20).resolved())
    assert_allclose(last.beliefs.max(axis=1), 1 - TASK.alpha)


@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
def test_live_robots_out_of_range_never_pool(pooling):
    lossy = TASK.replace(pooling=pooling, message_loss=0.1, speed=0, max_rounds=10).resolved()
    shots = list(replay(lossy))
    gaps = squareform(pdist(shots[0].places))
    reaches = [gaps[first, others].max() for shot in shots for first, *others in shot.pools]
    assert len(reaches) > 50
    assert max(reaches) <= 0.502


@pytest.mark.slow
def test_the_shipped_task_is_solved():
    require_module('numba')
    assert ps.simulate(TASK, 2000).correct >= 1998
    assert ps.simulate(TASK.replace(fill=0.52), 2000).correct >= 1980


@pytest.mark.usefixtures('compiled')
def test_compiled_and_plain_robots_take_the_very_same_path():
    *_, last = replay(ENDLESS.replace(alpha=0.49).resolved())
    assert_array_equal(last.beliefs, ps.simulate(ENDLESS.replace(alpha=0.49), 1).first_run.beliefs)


def test_beams_measure_walls_and_robots():
    heading = -ranging.BEARINGS[12]  # So that beam 12 points east, and beam 18 north.
    ranges = ranging.scan(np.array([[0, 0.9, heading], [0.2, 0.9, 0]]), 2, 0.3)
    assert ranges[0, [12, 18, 16, 0]] == pytest.approx([0.165, 0.1, 0.2 / 3**0.5, math.inf])


def test_a_walker_sees_in_a_scan_what_the_arena_knows():
    world = WorldRun(TASK.replace(robots=60))
    arena, crowd = world.scene.ground, world.scene.crowd
    both = agreed = 0
    for _ in range(20):
        world.move()
        neighbours.sort_into_cells(arena.obstacles, crowd.places)
        for robot, ranges in enumerate(ranging.scan(crowd.places, 2, 0.3).tolist()):
            step = ranging.BEARINGS[1] - ranging.BEARINGS[0]
            seen = ranging.bearing_of_obstacle(ranges, ranging.BEARINGS[0], step, TASK.clearance)
            known = ground.bearing_of_obstacle(arena, crowd, robot)
            both += min(seen, known) != CLEAR
            agreed += known != CLEAR and abs(seen - known) < step
    assert agreed > 0.9 * both > 100


def test_no_two_hypotheses_share_a_colour_and_a_named_one_has_its_own():
    colours = colours_of(['H1', 'Blue', 'red', *map(str, range(29))])
    assert len(set(colours)) == 32
    assert (colours[1], colours[2]) == ((0, 114, 178), (200, 30, 30))


@pytest.mark.slow
@pytest.mark.parametrize('scenario', ['collective_perception', 'paper'])
def test_an_animation_goes_from_doubt_to_the_true_colour(tmp_path, scenario):
    flags = ['--hypotheses', 'red,green', '--robots', 12, '--prior', 'even', '--runs', 1]
    command_json('simulate', scenario, *flags, '--seed', 1, '--animate', tmp_path / 'run.gif')
    with Image.open(tmp_path / 'run.gif') as film:
        reds = []
        for frame in (0, film.n_frames - 1):
            film.seek(frame)
            pixels = np.asarray(film.convert('RGB'), int)
            reds.append(np.count_nonzero(pixels[..., 0] - pixels[..., 1] > 110))
    assert reds[0] == 0
    assert reds[1] > 500
