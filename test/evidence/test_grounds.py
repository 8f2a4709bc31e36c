"""Whose observations a verdict rests on, and how each witness compares with the others."""

import pytest
from support.records import terms

from pooling_swarm.evidence.grounds import grounds_of, leads
from pooling_swarm.evidence.verdict import Judgement


def block(time, witness, *counts, weight=1):
    size = sum(counts)
    return [time, time, witness, size, weight * size, 0, *(weight * each for each in counts)]


def at_once(*counts, time=0):
    """A block for each witness. They begin together, and so are all read."""
    return [block(time, witness, *each) for witness, each in enumerate(counts)]


def judged(blocks, faulty=1, **keys):
    return Judgement(blocks, 9, faulty, terms(len(blocks[0]) - 6, **keys), None, 0.0)


def grounds(blocks, recent=(), **keys):
    return grounds_of(judged(blocks, **keys), recent)


def compared(*recent, **keys):
    return grounds(at_once((40, 0), (40, 0)), [b for each in recent for b in each], **keys).compared


def test_a_lead_is_clear_from_five_looks_to_none_or_sixty_two_in_a_hundred():
    assert [leads(*each) for each in ((4, 0), (5, 0), (60, 40), (62, 38))] == [False, True] * 2
    assert not leads(0, 0)


def test_the_grounds_are_the_unweighted_looks_back_to_the_oldest_that_was_needed():
    blocks = [block(-1, 0, 3, 1), block(-7, 0, 40, 0), block(-7, 1, 80, 2, weight=0.5)]
    found = grounds([*blocks, block(-9, 2, 5, 0)])
    assert (found.since, found.looks, found.measured) == (-7, {0: [43, 1], 1: [80, 2]}, False)


@pytest.mark.parametrize(('faulty', 'spared'), [(0, ()), (1, (2,)), (2, (2, 0))])
def test_the_strongest_witnesses_are_spared_and_the_loudest_objector_is_first(faulty, spared):
    found = grounds(at_once((50, 0), (0, 1), (60, 5), (2, 2), (1, 4), (45, 0)), faulty=faulty)
    assert (found.spared, found.objectors) == (spared, (4, 1))


def test_with_no_answer_nobody_is_spared_or_objects():
    found = grounds(at_once((3, 0), (0, 1), (2, 0)))
    assert (found.spared, found.objectors) == ((), ())


def test_to_miss_a_thing_is_not_to_object_to_it():
    blocks = at_once((60, 0, 0), (50, 0, 0), (0, 0, 3), (0, 2, 0))
    assert grounds(blocks).objectors == (2, 3)
    assert grounds(blocks, absent='H3').objectors == (3,)
    assert grounds(at_once((60, 0), (50, 0), (0, 3)), absent='H2').objectors == ()


def test_the_grounds_of_measurements_count_each_option():
    blocks = [
        [0, 0, w, n, n, 3 * h, n, n / 2, n / 4] for w, h, n in ((0, 0, 2), (0, 1, 3), (1, 1, 4))
    ]
    judgement = Judgement(blocks, 2, 1, terms(measures=True), 0.05, 0.0)
    found = grounds_of(judgement, blocks)
    assert (found.looks, found.measured, found.compared) == ({0: [2, 3], 1: [0, 4]}, True, {})


def test_a_witness_is_compared_only_where_most_robots_besides_it_clearly_agree():
    assert compared(at_once((5, 0), (5, 0), (1, 4))) == {0: {2: [1, 4]}}
    assert compared(at_once((0, 5), (0, 5), (0, 5))) == {1: {w: [0, 5] for w in range(3)}}
    assert compared(at_once((4, 1), (4, 1), (0, 5))) == {}
    assert compared(at_once((6, 0), (6, 0), (0, 1), (0, 2))) == {}
    assert compared(at_once((20, 0), (2, 0), (2, 0))) == {0: {1: [2, 0], 2: [2, 0]}}


def test_a_comparison_needs_three_witnesses_and_fifteen_looks():
    assert compared(at_once((50, 0), (50, 0))) == {}
    assert compared(at_once((5, 0), (5, 0), (0, 4))) == {}


def test_looks_are_compared_with_those_of_their_own_time_and_only_the_newest_are():
    before = [at_once((5, 0), (5, 0), (5, 0), time=-n) for n in range(20, 1, -1)]
    found = compared(*before, at_once((0, 5), (0, 5), (0, 5)))
    assert (found[1][2], found[0][2]) == ([0, 5], [35, 0])


def test_a_lone_finder_is_held_against_the_rest_only_once_the_answer_is_absence():
    recent = at_once((0, 9), (0, 9), (9, 0))
    assert compared(recent, absent='H2') == {}
    assert grounds(at_once((0, 99), (0, 99)), recent, absent='H2').compared == {1: {2: [9, 0]}}


def test_a_witness_leads_by_its_looks_beyond_those_of_the_busiest_other():
    judgement = judged([*at_once((4, 1), (2, 0), (1, 0)), block(0, 0, 2, 0, weight=0.5)])
    assert [judgement.lead_of(witness) for witness in (0, 1, 8)] == [5, -5, -7]
    assert judged(at_once((3, 0))).lead_of(0) == 3


def test_dissent_is_the_most_that_the_newest_looks_of_others_are_against_the_answer():
    newest = [block(0, 0, 0, 2), block(-1, 1, 1, 0), block(-2, 2, 1, 4, weight=0.5)]
    judgement = judged([*newest, *at_once((90, 0), (90, 0), (90, 0), time=-3)])
    assert judgement.answer == 0
    assert [judgement.dissent_for(witness) for witness in (8, 0, 1, 2)] == [4, 2, 4, 2]
    assert judged(newest).dissent_for(8) == 0


def test_dissent_is_against_whichever_hypothesis_is_the_answer():
    judgement = judged([block(0, 0, 3, 0), *at_once((0, 90), (0, 90), (0, 90), time=-3)])
    assert (judgement.answer, judgement.dissent_for(8)) == (1, 3)
