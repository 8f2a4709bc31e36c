"""Which place each recorded reading is about, by the `View` that its robot would have had."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.robot.intake import read_position
from pooling_swarm.protocol.robot.view import View
from pooling_swarm.protocol.wire.messages import Pose
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.recordings.drops import Drops
from pooling_swarm.recordings.keys import OF_PLACES
from pooling_swarm.recordings.topics import POSES, Reading
from pooling_swarm.scenario import Scenario


class Placing:
    def __init__(self, scenario: Scenario, poses: str) -> None:
        #: The pattern of the topics that hold poses.
        self.poses = poses
        self.atlas = atlas_of(scenario)
        self._views: dict[str, View] = defaultdict(lambda: View(scenario))
        #: For each robot that has had a pose, about one a second: the time, x and y.
        self.tracks: dict[str, list[tuple[float, float, float]]] = {}
        self._needed = False

    @property
    def keys_used(self) -> set[str]:
        """None, if every reading named its own subject."""
        if not self._needed:
            return set()
        return OF_PLACES if self.tracks else {'places', 'place_size', 'map_frame'}

    def route(self, messages: Iterable[Reading], start: int, drops: Drops) -> Iterator[Reading]:
        """They must be in order of time. A frame of 3D detections may be about several places."""
        for time, robot, subject, call in messages:
            now = (time - start) / 1e9
            try:
                if call[0] == 'on_pose':
                    self._move(robot, call, now)
                elif subject or call[0] == 'on_measurement':
                    yield time, robot, subject, call
                else:
                    for place, about in self._by_place(robot, call, now).items():
                        yield time, robot, place, about
            except RejectedError as rejection:
                drops.add(robot, rejection.reason, self._example(robot, rejection, now))

    def _move(self, robot: str, call: Call, now: float) -> None:
        view, (frame, x, y, heading) = self._views[robot], call[1]
        track = self.tracks.setdefault(robot, [])
        [at] = view.to_map(frame, [(x, y)])
        view.move(read_position(Pose(robot, *at, heading)), heading, now)
        if not track or now - track[-1][0] >= 1:
            track.append((now, *at))

    def _by_place(self, robot: str, call: Call, now: float) -> dict[str, Call]:
        view, self._needed = self._views[robot], True
        if call[0] != 'on_located':
            return {view.nearest(now): call}
        things, points, frame = call[1]
        held = view.sort(things, view.to_map(frame, points), now)
        return {place: ('on_things', each) for place, each in held.items()}

    def _example(self, robot: str, rejection: RejectedError, now: float) -> str:
        if rejection.reason == 'no pose' and robot not in self.tracks:
            return f'none had come on {self.poses} by {now:.1f} s; --poses names other topics'
        if rejection.reason == 'no place in view':
            return f'at {now:.1f} s none was within view_range and view_angle'
        return rejection.detail


def placing_for(stated: Mapping[str, object], poses: str | None) -> Placing | None:
    """None unless there are places."""
    keys = {name: stated[name] for name in OF_PLACES if stated.get(name) is not None}
    scenario = Scenario(**keys, simulated_sensors=False) if keys else None
    pattern = POSES if poses is None else poses
    return Placing(scenario, pattern) if scenario and scenario.subjects.placed else None
