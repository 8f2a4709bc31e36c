"""Names a simulated clock that is missing, stuck, doubled or forever jumping back."""

import time
from collections import deque
from collections.abc import Iterator

from rclpy.clock import JumpHandle, JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node

# One jump back is a simulation that was restarted.
_MANY_JUMPS, _SECONDS_OF_JUMPS = 3, 60.0


class ClockWatch:
    def __init__(self, node: Node, patience: float) -> None:
        """`patience` is the seconds for which the clock may stand still."""
        self._node, self._patience = node, patience
        self._topic = node.resolve_topic_name('/clock')
        self._reading, self._moved = 0, time.monotonic()
        self._jumps: deque[float] = deque(maxlen=_MANY_JUMPS)
        self._listener: JumpHandle | None = None

    def faults(self) -> Iterator[str]:
        clock, topic, now = self._node.get_clock(), self._topic, time.monotonic()
        if not clock.ros_time_is_active:
            self._moved = now
            return
        if self._listener is None:
            back = JumpThreshold(
                min_forward=None, min_backward=Duration(nanoseconds=-1), on_clock_change=False
            )
            self._listener = clock.create_jump_callback(
                back, post_callback=lambda _: self._jumps.append(time.monotonic())
            )
        if (reading := clock.now().nanoseconds) != self._reading:
            self._reading, self._moved = reading, now
        publishers = self._node.count_publishers(topic)
        if now - self._moved >= self._patience:
            state = f'stands still at {reading / 1e9:.3f} s' if publishers else 'nobody publishes'
            yield f'use_sim_time is set, so this node is waiting for {topic}, which {state}'
        if publishers > 1:
            yield f'{topic} has {publishers} publishers, and should have one'
        if len(self._jumps) == _MANY_JUMPS and now - self._jumps[0] < _SECONDS_OF_JUMPS:
            yield f'{topic} keeps jumping back, so timeouts cannot be trusted'
