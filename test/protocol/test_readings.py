"""Which records a robot reads for a verdict, and how soon."""

import numpy as np
import pytest
from support.crafted import Gossiper, evidence, name, parts_in, presence
from support.plain_verdict import Seen
from support.records import judge

from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.protocol import verdicts
from pooling_swarm.protocol.subjects import Subjects
from pooling_swarm.protocol.wire.messages import PRESENCE

CLEAR, BLOCKED = 0, 1


def both(named, subject=''):
    return evidence(1, named, subject), evidence(2, named, subject)


def listening(**keys):
    me = Gossiper(**keys)
    for writer in (1, 2):
        me.hear(writer, uptime=10**5)
    me.round()
    return me


def standing(me):
    """Subjects' answers, with none read on that account."""
    verdicts = me.robot.verdicts(me.now, patient=True)
    return {subject: each.answer for subject, each in verdicts.items()}


@pytest.mark.parametrize('subject', ['', 'door'])
def test_a_verdict_is_that_of_all_the_records_whether_it_is_new_or_stands(subject):
    me, answer = listening(detector_error=0.5), -1
    named = [CLEAR] * 200 + [BLOCKED, CLEAR, CLEAR] * 3 + [BLOCKED] * 40
    for count in (8, 190, 200, 201, 205, 209, 212, 220, 249):
        me.now += 1
        me.hear(1, *both(named[:count], subject))
        seen = Seen(np.arange(1.0 - count, 1), np.array(named[:count]))
        expected = judge([seen] * 2, standing=answer, max_age=300)
        answer, verdict = expected.answer, me.robot.verdict(me.now, subject)
        assert verdict.answer == ('clear', 'blocked', None)[answer]
        assert (verdict.witnesses, verdict.observations) == expected.grounds[:2]
        me.round()


def test_evidence_since_a_time_is_read_by_itself():
    me = listening()
    me.hear(1, *both([CLEAR] * 9 + [BLOCKED]))
    assert me.robot.verdict(me.now).leaning == 'clear'
    recent = me.robot.verdict(me.now, since=me.now)
    assert (recent.leaning, recent.observations) == ('blocked', 2)
    assert me.robot.verdict(me.now, since=me.now + 0.5).leaning is None


def test_a_robot_that_joins_no_pools_reads_only_its_own_evidence():
    me = listening(pools_per_round=0)
    me.hear(1, *both([CLEAR] * 9))
    me.look('blocked')
    assert me.robot.verdict(me.now)[1:5] == ('blocked', 0, 1, 1)


@pytest.mark.parametrize(
    ('interval', 'every', 'counts'),
    [(1, 1, True), (1, 0.5, False), (0.5, 0.5, True), (5, 1, True), (5, 0.8, False)],
)
def test_evidence_that_came_too_fast_is_set_aside_and_its_writer_is_named(interval, every, counts):
    me = listening(evidence_interval=interval)
    me.hear(1, evidence(1, [CLEAR] * 20, every=every))
    assert me.robot.verdict(me.now).witnesses == counts
    told = 'impossible evidence: /r1 sent more than one observation in an evidence_interval'
    assert (told in me.robot.problems(me.now)) != counts


@pytest.mark.parametrize(('interval', 'rounds'), [(1, (4, 8)), (9, (4, 8)), (0.5, (2, 4))])
def test_unasked_it_reads_each_half_interval_and_half_as_often_while_an_answer_stands(
    interval, rounds
):
    me = listening(evidence_interval=interval)

    def rounds_until(named):
        me.hear(1, *both(named))
        began = me.now
        while me.robot.belief[named[-1]] < 0.9 and me.now < began + 2:
            me.round()
        return 8 * (me.now - began)

    assert (rounds_until([CLEAR] * 9), rounds_until([CLEAR] * 9 + [BLOCKED] * 9)) == rounds


def test_unasked_an_answer_ends_within_a_second_of_max_age():
    me = listening(max_age=3)
    me.hear(1, *both([CLEAR] * 9, 'door'))
    belief, answers = me.robot.agent.belief, []
    for seconds in (2.75, 1.25):
        me.run(seconds)
        answers.append(belief.answer_of('door'))
    assert answers == [CLEAR, -1]


def test_a_new_bound_applies_to_evidence_that_has_been_read():
    me = listening()
    me.hear(1, evidence(1, [CLEAR] * 9, 'door'))
    me.run(1)
    assert standing(me) == {'door': None}
    me.robot.retune(me.robot.scenario.replace(faulty=0))
    me.run(1)
    assert standing(me) == {'door': 'clear'}


def test_two_names_that_turn_out_to_be_one_robot_are_read_again_as_one_witness():
    me = listening()
    me.hear(1, evidence(7, [CLEAR] * 9, 'door', age=20), evidence(8, [CLEAR] * 9, 'door'))
    assert me.robot.verdict(me.now, 'door').answer == 'clear'
    me.hear(1, name(7, 100, '/a'), name(8, 80, '/a'), presence(8, 1))
    verdict = me.robot.verdict(me.now, 'door')
    assert (verdict.answer, verdict.witnesses) == (None, 1)


