"""One robot's side of the protocol."""

import json
import math

import pytest
from builders import after_a_reset, heartbeat, kinds, opinion, pool_of, robot, tick
from hypothesis import given, settings
from hypothesis import strategies as st
from support.crafted import Gossiper, parts_in
from support.helpers import log_odds

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.protocol import GossipRobot, Heartbeat, Opinion, Pool
from pooling_swarm.protocol.robot.coordinated import MOST_REPLAYED
from pooling_swarm.protocol.wire.messages import ENTRY

ONE = math.log(9)


def test_evidence_seen_during_a_pool_is_kept():
    a, b = robot('/a'), robot('/b')
    a.on_evidence('H1', 0)
    pool = pool_of(a, b)
    a.on_evidence('H1', 0)
    a.receive(a.encode(pool), 0)
    assert log_odds(a.belief) == pytest.approx(ONE / 2 + ONE)


def test_a_repeated_or_overtaken_pool_changes_nothing():
    a, b = robot('/a', weight=1), robot('/b')
    b.on_evidence('H1', 0)
    overtaken, newer = pool_of(a, robot('/c')), pool_of(a, b)
    for pool in (newer, newer, overtaken):
        a.receive(pool, 0)
    assert log_odds(a.belief) == pytest.approx(ONE)
    assert a.incidents.counts == {'late or repeated': 2}


def test_a_pool_for_an_earlier_life_or_too_far_back_is_dropped():
    a = robot()
    a.receive(pool_of(robot('/a'), robot('/b')), 0)
    old = pool_of(a, robot('/b'))
    for _ in range(MOST_REPLAYED + 1):
        a.on_evidence('H2', 0)
    a.receive(old, 0)
    assert a.agent.pools == 0


def test_a_robot_ignores_anothers_copy_of_its_own_ledger_entry():
    a, b = robot('/a', rule='ledger'), robot('/b', rule='ledger')
    a.on_evidence('H1', 0)
    older = a.opinion(0).quote()
    a.on_evidence('H1', 0)
    b.receive(pool_of(b, a), 0)
    assert log_odds(b.belief) == pytest.approx(2 * ONE)
    # The second observation comes back in b's row, and a is about to apply it again.
    pool = pool_of(a, b)
    assert kinds(a.receive(pool._replace(quotes=(older, pool.quotes[1])), 0)) == ['Opinion']
    assert log_odds(a.belief) == pytest.approx(2 * ONE)


def test_a_pool_as_far_back_as_a_robot_remembers_keeps_all_later_evidence():
    a = robot(alpha=0.499)
    old = pool_of(a, robot('/b'))
    for _ in range(MOST_REPLAYED):
        a.on_evidence('H1', 0)
    assert kinds(a.receive(old, 0)) == ['Opinion']
    assert log_odds(a.belief) == pytest.approx(MOST_REPLAYED * math.log(0.501 / 0.499))


def test_a_robot_says_what_it_waits_for():
    a = robot()
    a.receive(heartbeat(leading=False, decision=0), 0)
    assert (a.in_touch, a.waiting_for) == (False, 'a coordinator')
    a.receive(heartbeat(), 0)
    assert (a.in_touch, a.waiting_for) == (True, 'the swarm to agree')
    a.receive(heartbeat(serial=2, decision=1), 0)
    assert a.waiting_for == ''
    a.on_heartbeat(6)
    assert (a.in_touch, a.waiting_for) == (False, 'a coordinator')


@pytest.mark.parametrize(('lockstep', 'left'), [(False, 0.5**3), (True, 0.5**2)])
def test_a_robot_forgets_once_a_round_by_its_clock_or_by_the_coordinators(lockstep, left):
    a = robot(forgetting=0.5, lockstep=lockstep)
    a.on_evidence('H1', 0)
    for round_ in (1, 1, 2):
        a.on_round(0)
        if lockstep:
            a.receive(tick(round_), 0)
    assert log_odds(a.belief) == pytest.approx(left * ONE)


@pytest.mark.parametrize(('lockstep', 'sent'), [(False, [1, 1]), (True, [0, 1])])
def test_only_in_lock_step_does_a_recent_opinion_do_for_a_heartbeat(lockstep, sent):
    a = robot(lockstep=lockstep)
    a.on_evidence('H1', 0)
    assert [len(a.on_heartbeat(now)) for now in (0, 1)] == sent


def test_a_move_is_reported_once_it_is_a_tenth_of_the_range():
    a = robot(world='arena', comm_range=1)
    reports = [a.on_position(x, 2.00049, 0) for x in (0, 0.06, 0.1, 0.1114, 0.2)]
    assert [(each.place.x, each.place.y) for (each,) in filter(None, reports)] == [
        (0, 2),
        (0.111, 2),
    ]
    assert robot().on_position(0, 0, 0) == []


@pytest.mark.parametrize('name', ['', 'a', '/a/', '/1', '/a b', '/a\n', '/' + 'a' * 245])
def test_a_robot_is_named_like_a_namespace(name):
    with pytest.raises(InputError, match='named like a ROS namespace'):
        robot(name)


