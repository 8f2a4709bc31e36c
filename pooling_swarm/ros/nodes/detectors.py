"""A subscription that hears any detector, whatever its type and QoS, and each message once."""

import importlib
import inspect
import re
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.subscription import Subscription

from pooling_swarm.ros.graph import type_name
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.ros.topics import LATCHED

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import SubscriptionEventCallbacks

M = TypeVar('M')

_DEPTH = 100
_MOST_REMEMBERED = 2048
_SECONDS_BETWEEN_LOOKS = 0.25
# A killed publisher lingers in the graph, so one type that is silent gives way to another.
_SECONDS_OF_SILENCE = 3.0
_MOST_TRIES = 3
_LIST_OF_MESSAGES = re.compile(r'sequence<(\w+)/(\w+)')

RELIABLE = QoSProfile(depth=_DEPTH)
_BEST_EFFORT = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)


class Follower:
    """Subscribes with the type that is published. Fast DDS allows a process one type for a topic,
    so it reads one at a time."""

    def __init__(
        self,
        node: ScenarioNode,
        usual: type,
        name: str,
        callback_for: Callable[[str], Callable[[Any], None] | None],
        advice: str,
        *,
        state: bool = False,
    ) -> None:
        """`callback_for` takes the name of a type. If it has none, the user gets `advice`. Each
        message of a `state` replaces the last."""
        self._subscribe = subscribe_to_state if state else subscribe
        self._node, self._name, self._callback_for, self._advice = node, name, callback_for, advice
        self._usual = self._type = type_name(usual)
        self._refused: dict[str, str] = {}
        self._tries = 0
        self._open()
        self._topic = self._subscriptions[0].topic_name
        node.watchdog.type_faults[self._topic] = self._fault_of
        node.create_timer(_SECONDS_BETWEEN_LOOKS, self._look, clock=steady_clock())

    def _open(self) -> None:
        callback = self._callback_for(self._type)
        assert callback

        def on_message(message: object) -> None:
            self._heard = time.monotonic()
            callback(message)

        self._heard = time.monotonic()
        kind = _imported(self._type)
        self._subscriptions = self._subscribe(self._node, kind, self._name, on_message)

    def _look(self) -> None:
        if not self._subscriptions:
            try:
                self._open()
                self._node.get_logger().info(f'reading {self._topic} as {self._type}')
            except RuntimeError:
                self._tries += 1
                if self._tries >= _MOST_TRIES:
                    self._refused[self._type] = 'but this process has another type on that topic'
                    self._type = self._usual
            return
        self._tries, offered = 0, self._offered()
        silent = time.monotonic() - self._heard > _SECONDS_OF_SILENCE
        others = [kind for kind in offered if kind != self._type]
        if others and (silent or self._type not in offered):
            self._type = next((kind for kind in others if kind > self._type), others[0])
            # The executor lets go of these only after this callback, so the next look opens.
            while self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop())

    def _offered(self) -> list[str]:
        kinds = {peer.topic_type for peer in self._node.get_publishers_info_by_topic(self._topic)}
        self._refused = {kind: why for kind, why in self._refused.items() if kind in kinds}
        return sorted(kind for kind in kinds if not self._why_not(kind))

    def _why_not(self, kind: str) -> str:
        if kind not in self._refused:
            try:
                _imported(kind)
                if not self._callback_for(kind):
                    self._refused[kind] = f'which cannot be used; {self._advice}'
            except (ImportError, AttributeError):
                self._refused[kind] = 'which is not installed where this node runs'
        return self._refused.get(kind, '')

    def _fault_of(self, kind: str) -> str | None:
        if kind == self._type:
            return None
        if why := self._why_not(kind):
            return f'{kind}, {why}'
        offered = self._offered()
        return f'{" and ".join(offered)}, but only one is read at a time' if offered[1:] else ''


def _imported(kind: str) -> type:
    package, _, name = kind.split('/')
    found: type = getattr(importlib.import_module(f'{package}.msg'), name)
    return found


def fields_of(kind: str) -> dict[str, str]:
    fields = _imported(kind).get_fields_and_field_types()  # type: ignore[attr-defined]
    lists = {name: _LIST_OF_MESSAGES.match(each) for name, each in fields.items()}
    return {name: '/msg/'.join(each.groups()) if each else '' for name, each in lists.items()}


def subscribe_to_state(
    node: Node, kind: type[M], name: str, callback: Callable[[M], None]
) -> list[Subscription]:
    """Also hears what was latched before this node began, as AMCL's pose is while a robot stands
    still. A message may come twice."""
    return _with_each(node, kind, name, callback, LATCHED, qos_profile_sensor_data)


def subscribe(
    node: Node, kind: type[M], name: str, callback: Callable[[M], None]
) -> list[Subscription]:
    """A reliable subscription never hears a best-effort publisher, and a best-effort one loses
    messages that a reliable publisher would have sent again. So keep both, and drop the twins."""
    if not hasattr(Subscription, 'CallbackType'):  # Humble, where twins cannot be told apart.
        return [node.create_subscription(kind, name, callback, _BEST_EFFORT)]
    seen_once: OrderedDict[tuple[int, int], None] = OrderedDict()

    def on_either(*taken: Any) -> None:
        # Early versions of the events executor pass the pair as one argument.
        message, info = taken if len(taken) == 2 else taken[0]
        identity = info['source_timestamp'], info['publication_sequence_number']
        if identity in seen_once:
            del seen_once[identity]
            return
        seen_once[identity] = None
        if len(seen_once) > _MOST_REMEMBERED:
            seen_once.popitem(last=False)
        callback(message)

    # rclpy tells from the signature that the message's info is wanted.
    on_either.__signature__ = inspect.signature(lambda message, info: None)  # type: ignore[attr-defined]
    return _with_each(node, kind, name, on_either, RELIABLE, _BEST_EFFORT)


def _with_each(
    node: Node, kind: type, name: str, callback: Callable[..., None], *profiles: QoSProfile
) -> list[Subscription]:
    # The default callbacks would warn of each publisher that only the other subscription hears.
    silent = SubscriptionEventCallbacks(use_default_callbacks=False)
    return [
        node.create_subscription(kind, name, callback, profile, event_callbacks=silent)
        for profile in profiles
    ]
