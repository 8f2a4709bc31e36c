"""An experiment's start, rounds and end, as its coordinator and its environment see them."""

import numpy as np
import pytest
from builders import after_a_reset, heartbeat, kinds, opinion, pool_of, ready, robot, sensed, step
from support.crafted import parts_in

from pooling_swarm import Scenario
from pooling_swarm.errors import RunError
from pooling_swarm.protocol.experiment import coordinator_for, environment_for
from pooling_swarm.protocol.experiment.sensors import Sensors
from pooling_swarm.protocol.wire.messages import ENTRY, Measurement

CAST = ('/robot_0', '/robot_1')
MODES = {
    'deployment': {'simulated_sensors': False},
    'experiment': {'simulated_sensors': True},
    'lockstep': {'simulated_sensors': True, 'lockstep': True},
}
both_paces = pytest.mark.parametrize('mode', ['experiment', 'lockstep'])


def scenario_of(mode, **keys):
    small = {'robots': 2, 'pool_size': 2, 'seed': 1, 'connect_timeout': 10, 'evidence_rate': 1}
    return Scenario(**small | MODES[mode] | keys).resolved()


def coordinator_of(mode, reaches=lambda name: True, **keys):
    return coordinator_for(scenario_of(mode, **keys), reaches)


def tell(coordinator, *messages, now=0):
    """The kinds of its replies."""
    return kinds(reply for each in messages for reply in coordinator.receive(each, now))


def cast(**fields):
    return [opinion(name, **fields) for name in CAST]


def started(mode, **keys):
    coordinator = coordinator_of(mode, **keys)
    tell(coordinator, *cast(), ready())
    return coordinator


@both_paces
def test_it_starts_when_everyone_is_connected_to_everyone(mode):
    reached = {'/robot_0'}
    coordinator = coordinator_of(mode, reached.__contains__)
    assert coordinator.waiting_for == 'the sensor node, /robot_0, /robot_1 to connect'
    assert tell(coordinator, *cast(), ready(0)) + coordinator.on_round(0) == []
    assert coordinator.waiting_for == '/robot_0, /robot_1 to connect'
    tell(coordinator, ready())
    assert coordinator.waiting_for == '/robot_1 to connect'
    assert not coordinator.on_heartbeat(0)[0].running
    reached.add('/robot_1')
    call = coordinator.on_heartbeat(0)[0]
    assert (call.leading, call.running, coordinator.over) == (True, True, False)
    assert coordinator.waiting_for == '0 agree, need 2'
    assert coordinator.keeps_rounds == (mode == 'experiment')


def test_gossiping_robots_need_not_be_reachable_and_are_sent_no_pools():
    coordinator = started('experiment', reaches=lambda name: False, pooling='gossip')
    assert (coordinator.on_round(0), coordinator.round) == ([], 1)


def test_it_does_not_start_beside_another_coordinator():
    coordinator = coordinator_of('experiment')
    tell(coordinator, heartbeat(), *cast(), ready())
    assert not coordinator.on_heartbeat(0)[0].running


def test_those_who_never_connect_are_named_with_any_clue():
    coordinator = coordinator_of('experiment', robots=12)
    coordinator.on_heartbeat(100)
    tell(coordinator, ready(), 'noise', now=105)
    coordinator.on_heartbeat(110)
    with pytest.raises(RunError) as error:
        coordinator.on_heartbeat(110.1)
    assert str(error.value) == (
        ', '.join(f'/robot_{slot}' for slot in range(10))
        + ' and 2 more never connected (connect_timeout: 10 s); malformed: unreadable message'
        + " 'noise'"
    )


def test_free_running_rounds_end_at_the_limit_and_a_reset_allows_another_start():
    coordinator, ended = started('experiment', max_rounds=3), []
    coordinator.after_round = lambda: ended.append(coordinator.round)
    sent = [kinds(coordinator.on_round(0)) for _ in range(5)]
    assert (sent, ended) == ([['Pool'], [], [], ['Heartbeat'], []], [1, 2, 3])
    assert (coordinator.over, coordinator.waiting_for) == (True, '')
    coordinator.reset(0)
    assert (coordinator.over, coordinator.round) == (False, 0)
    assert coordinator.waiting_for == 'the sensor node, /robot_0, /robot_1 to connect'


