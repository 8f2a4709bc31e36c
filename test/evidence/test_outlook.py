"""Why there is no answer, and what one robot can and cannot do to a verdict."""

import numpy as np
import pytest
from support.plain_verdict import PlainReading
from support.records import judge, looks

from pooling_swarm.evidence.verdict import Cause, Outlook


def test_an_answer_rests_on_the_newest_observations_that_suffice():
    judgement = judge([looks([1] * 13, end=-2)] * 8)
    assert (judgement.answer, judgement.outlook) == (1, Outlook(Cause.NONE, 1, 100))
    assert judgement.grounds == (8, 24, -2)


def test_with_no_evidence_there_is_no_leaning():
    judgement = judge([])
    assert (judgement.answer, judgement.outlook) == (-1, Outlook(Cause.NO_EVIDENCE, -1, 0))
    assert judgement.grounds == (0, 0, None)


def test_evidence_that_has_expired_still_gives_a_leaning_and_its_age():
    judgement = judge([looks([1] * 20)] * 3, now=301, standing=1, max_age=300)
    assert (judgement.answer, judgement.outlook) == (-1, Outlook(Cause.EXPIRED, 1, 0))
    assert judgement.grounds == (3, 60, 0)


@pytest.mark.parametrize('faulty', [1, 2])
def test_robots_that_could_all_be_faulty_are_too_few_witnesses(faulty):
    outlook = judge([looks([1] * 100)] * faulty, faulty=faulty).outlook
    assert outlook == Outlook(Cause.FEW_WITNESSES, 1, 0, faulty)


def test_progress_grows_with_the_evidence_until_there_is_an_answer():
    outlooks = [judge([looks([2] * count)] * 3, hypotheses=3).outlook for count in range(1, 8)]
    assert [each.cause for each in outlooks] == [Cause.MORE_EVIDENCE] * 6 + [Cause.NONE]
    progress = [each.progress for each in outlooks]
    assert progress == sorted(set(progress))


def test_progress_is_never_complete_with_no_answer():
    outlook = judge([looks([1] * 13, percent=98)], faulty=0).outlook
    assert (outlook.cause, outlook.progress) == (Cause.MORE_EVIDENCE, 99)


def test_progress_is_the_share_of_the_bar_in_logarithms():
    # Eight looks win 90, and the bar is 2,000.
    assert judge([looks([1] * 8)], faulty=0).outlook.progress == 59


def test_causes_keep_the_numbers_that_they_are_sent_as():
    assert [cause.value for cause in Cause] == list(range(len(Cause)))
    assert len(Cause) == len(Cause.__members__)


def test_the_nearest_rival_is_named_with_the_leanings_share_of_their_looks():
    outlook = judge([looks([0, 2, 2, 1, 1, 1, 1, 1, 1])] * 2, hypotheses=3, risk=1e-9).outlook
    assert (outlook.leaning, outlook.share, outlook.others) == (1, 75, (2,))


def test_detectors_at_chance_are_too_close_once_they_have_had_thirty_looks():
    assert judge([looks([0, 1] * 7)] * 2).outlook.cause == Cause.MORE_EVIDENCE
    outlook = judge([looks([0, 1] * 5)] * 3).outlook
    assert (outlook.cause, outlook.share) == (Cause.TOO_CLOSE, 50)


def test_a_lead_that_will_do_in_time_needs_only_more_evidence():
    outlook = judge([looks([1, 0, 1, 0, 1] * 4)] * 3).outlook
    assert (outlook.cause, outlook.leaning, outlook.share) == (Cause.MORE_EVIDENCE, 1, 60)


def test_a_lead_that_only_a_tighter_bound_would_ever_accept_is_too_close():
    swarm = [looks([1, 0, 1, 0, 1] * 60)] * 4
    outlook = judge(swarm, detector_error=2 / 3).outlook
    assert (outlook.cause, outlook.share, outlook.others) == (Cause.TOO_CLOSE, 60, (0,))
    assert judge(swarm, detector_error=0.5).answer == 1


def test_a_lead_that_a_tighter_bound_would_accept_already_is_blamed_on_the_bound():
    swarm = [looks([1, 0, 1, 1, 1, 0, 1, 1, 0, 1] * 6)] * 4
    outlook = judge(swarm, detector_error=2 / 3).outlook
    assert (outlook.cause, outlook.share, outlook.others) == (Cause.WIDE_BOUND, 70, (0,))
    assert judge(swarm, detector_error=0.5).answer == 1


