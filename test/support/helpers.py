import csv
import importlib.util
import io
import json
import math
import os
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import psutil
import pytest

from pooling_swarm.cli import run_command

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, '-m', 'pooling_swarm']


def require(available, what):
    """Outside CI a missing tool skips its tests. In CI it fails them."""
    if not available:
        (pytest.fail if os.environ.get('CI') else pytest.skip)(f'needs {what}')


def require_module(name):
    require(importlib.util.find_spec(name), name)


def cli(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def cli_json(*arguments, **options):
    result = cli(*arguments, '--json', **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout, parse_constant=pytest.fail)


def command_json(*arguments):
    """Like `cli_json`, but in this process, which has its imports and its kernels already."""
    with redirect_stdout(io.StringIO()) as out:
        assert run_command([*map(str, arguments), '--json']) == 0
    return json.loads(out.getvalue(), parse_constant=pytest.fail)


def wait_for(condition, seconds=60, pause=lambda: time.sleep(0.02)):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, 'waited in vain'
        pause()
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def read_csv(path):
    with open(path, newline='', encoding='utf-8') as file:
        return list(csv.DictReader(file))


def log_odds(belief):
    return math.log(belief[0] / belief[1])


def compiled_cli_json(*arguments, **options):
    """Like `cli_json`, but even a small job is compiled."""
    code = (
        'import runpy; from pooling_swarm.engine.compiled import interpreter; '
        'interpreter.ALLOWANCE = 0; runpy.run_module("pooling_swarm", run_name="__main__")'
    )
    command = [sys.executable, '-c', code, *map(str, arguments), '--json']
    return json.loads(subprocess.check_output(command, timeout=300, **options))
