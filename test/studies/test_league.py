"""`league`, on the part of its suite that needs no kernel but those of `compare`'s tests."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from support.helpers import cli_json, command_json, read_csv, require_module

import pooling_swarm as ps
from pooling_swarm.rules import RULES
from pooling_swarm.studies.comparison.entrants import entries_for
from pooling_swarm.studies.comparison.league import PROBLEMS, league_entries
from pooling_swarm.studies.comparison.league_report import Standings

RULE = 'sprod:weight=auto'
SMALL = ['league', '--rules', RULE, '--problems', 'noisy,stuck', '--max-wrong', 0.05]


@pytest.fixture(scope='module')
def played(tmp_path_factory):
    require_module('numba')
    folder = tmp_path_factory.mktemp('league')
    return folder, command_json(*SMALL, '--out', folder)['cells']


@pytest.mark.slow
def test_a_cell_is_what_compare_gives_on_its_problem(played):
    folder, cells = played
    entrants = ps.compare(PROBLEMS['noisy'].scenario(1), RULE, max_wrong=0.05)
    for cell, entrant in zip(cells[:3], entrants, strict=True):
        assert cell.items() <= {'problem': 'noisy', **entrant.as_dict()}.items()
    rows = read_csv(folder / 'league.csv')
    assert [(row['problem'], row['name'], row['qualifies']) for row in rows[3:]] == [
        ('stuck', RULE, 'false'),
        ('stuck', 'alone', 'true'),
        ('stuck', 'limit', 'true'),
    ]
    assert f'**{cells[0]["mean_rounds"]:.1f}**' in (folder / 'league.md').read_text()
    assert f'| {cells[0]["bytes_per_robot"] / 1000:.1f} | - |' in (folder / 'league.md').read_text()
    assert (folder / 'league.png').read_bytes().startswith(b'\x89PNG')


@pytest.mark.slow
def test_a_league_plays_only_the_cells_that_are_missing_or_damaged(played, tmp_path):
    folder = shutil.copytree(played[0], tmp_path / 'again')
    missing, damaged, *kept = sorted((folder / 'cells').iterdir())
    missing.unlink()
    damaged.write_text('{"problem": "no')
    inodes = [each.stat().st_ino for each in kept]
    command_json(*SMALL, '--out', folder, '--jobs', 1)
    assert [each.stat().st_ino for each in kept] == inodes
    assert (folder / 'league.csv').read_bytes() == (played[0] / 'league.csv').read_bytes()


@pytest.mark.slow
def test_the_cells_of_another_league_are_not_taken_for_its_own(played, tmp_path):
    folder = shutil.copytree(played[0], tmp_path / 'again')
    stricter = command_json(*SMALL, '--out', folder, '--problems', 'noisy', '--max-wrong', 0.02)
    assert stricter['cells'][0]['mean_rounds'] > played[1][0]['mean_rounds']


@pytest.mark.slow
def test_a_cluster_gives_the_same_table(played, start, tmp_path):
    require_module('distributed')
    with socket.create_server(('127.0.0.1', 0)) as probe:
        port = probe.getsockname()[1]
    address = f'tcp://127.0.0.1:{port}'
    local = ['--host', '127.0.0.1', '--no-dashboard', '--dashboard-address', '127.0.0.1:0']
    scheduler = start(
        [sys.executable, '-m', 'distributed.cli.dask_scheduler', '--port', port, *local]
    )
    assert any('Scheduler at' in line for line in scheduler.stderr)
    worker = [sys.executable, '-m', 'distributed.cli.dask_worker', address, '--no-nanny', *local]
    start(worker, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    remote = cli_json(*SMALL, '--problems', 'noisy', '--out', tmp_path, '--scheduler', address)
    assert remote['cells'] == played[1][:3]


@pytest.mark.parametrize('problem', PROBLEMS)
def test_every_rule_enters_each_problem_and_all_robots_can_meet_in_a_round(problem):
    entries = entries_for(PROBLEMS[problem].scenario(1), None, one_limit=True)[:-2]
    assert [each.name for each in entries] == list(RULES.built_in)
    assert {each.scenario.stated['pools_per_round'] for each in entries} == {'max'}


def test_tally_enters_tuned_and_as_it_comes():
    tuned, untuned, *_ = league_entries(PROBLEMS['noisy'].scenario(1), 'tally')
    assert list(tuned.dials) == ['detector_error', 'risk', 'pools_per_round']
    assert (untuned.name, untuned.dials) == ('tally, untuned', {})
    assert untuned.scenario.risk == ps.Scenario(rule='tally').risk


def test_rules_rank_by_the_problems_that_they_solve_and_then_by_speed():
    times = {'quick': (1.0, None), 'slow': (9.0, 8.0), 'steady': (3.0, 4.0), 'limit': (0.5, 1.0)}
    cells = [
        {'problem': problem, 'name': name, 'mean_rounds': time, 'wrong_upper_bound': 0.25}
        for name, each in times.items()
        for problem, time in zip(('noisy', 'stuck'), each, strict=True)
    ]
    assert Standings(cells, 0.02).markdown().splitlines()[2:7] == [
        '| steady | 3.0 | **4.0** |',
        '| slow | 9.0 | 8.0 |',
        '| quick | **1.0** | (25%) |',
        '| alone | - | - |',
        '| limit | 0.5 | 1.0 |',
    ]


def test_an_unknown_problem_and_a_foreign_file_are_refused_before_any_run(refusal, tmp_path):
    assert 'there are noisy, ' in refusal('league', '--out', tmp_path, '--problems', 'nosy')
    (tmp_path / 'league.csv').write_text('my,notes\n')
    assert 'not a league table' in refusal(*SMALL, '--out', tmp_path)
    assert not list((tmp_path / 'cells').iterdir())


@pytest.mark.slow
def test_a_rule_of_ones_own_is_played_again_only_if_a_file_that_it_reads_has_changed(
    played, tmp_path
):
    (tmp_path / 'mine.py').write_text(
        'from pooling_swarm.rules.sprod import *\n'
        'from pooling_swarm.rules import sprod\n'
        'def configure(scenario):\n'
        '    return sprod.configure(scenario.replace(weight=open("w.txt").read()))\n'
    )
    where = {'cwd': tmp_path, 'env': os.environ | {'POOLING_SWARM_RULES': 'mine.py'}}
    folder = shutil.copytree(played[0], tmp_path / 'again')

    def league(weight):
        (tmp_path / 'w.txt').write_text(weight)
        mine = ['--rules', 'mine:weight=auto', '--problems', 'noisy', '--out', folder]
        cell = cli_json(*SMALL, *mine, **where)['cells'][0]
        return cell, {each: each.stat().st_mtime_ns for each in (folder / 'cells').iterdir()}

    first = league('0.3')
    assert league('0.3') == first
    assert (
        league('auto')[0]['mean_rounds'] == played[1][0]['mean_rounds'] != first[0]['mean_rounds']
    )
