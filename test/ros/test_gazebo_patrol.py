"""`make patrol-demo`, in real Gazebo."""

import pytest
from support.forks import cli
from support.helpers import require

from pooling_swarm.errors import RunError
from pooling_swarm.ros.gazebo import installation


@pytest.mark.slow
def test_a_robot_that_never_saw_the_box_closes_its_doorway_and_opens_it_again():
    try:
        installation.find()
    except RunError:
        require(False, 'Gazebo: run `make gazebo`')
    result = cli('run', 'doorways', '--headless', '--seed', 1)
    assert result.returncode == 0, result.stderr
    blind = 'robot_2, which has never seen north_door,'
    story = ['moved into', 'as blocked', f'{blind} closes', 'moved out of', f'{blind} opens']
    rest = result.stdout
    for line in story:
        _, found, rest = rest.partition(line)
        assert found, result.stdout
