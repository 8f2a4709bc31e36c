"""`run` and `validate`, on real rclpy nodes."""

import json
import os
import signal
from dataclasses import replace

import numpy as np
import psutil
import pytest
from support.forks import cli, cli_json
from support.helpers import COMMAND, is_gone, read_csv, wait_for

from pooling_swarm import Scenario
from pooling_swarm.cli import run_command
from pooling_swarm.cli.view import render
from pooling_swarm.engine import simulation
from pooling_swarm.results.frames import Frame

ENDLESS = ['run', '--evidence-rate', '0', '--processes', '2']


@pytest.mark.parametrize(
    'flags',
    [
        'paper',
        '--robots 12 --hypotheses a,b,c --truth c --noise 0.2 --pools-per-round 3 --processes 2',
        'paper --robots 8 --weight 2 --noise 0.9 --evidence-rate 0.5 --swarm other',
        '--robots 5 --pools-per-round 0 --evidence-rate 0.01 --max-rounds 20 --prior 0.3,0.7',
    ],
)
def test_live_and_headless_agree_robot_by_robot(flags):
    result = cli_json('validate', *flags.split(), '--runs', 1, '--seed', 3)
    assert (result['runs'], result['matching']) == (1, 1)


@pytest.mark.parametrize(
    'spoil',
    [
        lambda run: {'beliefs': run.beliefs + np.eye(4, 2) * 2e-9},
        lambda run: {'rounds': run.rounds + 1},
        lambda run: {'decision': 'H2'},
    ],
)
def test_validate_fails_when_they_differ(monkeypatch, capsys, spoil):
    def spoilt(scenario, runs, honest=simulation.simulate):
        result = honest(scenario, runs)
        return replace(result, first_run=replace(result.first_run, **spoil(result.first_run)))

    monkeypatch.setattr(simulation, 'simulate', spoilt)
    monkeypatch.setattr(signal, 'signal', lambda *_: None)
    assert run_command(['validate', '--robots', '4', '--runs', '1', '--json']) == 1
    assert json.loads(capsys.readouterr().out)['matching'] == 0


def test_a_lock_step_trace_is_the_headless_one(tmp_path):
    scenario = ['paper', '--robots', 6, '--seed', 5]
    live = cli_json('run', *scenario, '--lockstep', '--trace', tmp_path / 'live.csv')
    headless = cli_json('simulate', *scenario, '--trace', tmp_path / 'headless.csv')['first_run']
    assert live['beliefs'] == headless['beliefs']
    assert read_csv(tmp_path / 'live.csv') == read_csv(tmp_path / 'headless.csv')


@pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])
def test_two_free_running_swarms_with_the_same_names_do_not_meet(fork, pooling):
    flags = f'run --robots 8 --round-rate 30 --evidence-rate 0.05 --pooling {pooling} --truth'
    runs = {truth: fork(*flags.split(), truth) for truth in ('H1', 'H2')}
    for truth, process in runs.items():
        out, err = process.communicate(timeout=120)
        assert (out.splitlines()[-1], err) == (f'Decision: {truth}, which is correct.', '')


def test_an_experiment_ends_at_max_rounds():
    record = cli_json(*ENDLESS, '--robots', 4, '--max-rounds', 7, '--round-rate', 50)
    assert (record['outcome'], record['decision'], record['rounds']) == ('none', None, 7)


def test_an_experiment_that_cannot_start_names_who_is_missing():
    result = cli('run', '--robots', 200, '--connect-timeout', 0.1)
    assert result.returncode == 1
    assert '/robot_' in result.stderr
    assert 'never connected' in result.stderr
    assert 'Traceback' not in result.stderr


def endless_run(start, tmp_path, *, connected=True, robots=50):
    trace = tmp_path / 'trace.csv'
    process = start(
        [*COMMAND, *ENDLESS, '--robots', robots, '--trace', trace], start_new_session=True
    )
    parent = psutil.Process(process.pid)
    wait_for(lambda: len(parent.children()) == 3 and (trace.exists() or not connected))
    return process, parent.children()


@pytest.mark.parametrize('connected', [False, True])
def test_ctrl_c_ends_everything_quietly(start, tmp_path, connected):
    process, children = endless_run(start, tmp_path, connected=connected)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ('', 'interrupted\n')
    wait_for(lambda: all(map(is_gone, children)))


def test_no_child_outlives_a_killed_run(start, tmp_path):
    process, children = endless_run(start, tmp_path, robots=4)
    process.kill()
    wait_for(lambda: all(map(is_gone, children)))


def test_a_child_that_dies_is_named(start, tmp_path):
    process, children = endless_run(start, tmp_path, robots=4)
    next(child for child in children if 'robots_2_to_3' in ''.join(child.cmdline())).kill()
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1
    assert 'robots_2_to_3' in err
    assert 'SIGKILL' in err
    assert all(map(is_gone, children))


def test_a_run_binds_only_loopback_ports_that_no_ros_domain_uses(start, tmp_path):
    _, children = endless_run(start, tmp_path, robots=4)
    pids = {child.pid for child in children}
    bound = [each.laddr for each in psutil.net_connections('inet') if each.pid in pids]
    assert {address.ip for address in bound} == {'127.0.0.1'}
    # What lies higher are the ports that the system hands out for sending.
    assert [address.port for address in bound if 7400 <= address.port < 32768] == []
    assert min(address.port for address in bound) < 7400


def test_the_view_shows_votes_and_keeps_names_as_text():
    from rich.console import Console

    beliefs = {'/a': (0.95, 0.05), '/b': (0.6, 0.4), '/c': (0.01, 0.99), '/d': (0.99, 0.01)}
    console = Console(record=True, width=80)
    console.print(render(Scenario(hypotheses=['[/red]', 'b']), Frame(7, beliefs, '', '2 agree')))
    title, _, squares, _, first, second, _ = console.export_text().splitlines()
    assert (title, squares) == ('Round 7, 4 robots, waiting for: 2 agree', '██ ·· ██ ██')
    assert first.startswith('[/red]')
    assert first.endswith('2 votes  mean belief 0.637')
    assert '1 votes' in second
