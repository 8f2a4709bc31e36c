"""A coordinator's pool carries just the records that one member holds and another lacks."""

from itertools import chain

import pytest
from builders import heartbeat
from support.crafted import parts_in
from support.fleet import deployed

from pooling_swarm.protocol import CoordinatedRobot, Coordinator, Pool
from pooling_swarm.protocol.wire.messages import NAME, PRESENCE, REPORT, Summary, subject_of


class Swarm:
    """Its test says who may be pooled."""

    def __init__(self, names='abc', **keys):
        self.scenario = deployed(pooling='coordinator', robots=len(names), pool_size=2, **keys)
        self.robots = {n: CoordinatedRobot(f'/{n}', self.scenario, boot=1) for n in names}
        self.names = {each.opinion(0).writer: n for n, each in self.robots.items()}
        self.now, self.reached = 0, ''
        self.replace_coordinator()

    def replace_coordinator(self):
        self.coordinator = Coordinator(
            self.scenario, reaches=lambda name: name[1] in self.reached, boot=self.now + 1
        )
        self.wait(3)

    def tell(self, opinions):
        for each in opinions:
            self.coordinator.receive(each, self.now)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            calls = self.coordinator.on_heartbeat(self.now)
            for robot in self.robots.values():
                robot.receive(calls[0], self.now)
                self.tell(robot.on_heartbeat(self.now))

    def look(self, name, times=1, subject=''):
        for _ in range(times):
            self.wait(1)
            self.tell(self.robots[name].on_evidence('clear', self.now, subject))

    def pool(self, members, *, lost=False):
        self.reached = members
        (pool,) = [each for each in self.coordinator.on_round(self.now) if isinstance(each, Pool)]
        for name in '' if lost else members:
            self.tell(self.robots[name].receive(pool, self.now))
        return pool

    def carried(self, members, topic='', **options):
        """By its writer's name, the boundaries in each record of that topic."""
        parts = self.pool(members, **options).parts
        return {self.names[each.writer]: set(each.pieces) for each in parts if each.topic == topic}


def test_a_record_goes_once_to_each_robot_and_later_only_its_new_boundaries_do():
    swarm = Swarm()
    swarm.look('a', 2)
    assert [swarm.carried(each) for each in ('bc', 'ab', 'ab')] == [{}, {'a': {0, 1}}, {}]
    swarm.look('a')
    assert [swarm.carried(each) for each in ('bc', 'ac', 'bc', 'ab')] == [
        {'a': {0, 1}},
        {'a': {2}},
        {'a': {2}},
        {},
    ]
    assert swarm.robots['b'].verdict(swarm.now).observations == 3


def test_what_a_lost_pool_held_is_carried_again():
    swarm = Swarm()
    swarm.look('a')
    assert swarm.carried('ab', lost=True) == {'a': {0}}
    swarm.wait(1)
    assert [swarm.carried('ab') for _ in range(2)] == [{'a': {0}}, {}]


def test_pools_carry_names_and_every_fourth_presence_but_no_reports():
    swarm = Swarm()
    topics = sorted(each.topic for each in swarm.pool('ab').parts)
    assert topics == [PRESENCE, PRESENCE, NAME, NAME]
    pools = [swarm.pool('ab') for _ in range(8)]
    assert [each.topic for pool in pools for each in pool.parts] == [PRESENCE] * 4


def test_any_pool_brings_what_a_robot_that_is_gone_left_behind():
    swarm = Swarm()
    swarm.look('a', 2)
    del swarm.robots['a']
    swarm.wait(4)
    assert swarm.carried('bc') == {}
    swarm.wait(3)
    left = {each.topic for each in swarm.pool('bc').parts if swarm.names[each.writer] == 'a'}
    assert left == {'', NAME, PRESENCE}
    assert swarm.carried('bc') == {}


def test_a_new_coordinator_fills_its_store_from_the_robots():
    swarm = Swarm()
    swarm.look('a', 2)
    swarm.pool('ab')
    del swarm.robots['a']
    swarm.wait(12)
    swarm.replace_coordinator()
    swarm.wait(20)
    swarm.pool('bc')
    assert swarm.robots['c'].verdict(swarm.now).observations == 2
    assert swarm.coordinator.status(swarm.now)['lost'] == ['/a']


def test_a_heartbeat_tells_who_has_left():
    swarm = Swarm()
    swarm.tell(swarm.robots.pop('a').leave(swarm.now))
    swarm.wait(1)
    (beat,) = swarm.coordinator.on_heartbeat(swarm.now)
    assert [(swarm.names[each.writer], each.topic) for each in beat.parts] == [
        ('a', PRESENCE),
        ('a', NAME),
    ]


def test_a_coordinated_robot_sends_only_its_own_news_and_its_name_only_in_its_opinion():
    swarm = Swarm()
    swarm.look('a')
    swarm.reached = 'ab'
    (pool,) = swarm.coordinator.on_round(swarm.now)
    (reply,) = swarm.robots['b'].receive(pool, swarm.now)
    assert {each.topic for each in reply.parts} <= {REPORT}
    assert (reply.adopted, reply.pools) == (pool.serial, 1)


@pytest.mark.parametrize('rule', ['tally', 'ledger'])
def test_only_the_first_of_a_one_way_pool_is_brought_anything(rule):
    swarm = Swarm('ab', one_way=True, rule=rule)
    swarm.look('a')
    swarm.look('b')
    pool = swarm.pool('ab', lost=True)
    assert {each.writer for each in pool.parts} == {pool.quotes[1].writer}


