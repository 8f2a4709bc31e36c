import os
import secrets
from unittest.mock import patch

import pytest
from support.forks import Fork

from pooling_swarm.processes.isolation import private_network

# The cores are shared out among the tests, so threads for BLAS and for Gazebo's software rendering
# only cost time.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
os.environ.setdefault('LP_NUM_THREADS', '0')


def pytest_collection_modifyitems(items):
    """The slow ones first, so that no worker is left with one when the others have finished."""
    items.sort(key=lambda item: not item.get_closest_marker('slow'))


@pytest.fixture
def fork():
    """Starts commands of `pooling-swarm` that end with the test."""
    started = []

    def fork(*arguments, **options):
        started.append(Fork(*arguments, **options))
        return started[-1]

    yield fork
    for process in started:
        process.close()


@pytest.fixture(scope='session')
def ros_network():
    """Puts this process, and those that it starts, on a private network."""
    import rclpy

    with private_network(24) as environment, patch.dict(os.environ, environment, clear=True):
        rclpy.init()
        yield
        rclpy.try_shutdown()


@pytest.fixture
def probe(ros_network):
    from support.probe import Probe

    node = Probe()
    yield node
    node.destroy_node()


@pytest.fixture
def swarm():
    """A namespace of this test's own, since DDS remembers killed nodes for a while."""
    return f'/test_{secrets.token_hex(3)}'


@pytest.fixture
def node(fork, ros_network, swarm):
    """Starts a node as `ros2 run` would, in a namespace under the test's swarm."""

    def node(role, name='', *ros_args, **parameters):
        pairs = {'swarm': swarm} | parameters
        given = [part for key, value in pairs.items() for part in ('-p', f'{key}:={value}')]
        namespace = f'__ns:={swarm}/{name}'.rstrip('/')
        return fork('node', role, '--ros-args', '-r', namespace, *ros_args, *given)

    return node
