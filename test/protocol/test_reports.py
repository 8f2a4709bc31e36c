"""What a robot says of itself, and what the status makes of every robot's report."""

import math

import pytest
from builders import after_a_reset, heartbeat, opinion, robot, status_seen
from support.crafted import Gossiper, parts_in, word
from support.fleet import deployed

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.evidence.verdict import Cause, Verdict
from pooling_swarm.protocol import Coordinator
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import frame_of
from pooling_swarm.protocol.wire.messages import REPORT, Place, Report, SentOutlook
from pooling_swarm.replication.store import Part


def having_seen(times, states=None, subject='', **keys):
    alice = robot(**keys)
    for now, state in zip(times, states or ['H1'] * len(times), strict=True):
        alice.on_evidence(state, now, subject)
    return alice


def about(alice, now, words):
    return [each.removeprefix('/a ') for each in alice.problems(now) if words in each]


def reports_in(messages):
    return [each.value for each in parts_in(messages, REPORT)]


def test_a_report_has_the_count_the_rate_the_idle_time_and_what_was_named_lately():
    alice = having_seen([0, 0.25, 0.5, 0.75], ['H1', 'H2', 'H2', 'H2'])
    (report,) = reports_in(alice.on_heartbeat(1.5))
    assert (report.observations, report.idle, report.recent) == (4, 7, (1, 3))
    assert report.rate == pytest.approx(2000, rel=0.01)  # Three more in a second and a half.


def test_one_observation_has_no_rate():
    (report,) = reports_in(robot().on_evidence('H1', 7))
    assert report[:4] == (1, 0, 0, (1, 0))


def test_a_report_is_written_only_on_a_change_and_at_most_each_second():
    alice = robot()
    assert [len(reports_in(alice.on_evidence('H1', now))) for now in (0, 0.9, 1, 1.9)] == [1, 0] * 2
    assert [len(reports_in(alice.on_heartbeat(now))) for now in (2, 3, 4)] == [1, 0, 0]


def test_a_problem_is_reported_at_once_and_its_figures_every_ten_seconds():
    alice = having_seen([0])
    said = [each.problems for now in range(1, 35) for each in reports_in(alice.on_heartbeat(now))]
    assert said == [(('silent', seconds),) for seconds in ('11', '21', '31')]


@pytest.mark.parametrize(
    ('times', 'keys', 'patience'),
    [
        ([-1, 0], {}, 10),
        ([-9, -1, 0], {}, 24),
        ([-100, 0], {'max_age': 80}, 40),
        ([-100, 0], {'max_age': 0}, 300),
        ([-100, *range(-29, 1)], {'max_age': 0}, 213),
        ([-100, *range(-30, 1)], {'max_age': 0}, 10),
    ],
)
def test_a_detector_is_silent_after_three_of_its_longest_recent_waits(times, keys, patience):
    alice = having_seen(times, **keys)
    assert about(alice, patience, 'silent') == []
    assert about(alice, patience + 1, 'silent') == [f'is silent: no evidence for {patience + 1} s']


@pytest.mark.parametrize(
    ('period', 'lasting', 'interval'), [(1.1, 3.3, 7), (0.2, 0.6, 2), (0.04, 0.12, 0.3)]
)
def test_errors_that_persist_are_cured_by_twice_their_length(period, lasting, interval):
    states = (['H1'] * 9 + ['H2'] * 3) * 2 + ['H1']
    times = [period * n for n in range(len(states))]
    assert about(having_seen(times[:-1], states[:-1]), times[-1], 'persist') == []
    assert about(having_seen(times, states), times[-1], 'persist') == [
        f'has errors that persist for about {lasting} s; set evidence_interval: {interval}'
    ]


@pytest.mark.parametrize(('then', 'blamed'), [(0, True), (1, False)])
def test_runs_from_before_a_new_decision_are_no_errors(then, blamed):
    alice = having_seen(range(25), (['H1'] * 3 + ['H2'] * 3) * 4 + ['H1'])
    for serial, decision in enumerate((0, -1, then), start=1):
        alice.receive(heartbeat(serial=serial, decision=decision), 25)
    assert bool(about(alice, 25, 'persist')) == blamed


