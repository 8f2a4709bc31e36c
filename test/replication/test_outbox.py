"""What a peer sends next, where a message cannot hold everything."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pooling_swarm.replication.outbox import Outbox
from pooling_swarm.replication.store import Part, Store


def cost(part):
    return 10 + 5 * len(part.pieces)


class Sender:
    def __init__(self, shares=(1,), salt=0):
        self.store = Store(lambda version, number: version - number < 50)
        self.outbox = Outbox(self.store, shares, salt)

    def write(self, writer, queue=0, worth=1, pieces=()):
        held = self.store.records.get((writer, 0))
        part = Part(writer, 0, held.version + 1 if held else 1, 0, 'x', dict.fromkeys(pieces, 'y'))
        self.store.merge(part, 0.0)
        self.outbox.owe((writer, 0), queue, worth, pieces)
        return part

    def take(self, room=10, sends=1, whole_room=None):
        parts = self.outbox.take(1.0, room, whole_room or room, cost, sends)
        assert sum(map(cost, parts)) <= room
        return parts

    def writers(self, *arguments, **options):
        return [part.writer for part in self.take(*arguments, **options)]

    def pieces(self, *arguments, **options):
        return [number for part in self.take(*arguments, **options) for number in part.pieces]


def test_only_the_newest_version_is_sent_with_the_pieces_that_are_owed():
    sender = Sender()
    sender.write(1, pieces=[0])
    sender.take(100)
    assert not sender.outbox
    sender.write(1, pieces=[1])
    sender.write(1, pieces=[2])
    assert sender.outbox
    assert sender.take(100) == [Part(1, 0, 3, 10, 'x', {1: 'y', 2: 'y'})]
    assert sender.take(100) == []


@pytest.mark.parametrize('pieces', [[], [4]])
@pytest.mark.parametrize('sends', [1, 2, 3])
def test_on_a_lossy_link_a_record_is_sent_so_many_times(sends, pieces):
    sender = Sender()
    sender.write(1, pieces=pieces)
    sent = [list(part.pieces) for _ in range(5) for part in sender.take(100, sends)]
    assert sent == [pieces] * sends


def test_a_new_version_is_owed_all_its_sends_afresh():
    sender = Sender()
    sender.write(1)
    sender.take(sends=2)
    sender.write(1)
    assert [sender.writers(sends=2) for _ in range(3)] == [[1], [1], []]


def test_a_long_record_goes_newest_first_and_no_piece_twice_before_the_rest():
    sender = Sender()
    sender.write(1, pieces=range(6))
    assert [sender.pieces(25, sends=2) for _ in range(5)] == [[5, 4, 3], [2, 1, 0]] * 2 + [[]]


def test_a_record_that_does_not_fit_what_is_left_waits_and_others_go():
    sender = Sender((1, 1))
    sender.write(1, 0, pieces=[0, 1])
    sender.write(2, 1)
    assert sender.writers(14, whole_room=15) == [2]
    assert [sender.pieces(15) for _ in range(3)] == [[1], [0], []]


def test_a_record_that_no_message_could_hold_does_not_block_its_queue():
    sender = Sender()
    sender.write(1, worth=9, pieces=[0])
    sender.write(2)
    assert sender.writers(14, sends=1) == [2]
    assert not sender.outbox


def test_records_and_pieces_that_have_been_dropped_are_no_longer_owed():
    sender = Sender()
    sender.write(1)
    del sender.store.records[1, 0]
    for version in range(60):
        sender.write(2, pieces=[version])
    assert sender.pieces(1000) == list(range(59, 10, -1))
    assert not sender.outbox


def test_the_record_with_the_most_news_goes_first():
    sender = Sender()
    for writer, worth in ((1, 2), (2, 3), (3, 1), (1, 2)):
        sender.write(writer, worth=worth)
    assert sender.writers(30) == [1, 2, 3]


def test_what_has_been_sent_once_yields_to_news():
    sender = Sender()
    sender.write(1, worth=3)
    sender.write(2, worth=1)
    assert [sender.writers(sends=2) for _ in range(2)] == [[1], [2]]


def test_a_record_that_has_waited_overtakes_one_with_more_news():
    sender, sent = Sender(), []
    sender.write(1, worth=1)
    for writer in range(2, 12):
        sender.write(writer, worth=2.3)
        sent += sender.writers()
    assert sent.index(1) == 7


def test_neighbours_break_ties_differently():
    orders = set()
    for salt in range(5):
        sender = Sender(salt=salt)
        for writer in range(8):
            sender.write(writer)
        orders.add(tuple(sender.writers(80)))
    assert len(orders) > 2


def test_a_record_in_two_queues_is_in_the_first_until_it_has_been_sent():
    sender = Sender((100, 1))
    for queue in (1, 0, 1):
        sender.write(1, queue)
    sender.write(2, 1, worth=9)
    assert sender.writers(20, sends=2) == [1, 2]
    sender.write(1, 1)
    sender.write(2, 1, worth=9)
    assert sender.writers(20) == [2, 1]


@given(st.lists(st.integers(1, 8), min_size=2, max_size=4), st.sampled_from([10, 25, 40]))
def test_busy_queues_get_their_shares_and_none_starves(shares, room):
    sender, sent = Sender(shares), Counter()
    for _ in range(60):
        for writer in range(4 * len(shares)):
            sender.write(writer, writer // 4)
        sent.update(writer // 4 for writer in sender.writers(room))
    fair = [sent.total() * share / sum(shares) for share in shares]
    assert [sent[queue] for queue in range(len(shares))] == pytest.approx(fair, abs=3)


def test_a_queue_that_was_idle_has_saved_nothing_up():
    sender, sent = Sender((1, 1)), []
    for message in range(60):
        for queue in range(1 + (message >= 50)):
            sender.write(queue, queue)
        sent += sender.writers()
    assert sent[50:].count(0) in (4, 5)


def test_what_a_neighbour_has_passed_on_is_no_longer_owed():
    sender = Sender()
    old, new = sender.write(1, pieces=[0]), sender.write(1, pieces=[1, 2])
    for part in (old, new, new._replace(writer=2)):
        sender.outbox.settle(part)
    assert sender.pieces(100) == [0]
    sender.outbox.settle(sender.write(1, pieces=[3]))
    assert not sender.outbox


def test_it_tells_which_queues_hold_anything_and_which_a_message_could_not_empty():
    sender = Sender(shares=(1, 1, 1))
    for writer, queue in enumerate((0, 1, 1, 1)):
        sender.write(writer, queue)
    assert [sender.outbox.holds(each) for each in ([0], [2], [2, 1], [])] == [True, False] * 2
    sender.take(30)
    assert (sender.outbox.crowded, sender.outbox.holds([0])) == ({1}, False)
    sender.take(30)
    assert sender.outbox.crowded == set()


@pytest.mark.parametrize(('count', 'crowded'), [(200, set()), (201, {0})])
def test_only_the_two_hundred_oldest_compete_and_one_that_is_sent_goes_to_the_back(count, crowded):
    sender = Sender()
    for writer in range(count):
        sender.write(writer, worth=1 + writer)
    assert sender.writers(10**4, sends=2) == list(range(199, -1, -1))
    assert sender.outbox.crowded == crowded
    assert sender.writers(10**4, sends=2)[0] == count - 1


def test_one_send_will_do_for_what_is_only_owed_again_until_there_is_news_of_it():
    sender = Sender()
    for writer in (1, 2):
        sender.write(writer)
    sender.take(100)
    for writer in (1, 2):
        sender.outbox.owe((writer, 0), 0, once=True)
    sender.write(2)
    assert [sorted(sender.writers(100, sends=3)) for _ in range(4)] == [[1, 2], [2], [2], []]


def test_news_adds_up_while_it_waits_and_counts_double_after_four_messages():
    def first_after(messages, worth):
        sender = Sender()
        sender.write(1, worth=1)
        sender.write(1, worth=2)
        for _ in range(messages):
            sender.take(0, whole_room=10)
        sender.write(2, worth=worth)
        return sender.writers()

    # In the fourth message the first is worth 3 x 2, and the other has waited for one.
    assert (first_after(3, 4.7), first_after(3, 4.9)) == ([1], [2])
