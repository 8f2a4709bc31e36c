"""Every node's watch over its clock and its topics."""

import itertools
from collections.abc import Callable, Iterator
from weakref import WeakSet

from rclpy.node import Node

from pooling_swarm.ros.nodes.clocks import ClockWatch
from pooling_swarm.ros.nodes.mismatches import mismatches
from pooling_swarm.ros.nodes.problems import Problems

# A crowd in one process takes turns, so that its rounds are no slower.
_MOST_LOOKS_A_SECOND = 10
_MOST_NAMED = 10

_IN_THIS_PROCESS: 'WeakSet[Watchdog]' = WeakSet()


class Watchdog:
    def __init__(self, node: Node, problems: Problems, seconds_of_stillness: float) -> None:
        #: For topics that take several types: what to say instead of a type, or '' for nothing.
        self.type_faults: dict[str, Callable[[str], str | None]] = {}
        self._node, self._problems = node, problems
        self._clock = ClockWatch(node, seconds_of_stillness)
        self._faults: list[str] = []
        self._turns = itertools.count(len(_IN_THIS_PROCESS))
        _IN_THIS_PROCESS.add(self)
        problems.checks.append(self._check)

    def _check(self) -> None:
        if not next(self._turns) % (1 + len(_IN_THIS_PROCESS) // _MOST_LOOKS_A_SECOND):
            self._faults = [*self._clock.faults(), *self._mismatches()]
        self._problems.report(*self._faults)

    def _mismatches(self) -> Iterator[str]:
        for topic, peer, text in itertools.islice(mismatches(self._node), _MOST_NAMED):
            explain = self.type_faults.get(topic)
            fault = explain(peer.topic_type) if explain else None
            if fault is None:
                yield text
            elif fault:
                yield f'{topic} is published as {fault}'
