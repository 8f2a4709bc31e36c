"""A robot in a lock-step experiment, where nothing is lost and the round is the only clock."""

from pooling_swarm.protocol.members import FixedMembers
from pooling_swarm.protocol.robot.coordinated import CoordinatedRobot
from pooling_swarm.protocol.robot.reporter import SilentReporter
from pooling_swarm.protocol.wire.messages import Message, Opinion, Signal, Tick


class LockStepRobot(CoordinatedRobot):
    keeps_rounds = False
    _MEMBERS, _REPORTER = FixedMembers, SilentReporter

    def opinion(self, now: float) -> Opinion:
        return super().opinion(now)._replace(hearing=100, explore=self.agent.surveyor.target)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._round, self._serial_at_heartbeat = 0, self.serial

    def _time_of(self, now: float) -> float:
        return self._round

    def _hear(self, message: Signal, now: float) -> list[Message]:
        if isinstance(message, Tick) and message.round > self._round:
            self._round = message.round
            return self._update(self.agent.passing_round(), now)
        return super()._hear(message, now)

    def _stay_known(self, now: float) -> list[Message]:
        """Only what is sent before the start can be lost, so any opinion will do for one."""
        spoken = self.serial > self._serial_at_heartbeat
        if not (self.agent.updates or self.agent.pools):
            self._clock(now)
            self.replica.owe_again(list(self.replica.records))
        opinions: list[Message] = [] if spoken else [self._speak(now)]
        self._serial_at_heartbeat = self.serial
        return opinions
