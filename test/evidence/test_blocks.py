"""Which boundaries a record keeps, and how it is read as blocks."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.plain_verdict import boundaries
from support.records import amounts_of, parts_of, whole, written_blocks

from pooling_swarm.evidence.blocks import (
    AMOUNTS,
    SIZE,
    STEPS,
    UNIT,
    has_gap,
    is_fine,
    is_kept,
    share_out,
    step_of,
)
from pooling_swarm.evidence.record import (
    Boundary,
    Head,
    ImpossibleError,
    Packed,
    blocks_of,
    count_of,
    extended,
)


def kept(count):
    return [number for number in range(count + 1) if is_kept(count, number)]


def written(times, amounts):
    version, _, head, pieces = whole(parts_of(times, amounts))
    return count_of(version), head, pieces


def test_thirteen_observations_make_seven_blocks():
    assert kept(13) == [0, 4, 6, 8, 10, 11, 12, 13]


def test_the_boundaries_are_as_defined_and_one_that_has_gone_never_returns():
    for count in range(1, 300):
        assert kept(count) == boundaries(count)
        assert set(kept(count)) - {count} <= set(kept(count - 1))


@pytest.mark.parametrize('count', [1, 2, 5, 13, 64, 1000, 4097, 86_400])
def test_the_blocks_are_few(count):
    assert len(kept(count)) - 1 <= 2 * count.bit_length() + 1


def test_a_whole_record_never_has_a_gap():
    assert not any(has_gap(count, boundaries(count)[:-1]) for count in range(1, 600))


def test_a_block_may_hold_eight_observations_and_three_for_each_newer_one():
    assert [is_fine(100, start, 100) for start in (92, 91)] == [True, False]
    assert [is_fine(100, start, 90) for start in (52, 51)] == [True, False]


def test_a_record_has_a_gap_where_too_many_boundaries_are_lost():
    assert [has_gap(count, []) for count in (8, 9)] == [False, True]
    assert not has_gap(100, [64, 92, 80])
    assert has_gap(100, [92, 80])
    assert has_gap(100, [64, 80])


@pytest.mark.parametrize(
    ('likelihood', 'expected'),
    [
        ([0.4, 0.6], [0, 60]),
        ([0.4, 0.2, 0.4], [30, 0, 30]),
        ([1] * 6, [10] * 6),
        ([1] * 7, [8] * 7),
    ],
)
def test_an_observation_counts_for_its_top_class_and_a_tie_is_shared(likelihood, expected):
    shares = [None] * len(likelihood)
    share_out(np.log(np.divide(likelihood, max(likelihood))), shares)
    assert shares == expected


def test_a_quality_is_rounded_to_the_nearest_step():
    assert [step_of(each / 1024) for each in (0, 0.49, 0.51, 512, 1024)] == [0, 0, 1, 512, 1024]


def test_an_observation_moves_the_head_on_and_leaves_a_boundary_behind():
    head, origin = extended(None, 7, 100, [60, 0])
    assert (head, origin) == (Head(7, 100, (60, 0)), Boundary(7, 7, (0, 0)))
    assert extended(head, 19, 80, [30, 30]) == (Head(19, 80, (90, 30)), Boundary(7, 19, (60, 0)))


def test_a_block_has_its_times_its_witness_and_its_weighted_counts():
    amounts = amounts_of([0, 1, 1, 1, 0, 1, 0], 2)
    assert written_blocks([100, 102, 103, 107, 108, 110.5, 112], amounts, 4, 50) == [
        [112, 112, 4, 1, 0.5, 0, 0.5, 0],
        [110.5, 110.5, 4, 1, 0.5, 0, 0, 0.5],
        [108, 108, 4, 1, 0.5, 0, 0.5, 0],
        [103, 107, 4, 2, 1, 0, 0, 1],
        [100, 102, 4, 2, 1, 0, 0.5, 0.5],
    ]


def test_a_block_of_measurements_has_their_weighted_count_sum_and_squares():
    steps = [(step, step * step) for step in (256, 512, 1024, 0, 768)]
    blocks = written_blocks(range(5), steps, 1, 50, option=2)
    assert blocks[0] == [4, 4, 1, 1, 0.5, 6, 0.5, 0.375, 0.28125]
    assert blocks[2] == [2, 2, 1, 1, 0.5, 6, 0.5, 0.5, 0.5]
    assert blocks[3] == [0, 1, 1, 2, 1, 6, 1, 0.375, 0.15625]


def test_a_first_block_whose_start_has_not_come_may_be_of_any_age():
    (block,) = blocks_of(3, Head(50, 100, (60, 120)), {}, 10.0, 0, None, 1.0)
    assert block == [-math.inf, 15, 0, 3, 3, 0, 1, 2]


def test_a_record_is_read_only_as_far_as_its_first_gap():
    count, head, pieces = written(range(200), amounts_of([0] * 200, 2))
    pieces = {number: each for number, each in pieces.items() if not 128 < number < 196}
    assert [block[SIZE] for block in blocks_of(count, head, pieces, 0, 0, None, 1)] == [1, 1, 1, 1]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=120), st.data())
def test_any_part_of_a_record_tells_the_truth_about_the_newest_observations(named, data):
    count, head, pieces = written(range(len(named)), amounts_of(named, 3))
    numbers = data.draw(st.sets(st.sampled_from(sorted(pieces))))
    blocks = blocks_of(count, head, {n: pieces[n] for n in numbers}, 0, 0, None, 1)
    ends = [count - read for read in itertools.accumulate([0, *(each[SIZE] for each in blocks)])]
    for block, (end, start) in zip(blocks, itertools.pairwise(ends), strict=True):
        assert block[:2] == [start if start in numbers else -math.inf, end - 1]
        assert block[AMOUNTS:] == np.bincount(named[start:end], minlength=3).tolist()
    assert (ends[-1] > 0) == has_gap(count, numbers)


def read_at(times, interval):
    count, head, pieces = written(times, amounts_of([0] * len(times), 2))
    return sum(block[SIZE] for block in blocks_of(count, head, pieces, 0, 0, None, interval))


@pytest.mark.parametrize(
    ('times', 'interval'), [(range(50), 1), ([0, 1, 2, 2.7], 1), ([0] * 9, 0), ([0, 7.9], 10)]
)
def test_one_observation_in_an_interval_is_accepted_even_a_little_early(times, interval):
    assert read_at(times, interval) == len(times)


@pytest.mark.parametrize(
    ('times', 'interval'), [(range(50), 1.1), ([0, 1, 2, 2.5], 1), ([0, 0], 1), ([0, 7.8], 10)]
)
def test_more_than_one_observation_in_an_interval_is_refused(times, interval):
    with pytest.raises(ImpossibleError, match='evidence_interval'):
        read_at(times, interval)


def test_a_block_that_ends_before_it_begins_is_refused():
    pieces = {1: Boundary(10, 90, (60, 0)), 0: Boundary(11, 11, (0, 0))}
    with pytest.raises(ImpossibleError):
        blocks_of(2, Head(90, 100, (120, 0)), pieces, 0, 0, None, 0)


@pytest.mark.parametrize(
    ('amounts', 'option'),
    [
        ((UNIT, 1), None),
        ((UNIT, -1), None),
        ((-1, UNIT), None),
        ((STEPS + 1, STEPS), 0),
        ((10, 10 * STEPS + 1), 0),
        ((10, -1), 0),
    ],
)
def test_totals_that_one_observation_cannot_add_are_refused(amounts, option):
    with pytest.raises(ImpossibleError, match='totals'):
        written_blocks([0, 1, 2], [(30, 30), amounts, (30, 30)], option=option)


@pytest.mark.parametrize('large', [7, 2**32 - 1, 2**32])
def test_packed_boundaries_are_the_same_mapping(large):
    boundaries = {0: Boundary(0, 0, (0, 0)), 4: Boundary(3, 5, (large, 60))}
    packed = Packed(boundaries, 2)
    assert dict(packed) == dict(packed.items()) == boundaries
    assert (len(packed), 4 in packed, 3 in packed, packed.get(3)) == (2, True, False, None)
    assert dict(Packed({}, 2)) == {}


def test_packed_boundaries_take_four_bytes_a_number_while_they_fit():
    def size(total):
        return len(pickle.dumps(Packed(dict.fromkeys(range(100), Boundary(1, 2, (total,))), 1)))

    assert size(2**32) - size(2**32 - 1) == 100 * 4 * 4
