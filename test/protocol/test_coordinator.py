"""A deployed coordinator: when it leads, whom it pools and what it reports."""

import pytest
from builders import heartbeat, kinds, opinion
from support.schedules import play

from pooling_swarm import Scenario
from pooling_swarm.engine.network.swarm import COORDINATOR, NetworkedSwarm
from pooling_swarm.protocol import Coordinator, Pool

SURE = (0.0001, 0.9999)


def leader(*opinions, reaches=lambda name: True, **keys):
    """It has led since second 2."""
    coordinator = Coordinator(
        Scenario(**{'rule': 'sprod', 'robots': 3, 'seed': 1} | keys), boot=5, reaches=reaches
    )
    for each in opinions:
        coordinator.receive(each, 0)
    coordinator.on_heartbeat(0)
    coordinator.on_heartbeat(2)
    assert coordinator.leading
    return coordinator


def pooled(coordinator, now):
    pools = [each for each in coordinator.on_round(now) if isinstance(each, Pool)]
    return [sorted(quote.robot for quote in pool.quotes) for pool in pools]


@pytest.mark.parametrize('boot', [0, 2**48])
def test_of_two_that_lead_the_lower_boot_goes_on_once_they_hear_each_other(boot):
    swarm = NetworkedSwarm(Scenario(robots=4, evidence_rate=0, seed=1))
    second = Coordinator(swarm.scenario, boot=boot)
    lower, higher = sorted([swarm.peers[COORDINATOR], second], key=lambda each: each.boot)
    swarm.radio.island = {'second', '/robot_0'}
    swarm.attach('second', second)
    play(swarm, 4)
    assert (lower.leading, higher.leading) == (True, True)
    swarm.radio.island = set()
    play(swarm, 1)
    before = lower.round, higher.round
    play(swarm, 7)
    assert (lower.leading, higher.leading) == (True, False)
    assert (lower.round - before[0], higher.round - before[1]) == (70, 0)
    assert higher.waiting_for == 'the leading coordinator to stop'
    assert lower.status(swarm.now)['problems'][0].endswith('/swarm; the other stands by')
    assert higher.status(swarm.now)['problems'][0].endswith('/swarm; this one stands by')


def test_it_listens_for_four_heartbeats_after_the_first_robot_before_it_leads():
    coordinator = Coordinator(Scenario(robots=3))
    coordinator.on_heartbeat(0)
    coordinator.receive(opinion('/a'), 1)
    coordinator.receive(opinion('/b'), 2)
    assert (coordinator.on_round(2), coordinator.decision) == ([], None)
    assert [coordinator.on_heartbeat(now)[0].leading for now in (2.9, 3)] == [False, True]


def test_neither_its_own_echo_nor_a_rival_that_stands_by_unseats_a_leader():
    coordinator = leader()
    coordinator.receive(coordinator.on_heartbeat(3)[0], 3)
    assert not coordinator.incidents.counts
    coordinator.receive(heartbeat(boot=0, leading=False), 3)
    assert coordinator.leading


def test_one_that_stands_by_takes_over_only_when_the_leader_counts_as_gone():
    coordinator = leader()
    coordinator.receive(heartbeat(boot=0), 3)
    calls = [coordinator.on_heartbeat(now)[0] for now in (3, 7.9, 8)]
    assert [call.leading for call in calls] == [False, False, True]


def test_a_member_is_pooled_again_once_it_acknowledges_or_has_clearly_lost_its_pool():
    coordinator = leader(opinion('/a'), opinion('/b'))
    assert pooled(coordinator, 2) == [['/a', '/b']]
    coordinator.receive(opinion('/a', serial=2, pools=1), 2)
    coordinator.receive(opinion('/b', serial=2), 2.25)
    assert pooled(coordinator, 2.25) == []
    coordinator.receive(opinion('/b', serial=3), 2.3)
    assert (pooled(coordinator, 2.3), coordinator.round) == ([['/a', '/b']], 3)


def test_only_robots_that_a_pool_could_reach_are_pooled():
    everyone = map(opinion, ('/a', '/b', '/c'))
    assert pooled(leader(*everyone, reaches='/b'.__ne__), 2) == [['/a', '/c']]
    assert pooled(leader(opinion('/a')), 2) == []


def test_a_new_decision_is_announced_at_once_and_only_once():
    coordinator = leader(pools_per_round=0)
    for name in ('/a', '/b'):
        coordinator.receive(opinion(name, belief=SURE), 2)
    assert [call.decision for call in coordinator.on_round(2)] == [1]
    assert coordinator.on_round(2) == []
    assert (kinds(coordinator.reset(2)), coordinator.decision) == (['Heartbeat'], '')


