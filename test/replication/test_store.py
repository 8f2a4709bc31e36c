"""Records merge to the same store, whatever the network does to their parts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import amounts_of, parts_of, terms, whole

from pooling_swarm.evidence.record import blocks_of, count_of, keeps
from pooling_swarm.evidence.verdict import Judgement
from pooling_swarm.replication.store import Part, Record, Store, age_of, part_of

NOW = 100.0
briefly = settings(max_examples=30)


@st.composite
def histories(draw):
    """Parts of any versions of three robots' records, each with any of its pieces."""
    parts = []
    for writer in range(3):
        named = draw(st.lists(st.sampled_from([0, 1, 1, 1, 1]), min_size=8, max_size=40))
        written = parts_of(range(len(named)), amounts_of(named, 2), writer=writer)
        for count in draw(st.lists(st.integers(1, len(named)), max_size=6)):
            record = whole(written[:count])._replace(written=count + draw(st.integers(0, 3)))
            lost = draw(st.sets(st.sampled_from(sorted(record.pieces))))
            parts.append(part_of((writer, ''), record, NOW, record.pieces.keys() - lost))
    return parts


def merged(parts):
    store = Store(keeps)
    for part in parts:
        store.merge(part, NOW)
    return store.records


def shuffled_with_repeats(data, parts):
    repeats = data.draw(st.lists(st.sampled_from(parts))) if parts else []
    return data.draw(st.permutations(parts + repeats))


@briefly
@given(histories(), st.data())
def test_parts_merge_to_the_same_records_in_any_order_and_however_often(parts, data):
    assert merged(shuffled_with_repeats(data, parts)) == merged(parts)


@briefly
@given(histories(), st.data())
def test_peers_that_lost_different_parts_have_everything_once_they_exchange(parts, data):
    ours = [data.draw(st.booleans()) for _ in parts]
    halves = [[p for p, mine in zip(parts, ours, strict=True) if mine == side] for side in (0, 1)]
    relayed = [part_of(key, record, NOW) for key, record in merged(halves[0]).items()]
    assert merged(halves[1] + relayed) == merged(parts)


@briefly
@given(histories())
def test_a_part_erases_nothing_that_is_still_needed_and_only_news_is_reported(parts):
    store = Store(keeps)
    for part in parts:
        before = store.records.get(part[:2], Record(0, 0, None))
        news, after = store.merge(part, NOW), store.records[part[:2]]
        assert after.version == max(before.version, part.version)
        union = {**before.pieces, **part.pieces}
        assert after.pieces == {n: each for n, each in union.items() if keeps(after.version, n)}
        changed = (after.version, after.pieces) != (before.version, before.pieces)
        assert news == (after if changed else None)


@briefly
@given(histories(), st.integers(-1, 1), st.data())
def test_equal_stores_and_standing_answers_give_equal_verdicts(parts, standing, data):
    def verdict(records, witnesses):
        blocks = []
        for (writer, _), (version, written, head, pieces) in records.items():
            started = written - head.tick / 10
            blocks += blocks_of(
                count_of(version), head, pieces, started, witnesses[writer], None, 1
            )
        judgement = Judgement(blocks, 3, 1, terms(risk=0.25, max_age=300), None, NOW, standing)
        return judgement.answer, judgement.outlook, judgement.grounds

    theirs = merged(shuffled_with_repeats(data, parts))
    assert verdict(theirs, data.draw(st.permutations(range(3)))) == verdict(merged(parts), range(3))


def test_a_newer_version_replaces_an_older_and_never_the_other_way():
    old, new = Part(1, 0, 1, 500, 'old'), Part(1, 0, 2, 25, 'new')
    assert merged([old, new]) == merged([new, old]) == {(1, 0): Record(2, 97.5, 'new')}


def test_each_writer_has_a_record_of_its_own_for_each_topic():
    keys = [(1, 0), (2, 0), (1, ''), (1, 'door')]
    assert list(merged(Part(*key, 1, 0, 'value') for key in keys)) == keys


def test_a_delayed_copy_does_not_make_a_record_younger():
    store, part = Store(keeps), Part(1, 0, 1, 10, 'value')
    assert store.merge(part, 60.0).written == 59
    assert [store.merge(part, 70.0), store.merge(part._replace(age=200), 70.0)] == [None, None]
    assert store.records[1, 0].written == 50


def test_a_piece_and_a_version_never_change_once_they_are_held():
    first = Part(1, 0, 1, 0, 'first', {0: 'first'})
    forged = Part(1, 0, 1, 0, 'other', {0: 'other'})
    assert merged([first, forged]) == merged([first])
    assert merged([first, forged._replace(version=2)])[1, 0].pieces == {0: 'first'}


@pytest.mark.parametrize(('time', 'age'), [(100, 0), (99.91, 0), (99.9, 1), (97.21, 27), (101, 0)])
def test_an_age_is_in_tenths_of_a_second_rounded_down_and_never_negative(time, age):
    assert age_of(time, NOW) == age


def test_a_part_has_the_pieces_that_are_asked_for_or_else_all():
    record = Record(3, 98.0, 'value', {0: 'a', 1: 'b'})
    assert part_of((1, ''), record, NOW) == Part(1, '', 3, 20, 'value', record.pieces)
    assert [part_of((1, ''), record, NOW, each).pieces for each in ([1], [])] == [{1: 'b'}, {}]


def test_a_newer_version_with_no_pieces_keeps_those_that_are_still_needed():
    store = Store(lambda version, number: version - number < 3)
    assert store.merge(Part(1, 0, 3, 0, 'x', {0: 'a', 1: 'b', 2: 'c'}), NOW).pieces == {
        1: 'b',
        2: 'c',
    }
    assert store.merge(Part(1, 0, 4, 0, 'y'), NOW).pieces == {2: 'c'}
