"""Spreads batches over threads, processes or a Dask cluster, and returns them in order."""

import logging
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from ctypes import Array, c_int32
from dataclasses import dataclass, replace
from itertools import islice
from multiprocessing import get_all_start_methods, get_context, parent_process

import numpy as np

from pooling_swarm.arrays import Integers
from pooling_swarm.engine.compiled.compiler import kernel_digest
from pooling_swarm.engine.compiled.state import swarm_bytes
from pooling_swarm.engine.workers.batch import Batch, Outcomes
from pooling_swarm.errors import RunError
from pooling_swarm.processes.garbage import collect_seldom
from pooling_swarm.processes.memory import require_memory
from pooling_swarm.protocol.wire.limits import check_size
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.values import whole
from pooling_swarm.worlds import all_meet

RUNS = whole(1, 100_000_000)
JOBS = whole(1, 1024)

_BYTES_A_RUN = 48
# Enough that a batch's work hides the cost of handing it out, and few enough to show progress.
_ROBOTS_A_BATCH = 500_000
_NETWORK_RUNS_A_BATCH = 4
# About what a round takes: compiled, for each byte of the swarm, and on the simulated network, for
# each message that a robot hears. These serve only to warn of a job that would take hours.
_SECONDS_A_BYTE, _SECONDS_A_MESSAGE = 2e-11, 2e-5
_USUAL_ROUNDS, _USUAL_MESSAGES = 100, 10

_inherited_stop: Integers | None = None

#: Told how much is done, and of how much.
Progress = Callable[[int, int], object]


def no_progress(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[Batch], Future[Outcomes]]

    def play(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Outcomes]]:
        """Each batch with its outcomes, in order, while later ones are under way."""
        started = ((batch, self.submit(batch)) for batch in batches)
        pending = deque(islice(started, 8 * self.count))
        while pending:
            batch, future = pending.popleft()
            pending.extend(islice(started, 1))
            yield batch, future.result()

    def compile(self, batches: Iterable[Batch]) -> None:
        """Give each kernel to one worker. The others then find it in the cache."""
        kernels = {
            kernel_digest(each.scenario, all_seeing=each.all_seeing, generic=each.generic): each
            for each in batches
            if each.all_seeing or not each.scenario.inexact_keys
        }
        for future in [self.submit(replace(each, runs=range(0))) for each in kernels.values()]:
            future.result()


@contextmanager
def local_workers(
    scenarios: Sequence[Scenario],
    runs: int,
    jobs: int | None,
    *,
    belief_bytes: int = 0,
    compiling: bool = False,
) -> Iterator[Workers]:
    """Up to `jobs` workers, by default one a core, and no more than fit in memory.

    `belief_bytes` is what the caller will keep for each probability of run 0. `compiling` says that
    there are many kernels to compile, which Numba does under the GIL.
    """
    count = _cores() if jobs is None else JOBS.read('jobs', jobs)
    for scenario in scenarios:
        if scenario.inexact_keys:
            check_size(scenario)
    largest = max(scenarios, key=swarm_bytes)
    hypotheses, each = len(largest.names), swarm_bytes(largest)
    spare = require_memory(
        each + belief_bytes * largest.robots * hypotheses + _BYTES_A_RUN * runs,
        f'robots: {largest.robots} with hypotheses: {hypotheses}, '
        f'rule: {largest.setup.rule} and runs: {runs}',
    )
    count = min(count, 1 + spare // (2 * each))
    if (hours := max(map(_seconds_a_run, scenarios)) * runs / min(count, runs) / 3600) >= 1:
        logging.getLogger(__name__).warning(
            f'{runs} runs of {largest.robots} robots under rule: {largest.setup.rule} may take '
            f'{hours:.0f} h or more; try fewer runs, robots or rounds first'
        )
    executor: Executor
    stop = np.zeros(1, np.int32)
    forks = hasattr(os, 'fork') and 'fork' in get_all_start_methods()
    if any(scenario.inexact_keys for scenario in scenarios) or (compiling and forks and count > 1):
        # The protocol is plain Python, which threads cannot share out. Forking, where there is
        # any, does not run the user's script again as spawning does.
        context = get_context('fork') if forks else get_context('spawn')
        flag = context.RawArray(c_int32, 1)
        stop = np.ctypeslib.as_array(flag)
        executor = ProcessPoolExecutor(count, context, _start_process, (flag,))
        workers = Workers(count, lambda batch: executor.submit(_play_in_process, batch))
    else:
        executor = ThreadPoolExecutor(count)
        workers = Workers(count, lambda batch: executor.submit(batch.play, stop))
    try:
        yield workers
    except BrokenExecutor:
        raise RunError('a worker process died; was it killed, or out of memory?') from None
    finally:
        stop[0] = 1
        executor.shutdown(wait=False, cancel_futures=True)


def split(scenario: Scenario, runs: range, shares: int) -> Iterator[range]:
    most = _NETWORK_RUNS_A_BATCH if scenario.inexact_keys else _ROBOTS_A_BATCH // scenario.robots
    size = max(1, min(most, -(-len(runs) // shares)))
    return (runs[first : first + size] for first in range(0, len(runs), size))


def _seconds_a_run(scenario: Scenario) -> float:
    setup, robots = scenario.setup, scenario.robots
    rounds = setup.max_rounds if setup.fixed_length else min(setup.max_rounds, _USUAL_ROUNDS)
    if not scenario.inexact_keys:
        return rounds * swarm_bytes(scenario) * _SECONDS_A_BYTE
    hears_all = scenario.pools.pooling == 'gossip' and all_meet(scenario)
    return rounds * robots * (robots if hears_all else _USUAL_MESSAGES) * _SECONDS_A_MESSAGE


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, 'sched_getaffinity') else os.cpu_count() or 1


def _play_in_process(batch: Batch) -> Outcomes:
    return batch.play(_inherited_stop)


def _start_process(flag: 'Array[c_int32]') -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    global _inherited_stop
    _inherited_stop = np.ctypeslib.as_array(flag)
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
