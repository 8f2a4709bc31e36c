"""Runs `pooling-swarm` in a fork of a process that has done the importing.

A node takes several times as long to import as to start. A fork skips how an interpreter begins
and ends, and all forks have one hash seed, so the labs and the children of `run` start afresh.
"""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

_CONTEXT = multiprocessing.get_context('forkserver')
_CONTEXT.set_forkserver_preload(
    [
        'pooling_swarm.cli.ask',
        'pooling_swarm.cli.node',
        'pooling_swarm.cli.view',
        'pooling_swarm.engine.simulation',
        'pooling_swarm.ros.launch.supervisor',
        'pooling_swarm.ros.nodes.coordinator',
        'pooling_swarm.ros.nodes.robot',
        'pooling_swarm.ros.nodes.watch',
    ]
)


class Fork:
    """As much of `subprocess.Popen` as the tests use, with both outputs piped as text."""

    def __init__(self, *arguments, env=None, cwd='.'):
        self._arguments = list(map(str, arguments))
        readers, writers = zip(*(_CONTEXT.Pipe(duplex=False) for _ in range(2)), strict=True)
        surroundings = dict(env or os.environ), os.path.abspath(cwd), writers
        self._process = _CONTEXT.Process(target=_main, args=(self._arguments, *surroundings))
        self._process.start()
        self.stdout, self.stderr = (os.fdopen(os.dup(each.fileno())) for each in readers)
        for end in (*readers, *writers):
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self._arguments, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self._process.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()

    def communicate(self, timeout=None):
        with ThreadPoolExecutor(2) as threads:
            outputs = [threads.submit(each.read) for each in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()  # Or the threads would read for ever.
        return tuple(each.result() for each in outputs)

    def close(self):
        """What it said and nobody read is printed, for pytest to show if the test has failed."""
        self.kill()
        print(*self.communicate(), sep='', end='')
        self.stdout.close()
        self.stderr.close()


def cli(*arguments, **options):
    process = Fork(*arguments, **options)
    try:
        outputs = process.communicate(timeout=300)
    finally:
        process.close()
    return subprocess.CompletedProcess(arguments, process.returncode, *outputs)


def cli_json(*arguments, **options):
    result = cli(*arguments, '--json', **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout, parse_constant=_refuse)


def _refuse(constant):
    raise AssertionError(f'{constant} is not JSON')


def _main(arguments, environment, folder, outputs):
    from pooling_swarm.__main__ import main

    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(output.fileno(), descriptor)
        output.close()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv[1:] = arguments
    main()