def test_a_free_running_experiment_goes_on_without_the_silent():
    coordinator = started('experiment')
    coordinator.on_heartbeat(0)
    assert coordinator.on_heartbeat(60)[0].running
    assert coordinator.waiting_for == '0 live, need 2'


def test_each_phase_of_lock_step_waits_for_the_last_to_be_acknowledged():
    coordinator = coordinator_of('lockstep', forgetting=0.1)
    assert tell(coordinator, *cast(), ready()) == ['Heartbeat', 'Tick']
    for fields, then in [({'serial': 2}, 'Pool'), ({'serial': 3, 'pools': 1}, 'Step')]:
        first, last = cast(updates=1, **fields)
        assert tell(coordinator, first, sensed(1)) == []
        assert tell(coordinator, last) == [then]
    assert tell(coordinator, sensed(2), sensed(1, 1, 2), *cast(serial=4, pools=1, updates=1)) == []
    assert tell(coordinator, opinion('/robot_1', serial=5, pools=1, updates=2)) == ['Tick']
    assert coordinator.round == 2


@pytest.mark.parametrize(('change_round', 'over'), [(0, True), (5, False)])
def test_consensus_ends_lock_step_unless_the_truth_will_change(change_round, over):
    coordinator = started('lockstep', change_round=change_round)
    tell(coordinator, *cast(serial=2, pools=1, belief=(1.0, 0.0)), sensed(1))
    assert (coordinator.decision, coordinator.over) == ('H1', over)
    if not over:  # Unlike a deployment's, this consensus has no memory.
        tell(coordinator, *cast(serial=3, pools=2, belief=(0.6, 0.4)), sensed(2))
        assert coordinator.decision == ''


@pytest.mark.parametrize(('answers', 'late'), [(1, '/robot_1'), (2, 'the sensor node')])
def test_lock_step_names_whoever_holds_up_a_round(answers, late):
    coordinator = started('lockstep')
    tell(coordinator, *cast(serial=2, pools=1)[:answers])
    coordinator.on_heartbeat(10)
    with pytest.raises(RunError, match=f'^{late} did not answer round 1 '):
        coordinator.on_heartbeat(10.1)


@pytest.mark.parametrize(
    ('mode', 'live', 'dropped'),
    [('experiment', 3, {}), ('lockstep', 2, {'not in this experiment': 1})],
)
def test_a_visitor_joins_only_free_running_rounds_and_is_never_recorded(mode, live, dropped):
    coordinator = started(mode)
    tell(coordinator, opinion('/visitor'))
    assert (coordinator.status(0)['live'], coordinator.incidents.counts) == (live, dropped)
    assert coordinator.beliefs == dict.fromkeys(CAST, (0.5, 0.5))


def environment_of(mode, reaches=lambda name: True, **keys):
    scenario = scenario_of(mode, **keys)
    return environment_for(scenario, Sensors(scenario), reaches)


def test_the_environment_senses_only_while_the_leader_says_so():
    environment = environment_of('experiment')
    assert (environment.on_heartbeat(0), environment.on_round(0)) == ([ready()], [])
    counts = []
    for call in (heartbeat(leading=False), heartbeat(), heartbeat(running=False)):
        environment.receive(call, 0)
        counts.append(len(environment.on_round(0)))
    assert counts == [0, 2, 0]


def test_in_a_deployment_the_environment_starts_once_it_reaches_every_robot():
    reached = {'/robot_0'}
    environment = environment_of('deployment', reached.__contains__)
    environment.receive(heartbeat(), 100)
    assert (environment.on_heartbeat(100), environment.on_heartbeat(110)) == (
        [ready(1)],
        [ready(1)],
    )
    assert environment.on_round(110) == []
    with pytest.raises(RunError, match=r'^/robot_1 never connected'):
        environment.on_heartbeat(110.1)
    reached.add('/robot_1')
    environment.on_heartbeat(111)
    assert kinds(environment.on_round(111)) == ['Evidence'] * 2


