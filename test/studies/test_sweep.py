import csv
import fcntl
import socket
import subprocess
import sys

import pandas as pd
import pytest
from support.helpers import COMMAND, cli, command_json, require_module, wait_for

import pooling_swarm as ps

SMALL = ps.Scenario.load('paper', robots=10, max_rounds=300)
GRID = {'weight': '0.1:0.3:0.1,auto', 'pool_size': [2, 3]}


def test_rows_come_in_grid_order_and_each_repeats_on_its_own(tmp_path):
    rows = ps.sweep(SMALL, GRID, 20, out=tmp_path / 'f.csv')
    assert [(row['weight'], row['pool_size']) for row in rows] == [
        (weight, size) for weight in (0.1, 0.2, 0.3, 'auto') for size in (2, 3)
    ]
    assert ps.read_sweep(tmp_path / 'f.csv') == rows
    saved = pd.read_csv(tmp_path / 'f.csv').iloc[-1]
    again = ps.simulate(SMALL.replace(seed=saved['seed']), saved['runs'])
    assert again.paper_time == pytest.approx(saved['paper_time'])
    assert saved['version'] == ps.__version__


def test_the_bytes_are_the_same_for_any_jobs(tmp_path):
    for jobs in (1, 5):
        ps.sweep(SMALL.replace(seed=1), GRID, 50, jobs=jobs, out=tmp_path / f'{jobs}.csv')
    assert (tmp_path / '1.csv').read_bytes() == (tmp_path / '5.csv').read_bytes()


@pytest.mark.slow
def test_a_file_cut_at_any_byte_is_completed(tmp_path):
    path, scenario = tmp_path / 'f.csv', SMALL.replace(seed=4, hypotheses='é,"b"c')
    rows = ps.sweep(scenario, {'alpha': [0.1, 0.2]}, 3, out=path)
    whole = path.read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord('\n')]
    for cut in {*range(0, len(whole), 13), *(end + step for end in ends for step in (-1, 0, 1))}:
        path.write_bytes(whole[:cut])
        # Once a row is there, the seed comes from the file.
        resumed = scenario.replace(seed=None) if cut > ends[1] else scenario
        assert ps.sweep(resumed, {'alpha': [0.1, 0.2]}, 3, out=path) == rows
        assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ('changes', 'vary', 'runs'),
    [
        ({'seed': 2}, '0.4,0.5', 5),
        ({'noise': 0.1}, '0.4,0.5', 5),
        ({}, '0.4,0.5', 6),
        ({}, '0.4', 5),
        ({}, '0.4,0.5,0.6', 5),
    ],
)
def test_another_study_never_touches_the_file(tmp_path, changes, vary, runs):
    path = tmp_path / 'f.csv'
    ps.sweep(SMALL.replace(seed=1), {'weight': '0.4,0.5'}, 5, out=path)
    whole = path.read_bytes()
    one_unended_row = b'\n'.join(whole.split(b'\n')[:2])
    for content in (whole, one_unended_row, b'my notes'):
        path.write_bytes(content)
        with pytest.raises(ValueError, match='untouched'):
            ps.sweep(SMALL.replace(**changes), {'weight': vary}, runs, out=path)
        assert path.read_bytes() == content


def test_two_sweeps_cannot_share_a_file(tmp_path):
    with (tmp_path / 'f.csv').open('w') as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with pytest.raises(ValueError, match='another sweep'):
            ps.sweep(SMALL, GRID, 1, out=file.name)


def test_without_a_lock_a_sweep_stops_when_another_writes(tmp_path):
    def intrude(done, total):
        if done:
            with (tmp_path / 'f.csv').open('a') as file:
                file.write('theirs\n')

    with pytest.raises(ValueError, match='another sweep'):
        ps.sweep(SMALL, GRID, 1, out=tmp_path / 'f.csv', progress=intrude)
    assert (tmp_path / 'f.csv').read_text().splitlines()[1:] == ['theirs']


@pytest.mark.parametrize('name', ["'tis", '=1', "'=1", "''-1", '-1', '-1E5', '@a', 'NA', 'None'])
def test_any_name_reads_back_as_it_was(tmp_path, name):
    rows = ps.sweep(SMALL.replace(hypotheses=[name, 'b']), GRID, 1, out=tmp_path / 'f.csv')
    assert ps.read_sweep(tmp_path / 'f.csv') == rows
    assert rows[0]['truth'] == name


@pytest.mark.parametrize(
    'options',
    [
        {},
        {'na_rep': 'NA', 'quoting': csv.QUOTE_NONNUMERIC},
        {'na_rep': 'NA', 'sep': ';', 'decimal': ',', 'index_label': 'X'},
        {'na_rep': 'NA', 'sep': ' ', 'index_label': False, 'quoting': csv.QUOTE_NONNUMERIC},
        {'na_rep': '.', 'index': False},
        {'na_rep': 'NaN', 'sep': '\t', 'index': False},
    ],
    ids=['pandas', 'write.csv', 'write.csv2', 'write.table', 'Stata', 'MATLAB'],
)
def test_a_sweep_saved_again_by_a_statistics_package_reads_the_same(tmp_path, options):
    rows = ps.sweep(SMALL.replace(seed=1), {'weight': [0.01, 0.5]}, 3, out=tmp_path / 'f.csv')
    table = pd.read_csv(tmp_path / 'f.csv')
    table.to_csv(tmp_path / 'again.csv', **options)
    assert rows[0]['mean_rounds'] is None
    expected = [{name: pytest.approx(value) for name, value in row.items()} for row in rows]
    assert ps.read_sweep(tmp_path / 'again.csv') == expected


