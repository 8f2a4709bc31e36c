"""The `coordinator` node."""

import json
from typing import cast

from rclpy.service import Service
from std_msgs.msg import String

from pooling_swarm.protocol import Coordinator, Pool
from pooling_swarm.protocol.experiment import coordinator_for
from pooling_swarm.ros.nodes.outputs import Latch
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.scenario import Scenario


class CoordinatorNode(PeerNode[Coordinator]):
    role = 'coordinator'
    may_fail = True

    def make_peer(self, scenario: Scenario) -> Coordinator:
        self._addressed: set[str] = set()
        return coordinator_for(scenario, self._reaches)

    def connect(self) -> None:
        scenario = self.peer.scenario
        self.mode.claim(self, scenario.live.swarm)
        self.decision_topic = Latch(self, String, f'{scenario.live.swarm}/decision')
        self._status = Latch(self, String, f'{scenario.live.swarm}/status')
        self._reset: Service | None = None
        self._serve_unless_standing_by()
        self.each_heartbeat.append(self._report)

    def join_deployment(self) -> None:
        self.each_heartbeat.append(self._follow_comings_and_goings)

    def show(self) -> None:
        decision = self.peer.decision
        if decision is not None and self.decision_topic.set(decision):
            self._publish_status(self.now())

    def health(self, now: float) -> tuple[list[str], dict[str, object]]:
        coordinator, census = self.peer, self.peer.census
        concerns = [] if census.quorate else [f'waiting for: {coordinator.waiting_for}']
        return concerns, {
            'decision': coordinator.decision or '',
            'round': coordinator.round,
            'live': census.live,
            'members': ' '.join(census.members),
        }

    def _report(self, now: float) -> None:
        self._serve_unless_standing_by()
        self._publish_status(now)
        self.log_state(self.peer.decision, self.peer.waiting_for, now)

    def _follow_comings_and_goings(self, now: float) -> None:
        if self.peer.leading:
            self.decision_topic.have_the_last_word()
        for robot in self._addressed - self.peer.census.opinions.keys():
            self._addressed.remove(robot)
            self.close_outlet(Pool, robot)

    def _serve_unless_standing_by(self) -> None:
        """Two servers would each make a reset of one request, and the caller hears of only one."""
        if not self.peer.standing_by and self._reset is None and self.names_are_free():
            self._reset = self.offer_reset(
                f'{self.peer.scenario.live.swarm}/reset', self.peer.reset
            )
        elif self.peer.standing_by and self._reset is not None:
            self.destroy_service(self._reset)
            self._reset = None

    def _reaches(self, robot: str) -> bool:
        self._addressed.add(robot)
        return bool(self.outlet(Pool, robot).get_subscription_count())

    def _publish_status(self, now: float) -> None:
        if self.peer.leading:
            status = self.peer.status(now)
            status['problems'] = self.problems.current + cast('list[str]', status['problems'])
            self._status.set(json.dumps(status))
