"""No result is replaced by another kind of file, or left torn."""

import itertools
import os
import resource
import signal

import pytest
from support.helpers import cli, cli_json, command_json

from pooling_swarm.cli import run_command

SMALL = ['--robots', '6', '--seed', '1']
WRITERS = {
    'sweep': ['sweep', *SMALL, '--runs', '3', '--vary', 'weight=0.3:0.6:0.1', '--out'],
    'runs': ['simulate', *SMALL, '--runs', '200', '--out'],
    'trace': ['simulate', *SMALL, '--runs', '1', '--trace'],
    'film': ['simulate', *SMALL, '--runs', '1', '--evidence-rate', '1', '--animate'],
}


@pytest.fixture(scope='module')
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp('written')
    for kind, command in WRITERS.items():
        assert run_command([*command, str(folder / f'{kind}.gif')]) == 0
    files = {kind: (folder / f'{kind}.gif').read_bytes() for kind in WRITERS}
    return files | {'scenario': b'robots: 5\n', 'notes': b'my notes\n'}


@pytest.mark.parametrize(
    ('old', 'new'),
    [
        pair
        for pair in itertools.product([*WRITERS, 'scenario', 'notes'], [*WRITERS, 'tune', 'live'])
        if pair[0] != pair[1] and pair not in (('scenario', 'tune'), ('trace', 'live'))
    ],
)
def test_a_file_of_another_kind_is_refused_and_untouched(refusal, written, tmp_path, old, new):
    (tmp_path / 'f.gif').write_bytes(written[old])
    others = {'tune': ['tune', '--out'], 'live': ['watch', '--trace']}
    assert 'untouched' in refusal(*(WRITERS | others)[new], tmp_path / 'f.gif')
    assert (tmp_path / 'f.gif').read_bytes() == written[old]


def test_a_folder_of_results_keeps_a_sweep_that_has_one_of_its_names(refusal, written, tmp_path):
    (tmp_path / 'compare.csv').write_bytes(written['sweep'])
    assert 'holds a sweep' in refusal('compare', '--out', tmp_path)


@pytest.mark.parametrize(
    ('command', 'name'),
    [
        (['compare', '--rules', 'sprod', *SMALL, '--runs', 1], 'compare.md'),
        (['league', '--rules', 'sprod:weight=auto', '--problems', 'noisy'], 'league.md'),
        (['reproduce', '--runs', 1], 'report.md'),
        (['reproduce', '--runs', 1], 'figure2.csv'),
        (['reproduce', 'ebert', '--runs', 1], 'ebert.md'),
    ],
)
def test_a_folder_of_results_keeps_notes_that_have_one_of_its_names(
    refusal, tmp_path, command, name
):
    (tmp_path / name).write_text('my notes\n')
    assert f'{name} holds something else' in refusal(*command, '--out', tmp_path)
    assert [each.read_text() for each in tmp_path.glob('*.*')] == ['my notes\n']


def test_tune_keeps_a_fleets_parameter_file(refusal, tmp_path):
    (tmp_path / 'fleet.yaml').write_text(
        '/**: {ros__parameters: {alpha: 0.2}}\nlocaliser: {ros__parameters: {rate: 5}}\n'
    )
    assert 'a ROS parameter file' in refusal('tune', *SMALL, '--out', tmp_path / 'fleet.yaml')


def test_a_result_that_was_made_read_only_is_kept(refusal, written, tmp_path):
    (tmp_path / 'f.csv').write_bytes(written['runs'])
    (tmp_path / 'f.csv').chmod(0o444)
    assert 'read-only' in refusal(*WRITERS['runs'], tmp_path / 'f.csv')


def test_a_tilde_that_names_no_user_is_part_of_the_name(refusal, written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 'neither a file nor' in refusal('simulate', '~swarm.yaml')
    assert run_command([*WRITERS['runs'], '~runs.csv']) == 0
    assert (tmp_path / '~runs.csv').read_bytes() == written['runs']


@pytest.mark.parametrize('kind', ['runs', 'trace', 'film'])
def test_its_own_kind_is_replaced_through_a_link_with_its_permissions(written, tmp_path, kind):
    (tmp_path / 'real').write_bytes(written[kind][:-9])
    (tmp_path / 'real').chmod(0o600)
    (tmp_path / 'link.gif').symlink_to('real')
    assert run_command([*WRITERS[kind], str(tmp_path / 'link.gif')]) == 0
    assert (tmp_path / 'real').read_bytes() == written[kind]
    assert ((tmp_path / 'real').stat().st_mode & 0o777, len(os.listdir(tmp_path))) == (0o600, 2)


def with_room_for(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {'preexec_fn': limit, 'env': os.environ | {'PYTHONDONTWRITEBYTECODE': '1'}}


@pytest.mark.slow
@pytest.mark.parametrize('kind', ['runs', 'trace', 'film'])
def test_a_full_disk_leaves_the_old_result_whole(written, tmp_path, kind):
    (tmp_path / 'f.gif').write_bytes(written[kind])
    result = cli(*WRITERS[kind], tmp_path / 'f.gif', '--seed', 2, **with_room_for(1500))
    assert (result.returncode, result.stderr.count('\n'), 'f.gif' in result.stderr) == (1, 1, True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [written[kind]]


@pytest.mark.slow
def test_a_full_disk_leaves_a_sweep_with_whole_rows_to_go_on_from(written, tmp_path):
    path, whole = tmp_path / 'f.csv', written['sweep']
    assert cli(*WRITERS['sweep'], path, **with_room_for(len(whole) - 50)).returncode == 1
    assert path.read_bytes() == b''.join(whole.splitlines(keepends=True)[:-1])
    command_json(*WRITERS['sweep'], path)
    assert path.read_bytes() == whole


@pytest.mark.slow
def test_the_headless_commands_need_nothing_that_windows_lacks(written, tmp_path):
    (tmp_path / 'sitecustomize.py').write_text(
        'import os, signal, subprocess, sys\n'
        "sys.modules['fcntl'] = None\n"
        'del os.fork, os.sched_getaffinity, signal.SIGPIPE, signal.SIGHUP\n'
    )
    paths = os.pathsep.join([str(tmp_path), os.environ.get('PYTHONPATH', '')])
    windows = {'env': os.environ | {'PYTHONPATH': paths}}
    cli_json(*WRITERS['sweep'], tmp_path / 'f.csv', **windows)
    assert (tmp_path / 'f.csv').read_bytes() == written['sweep']
    lossy = ['simulate', *SMALL, '--runs', 3, '--message-loss', 0.1]
    assert cli_json(*lossy, **windows) == cli_json(*lossy)
