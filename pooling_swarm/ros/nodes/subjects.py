"""A robot node's topics for subjects: what it is told of them, and its verdicts."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.protocol import Robot
from pooling_swarm.ros.nodes import detectors
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.ros.topics import LATCHED

if TYPE_CHECKING:
    from pooling_swarm.ros.nodes.places import PlaceTopics

# A new answer is published at the next look, and the other fields at least this often. Both slow
# down with the length of the message, which bounds their share of the processor.
_SECONDS_TO_REFRESH = 1.0
_SECONDS_A_SUBJECT, _SECONDS_A_SUBJECT_TO_REFRESH = 0.001, 0.005


class SubjectTopics:
    def __init__(self, node: PeerNode[Robot]) -> None:
        self._node, self._robot = node, node.peer
        self._publisher = node.create_publisher(DiagnosticArray, 'verdicts', LATCHED)
        self._statuses: dict[str, tuple[Verdict, DiagnosticStatus]] = {}
        self._gist: object = None
        self._looked = self._published = -math.inf
        detectors.subscribe(node, KeyValue, 'observation', self._on_observation)
        self._places: PlaceTopics | None = None
        self._open_places()
        node.each_heartbeat.append(self._on_heartbeat)

    def _on_heartbeat(self, now: float) -> None:
        self._open_places()  # `places` can be set while it runs.
        count = len(self._statuses)
        if now - self._looked < count * _SECONDS_A_SUBJECT:
            return
        self._looked, verdicts = now, self._robot.verdicts(now, patient=True)
        gist = [(name, each.answer, each.leaning) for name, each in verdicts.items()]
        period = max(_SECONDS_TO_REFRESH, count * _SECONDS_A_SUBJECT_TO_REFRESH)
        if gist != self._gist or (verdicts and now - self._published >= period):
            self._gist, self._published = gist, now
            self._publish(verdicts)
        if self._places:
            self._places.show(verdicts)

    def _open_places(self) -> None:
        if self._robot.has_places and not self._places:
            # Its messages take memory, which a robot with no places is spared.
            from pooling_swarm.ros.nodes.places import PlaceTopics

            self._places = PlaceTopics(self._node)

    def _on_observation(self, message: KeyValue) -> None:
        self._node.send(self._robot.on_evidence(message.value, self._node.now(), message.key))

    def _publish(self, verdicts: Mapping[str, Verdict]) -> None:
        before = self._statuses
        self._statuses = {
            name: (verdict, self._status(name, verdict, before.get(name)))
            for name, verdict in verdicts.items()
        }
        message = DiagnosticArray(status=[status for _, status in self._statuses.values()])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _status(
        self, name: str, verdict: Verdict, before: tuple[Verdict, DiagnosticStatus] | None
    ) -> DiagnosticStatus:
        """Messages are slow to make, so each is kept, and only what has changed is written."""
        if before:
            old, status = before
        else:
            values = [KeyValue(key=field) for field in Verdict._fields[1:]]
            old, status = (
                None,
                DiagnosticStatus(name=name, hardware_id=self._robot.name, values=values),
            )
        status.message = verdict.answer or ''
        for place, pair in enumerate(status.values, start=1):
            if not old or old[place] != verdict[place]:
                pair.value = _text(verdict[place])
        return status


def verdict_in(status: DiagnosticStatus) -> Verdict:
    leaning, age, witnesses, observations, progress, why, *_ = (
        pair.value for pair in status.values
    )
    figures = float(age) if age else None, int(witnesses), int(observations), float(progress)
    return Verdict(status.message or None, leaning or None, *figures, why)


def _text(value: object) -> str:
    return '' if value is None else str(round(value, 2) if isinstance(value, float) else value)
