"""The long study commands beside release 0.2.0, in CPU time on one core, once compiled."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from support.helpers import ROOT
from targets import main, released, report

# The whole league takes too long to play twice. This is its dearest problem, with the paper's rule,
# the dearest rule, and one of those with the most settings.
_RULES, _PROBLEM = 'sprod,tally,dmvd', 'stripe'


def _seconds(package: Path, command: list[str]) -> float:
    """Less the time spent compiling, which spares a first run that only fills the cache."""
    subprocess.run(
        [sys.executable, '-m', 'compileall', '-q', package / 'pooling_swarm'], check=True
    )
    with TemporaryDirectory() as folder:
        before = sum(os.times()[2:4])
        compiling = subprocess.check_output(
            [sys.executable, ROOT / 'benchmarks/compiling.py', *command, '--out', folder],
            env=os.environ | {'PYTHONPATH': str(package)},
        )
        return sum(os.times()[2:4]) - before - float(compiling)


def _speed_up(*command: str) -> float:
    with released() as old:
        return _seconds(old, list(command)) / _seconds(ROOT, list(command))


def reproduce() -> None:
    report('reproduce: times as fast as 0.2.0', _speed_up('reproduce'), least=2)


def league() -> None:
    ratio = _speed_up('league', '--rules', _RULES, '--problems', _PROBLEM)
    report(f'league, only {_RULES} on {_PROBLEM}: times as fast as 0.2.0', ratio, least=1)


if __name__ == '__main__':
    main(reproduce, league)
