"""Live robots under rules that keep an entry for each robot."""

import math

import pytest
from builders import heartbeat, pool_of, robot
from numpy.testing import assert_allclose
from support import means
from support.crafted import Gossiper, name, parts_in
from support.helpers import log_odds
from support.lock_step import LockStepSwarm

from pooling_swarm import Scenario
from pooling_swarm.engine.replay import replay
from pooling_swarm.protocol.wire.messages import ENTRY
from pooling_swarm.replication.store import Part
from pooling_swarm.rules import RULES

NAN = math.nan


@pytest.fixture
def own_rule(monkeypatch):
    monkeypatch.setitem(RULES._outside, 'means', means.__name__)


def test_a_users_rule_takes_each_measurement_as_it_is_and_pools_it_once(own_rule):
    alice, bob = (robot(each, rule='means', hypotheses=3, robots=2) for each in ('/a', '/b'))
    alice.on_measurement([0.25, NAN, NAN], 0)
    alice.on_measurement([0.75, NAN, 0.25], 0)
    bob.on_measurement([0.125, 0.875, NAN], 0)
    assert alice.belief == pytest.approx([0.4, 0.4, 0.2])
    for _ in range(2):
        alice.receive(pool_of(alice, bob), 0)
        assert alice.belief == pytest.approx([0.375 / 1.5, 0.875 / 1.5, 0.25 / 1.5])


def test_a_users_rule_chooses_what_to_measure_next(own_rule):
    alice, visited = robot('/robot_0', rule='means', hypotheses=3, dwell=1), []
    for _ in range(4):
        alice.on_measurement([0.5] * 3, 0)
        visited.append(alice.explore)
    assert visited == ['H3', 'H1', 'H3', 'H1']


def test_a_users_rule_measures_alike_in_the_engine_and_on_robots(own_rule):
    scenario = Scenario.load('sites', rule='means', seed=1, max_rounds=40, dwell=3)
    live = LockStepSwarm(scenario.replace(lockstep=True).resolved()).play_to(40)
    assert_allclose(live, [each.beliefs for each in replay(scenario)])


def entry(writer, looks, log_odds, age=0):
    """Of a ledger, in favour of the first hypothesis."""
    return Part(writer, ENTRY, looks, age, (looks, 0, -log_odds))


def pooled(me, *parts):
    me.hear(1, *parts, row=(0, 0, 0, 0), uptime=10**5)
    me.round()
    return log_odds(me.robot.belief)


@pytest.mark.parametrize('forgetting', [0, 0.125])
def test_an_entry_fades_from_when_it_was_written_and_not_from_when_it_came(forgetting):
    me = Gossiper(rule='ledger', forgetting=forgetting)
    kept = 1 - forgetting
    # A second is eight rounds, and the pool comes in the round after it is heard.
    assert pooled(me, entry(1, 1, 4, age=10)) == pytest.approx(4 * kept**9)
    assert pooled(me) == pytest.approx(4 * kept**10)


@pytest.mark.parametrize('order', [1, -1])
def test_under_robust_a_restarted_robot_has_only_its_latest_entry(order):
    def after(*runs):
        me = Gossiper(rule='robust', robots=4)
        me.look()
        me.hear(
            1,
            entry(1, 1, 2),
            name(2, age=10**5),
            entry(2, 1, -5),
            *runs,
            row=(0, 0, 0, 0),
            uptime=10**5,
        )
        return pooled(me)

    old = name(7, age=900, called='/x'), entry(7, 5, -3, age=800)
    new = name(8, age=100, called='/x'), entry(8, 1, 1)
    first, second = (old, new)[::order]
    assert after(*first, *second) == after(*new) > after(*old)


def test_a_robot_that_is_not_told_its_swarms_size_takes_its_defaults_from_the_coordinators():
    def belief(**keys):
        swarm = [robot(f'/r{n}', rule='robust', **keys) for n in range(3)]
        for each in swarm:
            each.receive(heartbeat(robots=3), 0)
            each.on_evidence('H1', 0)
        swarm[0].receive(pool_of(*swarm), 0)
        return swarm[0].belief

    assert belief() == belief(robots=3) != belief(robots=100)


def test_an_entry_goes_in_single_precision_and_a_whole_number_in_a_byte():
    def size(looks):
        me = Gossiper(rule='ledger', link='topics', packet_size=250, evidence_interval=0)
        me.run(2)
        for _ in range(looks):
            me.look()
        (said,) = me.round()
        (sent,) = parts_in([said], ENTRY)
        return len(me.robot.pack(said._replace(parts=(sent,)))) - len(
            me.robot.pack(said._replace(parts=()))
        )

    # A list, the writer, the topic, the version, the age, the count, a zero and a fraction.
    assert size(1) == size(100) == 1 + 5 + 1 + 1 + 1 + 1 + 1 + 5
