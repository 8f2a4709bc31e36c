"""A lock-step swarm of the live protocol, with text for messages and a queue for a network."""

from collections import deque

from pooling_swarm import Scenario
from pooling_swarm.protocol import robot_for
from pooling_swarm.protocol.experiment import coordinator_for, environment_for
from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.protocol.names import robot_names
from pooling_swarm.protocol.wire.messages import Reading
from pooling_swarm.protocol.wire.routes import addressees
from pooling_swarm.ros.settings.keys import keys_for


class LockStepSwarm:
    def __init__(self, scenario):
        on_board = Scenario(**keys_for('robot', scenario))
        self.robots = {name: robot_for(name, on_board) for name in robot_names(scenario)}
        self.environment = environment_for(scenario, Sensors(scenario))
        told = Scenario(**keys_for('coordinator', scenario))
        self.coordinator = coordinator_for(told)
        self.history = []
        experiment = self.coordinator
        experiment.after_round = lambda: self.history.append(list(experiment.beliefs.values()))
        speakers = (*self.robots.values(), self.environment)
        self.pending = deque(message for peer in speakers for message in peer.on_heartbeat(0))

    def play_to(self, round_):
        """Every robot's belief at the start and after each round."""
        everyone = (*self.robots.values(), self.environment, self.coordinator)
        while len(self.history) <= round_:
            message = self.pending.popleft()
            names = addressees(message)
            for peer in map(self.robots.get, names) if names else everyone:
                if isinstance(message, Reading):
                    self.pending += peer.receive(message, 0)
                elif type(message) in peer.hears:
                    self.pending += peer.receive(peer.encode(message), 0)
        return self.history[: round_ + 1]