@pytest.mark.parametrize(
    ('empty', 'full', 'share'), [(9, 0, ''), (8, 2, '80%'), (15, 4, ''), (300, 30, '85%')]
)
def test_absent_is_suggested_once_four_fifths_of_the_last_frames_are_empty(empty, full, share):
    alice = robot()
    for frame in [[]] * empty + [[('H1', 0.9)]] * full:
        alice.on_detections(frame, 0)
    assert [each.split()[2] for each in about(alice, 0, 'needs absent')] == [share] * bool(share)


def test_stray_labels_are_logged_once_and_shown_for_ten_seconds_with_the_five_commonest():
    alice = robot()
    for count in range(7, 0, -1):
        alice.on_detections([('H1', 0.9), *((each, 0.5) for each in 'abcdefg'[:count])], 0)
    assert alice.incidents.warnings() == [
        f"the label '{each}' is outside hypotheses, so is ignored" for each in 'abcde'
    ]
    assert about(alice, 10, 'labels') == [
        "sees labels outside hypotheses: 'a' (7), 'b' (6), 'c' (5), 'd' (4), 'e' (3), others (3)"
    ]
    assert about(alice, 10.1, 'labels') == []


def test_a_report_has_bad_readings_and_three_printable_problems_of_its_transport():
    alice = robot()
    alice.reporter.transport_problems = ['x' * 300, 'two\nlines', 'third', 'fourth']
    alice.on_likelihood([1], 0)
    alice.receive('not a message', 0)
    (report,) = reports_in(alice.on_heartbeat(0))
    assert report.problems == (
        ('drops', 'wrong length: a likelihood of 1 values, not 2'),
        ('transport', 'x' * 200),
        ('transport', 'third'),
    )


@pytest.mark.parametrize('length', [10, 150])
def test_in_packets_a_report_has_as_much_of_its_first_problem_as_fits(length):
    me = Gossiper(link='topics', packet_size=120)
    me.robot.reporter.transport_problems = ['é' * length, 'second']
    ((code, text),) = reports_in(me.run(2))[0].problems
    assert (code, set(text)) == ('transport', {'é'})
    assert len(text) == 10 if length == 10 else 25 < len(text) < 45


def test_in_packets_a_tenth_of_reports_say_whom_it_hears():
    me, said = Gossiper(link='topics', packet_size=250, round_rate=1, rule='sprod'), []
    for _ in range(61):
        me.look()
        said += me.round()
    reports = {each.version: each.value for each in parts_in(said, REPORT)}
    assert [n for n, each in reports.items() if each.neighbours] == [28, 29, 30, 58, 59, 60]


def test_a_robot_lists_what_it_still_lacks():
    assert robot(robots=3, world='arena', sensing=False).problems(0) == [
        'waiting for: a coordinator',
        'sensing is paused',
        'no odom yet, so no pool can form',
        'no evidence yet',
        'no pool yet',
    ]
    alone = having_seen([0], robots=1)
    alone.receive(heartbeat(), 0)
    assert alone.problems(0) == []


def test_a_robot_says_so_after_thirty_seconds_with_no_pool():
    me = Gossiper()
    me.run(0.125, [1])
    assert about(me.robot, me.now + 30, 'pool') == []
    assert about(me.robot, me.now + 31, 'pool') == ['no pool for 31 s']


def test_under_another_rule_a_verdict_is_the_robots_own_vote():
    """Each look makes it nine times as likely."""
    alice = robot(alpha=0.1, consensus_threshold=0.95)
    assert alice.verdict(0) == Verdict(None, None, None, 0, 0, 0, 'a belief above 0.95; it is 0.5')
    alice.on_evidence('H2', 1)
    progress = pytest.approx(0.4 / 0.45)
    why = 'a belief above 0.95; it is 0.9'
    assert alice.verdict(3) == Verdict(None, 'H2', 2, 1, 1, progress, why)
    alice.on_evidence('H2', 4)
    assert alice.verdicts(7) == {'': Verdict('H2', 'H2', 3, 1, 2, 1, '')}
    for options in ({'subject': 'door'}, {'since': 0}):
        with pytest.raises(InputError, match='use tally'):
            alice.verdict(7, **options)


