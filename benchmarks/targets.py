"""Prints each measurement beside its target, and remembers the misses."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_missed: list[str] = []


def report(
    name: str, value: float, *, least: float | None = None, most: float | None = None
) -> None:
    met = (least is None or value >= least) and (most is None or value <= most)
    target = '' if least is None else f'at least {least:g}'
    target += '' if most is None else f'at most {most:g}'
    verdict = f'{target}: {"met" if met else "MISSED"}' if target else ''
    print(f'{name:<62}{value:>12,.{2 if value < 100 else 0}f}  {verdict}', flush=True)
    if not met:
        _missed.append(name)


def timed(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The fewest seconds that it took. Anything more was the machine's doing."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


@contextmanager
def released() -> Iterator[Path]:
    """A folder in which `python` imports release 0.2.0, from git."""
    command, here = ['git', 'archive', '71af5ae', 'pooling_swarm'], Path(__file__).parents[1]
    with TemporaryDirectory() as folder:
        files = subprocess.check_output(command, cwd=here)
        subprocess.run(['tar', '-x', '-C', folder], input=files, check=True)
        yield Path(folder)


def main(*parts: Callable[[], None]) -> None:
    """Run the parts that the command line names, or all, and fail if a target is missed."""
    # A shell makes a background job ignore Ctrl-C, and the commands that it times would inherit it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    named = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f'no such part: {", ".join(unknown)}; there are {", ".join(named)}')
    for name in sys.argv[1:] or named:
        named[name]()
    sys.exit(f'missed: {"; ".join(_missed)}' if _missed else 0)
