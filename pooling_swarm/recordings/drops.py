"""The recorded messages that a robot would drop."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pooling_swarm.errors import InputError


class Drops:
    def __init__(self) -> None:
        #: For each robot, how many by reason.
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, robot: str, reason: str, example: str) -> None:
        self.counts[robot][reason] += 1
        self._examples.setdefault((robot, reason), example)

    def warnings(self, robots: Sequence[str]) -> list[str]:
        return [
            f'{robot} drops {count} for {reason}, such as: {self._examples[robot, reason]}'
            for robot in robots
            for reason, count in self.counts[robot].most_common()
        ]

    def nothing_taken(self, recording: str, robots: Sequence[str]) -> InputError:
        why = next(iter(self.warnings(robots)), 'nothing was ever detected')
        return InputError(f'{recording} has no reading that a robot would take: {why}')