def test_a_robot_that_returns_is_taken_to_hold_only_its_own_records():
    swarm = Swarm()
    swarm.look('a')
    swarm.pool('ab')
    away = swarm.robots.pop('b')
    swarm.wait(7)
    swarm.robots['b'] = away
    swarm.wait(2)
    assert swarm.carried('ab') == {'a': {0}}


def test_under_a_ledger_each_entry_counts_once_however_often_it_is_pooled():
    """Each look makes it nine times as likely."""
    swarm = Swarm(rule='ledger', alpha=0.1)
    for name, members in (('a', 'ab'), ('b', 'bc'), ('a', 'ac'), ('', 'bc'), ('', 'bc')):
        if name:
            swarm.look(name)
        swarm.pool(members)
    odds = [each.belief[0] / each.belief[1] for each in swarm.robots.values()]
    assert odds == pytest.approx([9**3] * 3)


def test_a_pool_has_every_boundary_that_any_of_its_members_lacks():
    swarm = Swarm()
    swarm.look('a', 2)
    swarm.pool('ab')
    swarm.look('a')
    swarm.coordinator.retune(swarm.scenario.replace(pool_size=3))
    assert swarm.carried('abc') == {'a': {0, 1, 2}}


def test_what_does_not_fit_in_a_pool_goes_in_the_next(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.coordinator.mirrors.RECORDS_IN_A_POOL', 500)
    swarm = Swarm('ab')
    for door in range(12):
        swarm.look('a', subject=f'door {door}')
    pools = [swarm.pool('ab') for _ in range(4)]
    doors = [[each.topic for each in pool.parts if str(each.topic)[0] == 'd'] for pool in pools]
    assert all(len(each) < 7 for each in doors)
    assert sorted(chain(*doors)) == sorted(f'door {door}' for door in range(12))


def test_an_old_acknowledgement_does_not_pass_for_that_of_a_lost_pool():
    swarm = Swarm()
    swarm.look('a')
    swarm.pool('ab')
    swarm.look('a')
    swarm.pool('ab', lost=True)
    swarm.wait(1)
    assert swarm.carried('ab') == {'a': {1}}


def test_the_acknowledgement_of_an_earlier_coordinators_pool_counts_for_nothing():
    swarm = Swarm()
    swarm.pool('ab')
    swarm.replace_coordinator()
    swarm.look('a')
    swarm.pool('ab', lost=True)
    swarm.wait(1)
    assert swarm.carried('ab') == {'a': {0}}


def test_a_robot_that_has_handed_over_a_dead_robots_record_is_not_sent_it_back():
    swarm = Swarm()
    swarm.look('c', 2)
    swarm.pool('ac')
    del swarm.robots['c']
    swarm.wait(12)
    swarm.replace_coordinator()
    swarm.wait(12)
    swarm.robots['d'] = CoordinatedRobot('/d', swarm.scenario, boot=1)
    swarm.wait(1)
    swarm.pool('bd')
    assert swarm.robots['b'].verdict(swarm.now).observations == 2
    assert swarm.carried('ab') == {}


def test_a_newcomer_is_brought_what_everybody_else_has_had_for_long():
    swarm = Swarm('ab')
    swarm.look('a')
    swarm.pool('ab')
    swarm.wait(2)
    swarm.robots['c'] = CoordinatedRobot('/c', swarm.scenario, boot=1)
    swarm.wait(1)
    assert swarm.carried('bc') == {'a': {0}}


def test_any_pool_tells_of_a_robot_that_is_gone_though_nobody_pooled_with_it():
    swarm = Swarm()
    del swarm.robots['c']
    swarm.wait(6)
    parts = swarm.pool('ab').parts
    assert {each.topic for each in parts if swarm.names[each.writer] == 'c'} == {NAME, PRESENCE}


def test_the_coordinator_goes_through_no_record_that_every_robot_holds():
    swarm = Swarm('ab')
    for door in range(5):
        swarm.look('a', subject=f'door {door}')
    swarm.pool('ab')
    swarm.wait(1)
    mirrors = swarm.coordinator._scheduler.mirrors
    assert {topic for _, topic in [*mirrors._spreading, *mirrors._changed]} <= {PRESENCE}


def test_a_subject_that_is_forgotten_leaves_the_mirrors():
    swarm = Swarm('ab', max_subjects=2)
    for door in range(9):
        swarm.look('a', subject=f'door {door}')
        swarm.pool('ab')
    swarm.wait(1)
    for mirror in swarm.coordinator._scheduler.mirrors._mirrors.values():
        assert {subject_of(topic) for _, topic in mirror} == {'', 'door 7', 'door 8'}


def test_a_robot_keeps_who_has_left_for_a_coordinator_that_takes_over():
    swarm = Swarm()
    swarm.tell(swarm.robots.pop('c').leave(swarm.now))
    swarm.wait(12)
    swarm.replace_coordinator()
    swarm.wait(12)
    assert swarm.coordinator.census.size == 2


def test_a_robot_leaves_it_to_a_live_one_to_mend_its_own_records():
    swarm = Swarm()
    swarm.look('a')
    swarm.pool('ab')
    bob, key = swarm.robots['b'], (swarm.robots['a'].opinion(0).writer, '')
    bob.receive(heartbeat(boot=9, summary=Summary(0, 0, 0, (), (key,))), swarm.now)
    assert parts_in(bob.on_heartbeat(swarm.now), '') == []
