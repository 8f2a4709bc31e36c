"""Names, as the ROS graph has them."""

from typing import Any

#: Its class is in another module from Lyrical on.
TopicEndpointInfo = Any


def type_name(kind: type) -> str:
    return f'{kind.__module__.partition(".")[0]}/msg/{kind.__name__}'


def node_name(endpoint: TopicEndpointInfo) -> str:
    """In full, or '' for the time being: a node's name can arrive after its topics do."""
    if 'UNKNOWN_' in endpoint.node_name:
        return ''
    return f'{endpoint.node_namespace.rstrip("/")}/{endpoint.node_name}'