def test_a_burst_of_subjects_is_read_a_slice_at_a_time_and_a_threatened_answer_first():
    me, doors = listening(), [f'door_{n}' for n in range(150)]
    me.hear(1, *both([CLEAR] * 4, 'gate'))
    me.run(2)
    me.hear(1, *(part for door in doors for part in both([CLEAR] * 4, door)))
    me.hear(1, *both([CLEAR] * 4 + [BLOCKED] * 8, 'gate'))
    belief, answered = me.robot.agent.belief, []
    for _ in range(3):
        me.round()
        assert belief.answer_of('gate') == BLOCKED
        answered.append([belief.answer_of(door) for door in doors].count(CLEAR))
    assert 0 < answered[0] < answered[2] == len(doors)


def test_news_that_confirms_an_answer_moves_its_age_on_in_the_end():
    me = listening()
    me.hear(1, *both([CLEAR] * 8, 'door'))
    me.run(2)
    assert me.robot.verdicts(me.now, patient=True)['door'].age == pytest.approx(2)
    me.hear(1, *both([CLEAR] * 10, 'door'))
    assert me.robot.verdicts(me.now, patient=True)['door'].age == pytest.approx(0)


def test_evidence_against_an_answer_is_sent_before_that_which_confirms_one():
    me, doors = listening(link='topics', packet_size=250), [f'door_{n:02}' for n in range(60)]
    me.hear(1, *(part for door in doors for part in both([CLEAR] * 4, door)))
    me.run(4, [1])
    me.hear(1, *(evidence(1, [CLEAR] * 4 + [n % 2], door) for n, door in enumerate(doors)))
    said = me.run(0.375)
    against = [n % 2 for n, door in enumerate(doors) if parts_in(said, door)]
    assert 8 / 11 <= np.mean(against) < 1


def test_the_longest_unobserved_subject_goes_and_only_newer_word_brings_it_back():
    me = listening(max_subjects=2)

    def after(*news):
        me.hear(1, *(evidence(writer, [CLEAR], subject, age) for writer, subject, age in news))
        return ''.join(sorted(me.robot.verdicts(me.now)))

    assert after((1, 'a', 50), (1, 'b', 40), (2, 'a', 30), (2, 'b', 90), (1, 'c', 45)) == 'ab'
    assert after((1, 'd', 20)) == 'ad'
    assert after((1, 'b', 40), (3, 'a', 99), (1, '', 99)) == 'ad'
    assert me.robot.verdict(me.now, 'a').witnesses == 3
    assert 'more subjects than max_subjects: 2, so the 2 longest' in ''.join(
        me.robot.problems(me.now)
    )
    assert after((1, 'b', 10)) == 'bd'
    me.robot.reset(me.now)
    me.hear(1, evidence(1, [CLEAR], 'old', 999), epoch=me.robot.epoch)
    assert list(me.robot.verdicts(me.now)) == ['old']
    assert 'max_subjects' not in ''.join(me.robot.problems(me.now))


def test_a_reset_keeps_who_is_live_and_none_of_their_votes():
    me = listening()
    me.hear(1, presence(7, 1, favourite=CLEAR, sure=True), name(7), belief=(1, 0))
    assert me.status()['votes']['clear'] == 2
    me.robot.reset(me.now)
    status = me.status()
    assert (status['live'], status['votes']['clear'], status['epoch']) == (4, 0, 1)
    me.hear(3, epoch=me.robot.epoch)
    assert [each.value.sure for each in parts_in(me.run(0.5), PRESENCE, 7)] == [False]


def test_a_patient_verdict_lags_behind_news_and_one_that_is_asked_for_does_not():
    me, doors = listening(), [f'door_{n}' for n in range(90)]

    def behind(**options):
        return sum(each.age > 0 for each in me.robot.verdicts(me.now, **options).values())

    for count in (4, 5):
        me.now += 1
        me.hear(1, *(part for door in doors for part in both([CLEAR] * count, door)))
        assert (behind(patient=True) > 0, behind()) == (count == 5, 0)


def test_a_subject_that_never_had_an_answer_is_not_contested():
    me, doors = listening(link='topics', packet_size=250), [f'door_{n:02}' for n in range(30)]
    me.hear(1, *both([CLEAR] * 4, 'gate'), *(evidence(1, [CLEAR], door) for door in doors))
    me.run(2, [1])
    me.hear(1, *(evidence(1, [CLEAR] * 9, door) for door in doors))
    me.hear(1, evidence(1, [CLEAR] * 4 + [BLOCKED], 'gate'))
    assert parts_in(me.round(), 'gate')


