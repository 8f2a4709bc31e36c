"""Whether news of the box reaches the masks of the robots that never saw it. No ROS here."""

from collections.abc import Sequence

from pooling_swarm.results.wording import listing
from pooling_swarm.worlds.arena.doorways import BLOCKED, CLEAR


class Story:
    """Every `now` is in seconds from the start."""

    def __init__(self, place: str, robots: Sequence[str]) -> None:
        self._place = place
        #: All that has happened, a line each.
        self.lines: list[str] = []
        self._blind = [name.lstrip('/') for name in robots]
        self._inside, self._gone = False, False
        self._seen: dict[str, str] = {}
        self._masks: dict[str, bool] = {}
        self._closed: set[str] = set()
        self._opened: set[str] = set()

    def on_box(self, inside: bool, now: float) -> None:
        if inside != self._inside:
            self._inside, self._gone = inside, not inside
            self._tell(now, f'A box is moved {"into" if inside else "out of"} {self._place}.')

    def on_observation(self, robot: str, place: str, state: str, now: float) -> None:
        robot = robot.lstrip('/')
        if place == self._place:
            self._blind = [name for name in self._blind if name != robot]
            if state != self._seen.get(robot, CLEAR):
                self._tell(now, f"{robot}'s lidar reads {place} as {state}.")
            self._seen[robot] = state

    def on_mask(self, robot: str, closed: bool, now: float) -> None:
        robot = robot.lstrip('/')
        before, self._masks[robot] = self._masks.get(robot, False), closed
        if closed == before or robot not in self._blind:
            return
        if closed and self._inside:
            self._closed.add(robot)
        if not closed and self._gone and robot in self._closed:
            self._opened.add(robot)
        else:
            self._opened.discard(robot)
        does = 'closes' if closed else 'opens'
        self._tell(now, f'{robot}, which has never seen {self._place}, {does} it in keepout_mask.')

    @property
    def missing(self) -> str:
        """What has yet to happen, or nothing."""
        if not self._blind:
            return f'every robot has seen {self._place} for itself'
        if not (self._inside or self._gone):
            return f'the box was never moved into {self._place}'
        if late := [name for name in self._blind if name not in self._closed]:
            return f'{listing(late)} did not close {self._place} while it was {BLOCKED}'
        if not self._gone:
            return f'the box was never moved out of {self._place}'
        if late := [name for name in self._blind if name not in self._opened]:
            return f'{listing(late)} did not open {self._place} once it was {CLEAR}'
        return ''

    def _tell(self, now: float, text: str) -> None:
        self.lines.append(f'{now:4.0f} s  {text}')
