"""What a look at a place is worth, by how many of a crowd of robots choose it over another."""

import pytest
from support.crafted import Gossiper
from support.fleet import deployed

from pooling_swarm.evidence.verdict import Cause, Verdict
from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.protocol.robot.explorer import Explorer
from pooling_swarm.protocol.verdicts import Finding
from pooling_swarm.protocol.wire.messages import Place

NOW = 1000


def answered(age, dissent=0):
    return Finding(Verdict('clear', 'clear', age, 2, 9, 1, ''), Cause.NONE, NOW - age, 0, dissent)


def unanswered(cause=Cause.MORE_EVIDENCE, age=0, progress=0, lead=0):
    return Finding(Verdict(None, 'clear', age, 2, 9, progress, ''), cause, NOW - age, lead)


@pytest.fixture(scope='module')
def scenario(tmp_path_factory):
    path = tmp_path_factory.mktemp('choosing') / 'places.yaml'
    path.write_text('east: {x: 10, y: 0, radius: 1}\nwest: {x: -10, y: 0, radius: 1}\n')
    return deployed(places=str(path), max_age=200, view_range=2).resolved()


@pytest.fixture
def share_east(scenario):
    def share(east, west, at=None, others=(), target='', **keys):
        stated, count = scenario.replace(**keys), 0
        atlas = atlas_of(stated)
        for number in range(100):
            explorer = Explorer(f'/robot_{number}')
            if target:
                explorer.choose({target: east}, atlas, at, others, stated, NOW)
            explorer.choose({'east': east, 'west': west}, atlas, at, others, stated, NOW)
            count += explorer.target == 'east'
        return count / 100

    return share


@pytest.mark.parametrize(
    ('one', 'as_good'),
    [
        (unanswered(), answered(200)),
        (unanswered(), answered(900)),
        (unanswered(lead=7), answered(200)),
        (unanswered(Cause.EXPIRED, lead=99), answered(200)),
        (unanswered(Cause.FEW_WITNESSES, lead=3), answered(200)),
        (unanswered(Cause.FEW_WITNESSES, lead=4), answered(2)),
        (unanswered(lead=8), answered(2)),
        (unanswered(lead=8, age=100), answered(50)),
        (unanswered(Cause.TOO_CLOSE), answered(4)),
        (unanswered(Cause.TOO_CLOSE, age=100), answered(50)),
        (answered(50, dissent=2), answered(50)),
    ],
)
def test_a_look_that_cannot_help_now_is_worth_as_little_as_confirming_a_fresh_answer(
    share_east, one, as_good
):
    assert 0.35 < share_east(one, as_good) == share_east(as_good, as_good) < 0.65


def test_a_disputed_answer_comes_before_no_answer_and_that_before_a_young_answer(share_east):
    assert share_east(answered(0, dissent=2.5), unanswered(progress=0.99)) == 1
    assert share_east(unanswered(), answered(100)) == 1
    assert 0.6 < share_east(unanswered(), answered(140)) < 1
    assert share_east(unanswered(progress=0.25), unanswered()) == share_east(
        answered(125), answered(100)
    )


def test_with_no_max_age_an_answer_is_confirmed_as_by_default(share_east):
    assert share_east(unanswered(), answered(210), max_age=0) == share_east(
        unanswered(), answered(140)
    )


def test_worth_falls_with_the_journey_in_view_ranges(share_east):
    """From 5 m and 13 m off, the journeys are 1 + 2.5 and 1 + 6.5."""
    even = share_east(answered(70), answered(70))
    assert share_east(answered(70), answered(150), at=(4, 0)) == even
    assert share_east(answered(10), answered(105), at=(10, 0)) == even
    assert share_east(answered(60), answered(140), at=(4, 0), view_range=0.5) == even


def test_a_place_is_left_to_one_nearer_robot_to_confirm_and_to_two_to_settle(share_east):
    def share(east, west, nearer):
        return share_east(east, west, at=(0, 0), others=[(5, 0)] * nearer + [(0, 0)])

    even, disputed = share(unanswered(), unanswered(), 0), answered(0, dissent=3)
    assert share(answered(100), answered(10), 1) == share(answered(100), answered(1), 2) == even
    assert share(unanswered(), unanswered(), 1) == share(unanswered(), answered(20), 2) == even
    assert share(disputed, disputed, 1) == share(disputed, answered(160), 2) == even


def test_a_robot_changes_its_target_only_for_one_worth_twice_as_much(share_east):
    assert share_east(answered(50), answered(100), target='east') == share_east(
        answered(9), answered(9)
    )


def test_a_visit_lasts_four_looks_or_two_minutes(scenario):
    explorer, busy = Explorer('/a'), []
    explorer.choose({'east': unanswered()}, atlas_of(scenario), None, [], scenario, NOW)
    for subject in ('west', 'east', 'east', 'east', 'east'):
        explorer.note_look(subject)
        busy.append((not explorer.is_due(NOW + 120), not explorer.is_due(NOW + 120.5)))
    assert busy == [(False, False), *[(True, False)] * 3, (False, False)]
    explorer.choose({'east': unanswered()}, atlas_of(scenario), None, [], scenario, NOW + 200)
    explorer.note_look('east')
    assert not explorer.is_due(NOW + 300)


def test_a_place_that_gives_no_look_in_two_minutes_is_skipped_for_max_age(scenario):
    explorer, targets = Explorer('/a'), []
    findings = {'east': answered(0, dissent=9), 'west': unanswered()}
    for seconds in (0, 120, 121, 320, 321):
        explorer.choose(findings, atlas_of(scenario), None, [], scenario, NOW + seconds)
        targets.append(explorer.target)
        explorer.note_look('west')
    assert targets == ['east', 'east', 'west', 'west', 'east']


def patrolling(scenario):
    me = Gossiper(places=scenario['places'], view_range=2, pose_timeout=0)
    me.robot.on_position(9, 0, me.now)
    return me


def test_a_robot_keeps_to_its_target_for_four_looks_and_a_reset_ends_that(scenario):
    def target(looks, reset=False):
        me = patrolling(scenario)
        assert me.robot.explore == 'east'
        for _ in range(looks):
            me.look()
            me.run(1)
        me.robot.on_position(-9, 0, me.now)
        if reset:
            me.robot.reset(me.now)
        return me.robot.explore

    assert (target(3), target(4), target(3, reset=True)) == ('east', 'west', 'west')


def test_a_robot_leaves_a_place_to_two_that_are_nearer(scenario):
    me = patrolling(scenario)
    me.robot.on_position(3, 0, me.now)
    for writer in (1, 2, 3):
        me.hear(writer, place=Place(10, 0, ()))
    assert me.robot.explore == 'west'


def test_a_robot_thinks_again_about_once_a_second():
    explorer = Explorer('/a')
    explorer.choose({}, None, None, (), deployed(), 0)
    assert [explorer.is_due(now) for now in (0.85, 0.9)] == [False, True]