@pytest.fixture
def readings(monkeypatch):
    """How many blocks each reading has laid out."""
    sizes, judgement = [], verdicts.Judgement
    monkeypatch.setattr(
        verdicts, 'Judgement', lambda *given: (sizes.append(len(given[0])), judgement(*given))[1]
    )
    return sizes


@pytest.mark.parametrize('subject', ['', 'door'])
def test_nothing_is_read_again_while_nothing_changes(readings, subject):
    me = listening()
    me.hear(1, *both([CLEAR] * 9, subject))
    me.run(3, (1, 2))
    me.robot.verdicts(me.now)
    readings.clear()
    for writer in (3, 4):  # A newcomer changes no witness.
        me.hear(writer, uptime=10**5)
    for _ in range(5):
        me.run(1, (1, 2))
        assert standing(me) == {subject: 'clear'}
        me.robot.verdicts(me.now)
    assert readings == []


@pytest.mark.parametrize('subject', ['', 'door'])
def test_a_standing_answer_is_confirmed_from_the_newest_blocks_in_one_reading(readings, subject):
    me, laid_out = listening(), []
    for count in (1000, 1001):
        me.now += 1
        me.hear(1, *both([CLEAR] * count, subject))
        readings.clear()
        verdict = me.robot.verdict(me.now, subject)
        assert verdict.answer == 'clear'
        laid_out += readings
    first, second = laid_out
    assert second < first / 3


def test_a_robot_asked_about_many_subjects_keeps_the_blocks_of_only_fifty():
    me = listening()
    me.hear(1, *(evidence(1, [CLEAR], f'door {n}') for n in range(80)))
    me.robot.verdicts(me.now)
    assert list(me.robot.agent.belief.verdicts._at_hand) == [
        '',
        *(f'door {n}' for n in range(31, 80)),
    ]


def test_news_that_comes_just_after_a_reading_is_read_when_the_rest_is_over():
    me = listening()
    me.hear(1, *both([CLEAR], 'door'))
    me.round()
    me.hear(1, *both([CLEAR] * 9, 'door'))
    answers = []
    for _ in range(5):
        me.round()
        answers.append(me.robot.agent.belief.answer_of('door'))
    assert answers == [-1, -1, -1, CLEAR, CLEAR]


def test_a_subject_that_nobody_has_seen_has_an_empty_verdict(tmp_path):
    (tmp_path / 'places.yaml').write_text('gate: {x: 2, y: 0, radius: 0.1}')
    me = Gossiper(places=str(tmp_path / 'places.yaml'))
    empty = Verdict(None, None, None, 0, 0, 0, 'nobody has observed it yet')
    assert me.robot.verdicts(me.now) == {'gate': empty}


def test_a_robot_lowers_its_weight_where_its_errors_last():
    def weight(states):
        me = Gossiper(detector_error=0.5)
        for state in states:
            me.now += 1
            me.look(('clear', 'blocked')[state])
        return parts_in(me.round(), '')[0].value.percent

    assert weight([CLEAR] * 40 + [BLOCKED, CLEAR] * 6 + [CLEAR]) == 100
    # One episode of 6 in 47 looks.
    errors = 7 / 49
    lasting = 37 / 7 * (1 - errors) / (1 + errors)
    expected = round(100 * np.log(1 / errors) / (lasting * np.log(2)))
    assert weight([CLEAR] * 40 + [BLOCKED] * 6 + [CLEAR] * 2) == expected < 100


def test_a_robot_that_sees_countless_subjects_remembers_no_more_than_a_few_of_each_kind():
    me = Gossiper(max_subjects=5)
    for number in range(300):
        me.now += 0.5
        for _ in range(2):
            me.look(subject=f'door {number}')
    robot = me.robot
    assert robot.observations == 300
    assert len(robot.intake._last) <= 11
    assert len(robot.agent.belief._recorder._memories) <= 10
    assert len(robot.agent.belief.verdicts._at_hand) <= 6
    assert len(robot.replica._unchecked) <= 5


def test_subjects_that_go_with_their_records_do_not_pile_up():
    subjects = Subjects(5)
    subjects.note('kept', (1, 'kept'), 0, new=True)
    for number in range(500):
        subjects.note(f'{number}', key := (2, f'{number}'), 1 + number, new=True)
        subjects.remove(f'{number}', key)
    assert len(subjects._oldest) <= 102
    subjects.most = 0
    assert subjects.surplus() == [(1, 'kept')]


def test_a_forgotten_subject_that_another_robot_brings_back_gets_a_new_record_of_its_own():
    me = Gossiper(max_subjects=1)
    for subject in ('gate', 'door'):
        me.now += 1
        me.look(subject=subject)
    me.now += 1
    me.hear(1, evidence(1, [CLEAR], 'gate'))
    me.look(subject='gate')
    own = [each.topic for each in me.round()[0].parts if each.writer == me.writer]
    assert [each for each in own if isinstance(each, str)] == ['gate\n2']