def test_a_decision_is_backed_by_the_coordinators_count_unless_the_robot_has_a_verdict():
    def backing(now):
        info = alice.decision_info(now)
        return info['decision'], info['robots'], info['observations'], info['confirmed']

    alice = robot(rule='tally', faulty=0, detector_error=0.01)
    assert backing(0) == (None, 0, 0, None)
    alice.receive(heartbeat(decision=1, voters=3, observations=40), 1)
    assert backing(2) == ('H2', 3, 40, 1)
    for now in range(2, 15):
        alice.on_evidence('H2', now)
    assert backing(15.25) == ('H2', 1, alice.verdict(15.25).observations, 14)


def reporting(*reports, **keys):
    """An observer that has heard one robot for each report."""
    observer = Observer(deployed(**{'robots': len(reports)} | keys))
    for writer, each in enumerate(reports):
        observer.receive(word(writer, 1, Part(writer, REPORT, 1, 0, each)), 0)
    observer.on_heartbeat(0)
    return observer


def report(cause=None, leaning=0, progress=0, share=0, others=(), looks=0, recent=(0, 0)):
    outlook = cause and SentOutlook(cause, leaning, progress, share, others)
    return Report(looks or sum(recent), 0, 0, recent, (), outlook)


def test_status_has_the_median_progress_of_the_commonest_cause_and_leaning():
    alike = [report(Cause.MORE_EVIDENCE, 1, each) for each in (70, 10, 30)]
    others = report(Cause.MORE_EVIDENCE, 0, 90), report(Cause.CONTRADICTED, 1, 95), report()
    status = status_seen(reporting(*others, *alike), 0)
    assert (status['leaning'], status['progress']) == ('blocked', 0.3)
    assert status['waiting_for'].endswith('; more evidence is needed; blocked is 30% of the way')


@pytest.mark.parametrize(
    ('looks', 'named'), [((10, 0, 0), True), ((9, 0, 0), False), ((9, 9, 0), False)]
)
def test_a_lone_detector_is_named_after_ten_looks(looks, named):
    observer = reporting(*(report(Cause.FEW_WITNESSES, share=1, looks=each) for each in looks))
    lone = 'evidence comes only from /r0; more robots than faulty must sense'
    assert observer.problems(0) == [lone] * named


@pytest.mark.parametrize(
    ('recent', 'absent', 'even'),
    [
        ((14, 1, 15), None, True),
        ((14, 1, 14), None, False),
        ((9, 9, 30), None, False),
        ((14, 1, 15), 'c', False),
        ((14, 1, 15), 'b', True),
    ],
)
def test_thirty_even_looks_are_a_problem_unless_half_are_finds(recent, absent, even):
    keys = {'hypotheses': ['a', 'b', 'c']} | ({'absent': absent} if absent else {})
    problems = reporting(report(Cause.MORE_EVIDENCE, recent=recent), **keys).problems(0)
    assert problems == ['the evidence is even between a and c'] * even


@pytest.mark.parametrize('cause', [Cause.EXPIRED, Cause.MORE_EVIDENCE])
def test_a_lasting_obstacle_is_a_problem_only_thirty_seconds_after_the_last_decision(cause):
    observer, found = reporting(report(cause, recent=(90, 90))), []
    for second in range(1, 34):
        observer.receive(word(0, 1 + second, decision=0 if second == 1 else -1), second)
        observer.on_heartbeat(second)
        found.append([each.code for each in observer.problems(second)])
    assert found == [[]] * 31 + [['even'] + ['undecided'] * (cause == Cause.EXPIRED)] * 2


