"""How any node of ours says what is amiss: once in the log, and in /diagnostics while it lasts."""

import time
from collections.abc import Callable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.publisher import Publisher

from pooling_swarm.ros.timers import steady_clock

Health = tuple[list[str], Mapping[str, object]]

_PERIOD = 1.0
# A problem may come and go with every message of a sensor, and must not flood the log.
_SECONDS_TO_STAND = 2.0


class Problems:
    def __init__(self, node: Node) -> None:
        #: What else /diagnostics shows: concerns that are not for the log, and figures.
        self.health: Callable[[], Health] = lambda: ([], {})
        #: Called once a second, before the report.
        self.checks: list[Callable[[], None]] = []
        self._node = node
        #: When each problem that stands was last reported.
        self._reported: dict[str, float] = {}
        self._publisher: Publisher | None = None
        node.create_timer(_PERIOD, self._on_timer, clock=steady_clock())

    @property
    def current(self) -> list[str]:
        return list(self._reported)

    def report(self, *texts: str) -> None:
        """Each stands for a while, so call this for as long as it holds. It is logged once."""
        for text in texts:
            if text not in self._reported:
                self._node.get_logger().warning(text)
            self._reported[text] = time.monotonic()

    def advertise(self) -> Publisher:
        """Otherwise this waits for a problem or a reader, as each topic slows a crowd's start."""
        if self._publisher is None:
            self._publisher = self._node.create_publisher(DiagnosticArray, '/diagnostics', 1)
        return self._publisher

    def _on_timer(self) -> None:
        lapsed = time.monotonic() - _SECONDS_TO_STAND
        for check in self.checks:
            check()
        for text in [text for text, reported in self._reported.items() if reported < lapsed]:
            del self._reported[text]
            self._node.get_logger().info(f'no longer so: {text}')
        wanted = self._publisher or self._reported or self._node.count_subscribers('/diagnostics')
        if wanted and self.advertise().get_subscription_count():
            self.advertise().publish(self._diagnose())

    def _diagnose(self) -> DiagnosticArray:
        node = self._node
        concerns, figures = self.health()
        concerns = list(dict.fromkeys(self.current + concerns))
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if concerns else DiagnosticStatus.OK,
            name=f'pooling_swarm: {node.get_fully_qualified_name()}',
            hardware_id=node.get_namespace(),
            message='; '.join(concerns) or 'OK',
            values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        return array
