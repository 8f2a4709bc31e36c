"""Peers find and mend what a loss has left different."""

import random
import zlib

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pooling_swarm.replication.digests import Digests
from pooling_swarm.replication.outbox import Outbox
from pooling_swarm.replication.store import Part, Record, Store


class Holder:
    def __init__(self, records=0):
        self.store = Store(lambda version, number: True)
        self.records = self.store.records
        for writer in range(records):
            self.store.put((writer, 0), Record(1, 0.0, 'x'))
        self.digests, self.outbox = Digests(self.store), Outbox(self.store, [1], 0)

    def digest(self, most=1000, settled_by=10.0):
        self.digests.refresh(settled_by, 0)
        return self.digests.next(most)

    def differing(self, digest):
        for _ in range(4):  # By then nothing has just changed.
            self.digests.refresh(10.0, 0)
        return self.digests.differing(digest)


@pytest.mark.parametrize('records', [0, 1, 9, 300])
def test_equal_stores_differ_nowhere_whatever_order_they_were_filled_in(records):
    ours, theirs = Holder(records), Holder()
    for key, record in reversed(ours.records.items()):
        theirs.store.put(key, record)
    assert ours.differing(theirs.digest()) == []


@pytest.mark.parametrize('ours', [Record(2, 0.0, 'x'), Record(1, 0.0, 'x', {0: 'y'})])
@pytest.mark.parametrize('writer', range(0, 300, 37))
def test_another_version_or_piece_is_found_among_a_few_records(writer, ours):
    holder = Holder(300)
    holder.store.put((writer, 0), ours)
    found = holder.differing(Holder(300).digest())
    assert (writer, 0) in found
    assert len(found) <= 16


@pytest.mark.parametrize('theirs', [0, 5, 40])
def test_a_peer_that_holds_far_less_is_sent_all_that_it_lacks(theirs):
    found = Holder(200).differing(Holder(theirs).digest())
    assert set(found) >= {(writer, 0) for writer in range(theirs, 200)}
    assert len(found) == len(set(found))


@pytest.mark.parametrize(('records', 'buckets'), [(0, 1), (7, 1), (8, 2), (16, 4), (100, 16)])
def test_there_is_a_bucket_for_every_few_records_and_each_hash_fits_two_bytes(records, buckets):
    depth, first, hashes = Holder(records).digest()
    assert (2**depth, first, len(hashes)) == (buckets, 0, buckets)
    assert all(0 <= each < 2**16 for each in hashes)


def test_short_digests_go_through_the_buckets_in_turn():
    holder = Holder(100)
    digests = [holder.digest(6) for _ in range(4)]
    assert [each.first for each in digests] == [0, 6, 12, 0]
    assert sum((each.hashes for each in digests[:3]), ()) == Holder(100).digest().hashes
    assert [Holder(100).differing(each) for each in digests] == [[]] * 4


def test_a_record_counts_only_once_it_has_settled():
    holder = Holder(3)
    holder.store.put((9, 0), Record(1, 11.0, 'x'))
    assert holder.digest(settled_by=10.9) == Holder(3).digest()
    assert holder.digest(settled_by=11.0) != Holder(3).digest()


def test_hashes_are_worked_out_again_only_when_patience_has_run_out():
    holder = Holder(3)
    before = holder.digest()
    holder.store.put((0, 0), Record(2, 0.0, 'x'))
    holder.digests.refresh(10.9, 1)
    assert holder.digests.next(9) == before
    holder.digests.refresh(11, 1)
    assert holder.digests.next(9) != before


def test_a_bucket_that_has_just_changed_is_not_yet_taken_to_differ():
    holder, theirs = Holder(3), Holder(2).digest()
    holder.digest()
    assert holder.digests.differing(theirs) == []
    assert (2, 0) in holder.differing(theirs)


def test_a_record_that_was_dropped_since_is_not_offered():
    holder = Holder(3)
    holder.differing(holder.digest())
    holder.store.drop((1, 0))
    assert sorted(holder.digests.differing(Holder().digest())) == [(0, 0), (2, 0)]


def test_peers_that_lost_different_pieces_of_one_version_find_that_out():
    ours, theirs = Holder(), Holder()
    ours.store.put((0, 0), Record(3, 0.0, 'x', {0: 'a', 2: 'c'}))
    theirs.store.put((0, 0), Record(3, 0.0, 'x', {1: 'b', 2: 'c'}))
    assert ours.differing(theirs.digest()) == [(0, 0)]


@settings(max_examples=20, phases=[Phase.generate])
@given(st.integers(0, 2**32), st.integers(1, 40), st.sampled_from([0, 0.3, 0.6]))
def test_a_line_of_peers_mends_any_loss_with_small_messages(seed, records, loss):
    draw, line, everything = random.Random(seed), [Holder() for _ in range(3)], Holder()
    for writer in range(records):
        for version in range(1, 4):
            part = Part(writer, 'door', version, 0, version, {version: 'y'})
            for holder in (everything, *draw.sample(line, draw.randint(1, 3))):
                holder.store.merge(part, 0.0)
    for _ in range(300):
        if all(holder.records == everything.records for holder in line):
            break
        for sender, neighbours in ((0, [1]), (1, [0, 2]), (2, [1])):
            broadcast(line[sender], [line[each] for each in neighbours if draw.random() >= loss])
    assert all(holder.records == everything.records for holder in line)


def broadcast(sender, receivers):
    parts = sender.outbox.take(0.0, 20, 20, lambda part: 1 + len(part.pieces), 1)
    digest = sender.digest(3)
    for receiver in receivers:
        for part in parts:
            receiver.store.merge(part, 0.0)
        for key in receiver.differing(digest):
            receiver.outbox.owe(key, 0, pieces=receiver.records[key].pieces)


def test_a_record_that_is_dropped_or_written_again_leaves_the_digests():
    holder = Holder(3)
    holder.digest()
    holder.store.drop((2, 0))
    assert holder.digest() == Holder(2).digest()
    holder.store.put((1, 0), Record(2, 99.0, 'y'))
    assert holder.digest() == Holder(1).digest()


def test_the_hashes_of_version_3():
    """Peers of one version must agree on them, so they are worked out here as defined."""
    holder, expected = Holder(), [0] * 4
    for writer in range(20):
        holder.store.put((writer, 'door'), Record(6, 0.0, 'x', {1: 'a', 2: 'b'}))
        mixed = zlib.crc32(f"({writer}, 'door')".encode())
        expected[mixed // 2**30] += (mixed | 1) * (6 * 131 + 3 + 2) % 65521
    assert holder.digest() == (2, 0, tuple(each % 2**16 for each in expected))


def test_dropping_a_record_keeps_the_others_of_its_leaf():
    holder = Holder(2000)  # Among 4,096 leaves, so that hundreds share one.
    holder.digest()
    for writer in range(0, 2000, 2):
        holder.store.drop((writer, 0))
    assert set(holder.differing(Holder().digest())) == set(holder.records)


def test_hashes_beyond_the_last_bucket_are_ignored():
    holder = Holder(3)
    sound = holder.digest()
    assert holder.differing(sound._replace(hashes=(*sound.hashes, 1, 2))) == []


def test_a_digest_has_fewer_buckets_once_records_have_been_dropped():
    holder = Holder(64)
    assert len(holder.digest().hashes) == 16
    for writer in range(60):
        holder.store.drop((writer, 0))
    assert len(holder.digest(settled_by=11).hashes) == 1