@pytest.mark.parametrize(('looks', 'named'), [(1, False), (4, False), (5, True)])
def test_a_detector_has_a_say_against_another_from_its_fifth_look_however_slow_it_is(looks, named):
    slow = report(looks=looks, recent=(1, 0))
    observer = reporting(report(recent=(0, 9)), report(recent=(60, 0)), slow)
    accused = [each.robot for each in observer.problems(0) if each.code == 'disagrees']
    assert accused == ['/r0'] * named


def test_more_robots_than_stated_are_a_problem_with_the_quorum_that_follows():
    assert reporting(*[report()] * 4, robots=3).problems(0) == [
        'too many robots: 4 have been live at once, but robots is 3; a decision needs 3'
    ]


def test_a_stale_report_from_before_a_change_blames_nobody():
    def blamed(decisions):
        observer = reporting(report(recent=(90, 0)), report(), report())
        for second, decision in enumerate(decisions, start=1):
            observer.receive(word(0, 1 + second, decision=decision), second)
            for writer in (1, 2):
                fresh = Part(writer, REPORT, 1 + second, 0, report(recent=(0, 9)))
                observer.receive(word(writer, 1 + second, fresh, decision=decision), second)
            observer.on_heartbeat(second)
        return [each.robot for each in observer.problems(len(decisions))]

    assert blamed([1] * 10) == blamed([0, -1] + [1] * 7) == ['/r0']
    assert blamed([0, -1] + [1] * 8) == []


def test_a_frame_has_each_robots_place_hearing_and_a_rate_that_fades_with_its_report():
    observer = Observer(deployed())
    old = Part(1, REPORT, 1, 600, Report(9, 2500, 0, (0, 0), (('silent', '61'),)))
    observer.receive(word(1, 1, old, place=Place(1.5, -2, ()), hearing=80), 0)
    (member,) = frame_of(observer, 0).members
    assert (member.position, member.hearing) == ((1.5, -2), 0.8)
    assert member.rate == pytest.approx(2.5 / math.e)
    assert member.problems == ['is silent: no evidence for 61 s']


def test_status_shows_at_most_fifty_problems():
    silent = Report(1, 0, 0, (0, 0), (('silent', '11'),) * 20)
    assert len(reporting(*[silent] * 3).problems(0)) == 50


def test_a_heartbeat_counts_the_decisions_voters_and_every_live_robots_observations():
    coordinator = Coordinator(Scenario(robots=3, rule='sprod', consensus_fraction=0.6))
    for name, belief, looks in (('/a', (0, 1), 4), ('/b', (0, 1), 5), ('/c', (1, 0), 6)):
        coordinator.receive(opinion(name, belief=belief, report=(looks, 0, 0, (0, 0))), 0)
    before, after = (coordinator.on_heartbeat(now)[0] for now in (0, 2))
    assert (before.decision, before.voters, before.observations) == (-1, 0, 0)
    assert (after.decision, after.voters, after.observations, after.robots) == (1, 2, 15, 3)


def test_a_rules_timer_waits_for_the_first_coordinator_but_forgetting_does_not():
    timed, forgetful = robot(rule='dmvd'), robot(forgetting=0.1)
    assert (len(timed.on_round(0)), len(forgetful.on_round(0))) == (0, 1)
    timed.receive(heartbeat(), 0)
    assert len(timed.on_round(0.1)) == 1


def test_a_frame_with_anything_in_it_is_not_empty():
    alice = robot()
    for _ in range(10):
        alice.on_things([[('H1', 0.9)], []], 0)
    assert about(alice, 0, 'needs absent') == []


def test_a_detector_is_not_silent_while_no_place_is_in_view(tmp_path):
    path = tmp_path / 'places.yaml'
    path.write_text('gate: {x: 2, y: 0, radius: 0.1}')
    alice = robot(rule='tally', places=str(path), view_range=3, view_angle=1, pose_timeout=0)
    alice.on_position(0, 0, 0)
    alice.on_evidence('H1', 0)
    alice.on_position(0, 0, 0, heading=math.pi)
    alice.on_evidence('H1', 20)
    assert (alice.observations, about(alice, 30, 'silent')) == (1, [])
    assert about(alice, 31, 'silent') == ['is silent: no evidence for 11 s']


