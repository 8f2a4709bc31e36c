"""A running Gazebo, which ends when we do, however that happens."""

import json
import os
import queue
import re
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pooling_swarm.errors import RunError
from pooling_swarm.processes.children import Children, read_lines
from pooling_swarm.results.wording import listing
from pooling_swarm.ros.gazebo.installation import RELAY, find
from pooling_swarm.ros.gazebo.sdf import BOX, world_text
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.values import user_path
from pooling_swarm.worlds.gazebo import Body, Server

# Gazebo ignores signals while it starts, and may sit under a wrapper. So a shell in its process
# group waits for our end of its standard input to close, and then kills the whole group.
_GUARDED = ['sh', '-c', 'exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null', 'sh']
# A paused world loops at this pace too, so with no limit it would take a whole core.
_FASTEST = 100.0
_SECONDS_BEFORE_REPEAT = 1.0
_LINES_OF_LOG = 8
_RESOURCES = 'GZ_SIM_RESOURCE_PATH'
_COLOUR = re.compile(r'\x1b\[[\d;]*m')


def has_window(scenario: Scenario) -> bool:
    display = bool(os.environ.get('DISPLAY') or os.environ.get('WAYLAND_DISPLAY'))
    return (
        display
        if scenario.section(Server).headless is None
        else not scenario.section(Server).headless
    )


def pace(scenario: Scenario) -> float | None:
    """The real-time factor to run free at, or None to step as soon as the robots have answered."""
    return scenario.section(Server).real_time_factor or (
        1.0 if has_window(scenario) or not scenario.section(Body).walk else None
    )


class Poses(NamedTuple):
    nanoseconds: int
    #: Each robot's x, y and heading.
    poses: list[list[float]]
    #: In a user's world, by robot: the nanoseconds of its lidar's last scan, then the ranges.
    scans: list[list[float]]
    #: The robots that have touched something since the last frame.
    touching: list[int]


class Snapshot(NamedTuple):
    """What one robot's camera saw."""

    nanoseconds: int
    robot: int
    width: int
    #: RGB bytes, in hexadecimal.
    pixels: str


class Paused(NamedTuple):
    nanoseconds: int


class Awaited(NamedTuple):
    """Gazebo is alive, and these robots have not reported since the last frame."""

    robots: list[int]


Event = Poses | Snapshot | Paused | Awaited
_EVENTS: dict[str, type[Event]] = {
    'frame': Poses,
    'image': Snapshot,
    'paused': Paused,
    'awaited': Awaited,
}


def _event(line: str | bytes) -> Event:
    kind, *fields = json.loads(line)
    return _EVENTS[kind](*fields)


class Gazebo:
    def __init__(
        self, children: Children, lines: queue.Queue[Event], orders: IO[bytes], patience: float
    ) -> None:
        self._children, self._lines, self._orders = children, lines, orders
        self._patience = patience
        self._lock = threading.Lock()
        self._goal: int | None = None

    def drive(self, robot: int, speed: float, turn_rate: float) -> None:
        self._order('drive', robot, speed, turn_rate)

    def place(self, robot: int, x: float, y: float) -> None:
        self._order('place', f'robot_{robot}', x, y)

    def place_box(self, x: float, y: float) -> None:
        self._order('place', BOX, x, y)

    def run_to(self, nanoseconds: int) -> None:
        self._goal = nanoseconds
        self._order('run_to', nanoseconds)

    def events(self, stop: threading.Event) -> Iterator[Poses | Snapshot]:
        """The relay's frames and images, until `stop` is set or Gazebo fails."""
        heard = repeated = alive = time.monotonic()
        awaited: list[int] = []
        while not stop.is_set():
            self._children.check()
            now = time.monotonic()
            if now - heard > self._patience:
                cause = "Gazebo's clock is silent"
                if awaited and now - alive < self._patience / 2:
                    names = listing([f'robot_{robot}' for robot in awaited], 5)
                    cause = f'its world lacks {names}, from which no pose comes'
                raise RunError(f'{cause} (connect_timeout: {self._patience:g} s)')
            try:
                event = self._lines.get(timeout=0.1)
            except queue.Empty:
                continue
            if isinstance(event, Awaited):
                awaited, alive = event.robots, now
            elif not isinstance(event, Paused):
                yield event
                if isinstance(event, Poses):  # The other robots' cameras go on without one.
                    heard = repeated = time.monotonic()
            elif self._goal is None:  # By its user, who may take as long as they like.
                heard = now
            elif now - repeated > _SECONDS_BEFORE_REPEAT:
                # A request or a pose was lost, as happens while the two sides find each other.
                repeated = now
                self.run_to(max(self._goal, event.nanoseconds + 1))

    def _order(self, *order: object) -> None:
        with self._lock, suppress(BrokenPipeError, ValueError):  # `events` tells why it closed.
            self._orders.write(json.dumps(order).encode() + b'\n')
            self._orders.flush()


@contextmanager
def gazebo(scenario: Scenario) -> Iterator[Gazebo]:
    gz, python = find()
    window, factor = has_window(scenario), pace(scenario)
    # A partition of its own keeps this Gazebo from every other, and the address keeps it local.
    private = {'GZ_PARTITION': f'pooling_swarm_{secrets.token_hex(8)}', 'GZ_IP': '127.0.0.1'}
    if file := scenario.section(Server).world_file:  # What it includes may lie beside it.
        folders = [str(user_path(file).absolute().parent), os.environ.get(_RESOURCES)]
        private[_RESOURCES] = os.pathsep.join(filter(None, folders))
    with (
        tempfile.TemporaryFile() as log,
        tempfile.TemporaryDirectory() as folder,
        Children(seconds_of_grace=0) as children,
    ):
        world = Path(folder) / 'arena.sdf'
        text = world_text(scenario, window=window, real_time_factor=factor or _FASTEST)
        world.write_text(text, encoding='utf-8')
        sim = [*_GUARDED, gz.path, 'sim', '--force-version', gz.version]
        options = ['-s', *(['-r'] if factor else []), *([] if window else ['--headless-rendering'])]
        # Started from the root folder, conda-forge's Gazebo cannot find its own plugins.
        start = partial(children.start, stdout=log, stderr=log, cwd=folder)
        start('gz sim', [*sim, *options, str(world)], gz.environment | private)
        if window:
            start('gz sim -g', [*sim, '-g'], gz.environment | private, may_end=True)
        relay, count = [python.path, RELAY], str(scenario.robots)
        environment = python.environment | private
        with read_lines(_event) as (writer, lines):
            children.start(
                'listener', [*relay, 'listen', count], environment, stdout=writer, stderr=log
            )
        commander = start('commander', [*relay, 'command', count], environment)
        assert commander.stdin
        try:
            yield Gazebo(children, lines, commander.stdin, scenario.live.connect_timeout)
        except RunError as error:
            log.seek(0)
            said = log.read().decode(errors='replace').splitlines()[-_LINES_OF_LOG:]
            raise RunError(_COLOUR.sub('', '\n'.join([f'Gazebo failed: {error}', *said]))) from None
