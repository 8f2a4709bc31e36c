"""The compiled engine never gives a stale result, and says plainly what it cannot compile."""

import importlib.util
import os
import sys
from collections import namedtuple

import numpy as np
import pytest
from support.helpers import cli, cli_json, command_json, require_module

import pooling_swarm as ps
from pooling_swarm.engine.compiled import interpreter
from pooling_swarm.engine.compiled.compiler import kernel_digest, runs_player
from pooling_swarm.engine.compiled.reach import reach
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.engine.workers.local import local_workers

HEAD = 'import numpy as np\nfrom pooling_swarm.rules.log_belief import *\n'
POOL = """
def pool(rows, member, draw, settings, out):
    for h in range(len(out)):
        out[h] = {} * (rows[0, h] + rows[1, h] + rows[2, h])
    settle(out)
"""
TINY = """
import numpy as np
W = np.loadtxt("w.txt", ndmin=1)
def pool(rows):
    print("weighed", W[0] * rows[0])
    return W[0] * rows[0]
def play_runs(swarm, scene):
    return pool(swarm.rows)
"""
Record = namedtuple('Record', 'rows')
RUNS = ['paper', '--robots', 10, '--seed', 1, '--runs', 20]


def own(tmp_path, text=None, **variables):
    if text:
        (tmp_path / 'mine.py').write_text(HEAD + text)
    rule = {'POOLING_SWARM_RULES': 'mine.py', 'PYTHONDONTWRITEBYTECODE': '1'}
    return {'cwd': tmp_path, 'env': os.environ | rule | variables}


def digest(source):
    space = {'np': np}
    exec(source, space)
    return reach([space['f']]).digest


@pytest.mark.parametrize(
    'source',
    [
        'W = np.r_[np.zeros(5000), {}, np.zeros(5000)]\ndef f(): return W[5000]',
        'W = (0, np.array([{}]))\ndef f(): return W[1][0]',
        'W = np.float32({})\ndef f(): return sum(W for _ in range(2))',
        'def g(w={}): return w\ndef f(): return g()',
        'def g(w): return lambda: w\nh = g({})\ndef f(): return h()',
        'W = "w{}"\ndef f(): return len(W)',
    ],
)
def test_the_digest_follows_whatever_the_code_reads(source):
    assert digest(source.format(1)) == digest(f'# Moved.\n{source}'.format(1))
    assert digest(source.format(1)) != digest(source.format(2))


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """Plays a kernel that compiles at once. It is loaded anew each time, as by a new process."""
    require_module('numba')
    (tmp_path / 'tiny.py').write_text(TINY)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr('numba.config.CACHE_DIR', str(tmp_path / 'cache'))

    def tiny(weight):
        (tmp_path / 'w.txt').write_text(str(weight))
        spec = importlib.util.spec_from_file_location('tiny', tmp_path / 'tiny.py')
        kernel = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, 'tiny', kernel)
        spec.loader.exec_module(kernel)
        return runs_player(kernel)(Record(np.ones(1)), Record(np.ones(1)))

    return tiny


def test_new_weights_in_a_file_are_compiled_again_and_old_ones_are_not(tiny, tmp_path):
    assert [tiny(4), tiny(5)] == [4, 5]
    cached = {path: path.stat().st_ino for path in tmp_path.rglob('*.nbc')}
    assert (tiny(4), len(cached)) == (4, 2)
    assert {path: path.stat().st_ino for path in tmp_path.rglob('*.nbc')} == cached


@pytest.mark.parametrize(('suffix', 'kept'), [('nbc', 100), ('nbi', 0)])
def test_a_damaged_cache_is_compiled_again(tiny, tmp_path, suffix, kept):
    tiny(4)
    (path,) = tmp_path.rglob(f'*.{suffix}')
    path.write_bytes(path.read_bytes()[:kept])
    assert tiny(4) == 4


def test_a_compiled_rule_may_print(tiny, capsys):
    tiny(4)
    assert capsys.readouterr().out == 'weighed 4.0\n'


@pytest.mark.slow
@pytest.mark.usefixtures('compiled')
def test_it_runs_with_the_compiler_turned_off():
    plain = cli_json('simulate', *RUNS, env=os.environ | {'NUMBA_DISABLE_JIT': '1'})
    assert plain == command_json('simulate', *RUNS)


