"""The example world, from outside the package."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.helpers import ROOT, cli_json, command_json, read_csv

EXAMPLE = ROOT / 'examples/worlds/ring.py'
RING = os.environ | {'POOLING_SWARM_WORLDS': str(EXAMPLE)}


PRINT_POOLS = """
import sys, pooling_swarm as ps
from pooling_swarm.engine.replay import replay
ring = ps.Scenario(world='ring', ring_reach=2, robots=12, evidence_rate=0, max_rounds=150, seed=1)
shots = replay(ring.replace(**dict([sys.argv[1].split('=')])))
print([pool for shot in shots for pool in shot.pools])
"""


@pytest.mark.slow
@pytest.mark.parametrize('how', ['pools_per_round=2', 'message_loss=0.1', 'pooling=gossip'])
def test_robots_meet_all_within_reach_and_no_others(how):
    pools = json.loads(subprocess.check_output([sys.executable, '-c', PRINT_POOLS, how], env=RING))
    assert {(first - other) % 12 for first, *others in pools for other in others} == {1, 2, 10, 11}


@pytest.mark.slow
def test_a_wider_reach_is_faster_and_the_results_open_anywhere(tmp_path):
    flags = 'paper --world ring --robots 30 --weight 0.5 --seed 1 --runs 300 --vary ring_reach=1,15'
    cli_json('sweep', *flags.split(), '--out', tmp_path / 's.csv', env=RING)
    narrow, everyone = read_csv(tmp_path / 's.csv')
    assert float(narrow['mean_rounds_low']) > float(everyone['mean_rounds_high'])
    mixed = command_json('simulate', 'paper', '--robots', 30, '--weight', 0.5, '--seed', 2)
    assert float(everyone['mean_rounds']) == pytest.approx(mixed['mean_rounds'], rel=0.08)
    cli_json('plot', tmp_path / 's.csv', '--out', tmp_path / 's.png')


@pytest.mark.slow
def test_its_picture_is_a_ring(tmp_path):
    flags = ['--world', 'ring', '--robots', 12, '--evidence-rate', 0.5, '--runs', 1, '--seed', 1]
    cli_json('simulate', *flags, '--animate', tmp_path / 'r.gif', env=RING)
    with Image.open(tmp_path / 'r.gif') as film:
        inked = np.asarray(film.convert('L'))[35:-12, 12:-12] < 200
    rows, columns = np.nonzero(inked)
    distances = np.hypot(rows - rows.mean(), columns - columns.mean())
    assert distances.min() > 0.75 * distances.max()


def test_an_unknown_world_is_refused_with_the_way_to_add_one(refusal):
    said = refusal('simulate', '--world', 'ring')
    assert 'well_mixed, arena' in said
    assert 'POOLING_SWARM_WORLDS' in said


def test_the_page_shows_the_example_as_it_is():
    assert EXAMPLE.read_text().split('"""\n\n', 1)[1] in (ROOT / 'docs/own-world.md').read_text()
