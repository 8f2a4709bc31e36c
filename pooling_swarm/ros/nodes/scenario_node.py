"""A node whose parameters are the keys of a scenario."""

from collections.abc import Callable, Mapping
from typing import ClassVar, TypeVar

from rclpy.node import Node
from rclpy.publisher import Publisher

from pooling_swarm.ros.modes import mode_of
from pooling_swarm.ros.nodes.parameters import ScenarioParameters
from pooling_swarm.ros.nodes.problems import Problems
from pooling_swarm.ros.nodes.watchdog import Watchdog
from pooling_swarm.ros.settings.sources import Sources
from pooling_swarm.scenario import Scenario

M = TypeVar('M')


class ScenarioNode(Node):
    role: ClassVar[str]

    def __init__(
        self,
        keys: Mapping[str, object] | None = None,
        sources: Sources | None = None,
        *,
        private: bool = False,
        names_are_free: Callable[[], bool] = lambda: True,
        **options: object,
    ) -> None:
        """`keys` are scenario keys, beneath all `sources`. `options` go to rclpy's Node. A
        `private` node is on a network that no user can reach. A simulated one publishes for
        users only while its `names_are_free` of real robots."""
        super().__init__(self.role, automatically_declare_parameters_from_overrides=True, **options)
        self.private, self.names_are_free = private, names_are_free
        self.settings = ScenarioParameters(self, self.role, keys or {}, sources or Sources())
        self.mode = mode_of(self.settings.scenario)
        self.settings.declare(self.retune, self.mode.fixed_keys)
        self.problems = Problems(self)
        self.watchdog = Watchdog(self, self.problems, self.mode.seconds_of_stillness)
        self.start(self.settings.scenario)

    def start(self, scenario: Scenario) -> None:
        raise NotImplementedError

    def retune(self, scenario: Scenario) -> None:
        """Go on under changed parameters, if the role has any that can change."""

    def sense(self, kind: type[M], name: str, callback: Callable[[M], None]) -> None:
        """Subscribe to a driver's topic."""
        self.create_subscription(kind, name, callback, self.mode.driver_qos)

    def publish(self, publisher: Publisher, message: object) -> bool:
        """Publish what a user or a base may act on, unless the name may be a real robot's."""
        if free := self.names_are_free():
            publisher.publish(message)
        return free