def test_a_gossiping_robots_status_counts_its_rounds_since_the_last_reset():
    me = Gossiper()
    me.run(1)
    assert me.status()['round'] == 8
    me.robot.reset(me.now)
    assert me.status()['round'] == 0


@pytest.mark.parametrize(('keys', 'size'), [({}, 7), ({'robots': 3}, 3)])
def test_a_robot_takes_its_coordinators_size_unless_it_was_told_its_own(keys, size):
    alice = robot(**keys)
    alice.receive(heartbeat(robots=7), 0)
    assert alice.size == size


def test_a_class_that_is_not_listed_gets_at_most_half_of_the_lowest_score():
    alice = robot(hypotheses=3, max_likelihood_ratio=100)
    alice.on_classes([('H1', 0.4), ('H2', 0.1)], 0)
    assert alice.belief == pytest.approx([8 / 11, 2 / 11, 1 / 11])


def test_old_reports_of_even_evidence_fade_out_of_the_problems():
    def problems(age):
        observer = Observer(deployed(robots=1))
        part = Part(0, REPORT, 1, 10 * age, report(Cause.MORE_EVIDENCE, recent=(30, 30)))
        observer.receive(word(0, 1, part), 0)
        observer.on_heartbeat(0)
        return [each.code for each in observer.problems(0)]

    assert (problems(41), problems(42)) == (['even'], [])


def test_status_has_the_middle_progress_of_five():
    reports = [report(Cause.MORE_EVIDENCE, 1, each) for each in (70, 10, 30, 20, 90)]
    assert status_seen(reporting(*reports), 0)['progress'] == 0.3


def test_a_change_in_whom_it_hears_is_reported_at_most_every_ten_seconds():
    me = Gossiper()
    me.run(2, [1])
    began, written = me.now, {}
    for second in range(25):
        for each in parts_in(me.run(1, range(1, 3 + second // 5)), REPORT, me.writer):
            written.setdefault(each.version, (me.now - began, each.value.neighbours.robots))
    assert list(written.values())[1:] == [(9, 3), (19, 5)]


def test_odom_is_stale_after_thirty_seconds_and_not_before_any_has_come():
    alice = robot(world='arena')
    assert about(alice, 100, 'odom') == ['no odom yet, so no pool can form']
    alice.on_position(0, 0, 100)
    assert (len(about(alice, 130, 'odom')), len(about(alice, 131, 'odom'))) == (0, 1)


def test_a_robot_that_has_seen_nothing_reports_no_idle_time_and_a_reset_empties_its_report():
    (first,) = reports_in(robot().on_heartbeat(5))
    alice = having_seen([0, 1, 2])
    (later,) = reports_in(alice.receive(after_a_reset(heartbeat()), 2.5))
    assert first[:4] == (0, 0, 0, (0, 0))
    assert (later.observations, later.rate, later.recent) == (0, 0, (0, 0))


def test_a_robot_that_only_measures_is_silent_when_it_stops():
    alice = robot()
    alice.on_measurement([0.5, math.nan], 0)
    assert about(alice, 11, 'silent') == ['is silent: no evidence for 11 s']


def test_one_of_two_robots_says_that_it_has_had_no_pool():
    assert about(robot(robots=2), 0, 'pool') == ['no pool yet']


@pytest.mark.parametrize(('every', 'said'), [(2, []), (3, ['33%']), (4, ['25%'])])
def test_a_robot_says_so_if_it_hears_under_35_percent_of_its_coordinator(every, said):
    alice = robot()
    for beat in range(60):
        alice.receive(heartbeat(serial=1 + every * beat), beat)
    assert [each.split()[2] for each in about(alice, 59, 'hears only')] == said