@pytest.mark.parametrize(
    ('hearing', 'awaited'),
    [([0], '1 live, need 2'), ([100, 0], '2 live of which 1 cannot hear, need 2')],
)
def test_deafness_is_blamed_only_where_enough_are_live(hearing, awaited):
    opinions = (opinion(f'/r{n}')._replace(hearing=share) for n, share in enumerate(hearing))
    assert leader(*opinions).waiting_for == awaited


def test_the_status_tells_who_is_live_how_they_vote_and_what_was_dropped():
    coordinator = leader(opinion('/b', belief=SURE), opinion('/a'), opinion('/a'))
    coordinator.on_round(2)
    expected = {
        'round': 1,
        'robots': 3,
        'live': 2,
        'members': ['/a', '/b'],
        'votes': {'H1': 0, 'H2': 1},
        'decision': None,
        'waiting_for': '1 agree, need 2',
        'epoch': 0,
        'problems': [],
        'dropped': {'late or repeated': 1},
    }
    assert coordinator.status(2).items() >= expected.items()


def test_a_new_threshold_applies_to_opinions_already_heard():
    leaning = [opinion(name, belief=(0.2, 0.8)) for name in ('/a', '/b')]
    coordinator = leader(*leaning)
    assert coordinator.decision == ''
    coordinator.retune(coordinator.scenario.replace(consensus_threshold=0.7))
    coordinator.on_heartbeat(3)
    assert (coordinator.decision, coordinator.waiting_for) == ('H2', '')


def test_a_silent_robots_vote_goes_with_it():
    coordinator = leader(opinion('/a', belief=SURE))
    coordinator.on_heartbeat(5)
    assert coordinator.status(5)['votes'] == {'H1': 0, 'H2': 1}
    coordinator.on_heartbeat(5.1)
    assert coordinator.status(5.1)['votes'] == {'H1': 0, 'H2': 0}


def test_a_new_leader_keeps_the_decision_that_over_half_of_the_robots_act_on():
    def taken(*decisions):
        leaning = (0.4, 0.6)  # Enough to keep a decision, and not to take one.
        opinions = [opinion(f'/r{n}', belief=leaning, decision=d) for n, d in enumerate(decisions)]
        return leader(*opinions, robots=len(decisions)).decision

    assert (taken(1, 1, -1), taken(1, 1, -1, -1), taken(1, 1, -1, -1, 0)) == ('H2', '', '')


def test_a_deployed_coordinator_keeps_rounds_and_says_that_the_swarm_runs():
    coordinator = leader()
    assert (coordinator.keeps_rounds, coordinator.on_heartbeat(2.5)[0].running) == (True, True)


def test_a_robot_that_comes_back_is_not_still_busy_with_a_pool_from_before():
    coordinator = leader(opinion('/a'), opinion('/b'), robots=2, pool_size=2)
    assert pooled(coordinator, 2) == [['/a', '/b']]
    for now in range(3, 9):
        coordinator.on_heartbeat(now)
    assert coordinator._scheduler.busy == {}


def test_a_deaf_robot_is_left_out_of_pools_only_where_its_opinion_would_count_again():
    def members(rule, **fields):
        hearings = {'/a': 100, '/b': 100, '/c': 10}
        opinions = [opinion(name, hearing=each, **fields) for name, each in hearings.items()]
        coordinator = leader(*opinions, rule=rule)
        for each in opinions:
            coordinator.receive(each._replace(serial=2), 2)
        return pooled(coordinator, 2)

    assert members('sprod') == [['/a', '/b']]
    assert members('tally', row=(-1,)) == [['/a', '/b', '/c']]


def test_a_robot_that_may_be_a_namesake_joins_no_pool_yet():
    coordinator = leader(*(opinion(name) for name in ('/a', '/b', '/c')))
    coordinator.receive(opinion('/c', boot=2), 2)
    assert pooled(coordinator, 2) == [['/a', '/b']]


def test_the_thousand_and_first_robot_is_refused_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.replica.MOST_LIVE_ROBOTS', 2)
    coordinator = Coordinator(Scenario(robots=2, rule='sprod'))
    for name, serial in (('/a', 1), ('/b', 1), ('/c', 1), ('/a', 2)):
        coordinator.receive(opinion(name, serial=serial), 0)
    status = coordinator.status(0)
    assert (status['members'], status['dropped']) == (['/a', '/b'], {'too many robots': 1})