@pytest.mark.parametrize(
    ('found', 'bounds', 'cause'),
    [
        (1, {}, Cause.MORE_EVIDENCE),
        (2, {}, Cause.TOO_CLOSE),
        (3, {}, Cause.MORE_EVIDENCE),
        (2, {'false_alarm': 0.15}, Cause.MORE_EVIDENCE),
        (2, {'recall': 0.4}, Cause.MORE_EVIDENCE),
    ],
)
def test_finds_are_too_close_only_between_recall_and_false_alarm(found, bounds, cause):
    swarm = [
        looks(np.roll([0] * found + [1] * (8 - found), turn).tolist() * 2) for turn in range(4)
    ]
    assert judge(swarm, absent='H2', risk=1e-9, **bounds).outlook.cause == cause


def test_a_lead_that_neither_bound_accepts_yet_is_too_close():
    swarm = [looks([1, 0, 1, 0, 1] * 4)] * 3
    assert judge(swarm, detector_error=2 / 3).outlook.cause == Cause.TOO_CLOSE


def test_fresh_looks_that_contradict_the_answer_withdraw_it_before_they_give_another():
    def after(fresh):
        judgement = judge([looks([0] * 64 + [1] * fresh)] * 3, standing=0, detector_error=2 / 3)
        return judgement.answer, judgement.leaning

    assert [after(fresh) for fresh in (2, 3, 13, 14)] == [(0, 0), (-1, 1), (-1, 1), (1, 1)]


@pytest.mark.parametrize('fresh', [4, 8])
def test_just_after_a_change_the_older_evidence_is_said_to_be_contradicted(fresh):
    outlook = judge([looks([0] * 64 + [1] * fresh)] * 3, detector_error=2 / 3).outlook
    assert (outlook.cause, outlook.leaning) == (Cause.CONTRADICTED, 1)


def test_a_few_fresh_looks_contradict_a_few_older_ones():
    outlook = judge([looks([0] * 16 + [1] * 4)] * 2, risk=0.25, detector_error=2 / 3).outlook
    assert (outlook.cause, outlook.leaning) == (Cause.CONTRADICTED, 1)


def test_one_robot_can_withdraw_an_answer_but_never_give_one():
    earlier = [looks([0] * 50, end=-1000)] * 3
    answers = [judge([*earlier, looks([1] * n)], standing=0).answer for n in (3, 20, 900)]
    assert answers == [0, -1, -1]


def test_a_second_witness_of_a_change_does_not_bring_the_old_answer_back():
    earlier, first = [looks([0] * 50, end=-100)] * 3, looks([1] * 12, end=-10)
    assert judge([*earlier, first], standing=0).answer == -1
    assert judge([*earlier, first, looks([1])], standing=-1).answer == -1


def test_one_robot_cannot_block_an_answer_that_others_keep_confirming():
    assert judge([*[looks([0] * 50)] * 3, looks([1] * 50)]).answer == 0


def test_the_standing_answer_needs_less_evidence_than_a_new_one():
    swarm = [looks([1] * 4)] * 3
    assert [judge(swarm, standing=standing).answer for standing in (-1, 0, 1)] == [-1, -1, 1]


def test_a_fast_objector_that_has_once_agreed_cannot_block_an_answer_either():
    swarm = [*[looks([1] * 60)] * 4, looks([0] * 300 + [1] + [0] * 5, every=0.2)]
    assert judge(swarm).answer == 1


def test_after_a_change_progress_is_that_of_the_newest_looks_alone():
    swarm = [looks([0] * 3 + [1] * 4, end=-robot / 10) for robot in range(3)]
    judgement, plain = judge(swarm, risk=1e-4), PlainReading(swarm, 2, 1, 1e-4, 0.5)
    steps = len(plain.steps)
    best = max(plain.progress(1, read) for read in range(1, steps + 1))
    assert 100 * plain.progress(1, steps) < 0 < judgement.outlook.progress <= 100 * best


def test_the_bound_is_not_blamed_for_fewer_than_thirty_looks_or_where_it_is_tight_already():
    def cause(count, **keys):
        return judge([looks([1] * count)] * 2, **{'detector_error': 0.9} | keys).outlook.cause

    assert (cause(14), cause(15)) == (Cause.MORE_EVIDENCE, Cause.WIDE_BOUND)
    assert cause(15, risk=1e-4) == Cause.MORE_EVIDENCE
    assert cause(15, absent='H1', false_alarm=0.9, recall=0.5) == Cause.MORE_EVIDENCE


def test_an_outlook_has_no_share_unless_its_cause_has_one():
    assert judge([]).outlook.share == judge([looks([1] * 20)] * 3).outlook.share == 0