@pytest.mark.slow
@pytest.mark.parametrize('edited', ['code', 'data'])
def test_a_sweep_is_refused_after_its_rule_was_edited(tmp_path, edited):
    rule = 'def configure(scenario): return float(open("w.txt").read())' + POOL.format('settings')
    sweep = ['sweep', *RUNS, '--rule', 'mine', '--vary', 'noise=0,0.1', '--out', 's.csv']
    where = own(tmp_path, rule, NUMBA_DISABLE_JIT='1')
    (tmp_path / 'w.txt').write_text('0.5')
    for _ in range(2):
        cli_json(*sweep, **where)
    before = (tmp_path / 's.csv').read_bytes()
    if edited == 'code':  # In a way that its last point does not show.
        own(tmp_path, rule.replace('settle(out)', 'settle(out)\n    out[0] += draw > 2'))
    else:
        (tmp_path / 'w.txt').write_text('0.4')
    result = cli(*sweep, **where)
    assert (result.returncode, 'another study' in result.stderr) == (2, True)
    assert (tmp_path / 's.csv').read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ('value', 'reason'),
    [('np.zeros(2)[0]', 'makes or returns an array'), ('weigth', "'weigth' is not defined")],
)
def test_a_rule_that_cannot_be_compiled_is_told_where_and_why(tmp_path, value, reason):
    require_module('numba')
    result = cli('simulate', '--rule', 'mine', **own(tmp_path, POOL.format(value)))
    (message,) = result.stderr.splitlines()
    assert f'mine.py, line 6: `out[h] = {value}' in message
    assert reason in message


@pytest.mark.slow
def test_a_sweep_that_ends_on_a_built_in_rule_is_also_refused_after_an_edit(tmp_path):
    rule = 'W = [{}]\ndef configure(scenario): return W[0]' + POOL.format('settings')
    sweep = ['sweep', *RUNS, '--vary', 'rule=mine,sprod', '--out', 's.csv']
    cli_json(*sweep, **own(tmp_path, rule.format(0.5), NUMBA_DISABLE_JIT='1'))
    result = cli(*sweep, **own(tmp_path, rule.format(0.4), NUMBA_DISABLE_JIT='1'))
    assert (result.returncode, 'its line 2 now comes out otherwise' in result.stderr) == (2, True)


@pytest.mark.slow
def test_a_small_job_is_done_without_the_compiler(tmp_path):
    (tmp_path / 'numba.py').write_text('raise SystemExit(9)')
    assert cli('simulate', 'paper', '--runs', 2, cwd=tmp_path).returncode == 0
    assert cli('simulate', 'paper', '--runs', 10_000, cwd=tmp_path).returncode == 9


def test_a_job_that_outgrows_the_interpreter_is_counted_once(monkeypatch):
    def rows(allowance):
        monkeypatch.setattr(interpreter, '_spent', type(interpreter._spent)(float))
        monkeypatch.setattr(interpreter, 'ALLOWANCE', allowance)
        scenario = ps.Scenario.load('paper', robots=10, seed=1)
        return list(ps.simulate(scenario, 1, rounds=2000, jobs=1).each_run())

    assert rows(0.01) == rows(100)


def test_more_hypotheses_and_a_fixed_length_share_their_machine_code():
    changes = {'hypotheses': 3}, {'hypotheses': 4}, {'hypotheses': 9, 'fixed_length': True}
    scenarios = [ps.Scenario.load('paper', **keys) for keys in changes]
    assert len({kernel_digest(each, all_seeing=False, generic=False) for each in scenarios}) == 1


@pytest.mark.parametrize(
    ('keys', 'few', 'many'),
    [
        ({'rule': 'ledger', 'robots': 2000}, 10, 100_000),
        ({'pooling': 'gossip', 'robots': 100}, 10, 1000),  # A run takes about 25 s.
        ({'fixed_length': True, 'max_rounds': 10**9}, 1, 1000),
    ],
)
def test_a_job_of_hours_says_so_first(keys, few, many, caplog):
    for runs in (few, many):
        with local_workers([ps.Scenario(**keys)], runs, 1):
            assert ('try fewer runs' in caplog.text) == (runs == many)


def test_the_empty_batch_that_compiles_a_kernel_may_be_one_whose_runs_are_played_apart():
    batch = Batch(ps.Scenario.load('paper', seed=1), range(0), keep_states=True)
    assert len(batch.play().table) == 0
