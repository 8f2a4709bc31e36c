"""The links that carry a robot's gossip as packets, in place of the swarm's DDS topics."""

from std_msgs.msg import UInt8MultiArray

from pooling_swarm.links.udp import SECONDS_BETWEEN_READS, UdpLink
from pooling_swarm.protocol import Robot
from pooling_swarm.protocol.wire.messages import Message
from pooling_swarm.ros.nodes import detectors
from pooling_swarm.ros.nodes.peer_node import PacketLink, PeerNode
from pooling_swarm.ros.timers import steady_clock

_DEPTH = 10
_SECONDS_FOR_A_DRIVER = 10


class Topics:
    """A lab's own driver sends what is on `radio/out`, and puts what it hears on `radio/in`."""

    def __init__(self, node: PeerNode[Robot]) -> None:
        self._node, self._seconds_alone = node, 0
        # Reliable, which a subscriber of either kind can hear.
        self._out = node.create_publisher(UInt8MultiArray, 'radio/out', _DEPTH)
        self._in, *_ = detectors.subscribe(node, UInt8MultiArray, 'radio/in', self._on_packet)
        node.problems.checks.append(self._look_for_the_driver)

    def send(self, message: Message) -> None:
        self._out.publish(UInt8MultiArray(data=self._node.peer.pack(message)))

    def catch_up(self) -> None:
        pass

    def _on_packet(self, packet: UInt8MultiArray) -> None:
        self._node.send(self._node.peer.receive(bytes(packet.data), self._node.now()))

    def _look_for_the_driver(self) -> None:
        missing = []
        if not self._out.get_subscription_count():
            missing.append(f'subscribes to {self._out.topic_name}')
        if not self._node.count_publishers(self._in.topic_name):
            missing.append(f'publishes {self._in.topic_name}')
        self._seconds_alone = self._seconds_alone + 1 if missing else 0
        if self._seconds_alone >= _SECONDS_FOR_A_DRIVER:
            self._node.problems.report(f'no radio driver {" or ".join(missing)}')


class Udp:
    """The socket is read on the executor's own thread, a bounded share at a time."""

    def __init__(self, node: PeerNode[Robot]) -> None:
        self._node, self._link = node, UdpLink(node.peer)
        node.create_timer(SECONDS_BETWEEN_READS, self.catch_up, clock=steady_clock())
        node.problems.checks.append(self._name_the_fault)

    def send(self, message: Message) -> None:
        self._link.send(message)
        self._name_the_fault()

    def catch_up(self) -> None:
        self._node.send(self._link.read(self._node.now()))

    def _name_the_fault(self) -> None:
        if fault := self._link.port.fault:
            self._node.problems.report(fault)


def packet_link(node: PeerNode[Robot]) -> PacketLink | None:
    """None where gossip travels on DDS."""
    link = node.peer.scenario.radio.link
    if link == 'dds':
        return None
    return Topics(node) if link == 'topics' else Udp(node)
