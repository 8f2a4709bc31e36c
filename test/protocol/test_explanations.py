"""Which robots an observer holds against the rest, and who it finds to hear whom."""

import random

import pytest
from support.crafted import evidence, word
from support.fleet import Fleet, deployed, doors

from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import frame_of


def watched(**keys):
    fleet = Fleet(**keys)
    fleet.attach('observer', observer := Observer(fleet.scenario))
    return fleet, lambda: frame_of(observer, fleet.now)


def accused_on_a_patrol(says, truths, **keys):
    """Five robots go round 20 doors, of which one changes every 20 s."""
    (fleet, frame), names, accused = watched(robots=5, **keys), list(truths), []
    for visit in range(60):
        if visit % 4 == 3:
            changed = names[visit * 7 % 20]
            truths[changed] = next(h for h in fleet.scenario.names if h != truths[changed])
        for _ in range(5):
            for slot in fleet.robots:
                name = names[(4 * slot + visit) % 20]
                fleet.look(slot, name, says(slot, truths[name]))
            fleet.wait(1)
        accused.append({one.name for one in frame().members if one.problems})
    return accused


def test_noise_and_changes_accuse_nobody():
    draws, other = random.Random(1), {'clear': 'blocked', 'blocked': 'clear'}

    def says(slot, truth):
        return other[truth] if draws.random() < 0.2 else truth

    assert not any(accused_on_a_patrol(says, doors(20), detector_error=0.5))


def test_a_detector_that_misses_a_faint_thing_is_not_accused():
    draws = random.Random(1)
    truths = {name: 'fire' if h == 'blocked' else 'none' for name, h in doors(20).items()}

    def says(slot, truth):
        return truth if draws.random() < 0.4 else 'none'

    keys = {'hypotheses': ['fire', 'none'], 'false_alarm': 0.05}
    assert not any(accused_on_a_patrol(says, truths, **keys))


@pytest.mark.parametrize('detector_error', [0.02, 2 / 3])
def test_a_stuck_detector_is_accused_however_soon_answers_come(detector_error):
    accused = accused_on_a_patrol(
        lambda slot, truth: 'clear' if slot == 2 else truth,
        doors(20),
        detector_error=detector_error,
    )
    assert set().union(*accused) == {'/robot_2'}
    assert sum(map(bool, accused[15:])) >= 40


@pytest.mark.parametrize('link', ['dds', 'topics'])
def test_among_many_robots_a_link_that_is_cut_one_way_shows(link):
    fleet, frame = watched(robots=12, link=link)
    fleet.radio.blocked['/robot_3', '/robot_5'] = 1
    fleet.wait(40)
    everyone = {robot.name for robot in fleet.robots.values()}
    missed = {one.name: everyone - {one.name, *one.hears} for one in frame().members}
    assert missed == {name: set() for name in everyone} | {'/robot_5': {'/robot_3'}}


@pytest.mark.parametrize('last_look', range(0, 30, 5))
def test_in_packets_a_cut_link_shows_in_about_half_a_minute_whenever_the_last_news_was(last_look):
    fleet, frame = watched(link='topics')
    fleet.wait(30)
    fleet.radio.blocked['/robot_0', '/robot_1'] = 1
    fleet.wait(last_look)
    fleet.look(1, 'door', 'clear')
    fleet.wait(35 - last_look)
    assert {one.name: one.hears for one in frame().members}['/robot_1'] == ['/robot_2']


def test_in_packets_a_late_listener_learns_whom_a_quiet_robot_hears():
    fleet = Fleet(link='topics')
    fleet.wait(35)
    fleet.look(1, 'door', 'clear')
    fleet.wait(5)
    fleet.attach('observer', observer := Observer(fleet.scenario))
    fleet.wait(35)
    hears = {one.name: one.hears for one in frame_of(observer, fleet.now).members}
    assert hears['/robot_1'] == ['/robot_0', '/robot_2']


def test_a_silent_robot_says_so_once():
    fleet = Fleet()
    fleet.show({'': 'clear'})
    fleet.wait(25)
    assert sum('/robot_0 is silent' in each for each in fleet.robots[0].problems(fleet.now)) == 1


def frame_of_a_door(*looks, **keys):
    """Each robot has reported its looks at it."""
    observer = Observer(deployed(robots=len(looks), evidence_interval=0, **keys))
    for writer, named in enumerate(looks):
        observer.receive(word(writer, 1, evidence(writer, named, 'door', every=0), uptime=10**4), 0)
    return frame_of(observer, 0)


@pytest.mark.parametrize(
    ('own', 'absent', 'accused'),
    [
        ([0] * 9, 'never', False),
        ([0] * 10, 'never', True),
        ([0] * 19 + [1], 'never', True),
        ([0] * 19 + [1], 'clear', False),
        ([0] * 20, 'clear', True),
    ],
)
def test_ten_contrary_looks_accuse_unless_they_are_misses_beside_a_find(own, absent, accused):
    first, *_ = frame_of_a_door(own, [1] * 20, [1] * 20, absent=absent).members
    assert [each.code for each in first.problems] == ['contrary'] * accused


def test_a_sentence_names_three_of_those_that_are_spared_or_overruled():
    (door,) = frame_of_a_door(*[[1] * 40] * 10, *[[0]] * 4, faulty=4).subjects
    assert door.why.sentence.count(' and 1 more') == 2


def test_an_explanation_is_made_again_only_when_its_finding_or_a_name_changes():
    observer = Observer(deployed())
    for writer in range(2):
        observer.receive(word(writer, 1, evidence(writer, [1] * 9, 'door'), robot=''), 0)
    first, second = (frame_of(observer, 0).subjects[0].why for _ in range(2))
    assert first is second
    observer.receive(word(0, 2, uptime=80), 0)
    assert '/r0' in frame_of(observer, 0).subjects[0].why.looks
