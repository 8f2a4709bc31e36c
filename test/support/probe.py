"""A node of the tests' own, which talks to the swarm as a user's would."""

import json
import math
import threading
import time

from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from support.helpers import wait_for

from pooling_swarm.ros.topics import LATCHED

_SECONDS_TO_REPLY = 10


class Probe(Node):
    def __init__(self):
        super().__init__('probe', start_parameter_services=False, enable_rosout=False)
        self._heard, self._callers = {}, {}
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def destroy_node(self):
        self._spinner.shutdown()
        super().destroy_node()

    def until(self, condition, seconds=60):
        return wait_for(condition, seconds, lambda: self._spinner.spin_once(timeout_sec=0.02))

    def heard(self, topic, kind=String, qos=LATCHED):
        """Every message so far, subscribing on the first call."""
        if topic not in self._heard:
            self._heard[topic] = []
            self.create_subscription(kind, topic, self._heard[topic].append, qos)
        return self._heard[topic]

    def latest(self, topic, kind=String):
        messages = self.heard(topic, kind)
        return messages[-1].data if messages else None

    def belief(self, robot):
        return list(self.until(lambda: self.latest(f'{robot}/belief', Float64MultiArray)))

    def status(self, swarm='/swarm'):
        return json.loads(self.until(lambda: self.latest(f'{swarm}/status')))

    def matched_publisher(self, topic, kind=String, qos=100):
        publisher = self.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, service, kind=Trigger, **request):
        """A server drops its reply to a client that it has only half discovered, so ask again."""
        if service not in self._callers:
            self._callers[service] = self.create_client(kind, service)
        client, futures, asked = self._callers[service], [], -math.inf
        self.until(client.service_is_ready)

        def replies():
            nonlocal asked
            if time.monotonic() - asked > _SECONDS_TO_REPLY:
                asked = time.monotonic()
                futures.append(client.call_async(kind.Request(**request)))
            return [each.result() for each in futures if each.done()]

        return self.until(replies)[0]

    def line(self, stream, words='', seconds=60):
        """The next line of a process's output that has these words. Timers go on meanwhile."""
        found = []

        def read():
            found.append(next((line for line in stream if words in line), None))

        threading.Thread(target=read, daemon=True).start()
        (line,) = self.until(lambda: found, seconds)
        assert line, f'the output ended without {words!r}'
        return line

    def get(self, node, name):
        (value,) = self.call(f'{node}/get_parameters', GetParameters, names=[name]).values
        return parameter_value_to_python(value)

    def set(self, node, name, value):
        change = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(f'{node}/set_parameters', SetParameters, parameters=change).results[0]

    def describe(self, node, name):
        service = f'{node}/describe_parameters'
        return self.call(service, DescribeParameters, names=[name]).descriptors[0]
