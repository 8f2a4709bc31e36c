"""The life of a process of nodes, from start to a quiet end."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from pooling_swarm.errors import InputError
from pooling_swarm.ros import require_ros
from pooling_swarm.ros.launch.lease import Profile
from pooling_swarm.scenario.files import log_warning

if TYPE_CHECKING:
    from rclpy.executors import Executor
    from rclpy.node import Node

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MOST_DESTROYED_ONE_BY_ONE = 20
# Farewells go apart so that one burst of noise cannot take them all, and the last needs time to
# leave before DDS closes.
_SECONDS_AFTER_A_FAREWELL = 0.1


def spin(
    make_nodes: Callable[[], Iterable['Node']],
    ros_args: Sequence[str] = (),
    *,
    until: Callable[[], bool] = lambda: False,
) -> None:
    """Run nodes until a signal arrives or `until` holds, which is checked ten times a second."""
    signals: list[int] = []
    for each in _STOP_SIGNALS:
        if each == signal.SIGTERM or signal.getsignal(each) != signal.SIG_IGN:  # As under nohup.
            signal.signal(each, lambda number, _: signals.append(number))
    require_ros()
    profile = Profile(os.environ)
    os.environ.update(profile.variables)
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(args=['node', *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        hint = '; quote every name in a list, as in ["yes", "maybe"]' * ('same type' in str(error))
        raise InputError(f'ROS refused its arguments: {error}{hint}') from None
    executor = new_executor()
    nodes = []
    try:
        for node in make_nodes():
            nodes.append(node)
            executor.add_node(node)
            if signals:
                break
        _warn_of(profile, nodes)
        fallible = [node for node in nodes if getattr(node, 'may_fail', False)]
        while not (signals or until()):
            # EventsExecutor.spin() never returns.
            executor.spin_once(timeout_sec=0.1)
            for node in fallible:
                if failure := node.failure:
                    _withdraw(nodes)
                    raise failure
        _sign_off(nodes)
        if len(nodes) > _MOST_DESTROYED_ONE_BY_ONE:
            _exit_at_once()
    finally:
        executor.shutdown()
        for node in reversed(nodes):  # A node's last act may use one that was made before it.
            node.destroy_node()
        rclpy.shutdown()


def _warn_of(profile: Profile, nodes: Sequence['Node']) -> None:
    from rclpy.utilities import get_rmw_implementation_identifier

    if 'fastrtps' not in get_rmw_implementation_identifier():
        return
    warnings = {profile.lease_warning()}
    for node in nodes:
        if hasattr(node, 'peer'):
            others = node.mode.other_machines(scenario := node.peer.scenario)
            warnings.add(profile.buffer_warning(others, scenario.live.round_rate))
    for warning in sorted(warnings - {''}):
        log_warning(warning)


def _withdraw(nodes: Sequence['Node']) -> None:
    """Leave no decision with subscribers, who may take it for that of a real robot."""
    for node in nodes:
        if hasattr(node, 'decision_topic'):
            node.decision_topic.withdraw()


def _sign_off(nodes: Sequence['Node']) -> None:
    """All together, so that a crowd takes no longer than one."""
    for _ in zip_longest(*(node.sign_off() for node in nodes if hasattr(node, 'sign_off'))):
        time.sleep(_SECONDS_AFTER_A_FAREWELL)


def _exit_at_once() -> None:
    """Leave through C's exit, where DDS says one goodbye for the process and frees its shared
    memory. Destroying 100 nodes in turn takes seconds, as each topic is matched against all."""
    sys.stdout.flush()
    ctypes.PyDLL(None).exit(0)


def new_executor() -> 'Executor':
    """The events executor, whose cost does not grow with idle nodes, where rclpy has it."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor

        return SingleThreadedExecutor()
    return EventsExecutor()
