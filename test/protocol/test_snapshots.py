"""What an observer shows of a small fleet whose every look is known."""

import math

import pytest
from builders import heartbeat, opinion, status_seen
from support.fleet import Fleet, deployed

from pooling_swarm import Scenario
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import Snapshots, frame_of


def watched(**keys):
    fleet = Fleet(**{'round_rate': 2} | keys)
    fleet.attach('observer', observer := Observer(fleet.scenario))
    fleet.wait(1)
    return fleet, observer


def look_at_once(fleet, subject, *states):
    for slot, state in enumerate(states):
        if state:
            fleet.look(slot, subject, state)
    fleet.wait(1)


def test_each_subject_has_its_state_and_an_unanswered_one_says_what_it_waits_for():
    fleet, observer = watched(max_age=8)
    fleet.show({'old': 'clear'}, looks=3)
    fleet.wait(4)
    fleet.show({'agreed': 'blocked', 'disputed': 'clear'}, looks=3)
    fleet.show({'lone': 'clear', 'disputed': 'blocked'}, [0], looks=3)
    frame = frame_of(observer, fleet.now)
    subjects = frame.by_name()
    assert {name: each.state for name, each in subjects.items()} == {
        'old': 'expired',
        'agreed': 'answered',
        'disputed': 'contested',
        'lone': 'undecided',
    }
    assert subjects['lone'].why.sentence.startswith('another robot must observe it')
    assert (frame.only_subjects, frame.waiting_for) == (True, '')
    assert (frame.question, frame.sightings, frame.leaning, frame.progress) == (None, None, '', 0)


@pytest.mark.parametrize(
    ('objectors', 'ending'),
    [
        ((), ''),
        (('/robot_3',), '; /robot_3 says otherwise and is overruled'),
        (('/robot_4', '/robot_3'), '; /robot_4, /robot_3 say otherwise and are overruled'),
    ],
)
def test_an_answer_says_who_backs_it_who_is_spared_and_who_is_overruled(objectors, ending):
    fleet, observer = watched(robots=5, detector_error=0.1)
    fleet.show({'door': 'clear'}, [0, 1, 2])
    for slot in range(3, 3 + len(objectors)):
        fleet.show({'door': 'blocked'}, [slot], looks=1)
    fleet.show({'door': 'clear'}, [1], looks=3)
    why = frame_of(observer, fleet.now).by_name()['door'].why
    backing, count = sum(clear for clear, _ in why.looks.values()), len(objectors)
    assert why.sentence == (
        f'{backing:g} of the last {backing + count:g} observations, by {3 + count} robots, say so, '
        f'which is enough even without /robot_1{ending}'
    )
    assert (why.spared, why.objectors) == (('/robot_1',), objectors)
    assert why.since < why.seen == pytest.approx(fleet.now - 1, abs=0.2)


def test_a_followed_subject_shows_what_each_robot_saw_the_newest_first():
    fleet, observer = watched()
    began = fleet.now
    for states in (['clear', 'blocked'], ['clear'], ['blocked'], ['clear']):
        look_at_once(fleet, 'door', *states)
    look_at_once(fleet, 'other', 'clear')
    frame = frame_of(observer, fleet.now, 'door')
    assert [each.name for each in frame.subjects] == ['door']
    assert [
        (each.robot, each.observations, each.shares, each.mean) for each in frame.sightings
    ] == [
        ('/robot_0', 4, {'clear': 0.75, 'blocked': 0.25}, None),
        ('/robot_1', 1, {'clear': 0, 'blocked': 1}, None),
    ]
    assert [each.age for each in frame.sightings] == pytest.approx([2, 5], abs=0.2)
    firsts, lasts, counts = zip(*frame.sightings[0].blocks, strict=True)
    assert firsts == lasts == pytest.approx([began + n for n in (3, 2, 1, 0)], abs=0.2)
    assert counts == ([1, 0], [0, 1], [1, 0], [1, 0])
    unseen = frame_of(observer, fleet.now, 'nowhere')
    assert (unseen.subjects[0].state, unseen.subjects[0].why) == ('never seen', None)
    assert unseen.sightings == []


def test_a_sighting_of_measurements_has_their_mean_and_an_answer_counts_them():
    fleet, observer = watched(robots=2, faulty=0, risk=0.2, quality_range=[0, 8])
    for value in (1, 0, 1, 2) * 4:
        fleet.robots[0].on_measurement([value, 8], fleet.now)
        fleet.wait(1)
    question = frame_of(observer, fleet.now).question
    count = question.verdict.observations
    assert (
        question.why.sentence
        == f'the last {count} measurements, by 1 robot, show none to be better'
    )
    sightings = sorted(observer.sightings('', fleet.now), key=lambda each: each.mean)
    assert [(each.observations, each.mean, each.shares['clear']) for each in sightings] == [
        (16, 0.125, 1),
        (16, 1, 0),
    ]


