"""Reads the parameters of a node of the swarm, and keeps up with them."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.client import Client
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from rclpy.task import Future

from pooling_swarm.ros.graph import TopicEndpointInfo, node_name

_SECONDS_TO_ANSWER = 2.0


class ParameterReader:
    """Asks one node again and again. A killed node lingers in the graph, so one that does not
    answer gives way to another."""

    def __init__(
        self, node: Node, keys: Sequence[str], candidates: Callable[[], list[TopicEndpointInfo]]
    ) -> None:
        #: The full name of the node that is asked.
        self.source = ''
        self._node, self._keys, self._candidates = node, keys, candidates
        self._client: Client | None = None
        self._tried: set[str] = set()
        # It is polled, as an error in a future's own callback crashes the events executor.
        self._reply: Future | None = None
        self._began, self._asked, self._answered = -math.inf, False, False

    def poll(self, now: float) -> dict[str, Any] | None:
        """The values, if they have come since the last call. Call it several times a second."""
        if self._reply is not None and self._reply.done():
            values, self._reply = self._reply.result().values, None
            if len(values) == len(self._keys):
                self._answered = True
                return dict(zip(self._keys, map(parameter_value_to_python, values), strict=True))
        if now - self._began > _SECONDS_TO_ANSWER and (self._answered or self._choose()):
            self._began, self._asked, self._answered, self._reply = now, False, False, None
        if self._client and not self._asked and self._client.service_is_ready():
            self._asked = True
            self._reply = self._client.call_async(GetParameters.Request(names=list(self._keys)))
        return None

    def move_on(self) -> None:
        """Ask another node next, though this one has answered."""
        self._answered = False

    def _choose(self) -> bool:
        if not (names := set(filter(None, map(node_name, self._candidates())))):
            return False
        if names <= self._tried:
            self._tried -= names
        self.source = random.choice(sorted(names - self._tried))
        self._tried.add(self.source)
        if self._client:
            self._node.destroy_client(self._client)
        self._client = self._node.create_client(GetParameters, f'{self.source}/get_parameters')
        return True