def test_a_list_of_weights_needs_a_numbered_robot():
    assert robot('/lab/robot_1', rule='logop', robot_weights='.1,.5').belief == (0.5, 0.5)
    assert robot('/a', rule='logop', robot_weights='.1').belief == (0.5, 0.5)
    with pytest.raises(InputError, match=r'^robot_weights: a list is not allowed for /a'):
        robot('/a', rule='logop', robot_weights='.1,.5')


def test_a_gossiping_robot_in_an_experiment_pools_only_while_it_runs():
    scenario = Scenario(robots=2, pool_size=2, pooling='gossip', simulated_sensors=True)
    a, b = GossipRobot('/a', scenario), GossipRobot('/b', scenario)
    pools = []
    for call in (heartbeat(leading=False), heartbeat(), heartbeat(running=False)):
        for message in (call, *b.on_round(0)):
            a.receive(message, 0)
        b.receive(*a.on_round(0), 0)
        pools.append(a.agent.pools)
    assert pools == [0, 1, 1]


def test_gossiping_robots_pool_only_with_those_known_to_be_in_range():
    scenario = Scenario(robots=4, pool_size=4, pooling='gossip', world='arena', comm_range=0.5)
    a, near, far, lost = (GossipRobot(name, scenario) for name in ('/a', '/near', '/far', '/lost'))
    for each, x in ((a, 0), (near, 0.4), (far, 0.6)):
        each.on_position(x, 0, 0)
    for listener in (a, lost):
        for each in {a, near, far, lost} - {listener}:
            listener.receive(each.opinion(0), 0)
        listener.on_round(0)
    assert (a.agent.partners, lost.agent.pools) == (('/near',), 0)


def test_nothing_from_before_a_reset_leaks_in():
    a, b = robot('/a'), robot('/b')
    b.on_evidence('H1', 0)
    old_pool, old_call = pool_of(a, b), heartbeat(decision=0)
    a.on_evidence('H1', 0)
    a.receive(old_call, 0)
    assert a.decision == 'H1'
    for message in (after_a_reset(heartbeat(serial=3)), old_pool, old_call._replace(serial=2)):
        a.receive(message, 0)
    assert (a.belief, a.decision) == ((0.5, 0.5), '')


def test_a_late_call_does_not_bring_back_an_old_decision():
    a = robot()
    a.receive(heartbeat(serial=2, decision=1), 0)
    a.receive(heartbeat(decision=0), 0)
    assert a.decision == 'H2'


def spoilt(a, old, new):
    text = a.encode(pool_of(a, robot('/b', prior=[0.9, 0.1])))
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ('send', 'reason'),
    [
        (lambda a: a.on_evidence('H9', 0), 'unknown name'),
        (lambda a: a.on_evidence('H1' + ' ' * 5000, 0), 'oversized'),
        (lambda a: a.on_likelihood([1], 0), 'wrong length'),
        (lambda a: a.on_likelihood([math.nan, 1], 0), 'invalid likelihood'),
        (lambda a: a.on_likelihood([math.inf, 1], 0), 'invalid likelihood'),
        (lambda a: a.on_likelihood([-1, 1], 0), 'invalid likelihood'),
        (lambda a: a.on_likelihood([0, 0], 0), 'invalid likelihood'),
        (lambda a: a.on_position(math.nan, 0, 0), 'invalid position'),
        (lambda a: a.on_position(0, 1e9, 0), 'invalid position'),
        (lambda a: a.receive('hello', 0), 'malformed'),
        (lambda a: a.receive('[' * 100_000, 0), 'malformed'),
        (lambda a: a.receive(' ' * 1_000_001, 0), 'oversized'),
        (lambda a: a.receive(spoilt(a, '[3,', '[2,'), 0), 'another protocol version'),
        (lambda a: a.receive(spoilt(a, '[0.0,0.0]', '[NaN,0.0]'), 0), 'malformed'),
        (lambda a: a.receive(spoilt(a, '[0.0,0.0]', '[0.0]'), 0), 'malformed'),
        (lambda a: a.receive(spoilt(a, '"/b"', '"/a"'), 0), 'malformed'),
        (lambda a: a.receive(spoilt(a, 'sprod', 'other'), 0), 'different scenario'),
    ],
)
def test_a_malformed_message_is_dropped_counted_and_logged_once(send, reason):
    a = robot(evidence_interval=1)
    assert [send(a) for _ in range(3)] == [[], [], []]
    assert (a.belief, a.incidents.counts) == ((0.5, 0.5), {reason: 3})
    assert len(a.incidents.warnings()) == 1
    assert a.on_evidence('H1', 0), 'it must not use up the interval'


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=600)
@given(
    st.data(),
    st.sampled_from(['sprod', 'ledger', 'yager']),
    st.sampled_from([Pool, Opinion, Heartbeat]),
)
def test_no_value_in_any_place_breaks_a_robot(data, rule, kind):
    keys = {'rule': rule, 'robots': 3, 'world': 'arena', 'pooling': 'gossip'}
    a, b = robot(**keys), robot('/b', **keys)
    b.on_position(0, 0, 0)
    (opinion,) = b.on_evidence('H1', 0)
    sound = {
        Pool: pool_of(a, b),
        Opinion: opinion,
        Heartbeat: heartbeat(decision=0),
    }[kind]
    holder = message = json.loads(a.encode(sound))
    while True:
        place = data.draw(st.integers(0, len(holder) - 1))
        if (
            not (isinstance(holder[place], list) and holder[place])
            or data.draw(st.integers(0, 4)) == 0
        ):
            break
        holder = holder[place]
    holder[place] = data.draw(anything)
    for peer in (a, GossipRobot('/c', a.scenario)):
        peer.on_position(0, 0, 0)
        peer.receive(json.dumps(message), 0)
        for reply in peer.on_round(0) + peer.on_heartbeat(0) + peer.on_round(0):
            peer.encode(reply)
        assert sum(peer.belief) == pytest.approx(1)


