"""The world's side of an experiment: it says whom it reaches, and waits for the start."""

import math
from collections.abc import Callable

from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.protocol.names import overdue, robot_names, slot_of
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.wire.messages import Heartbeat, Message, Pose, Ready, Sensed, Step
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario import Scenario


class Environment(Peer):
    """It runs by the clock, while the leading coordinator says so."""

    role = 'environment'

    def __init__(
        self, scenario: Scenario, sensors: Sensors | None, reaches: Callable[[str], bool]
    ) -> None:
        """Without `sensors`, another simulator makes the readings while this is `running`."""
        super().__init__(scenario)
        self.names = robot_names(scenario)
        self.running = False
        self._sensors, self._reaches = sensors, reaches

    @property
    def unreached(self) -> tuple[int, ...]:
        return tuple(slot for slot, name in enumerate(self.names) if not self._reaches(name))

    @property
    def keeps_rounds(self) -> bool:
        return self._sensors is not None

    def _on_round(self, now: float) -> list[Message]:
        return [*self._sensors.play_round()] if self._sensors and self.running else []

    def _on_heartbeat(self, now: float) -> list[Message]:
        return [Ready(self.epoch, self.unreached)]

    def _handle(self, message: Message, now: float) -> list[Message]:
        if isinstance(message, Heartbeat) and message.leading:
            self.running = message.running
        return []

    def _restart(self, now: float) -> list[Message]:
        if self._sensors:
            self._sensors.round = 0
        return []

    def _follow_scenario(self) -> None:
        if self._sensors:
            self._sensors.retune(self.scenario)

    def _concerns(self, now: float) -> list[str]:
        unreached = [self.names[slot] for slot in self.unreached]
        return [f'cannot reach {listing(unreached)}'] if unreached else []


class LockStepEnvironment(Environment):
    """It plays each round when the coordinator asks for that, and none by the clock."""

    keeps_rounds = False

    def _handle(self, message: Message, now: float) -> list[Message]:
        sensors = self._sensors
        if not (sensors and isinstance(message, Step) and message.round > sensors.round):
            return []
        for slot, option in enumerate(message.wishes):
            sensors.send_robot(slot, option)
        readings = sensors.play_round()
        observers = [slot_of(each.robot) for each in readings if not isinstance(each, Pose)]
        return [*readings, Sensed(self.epoch, message.round, tuple(observers))]


class DeployedEnvironment(Environment):
    """Outside an experiment no coordinator gives the word, so connecting is enough."""

    _waiting_since = math.inf

    def _on_heartbeat(self, now: float) -> list[Message]:
        unreached = self.unreached
        if not self.running:
            self.running = not unreached
            self._waiting_since = min(self._waiting_since, now)
            if unreached and now - self._waiting_since > self.scenario.live.connect_timeout:
                raise overdue(self.scenario, [self.names[slot] for slot in unreached])
        return [Ready(self.epoch, unreached)]

    def _handle(self, message: Message, now: float) -> list[Message]:
        return []
