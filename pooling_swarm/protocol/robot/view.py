"""Which places a robot's readings are about, by its pose."""

import math
from collections.abc import Callable, Sequence

from pooling_swarm.places.atlas import atlas_of, in_view
from pooling_swarm.places.shapes import Point
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.robot.labels import Detection
from pooling_swarm.scenario import Scenario

#: Takes the name of a frame and points in it to the map's frame, or raises RejectedError.
Transform = Callable[[str, Sequence[Sequence[float]]], list[Point]]


class View:
    def __init__(self, scenario: Scenario) -> None:
        #: That of the places. A node gives it that of Nav2's map.
        self.frame = scenario.subjects.map_frame
        self.transform: Transform = self._refuse
        #: In metres, in a frame that the whole swarm shares.
        self.position: Point | None = None
        self._heading = self._posed = 0.0
        self.retune(scenario)

    def retune(self, scenario: Scenario) -> None:
        self._keys, self.atlas = scenario.subjects, atlas_of(scenario)
        self._seen: list[str] | None = None

    def move(self, at: Point, heading: float, now: float) -> None:
        if (at, heading) != (self.position, self._heading):
            self.position, self._heading, self._seen = at, heading, None
        self._posed = now

    def age_of_pose(self, now: float) -> float:
        """0 until there is one."""
        return now - self._posed if self.position else 0.0

    def to_map(self, frame: str, points: Sequence[Sequence[float]]) -> list[Point]:
        if frame.lstrip('/') in ('', self.frame.lstrip('/')):
            return [(point[0], point[1]) for point in points]
        return self.transform(frame, points)

    def nearest(self, now: float) -> str:
        """The subject of a reading that names none: the question itself, if there are no places."""
        if not self._keys.placed:
            return ''
        if seen := self._in_view(now):
            return seen[0]
        raise RejectedError('no place in view')

    def sort(
        self, things: Sequence[Detection], points: Sequence[Point], now: float
    ) -> dict[str, list[Detection]]:
        """What each place holds. Only the pose can tell that a place holds nothing."""
        found: dict[str, list[Detection]] = {}
        for thing, point in zip(things, points, strict=True):
            if not math.hypot(*point) < 1e9:  # A depth camera gives NaN for what it cannot range.
                raise RejectedError('invalid position', f'a detection at {point} must be finite')
            for name in self.atlas.holding(point):
                found.setdefault(name, []).append(thing)
        if found and not self._has_pose(now):
            return found
        if not (found := {name: [] for name in self._in_view(now)} | found):
            raise RejectedError('no place in view')
        return found

    def _has_pose(self, now: float) -> bool:
        return bool(self.position) and now - self._posed <= (self._keys.pose_timeout or math.inf)

    def _in_view(self, now: float) -> list[str]:
        if not self.position:
            raise RejectedError('no pose', 'none has come, so no place is known to be in view')
        if not self._has_pose(now):
            stale = f'the last is {now - self._posed:.0f} s old, and so stale'
            raise RejectedError(
                'no pose', f'{stale}; if it comes only on moving, set pose_timeout: 0'
            )
        if self._seen is None:
            sight = self._keys.view_range, self._keys.view_angle
            self._seen = in_view(self.atlas, self.position, self._heading, *sight)
        return self._seen

    def _refuse(self, frame: str, points: Sequence[Sequence[float]]) -> list[Point]:
        raise RejectedError(
            'another frame',
            f'a message is in {frame[:64]!r} and the places in {self.frame!r}; '
            'without tf2, publish it in that frame or set map_frame',
        )