def test_a_contrary_robot_is_named_from_its_tenth_look_and_a_reset_clears_it():
    fleet, observer = watched(robots=4)
    found = []
    for _ in range(3):
        for _ in range(4):
            look_at_once(fleet, 'door', 'clear', 'clear', 'clear', 'blocked')
        found.append(frame_of(observer, fleet.now).members)
    assert found[-1][3].agreement == 0
    assert [[len(each.problems) for each in members] for members in found] == [
        [0, 0, 0, 0],
        [0, 0, 0, 0],
        [0, 0, 0, 1],
    ]
    assert found[-1][3].problems == [
        'disagrees with the rest: 100% of its looks say blocked where the others find clear'
    ]
    fleet.robots[0].reset(fleet.now)
    fleet.wait(2)
    members = frame_of(observer, fleet.now).members
    assert [(each.agreement, each.problems) for each in members] == [(None, [])] * 4


def test_a_frame_has_each_robots_progress_and_that_of_the_median_one():
    fleet, observer = watched(detector_error=0.5)
    fleet.show({'': 'blocked'}, looks=3)
    fleet.wait(1.5)
    frame, verdict = frame_of(observer, fleet.now), fleet.robots[0].verdict(fleet.now)
    assert 0.3 < verdict.progress < 0.7
    assert (frame.leaning, frame.progress) == ('blocked', verdict.progress)
    assert frame.waiting_for == f'0 agree, need 3; {verdict.waiting_for}'
    assert not frame.only_subjects
    for member in frame.members:
        assert (member.vote, member.leaning, member.progress) == ('', 'blocked', verdict.progress)
        assert (member.weight, member.hearing, member.position) == (1, 1, None)
        assert {member.name, *member.hears} == frame.beliefs.keys()
    status = status_seen(observer, fleet.now)
    assert (status['leaning'], status['progress']) == ('blocked', verdict.progress)


def test_robots_that_are_gone_are_lost_unless_they_signed_off_or_came_back():
    observer = Observer(Scenario(robots=4, rule='sprod'))
    observer.said_lost = ['/a', '/b', '/before']
    for each in (opinion('/a'), opinion('/b', left=True), opinion('/c'), opinion('/d', left=True)):
        observer.receive(each, 0)
    for second in range(1, 8):
        observer.receive(opinion('/a', serial=1 + second), second)
        observer.receive(opinion('/d', boot=2, serial=second), second)
        observer.on_heartbeat(second)
    frame = frame_of(observer, 7)
    gone = [(each.name, each.state) for each in frame.gone]
    assert gone == [('/before', 'lost'), ('/c', 'lost'), ('/b', 'left')]
    assert [each.robot for each in frame.problems] == ['/before', '/c']
    assert observer.problems(7) == frame.problems
    assert math.isnan(frame.members[0].rate)


def test_an_observer_takes_the_swarms_size_from_the_leader():
    observer, sizes = Observer(Scenario(robots=3)), []
    for each in (heartbeat(robots=5), heartbeat(), heartbeat(robots=7, leading=False)):
        observer.receive(each, 0)
        sizes.append(status_seen(observer, 0)['robots'])
    assert (sizes, observer.waiting_for) == ([5, 5, 5], '0 live, need 3')


def test_an_observer_concludes_nothing_until_it_has_the_robots_keys_and_then_goes_by_them():
    fleet, observer = watched()
    observer.robots_keys = None
    fleet.show({'door': 'clear'}, [0])
    assert frame_of(observer, fleet.now).subjects == []

    def state_under(**keys):
        observer.learn(keys)
        fleet.wait(1)
        return frame_of(observer, fleet.now).subjects[0].state

    assert state_under(faulty=1) == 'undecided'
    assert state_under(faulty=0) == 'answered'
    assert state_under(faulty=0, max_age=2) == 'expired'


def test_places_are_read_from_the_robots_file_or_else_taken_as_drawn(tmp_path):
    path, observer = tmp_path / 'places.yaml', Observer(deployed())

    def places():
        return [(each.name, each.state) for each in frame_of(observer, 0).subjects]

    path.write_text('gate: {x: 0, y: 0, radius: 1}')
    observer.learn({'places': str(path), 'keepout': ['Blocked']})
    assert (places(), frame_of(observer, 0).keepout) == ([('gate', 'never seen')], ['blocked'])
    shape = observer.atlas.shape_of('gate')
    observer.learn({'places': str(tmp_path / 'elsewhere.yaml')})
    assert places() == []
    observer.learn_places({'drawn': shape})
    assert places() == [('drawn', 'never seen')]


def test_frames_come_less_often_the_more_subjects_there_are():
    def frames(subjects):
        (fleet, observer), snapshots = watched(robots=2), Snapshots('0')
        fleet.show(dict.fromkeys(map(str, range(subjects)), 'clear'), [0], looks=1)
        return [bool(snapshots.next(observer, fleet.now + n / 100)) for n in range(5)]

    assert frames(1) == [True] * 5
    assert frames(40) == [True, False, False, True, False]


def test_robots_that_all_say_the_same_agree_fully():
    fleet, observer = watched()
    fleet.show({'door': 'clear'})
    assert [each.agreement for each in frame_of(observer, fleet.now).members] == [1, 1, 1]