def test_a_gossiping_robot_is_in_touch_once_it_hears_a_majority():
    a = GossipRobot('/a', Scenario(robots=3, pooling='gossip'))
    a.on_round(0)
    assert (a.in_touch, a.waiting_for) == (False, '1 live, need 2; nobody has observed it yet')
    a.receive(opinion('/b'), 0)
    assert (a.in_touch, a.waiting_for) == (True, '0 agree, need 2; nobody has observed it yet')


def test_a_repeated_heartbeat_is_dropped():
    a = robot()
    for _ in range(2):
        a.receive(heartbeat(), 0)
    assert a.incidents.counts == {'late or repeated': 1}


def test_a_pause_before_the_first_timer_is_noticed_once_the_robot_has_been_started():
    a = robot()
    a.on_start(0)
    a.receive(heartbeat(decision=1), 60)
    assert (a.decision, a.opinion(60).uptime) == ('', 600)


def test_a_stuck_robot_has_its_one_observation_again_after_a_reset():
    stuck = robot('/robot_3', rule='ledger', robots=4, stuck_fraction=0.25, decoy='H2')
    for messages in (stuck.on_heartbeat(0), stuck.receive(after_a_reset(heartbeat()), 1)):
        assert [each.value[0] for each in parts_in(messages, ENTRY)] == [1]


def test_stuck_robots_take_the_camps_in_turn_and_one_past_the_swarm_is_sound():
    keys = {'robots': 4, 'stuck_fraction': 0.75, 'hypotheses': 4, 'decoy_camps': 'H2,H3,H4'}
    leanings = [robot(f'/robot_{slot}', **keys).verdict(0).leaning for slot in range(5)]
    assert leanings == [None, 'H2', 'H3', 'H4', None]


def test_a_belief_just_at_the_threshold_is_no_answer_and_no_vote():
    a = GossipRobot(
        '/a',
        Scenario(
            rule='linear', robots=1, pooling='gossip', prior=[0.75, 0.25], consensus_threshold=0.75
        ),
    )
    a.on_round(0)
    assert (a.belief[0], a.verdict(0).answer, a.decision) == (0.75, None, '')


def test_under_gossip_a_robot_forgets_in_each_round_and_pools_only_with_those_heard_in_it():
    me = Gossiper(rule='linear', prior=[0.5, 0.5])
    me.hear(1, row=(0.9, 0.1), belief=(0.9, 0.1))
    me.run(1)
    assert me.robot.opinion(me.now).pools == 1
    me = Gossiper(rule='sprod', prior=[0.9, 0.1], forgetting=0.5)
    me.round()
    assert me.robot.keeps_rounds
    assert log_odds(me.robot.belief) == pytest.approx(ONE / 2)


def test_under_gossip_a_pool_is_the_robot_and_at_most_pool_size_less_one_others():
    me = Gossiper(rule='sprod', robots=9, pool_size=3)
    for writer in range(1, 7):
        me.hear(writer, row=(0, 0))
    me.round()
    assert len(me.robot.agent.partners) == 2


def test_a_robots_draws_follow_from_the_seed_and_its_number():
    def answered(name='/robot_1', seed=1):
        a = robot(name, rule='three_valued', propositions=50, seed=seed)
        for now in range(5):
            a.on_evidence('H1', now)
        return a.opinion(5).row

    assert answered() == answered() != answered(seed=2)
    assert answered() != answered('/robot_2')


def test_a_robot_that_has_been_retuned_still_has_real_sensors():
    a = robot()
    a.retune(Scenario(rule='sprod'))
    assert a.scenario['simulated_sensors'] is False


def test_a_name_too_long_for_a_packet_is_refused():
    scenario = Scenario(rule='sprod', link='topics', packet_size=80, simulated_sensors=False)
    GossipRobot('/a', scenario)
    with pytest.raises(InputError, match='packet_size: 80 is not allowed'):
        GossipRobot('/' + 'a' * 60, scenario)
