"""How often a question is repeated, and how much work and traffic answering may take."""

import json

import pytest
from support.crafted import Gossiper, evidence, parts_in

from pooling_swarm.errors import InputError
from pooling_swarm.protocol.fresh_start import read_status, receipt
from pooling_swarm.protocol.inquiry import SUBJECT, TIMEOUT, WITHIN, Inquiry
from pooling_swarm.protocol.queries import Query, Reply, encode, read_query
from pooling_swarm.protocol.responder import Responder


def status(now, *resets, decision=None, rule='ledger'):
    fields = {'rule': rule, 'resets': resets, 'decision': decision, 'waiting_for': 'votes'}
    return read_status(json.dumps(fields), now)


def test_a_query_is_repeated_about_twice_a_second_with_the_time_since_the_call():
    inquiry = Inquiry('/swarm', 1.5, 10)
    sent = [read_query(text) for n in range(8) if (text := inquiry.query(10 + n / 4))]
    assert [each[1:] for each in sent] == [('', 0, waited, False) for waited in (0, 0.5, 1)]
    assert inquiry.answer(12) == (
        None,
        1.5,
        'a robot that hears /swarm/queries, or a node that serves /swarm/reset',
    )


def test_an_answer_has_the_seconds_since_the_call_and_a_cancelled_question_has_no_decision():
    answered, cancelled = Inquiry('/swarm', 9, 10), Inquiry('/swarm', 9, 10)
    answered.on_reply(encode(Reply(read_query(answered.query(10)).id, 'clear', '')), 13)
    for each in (answered, cancelled):
        each.cancel(14)
    assert answered.answer(15) == ('clear', 3, '')
    assert cancelled.answer(15) == (None, 4, 'nothing: cancelled')


@pytest.mark.parametrize(
    ('received', 'shown', 'reason'),
    [
        (False, False, 'a node that serves /swarm/reset'),
        (True, False, '/swarm/status to show the reset'),
        (True, True, 'votes'),
    ],
)
def test_a_timeout_says_how_far_a_reset_has_come(received, shown, reason):
    inquiry = Inquiry('/swarm', 9, 0)
    inquiry.on_request(0)
    if received:
        inquiry.on_receipt(receipt(5), 1)
    inquiry.on_status(status(2, 5 if shown else 4), 2)
    assert inquiry.query(2) is None
    assert inquiry.answer(9) == (None, 9, reason)


def test_a_reset_is_made_again_only_once_a_status_two_seconds_later_lacks_it():
    inquiry, wanted = Inquiry('/swarm', 99, 0), []
    inquiry.on_request(0)
    inquiry.on_receipt(receipt(5), 1)
    for heard in (2.9, 3):
        inquiry.on_status(status(heard), heard)
        wanted.append(inquiry.wants_a_reset(50))
    inquiry.on_request(50)
    assert [*wanted, inquiry.wants_a_reset(51.9), inquiry.wants_a_reset(52)] == [False, True] * 2


@pytest.mark.parametrize(('witnesses', 'burst'), [(0, 100), (5, 40)])
def test_replies_are_rationed_by_the_witnesses_that_each_reads(witnesses, burst):
    me = Gossiper(risk=1e-12)
    me.hear(1, *(evidence(writer, [0]) for writer in range(1, 1 + witnesses)))
    responder = Responder(me.robot)
    for number in range(200):
        responder.hear(encode(Query(str(number), '', 1, 0)), me.now)
    counts = [len(responder.replies(me.now + each)) for each in (0, 0, 0.1)]
    assert counts == pytest.approx([burst, 0, burst / 5], abs=1)


def test_a_reply_with_no_answer_gives_the_verdicts_reason():
    me = Gossiper()
    me.look()
    responder = Responder(me.robot)
    for within in (0, 2):
        responder.hear(encode(Query(str(within), '', within, 0)), me.now + 1)
    assert [each.waiting_for for each in responder.replies(me.now + 1)] == [
        'nobody has observed it in the time that was asked about',
        'another robot must observe it, as a lone witness may be faulty',
    ]


def test_a_listener_gets_a_robots_own_records_and_the_dead_robots_at_most_every_five_seconds():
    me = Gossiper()
    me.look()
    me.hear(1, evidence(1, [0]), evidence(7, [0]))
    me.run(1, [1])
    responder = Responder(me.robot)

    def recap(listener, seconds):
        responder.hear(encode(Query(listener, '', 0, 0, recap=True)), me.now)
        responder.recap(me.now)
        assert responder.replies(me.now) == []
        return {each.writer for each in parts_in(me.run(seconds, [1]), '')}

    sent = [recap('a', 4.5), recap('b', 0.5), recap('b', 6), recap('b', 1)]
    assert sent == [{me.writer, 7}, set()] * 2


def test_a_question_has_a_subject_a_timeout_above_zero_and_may_look_back_no_time_at_all():
    assert (SUBJECT.read('subject', 'door 7'), TIMEOUT.read('timeout', 0.5)) == ('door 7', 0.5)
    assert WITHIN.read('within', 0) == 0
    for kind, value in ((SUBJECT, 'two\nlines'), (TIMEOUT, 0), (WITHIN, -1)):
        with pytest.raises(InputError):
            kind.read('key', value)


def test_a_question_is_refused_only_once_a_status_names_a_rule_that_cannot_take_it():
    inquiry = Inquiry('/swarm', 60, 0, subject='door')
    assert inquiry.refusal == ''
    inquiry.on_status(status(0), 0)
    assert inquiry.refusal.startswith('subject needs the rule tally')


def test_a_robot_sends_no_recap_unasked_and_counts_the_real_time_that_a_question_has_waited():
    me = Gossiper()
    me.look()
    me.run(3)
    responder = Responder(me.robot)
    responder.recap(me.now)
    assert parts_in(me.run(1), '') == []
    for name, waited in (('late', 3), ('early', 5)):
        responder.hear(encode(Query(name, '', 0, waited)), me.now)
    late, early = (each.waiting_for for each in responder.replies(me.now))
    assert (late[:6], early[:7]) == ('nobody', 'another')