def test_in_lock_step_the_environment_plays_each_step_once_and_none_by_the_clock():
    environment = environment_of('lockstep')
    environment.receive(heartbeat(), 0)
    assert environment.on_round(0) == []
    ends = [environment.receive(step(round_), 0)[2:] for round_ in (1, 1, 2, 1)]
    assert ends == [[sensed(1, 0, 1)], [], [sensed(2, 0, 1)], []]


def test_the_truth_changes_on_time_again_after_a_reset():
    environment = environment_of('experiment', truth='H1', change_round=3)
    for start in (heartbeat(), after_a_reset(heartbeat())):
        environment.receive(start, 0)
        assert [environment.on_round(0)[0].hypothesis for _ in range(4)] == ['H1', 'H1', 'H2', 'H2']
    environment.retune(environment.scenario.replace(evidence_rate=0))
    assert environment.on_round(0) == []


@pytest.mark.parametrize(
    'keys', [{}, {'quality': [0.2, 0.9]}, {'world': 'arena', 'arena_size': 1, 'fill': 1}]
)
def test_sensors_declare_the_kinds_of_reading_that_they_make(keys):
    sensors = Sensors(scenario_of('experiment', **keys))
    assert {type(each) for _ in range(9) for each in sensors.play_round()} == set(sensors.kinds)


def test_only_a_free_running_experiment_with_sensors_of_its_own_keeps_rounds():
    assert [coordinator_of(mode).keeps_rounds for mode in MODES] == [True, True, False]
    assert [environment_of(mode).keeps_rounds for mode in MODES] == [True, True, False]
    assert environment_for(scenario_of('experiment'), None).keeps_rounds is False


def test_the_sensors_name_the_robots_that_they_cannot_reach():
    assert environment_of('experiment').problems(0) == []
    one_way = environment_of('experiment', lambda name: name == CAST[0])
    assert one_way.problems(0) == ['cannot reach /robot_1']


def test_a_free_running_experiment_counts_the_votes_of_each_round():
    coordinator = started('experiment', rule='sprod')
    coordinator.on_round(0)
    tell(coordinator, *cast(serial=2, belief=(0, 1)))
    coordinator.on_round(0.1)
    assert coordinator.decision == 'H2'


def test_a_coordinator_leads_while_it_still_waits_for_its_robots():
    coordinator = coordinator_of('experiment')
    assert [coordinator.on_heartbeat(now)[0].leading for now in (0, 2)] == [False, True]


def test_a_robot_is_sent_to_the_site_that_it_names_and_a_strange_name_changes_nothing():
    scenario = Scenario.load('sites', seed=1, travel_time=0, start_sites=[6, 0, 0]).resolved()
    sensors = Sensors(scenario)
    for slot, name in enumerate(['nowhere', scenario.names[2]]):
        sensors.send_robot(slot, 0)
        sensors.follow(slot, name)
    sensors.send_robot(6, 1)
    first, second, *_ = (each.values for each in sensors.play_round())
    assert (np.nanargmax(first), np.nanargmax(second), sensors.kinds) == (0, 2, [Measurement])


def test_retuned_sensors_use_the_new_alpha():
    sensors = Sensors(scenario := scenario_of('experiment', quality=[1, 2], rule='sprod'))
    sensors.retune(scenario.replace(alpha=0.25))
    assert sorted(sensors.play_round()[0].values) == [0.25, 0.75]


def test_a_lock_step_robot_repeats_its_records_only_until_the_run_has_begun():
    stuck = robot(
        '/robot_1', rule='ledger', robots=2, stuck_fraction=0.5, decoy='H2', **MODES['lockstep']
    )
    assert [len(parts_in(stuck.on_heartbeat(now), ENTRY)) for now in (0, 0.5)] == [1, 1]
    stuck.receive(pool_of(stuck, robot('/robot_0', rule='ledger', robots=2)), 1)
    assert [len(parts_in(stuck.on_heartbeat(now), ENTRY)) for now in (1, 1.5)] == [0, 0]
