"""Which place a reading is about, by the robot's pose, and what is said when that is unknown."""

import pytest
from builders import robot


@pytest.fixture
def alice(tmp_path):
    path = tmp_path / 'places.yaml'
    path.write_text('gate: {x: 2, y: 0, radius: 0.1}')
    return robot(rule='tally', places=str(path), view_range=3, pose_timeout=2)


def test_with_no_pose_no_place_is_in_view(alice):
    alice.on_evidence('H1', 0)
    assert alice.incidents.problems(0) == [
        'no pose: none has come, so no place is known to be in view'
    ]


def test_a_pose_holds_for_pose_timeout_and_its_age_is_then_given(alice):
    alice.on_position(0, 0, 100)
    for now in (102, 103):
        alice.on_evidence('H1', now)
    assert alice.observations == 1
    assert alice.incidents.problems(103)[0].startswith('no pose: the last is 3 s old')


def test_a_frame_with_nothing_at_any_place_and_none_in_view_is_dropped_but_shows_life(alice):
    alice.on_position(0, 0, 0)
    alice.on_evidence('H1', 0)
    alice.on_position(50, 0, 20)
    assert alice.on_located([[('H1', 0.9)]], [(51, 0)], 20) == []
    assert alice.incidents.counts == {'no place in view': 1}
    assert not any('silent' in each for each in alice.problems(30))


def test_a_new_view_range_applies_at_once(alice):
    alice.on_position(0, 0, 0)
    alice.retune(alice.scenario.replace(view_range=1))
    alice.on_evidence('H1', 0)
    assert alice.incidents.counts == {'no place in view': 1}
