import json
import os
import pty
import signal
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from support.helpers import COMMAND, cli, command_json, is_gone, read_csv, wait_for

from pooling_swarm.cli import COMMANDS, run_command
from pooling_swarm.scenario import standard_keys


@pytest.mark.parametrize('command', COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match='0'):
        run_command([command, '--help'])
    assert f'usage: pooling-swarm {command}' in capsys.readouterr().out


@pytest.mark.slow
def test_simulate_reports_a_summary_that_its_own_scenario_repeats(tmp_path):
    result = cli('simulate', 'paper', '--robots', 10, '--weight=0.5', '--runs', '1e2', '--json')
    assert result.stderr == ''
    summary = json.loads(result.stdout)
    assert set(summary['scenario']) == set(standard_keys())
    assert summary['correct'] + summary['wrong'] + summary['none'] == 100
    (tmp_path / 'again.yaml').write_text(json.dumps(summary['scenario']))
    assert command_json('simulate', tmp_path / 'again.yaml', '--runs', 100) == summary


@pytest.mark.slow
@pytest.mark.parametrize('faults', [[], ['--message-loss', 0.2]])
def test_the_trace_ends_where_the_first_run_does(tmp_path, faults):
    files = ['--trace', tmp_path / 'trace.csv', '--out', tmp_path / 'runs.csv']
    first = command_json('simulate', 'paper', '--robots', 6, '--runs', 3, *files, *faults)[
        'first_run'
    ]
    trace = pd.read_csv(tmp_path / 'trace.csv')
    assert len(trace) == 6 * (first['rounds'] + 1)
    assert trace[['P(H1)', 'P(H2)']].tail(6).to_numpy() == pytest.approx(np.array(first['beliefs']))
    assert read_csv(tmp_path / 'runs.csv')[0]['rounds'] == str(first['rounds'])


def test_progress_shows_on_a_terminal_and_leaves_the_results_alone(start):
    screen, terminal = pty.openpty()
    command = [*COMMAND, 'simulate', '--robots', 6, '--runs', 1200, '--json']
    process = start(command, stderr=terminal, env=os.environ | {'TERM': 'xterm'})
    os.close(terminal)
    shown = b''
    with suppress(OSError):  # Linux's way of saying that the other end has closed.
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert b'1,200 of 1,200 runs' in shown
    assert json.loads(process.stdout.read())['runs'] == 1200


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    command_json('simulate', '--hypotheses', '=1+1,b', '--runs', 1, '--out', tmp_path / 'runs.csv')
    assert read_csv(tmp_path / 'runs.csv')[0]['decision'] == "'=1+1"


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        ('simulate --pool-sise 4', 'nearest is --pool-size'),
        ('simulate --alpha 2', "alpha: '2' is not allowed; it must be a number from 0 to 1"),
        ('simulate --runs 0', 'runs'),
        ('simulate --jobs x', 'jobs'),
        ('simulate papr', 'shipped scenario'),
        ('simulate --robots 1e7 --hypotheses 1e4', 'memory'),
        ('simulate --robots 5000 --message-loss 0.1', 'at most 1000'),
        ('simulate --out .', 'not a folder'),
        ('simulate --world gazebo', 'it must be arena'),
        ('simulate --rule ledger --robots 1e6', 'memory'),
        ('simulate --animate run.mp4', 'end in .gif'),
        ('compare --rules sprod,sprod', 'each once'),
        ('run --robots 5000', 'at most 1000'),
        ('run --message-loss 0.1', 'real network'),
        ('validate --pooling gossip', 'pooling: gossip'),
        ('validate --crash-rate 0.1', 'crash_rate'),
    ],
)
def test_bad_input_is_refused(refusal, arguments, message):
    assert message in refusal(*arguments.split())


def test_output_never_replaces_the_scenario(refusal, tmp_path):
    (tmp_path / 'mine.yaml').write_text('robots: 5')
    assert 'already' in refusal('simulate', tmp_path / 'mine.yaml', '--out', tmp_path / 'mine.yaml')
    assert (tmp_path / 'mine.yaml').read_text() == 'robots: 5'


@pytest.mark.parametrize('extra', ['', '--message-loss 0.1'])
@pytest.mark.slow
def test_ctrl_c_ends_an_endless_computation_quietly(start, extra):
    endless = f'simulate --weight 0.1 --max-rounds 1e9 --runs 1000 {extra}'
    process = start([*COMMAND, *endless.split()])
    family = psutil.Process(process.pid)

    def seconds_worked():
        return sum(each.cpu_times().user for each in (family, *family.children()))

    wait_for(lambda: seconds_worked() > 3)
    children = family.children()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == ('', 'interrupted\n')
    assert process.returncode == 130
    wait_for(lambda: all(map(is_gone, children)))
