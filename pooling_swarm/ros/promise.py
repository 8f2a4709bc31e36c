"""Whether a swarm's robots promise as much as a scenario states."""

import time
from functools import partial
from operator import gt, lt

from rclpy.node import Node

from pooling_swarm.ros.parameter_reader import ParameterReader
from pooling_swarm.scenario import Scenario

_PROMISES_MORE = {'risk': lt, 'faulty': gt, 'detector_error': gt, 'false_alarm': gt, 'recall': lt}
_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_CONFIRM = 0.1, 10.0


class PromiseCheck:
    """Reads the parameters of a robot that takes queries, as each does under `tally`."""

    def __init__(self, node: Node, scenario: Scenario) -> None:
        self.stated = {key: scenario[key] for key in _PROMISES_MORE if key in scenario.stated}
        #: The robot's values that promise less than the `stated` ones. None until it has replied.
        self.weaker: dict[str, object] | None = None if self.stated else {}
        self._node, self._queries = node, f'{scenario.live.swarm}/queries'
        robots = partial(node.get_subscriptions_info_by_topic, self._queries)
        self._reader = ParameterReader(node, list(self.stated), robots)
        self._waited = 0.0
        node.create_timer(_SECONDS_BETWEEN_LOOKS, self._look)

    @property
    def pending(self) -> bool:
        awaited = self.weaker is None and self._waited < _SECONDS_TO_CONFIRM
        return awaited and self._node.count_subscribers(self._queries) > 0

    def _look(self) -> None:
        if not self.pending:
            return
        self._waited += _SECONDS_BETWEEN_LOOKS
        if (values := self._reader.poll(time.monotonic())) is None:
            return
        if None in values.values():  # It has asked a stray node.
            self._reader.move_on()
        else:
            self.weaker = {
                key: value
                for key, value in values.items()
                if _PROMISES_MORE[key](self.stated[key], value)
            }