@pytest.mark.parametrize(
    ('axes', 'message'),
    [
        ([], 'nothing is varied'),
        (['weight='], 'empty'),
        (['weight'], 'KEY=VALUES'),
        (['weight=1,1.0'], 'repeated'),
        (['pool_size=2', 'pool-size=3'], 'twice'),
        (['weight=1:0.5:0.1'], 'START:STOP:STEP'),
        (['weight=0.1:1:0'], 'START:STOP:STEP'),
        (['weight=0.1:1:10'], 'not their number'),
        (['robots=20:10:-50'], 'not their number'),
        (['weight=0.1:1:1e-12'], 'START:STOP:STEP'),
        (['weight=0.1:1:1e-20'], 'START:STOP:STEP'),
        (['wieght=1'], "nearest is 'weight'"),
        (['robots=10,2', 'pool_size=3'], 'at robots=2'),
        (['robots=3:1000:1', 'seed=1:1000:1'], 'at most 100000 points'),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(refusal, tmp_path, axes, message):
    varied = [f'--vary={axis}' for axis in axes]
    assert message in refusal('sweep', *varied, '--out', tmp_path / 'f.csv')
    assert not list(tmp_path.iterdir())


LONG = ['sweep', 'paper', '--vary', 'weight=0.3:0.69:0.01', '--runs', '5000']


@pytest.fixture(scope='module')
def unbroken(tmp_path_factory):
    require_module('numba')
    path = tmp_path_factory.mktemp('sweep') / 'unbroken.csv'
    command_json(*LONG, '--seed', 1, '--out', path)
    return path.read_bytes()


def rows_in(path):
    return path.read_bytes().count(b'\n') - 1 if path.exists() else 0


@pytest.mark.slow
def test_a_killed_sweep_resumes_with_the_files_seed(start, tmp_path, unbroken):
    broken = tmp_path / 'broken.csv'
    process = start([*COMMAND, *LONG, '--seed', 1, '--out', broken, '--jobs', 1])
    wait_for(lambda: rows_in(broken) > 1)
    process.kill()
    process.wait()
    assert rows_in(broken) < 40
    assert command_json(*LONG, '--out', broken)['seed'] == 1
    assert broken.read_bytes() == unbroken


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(start, tmp_path, unbroken):
    require_module('distributed')
    from distributed import Client

    with socket.create_server(('127.0.0.1', 0)) as probe:
        port = probe.getsockname()[1]
    address = f'tcp://127.0.0.1:{port}'
    local = ['--host', '127.0.0.1', '--no-dashboard', '--dashboard-address', '127.0.0.1:0']
    quiet = {'stdout': subprocess.DEVNULL, 'stderr': subprocess.DEVNULL}
    start([sys.executable, '-m', 'distributed.cli.dask_scheduler', '--port', port, *local], **quiet)
    worker = [sys.executable, '-m', 'distributed.cli.dask_worker', address, '--no-nanny', *local]
    workers = [start([*worker, '--nthreads', 1], **quiet) for _ in range(2)]
    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
    remote = tmp_path / 'remote.csv'
    process = start([*COMMAND, *LONG, '--seed', 1, '--out', remote, '--scheduler', address])
    wait_for(lambda: rows_in(remote) > 3, 120)
    workers[0].kill()
    assert rows_in(remote) < 40
    assert process.wait(120) == 0
    assert remote.read_bytes() == unbroken


@pytest.mark.slow
def test_a_scheduler_without_the_package_is_named(start, tmp_path):
    require_module('distributed')
    with socket.create_server(('127.0.0.1', 0)) as probe:
        port = probe.getsockname()[1]
    hidden = (
        "import runpy, sys; sys.modules['pooling_swarm'] = None;"
        "runpy.run_module('distributed.cli.dask_scheduler', run_name='__main__')"
    )
    local = ['--host', '127.0.0.1', '--no-dashboard', '--dashboard-address', '127.0.0.1:0']
    scheduler = start([sys.executable, '-c', hidden, '--port', port, *local])
    assert any('Scheduler at' in line for line in scheduler.stderr)
    result = cli(*LONG, '--out', tmp_path / 'f.csv', '--scheduler', f'tcp://127.0.0.1:{port}')
    assert (result.returncode, result.stderr.count('\n')) == (1, 1)
    assert 'lacks pooling_swarm; install it for the scheduler' in result.stderr


@pytest.mark.parametrize('axis', ['weight=0.1:0.1:1', 'weight=0.2:0.1:1', 'robots=10:10:100'])
def test_a_range_in_the_order_of_start_step_and_end_is_refused(refusal, tmp_path, axis):
    assert 'START:STOP:STEP' in refusal('sweep', '--vary', axis, '--out', tmp_path / 'out.csv')
