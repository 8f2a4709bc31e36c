"""Which topics of a bag are detectors' or poses, and what they say."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rosbags.interfaces import Connection
from rosbags.serde import SerdeError

from pooling_swarm.errors import InputError
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.recordings.bag import Bag
from pooling_swarm.recordings.decoding import Call, Decoder, PoseDecoder
from pooling_swarm.results.wording import listing

TOPICS = ('*/evidence', '*/likelihood', '*/measurement', '*/observation')
POSES = '*/pose'

#: The robot of a topic that has no namespace.
NAMELESS = '/'

#: Nanoseconds on the recorder's clock, the robot, the subject, and what the robot was told.
Reading = tuple[int, str, str, Call]


class Topics:
    def __init__(
        self, patterns: Sequence[str], poses: str | None, warn: Callable[[str], object]
    ) -> None:
        """`poses` is the pattern of their topics, where there are places."""
        #: Why each topic that matches, and is not read, is not.
        self.unusable: set[str] = set()
        #: The bags that have topics with no namespace. Each is read as a robot of that name.
        self.nameless: set[str] = set()
        self._patterns, self._warn = {each: _compiled(each, 'topics') for each in patterns}, warn
        self._poses = None if poses is None else _compiled(poses, 'poses')
        self._others: set[str] = set()
        self._taken: dict[tuple[str, str], tuple[str, Decoder | PoseDecoder]] = {}

    @property
    def robots(self) -> set[str]:
        """Also those whose topics are silent. A pose alone makes no robot."""
        named = {robot for robot, each in self._taken.values() if isinstance(each, Decoder)}
        return named - {NAMELESS}

    def read(self, bag: Path) -> Iterator[Reading]:
        for topic, time, data in Bag(bag, self._warn).records(self._take):
            robot, decoder = self._taken[topic.topic, topic.msgtype]
            if robot == NAMELESS:
                self.nameless.add(robot := str(bag))
            try:
                subject, call = decoder.decode(data)
            except (SerdeError, AttributeError, LookupError, TypeError) as error:
                raise InputError(
                    f'{bag} is damaged, or has another version of {topic.msgtype}: '
                    f'{topic.topic} cannot be read at {time / 1e9:.3f} s ({error})'
                ) from None
            yield time, robot, subject, call

    def why_nothing(self) -> str:
        clues = sorted(self.unusable)[:3]
        if self._others:
            clues.append(
                f'it has {listing(sorted(self._others))}; '
                "name your detectors' topics as in --topics '*/detections'"
            )
        return '; '.join([f'no readings on {", ".join(self._patterns)}', *clues])

    def _take(self, topic: Connection) -> bool:
        name, kind = topic.topic, topic.msgtype
        absolute = '/' + name.removeprefix('/')
        matches = (each.fullmatch(absolute) for each in self._patterns.values())
        pose = self._poses.fullmatch(absolute) if self._poses else None
        if not (found := pose or next(filter(None, matches), None)):
            self._others.add(name)
            return False
        if (name, kind) in self._taken:
            return True
        robot = found[1] or NAMELESS
        decoder = PoseDecoder(topic) if pose else Decoder(topic, has_places=bool(self._poses))
        if not decoder.usable:
            self.unusable.add(f'{name} is a {kind}, which a robot does not take there')
            return False
        if not is_robot_name(robot):
            self.unusable.add(f'{name} is left out, since {robot!r} is not a ROS namespace')
            return False
        self._taken[name, kind] = robot, decoder
        return True


def _compiled(pattern: str, flag: str) -> re.Pattern[str]:
    """Its group is the robot's name: the topic as far as the star reaches."""
    before, star, after = pattern.strip().partition('*')
    if not star or '*' in after or not after.startswith('/'):
        raise InputError(
            f'--{flag}: {pattern!r} is not allowed; each must have one * for the robot, '
            "as in '*/camera/detections' or '/red/*/evidence'"
        )
    return re.compile(f'({re.escape(before)}.*){re.escape(after)}')
