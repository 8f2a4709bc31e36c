"""Names the other nodes that share a topic with one of ours, and cannot be connected to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rclpy.duration import Infinite
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSCompatibility, QoSProfile, qos_check_compatible
from rclpy.subscription import Subscription

from pooling_swarm.ros.graph import TopicEndpointInfo, node_name, type_name


def _node_name(peer: TopicEndpointInfo) -> str:
    return node_name(peer) or 'a node'


def mismatches(node: Node) -> Iterator[tuple[str, TopicEndpointInfo, str]]:
    """Each topic, peer and what is wrong. Listing peers is slow, so it is done only where the
    graph has more of them than are connected."""
    for publisher in node.publishers:
        topic = publisher.topic_name
        if node.count_subscribers(topic) > publisher.get_subscription_count():
            for peer in node.get_subscriptions_info_by_topic(topic):
                if fault := _fault(peer, [publisher], reading=False):
                    yield topic, peer, f'{_node_name(peer)} subscribes to {topic} {fault}'
    readers = defaultdict(list)
    for subscription in node.subscriptions:
        readers[subscription.topic_name].append(subscription)
    for topic, ours in readers.items():
        # Not every version of rclpy can count a subscription's publishers.
        connected = max(getattr(each, 'get_publisher_count', int)() for each in ours)
        if node.count_publishers(topic) > connected:
            for peer in node.get_publishers_info_by_topic(topic):
                if fault := _fault(peer, ours, reading=True):
                    yield topic, peer, f'{_node_name(peer)} publishes {topic} {fault}'


def _spelt_out(profile: QoSProfile) -> QoSProfile:
    """An unset duration is endless, and the graph says so, but the check takes them to differ."""
    deadline, lease = profile.deadline, profile.liveliness_lease_duration
    return QoSProfile(
        depth=1,
        reliability=profile.reliability,
        durability=profile.durability,
        liveliness=profile.liveliness,
        deadline=deadline if deadline.nanoseconds else Infinite,
        liveliness_lease_duration=lease if lease.nanoseconds else Infinite,
    )


def _fault(
    peer: TopicEndpointInfo, ours: Sequence[Publisher | Subscription], *, reading: bool
) -> str:
    if peer.topic_type != (kind := type_name(ours[0].msg_type)):
        return f'as {peer.topic_type}, but this node {"reads" if reading else "writes"} {kind}'
    for each in ours:
        profiles = _spelt_out(peer.qos_profile), _spelt_out(each.qos_profile)
        verdict, reason = qos_check_compatible(*(profiles if reading else profiles[::-1]))
        if verdict != QoSCompatibility.ERROR:
            return ''
    return f'with an incompatible QoS ({reason.replace("ERROR: ", "").strip(";")})'
