"""The `sensor` node."""

from functools import partial

from std_msgs.msg import String

from pooling_swarm.protocol.experiment import Environment, environment_for
from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.ros.topics import LATCHED
from pooling_swarm.scenario import Scenario


class SensorNode(PeerNode[Environment]):
    role = 'sensor'
    may_fail = True

    def make_peer(self, scenario: Scenario) -> Environment:
        self._sensors = Sensors(scenario)
        return environment_for(scenario, self._sensors, self._reaches)

    @property
    def truths(self) -> dict[str, int]:
        return self._sensors.world.truths

    def connect(self) -> None:
        for slot, robot in enumerate(self.peer.names):
            self._reaches(robot)
            # A round that the coordinator calls for comes with the robots' wishes.
            if len(self._sensors.world.scene.wishes) and self.peer.keeps_rounds:
                self.create_subscription(
                    String, f'{robot}/explore', partial(self._on_explore, slot), LATCHED
                )

    def _on_explore(self, slot: int, message: String) -> None:
        self._sensors.follow(slot, message.data)

    def _reaches(self, robot: str) -> bool:
        outlets = [self.outlet(kind, robot) for kind in self._sensors.kinds]
        return all(outlet.get_subscription_count() for outlet in outlets)
