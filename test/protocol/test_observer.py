"""What a silent peer makes of a swarm."""

import pytest
from builders import after_a_reset, heartbeat, opinion
from support.crafted import evidence, name, presence, word
from support.fleet import deployed

from pooling_swarm import Scenario
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import frame_of


def rounds_after(messages, **keys):
    observer, rounds = Observer(Scenario(robots=3, **keys)), []
    for message in messages:
        assert observer.receive(message, 0) == []
        rounds.append(observer.round)
    return rounds


def test_its_round_follows_the_leader_and_never_goes_back():
    calls = [
        heartbeat(round=5),
        heartbeat(round=7),
        heartbeat(round=90, boot=8, leading=False),
        opinion(serial=50),
        heartbeat(round=40, boot=8),
        heartbeat(round=41, boot=8),
        after_a_reset(heartbeat(round=0, boot=8)),
        after_a_reset(heartbeat(round=2, boot=8)),
    ]
    assert rounds_after(calls) == [5, 7, 7, 7, 7, 8, 8, 10]


def test_under_gossip_one_robot_is_its_clock():
    observer, rounds = Observer(Scenario(robots=3, pooling='gossip')), []
    heard = [opinion(uptime=3), opinion('/b', uptime=9), heartbeat(round=50), opinion(serial=2)]
    for now, message in enumerate(heard):
        observer.receive(message, now)
        rounds.append(observer.round)
    assert rounds == [3, 3, 3, 33]


def test_it_reports_the_decision_that_most_live_robots_act_on():
    observer, seen = Observer(Scenario(robots=3)), []
    for each in (opinion('/a'), opinion('/b', decision=1), opinion('/c', decision=1)):
        observer.receive(each, 0)
        seen.append(observer.decision)
    assert seen == ['', '', 'H2']
    assert (observer.on_round(6), observer.on_heartbeat(6), observer.decision) == ([], [], '')


def test_a_reset_takes_the_old_decision_away():
    observer = Observer(Scenario(robots=3))
    observer.receive(opinion(decision=1), 0)
    observer.receive(after_a_reset(heartbeat()), 0)
    assert observer.decision == ''


def test_a_shortfall_is_of_a_coordinator_only_where_one_is_due_and_no_size_was_stated():
    def shortfall(*messages, **keys):
        observer = Observer(Scenario(rule='sprod', **keys))
        for each in (opinion('/a'), opinion('/b'), *messages):
            observer.receive(each, 0)
        return observer.shortfall

    assert shortfall() == 'a coordinator; 2 live, and robots is not stated'
    assert shortfall(heartbeat()) == shortfall(pooling='gossip') == '2 live, need 51'
    assert (shortfall(robots=5), shortfall(robots=3)) == ('2 live, need 3', '')
    assert shortfall(heartbeat(robots=1)) == ''


def test_it_learns_from_the_coordinator_who_left_before_it_listened():
    observer = Observer(Scenario(robots=3))
    observer.receive(heartbeat(parts=(presence(7, 9, left=True), name(7, age=100))), 0)
    assert (observer.census.size, observer.keeps_rounds) == (2, False)


@pytest.mark.parametrize('robots', [1, 2, 3])
def test_it_reads_every_robots_evidence_whatever_their_number_and_pools(robots):
    observer = Observer(deployed(robots=robots, pools_per_round=0))
    for writer in range(robots):
        observer.receive(word(writer, 1, evidence(writer, [1] * 9), uptime=100), 0)
    verdict = observer.findings(0)[''].verdict
    assert (verdict.answer, verdict.witnesses) == ('blocked', robots)


def test_it_reads_the_places_again_when_a_robot_names_the_same_file(tmp_path):
    path, observer = tmp_path / 'places.yaml', Observer(deployed())
    for place in ('gate', 'door'):
        path.write_text(f'{place}: {{x: 2, y: 0, radius: 0.1}}')
        observer.learn({'places': str(path)})
        assert list(observer.findings(0)) == [place]


def test_a_sighting_has_its_age_and_a_frame_with_no_reports_has_no_progress():
    observer = Observer(deployed())
    observer.receive(word(0, 1, evidence(0, [1], 'door', age=5)), 0)
    frame = frame_of(observer, 0, 'door')
    assert ([each.age for each in frame.sightings], frame.progress) == ([0.5], 0)
