import os
import signal
import subprocess

import pytest
from hypothesis import settings
from support.browser import chromium

from pooling_swarm.cli import run_command
from pooling_swarm.engine.compiled import interpreter
from pooling_swarm.engine.compiled.compiler import specialise
from pooling_swarm.processes.garbage import collect_seldom

settings.register_profile('quick', max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile('quick')

# `run` would join this domain, and the tests' traffic must stay on loopback.
os.environ.pop('ROS_DOMAIN_ID', None)
# A shell makes a background job ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As the command does. Pytest's own objects make each search longer.
collect_seldom()


@pytest.fixture
def start():
    """Starts processes that end with the test."""
    started = []

    def start(command, **options):
        options = {'stdout': subprocess.PIPE, 'stderr': subprocess.PIPE, 'text': True} | options
        started.append(subprocess.Popen(list(map(str, command)), **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def compiled(monkeypatch):
    """Has the engine compile even a small job."""
    monkeypatch.setattr(interpreter, 'ALLOWANCE', 0)


@pytest.fixture
def generic(monkeypatch):
    """Has all scenarios of one rule and world share a kernel, as they do in a comparison."""
    monkeypatch.setattr(
        'pooling_swarm.engine.workers.batch.specialise',
        lambda scenario, **options: specialise(scenario, **options | {'generic': True}),
    )


@pytest.fixture
def refusal(capsys):
    """Runs a command that must be refused as bad input, and returns what it said."""

    def refusal(*arguments):
        capsys.readouterr()
        assert run_command(list(map(str, arguments))) == 2
        out, err = capsys.readouterr()
        assert out == ''
        return err

    return refusal


@pytest.fixture(scope='module')
def browser():
    """Not for the session, as Playwright keeps an event loop running that other tests trip over."""
    with chromium() as started:
        yield started
