import random
from collections import Counter

import pytest

from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.seal import MOST_SENDERS, SECONDS_LATE, Listener, Seal
from pooling_swarm.protocol.wire.limits import SEAL_BYTES

KEY = bytes(range(32))
DAY = 86_400


def verdict(seal, sealed, now):
    try:
        return seal.open(sealed, now)
    except RejectedError as rejection:
        return rejection.reason


class Air:
    """Robots that all hear each other, each on a clock with its own zero and speed."""

    def __init__(self, robots=2, seed=0, rate=10, loss=0.0, drift=0.0):
        self.draws, self.rate, self.loss, self.now = random.Random(seed), rate, loss, 0.0
        self.seals = [self.boot() for _ in range(robots)]
        self.clocks = [(self.draws.uniform(0, 1e6), 1 + n * drift) for n in range(robots)]
        self.tape, self.verdicts, self.links = [], Counter(), set()

    def boot(self):
        return Seal(KEY, '/swarm', self.rate, self.draws)

    def time(self, robot):
        zero, speed = self.clocks[robot]
        return zero + speed * self.now

    def say(self, robot):
        return self.seals[robot].close(b'news', self.time(robot))

    def hear(self, robot, sealed):
        return verdict(self.seals[robot], sealed, self.time(robot))

    def run(self, rounds):
        for _ in range(rounds):
            self.now += 1 / self.rate
            said = [self.say(robot) for robot in range(len(self.seals))]
            self.tape += said
            for sender, sealed in enumerate(said):
                for robot in range(len(said)):
                    if robot != sender and self.draws.random() >= self.loss:
                        result = self.hear(robot, sealed)
                        self.verdicts[result] += 1
                        if result == b'news':
                            self.links.add((sender, robot))
        return self


def test_a_seal_fills_the_room_that_is_left_for_it():
    assert len(Air().say(0)) == len(b'news') + SEAL_BYTES


def test_two_robots_hear_each_other_from_their_second_round():
    assert Air().run(10).verdicts == {'handshake': 2, b'news': 18}


def test_a_robot_ignores_its_own_packets():
    air = Air().run(3)
    assert air.hear(0, air.say(0)) is None


def test_in_a_crowd_everyone_hears_somebody_at_once_and_everybody_after_one_turn_each():
    air = Air(30).run(2)
    assert {robot for _, robot in air.links} == set(range(30))
    assert len(air.run(28).links) == 30 * 29


@pytest.mark.parametrize('rate', [0.1, 10, 10_000])
def test_loss_causes_no_drop_but_the_handshake(rate):
    air = Air(12, rate=rate, loss=0.3).run(200)
    assert len(air.links) == 12 * 11
    assert set(air.verdicts) == {'handshake', b'news'}


def test_a_changed_cut_or_foreign_packet_is_dropped_and_harms_no_other():
    air = Air().run(3)
    sealed = air.say(0)
    number = int.from_bytes(sealed, 'big')
    bad = [(number ^ 1 << bit).to_bytes(len(sealed), 'big') for bit in range(8 * len(sealed))]
    bad += [sealed[:length] for length in range(len(sealed))] + [sealed + b'\0']
    bad += [Seal(*each, 10).close(b'news', 0) for each in ((bytes(32), '/swarm'), (KEY, '/red'))]
    assert {air.hear(1, each) for each in bad} == {'wrong key'}
    assert air.hear(1, sealed) == b'news'


def test_a_packet_counts_once():
    air = Air().run(100)
    assert air.hear(1, air.tape[-2]) == 'late or repeated'
    assert air.hear(1, air.tape[10]) == 'stale packet'


@pytest.mark.parametrize('restarted', [[], [0], [0, 1, 2]])
def test_a_recording_is_never_let_in_whoever_has_restarted(restarted):
    air = Air(3).run(100)
    tape, air.now = list(air.tape), 0.0 if len(restarted) == 3 else air.now  # Even the clocks.
    for robot in restarted:
        air.seals[robot] = air.boot()
    results = Counter()
    for start in range(0, len(tape), 3):
        air.run(1)
        results.update(air.hear(0, sealed) for sealed in tape[start : start + 3])
    assert b'news' not in results
    assert results['stale packet'] + results['no answer'] > 0
    assert air.hear(0, air.say(1)) == b'news'


def test_packets_that_were_withheld_cannot_be_played_later():
    air, withheld = Air().run(5), []
    for _ in range(20):
        air.now += 0.1
        air.hear(0, air.say(1))
        withheld.append(air.say(0))
    air.now += 3
    assert {air.hear(1, sealed) for sealed in withheld} == {'stale packet'}
    assert air.hear(1, air.say(0)) == b'news'


def test_a_delay_cannot_be_built_up_little_by_little():
    air, said = Air().run(5), []
    for _ in range(100):
        air.now += 0.1
        said.append((air.now, air.say(0)))
    accepted = []
    for number, (when, sealed) in enumerate(said):
        air.now = when + number / 10
        if air.hear(1, sealed) == b'news':
            accepted.append(air.now - when)
    assert 1.5 < max(accepted) < 2.1


def test_robots_go_on_at_once_after_a_pause():
    air = Air(3).run(5)
    air.now += 3600
    air.verdicts.clear()
    assert air.run(1).verdicts == {b'news': 6}


def test_drift_and_the_end_of_the_clock_cost_only_handshakes():
    air = Air(3, rate=0.002, drift=1e-3).run(int(12 * DAY * 0.002))
    assert air.verdicts[b'news'] > 0.99 * air.verdicts.total()
    assert air.verdicts['handshake'] > 12
    assert set(air.verdicts) == {'handshake', b'news'}
    assert b'news' not in {air.hear(0, sealed) for sealed in air.tape}


def test_a_sender_that_cannot_hear_us_is_named():
    air, results = Air(), []
    for _ in range(100):
        air.now += 0.1
        air.say(1)
        results.append(air.hear(1, air.say(0)))
    assert (results[0], results[-1]) == ('handshake', 'no answer')


def test_recordings_of_countless_senders_fill_no_memory_and_displace_no_robot():
    air = Air().run(5)
    for _ in range(MOST_SENDERS + 100):
        air.hear(0, air.boot().close(b'old', 0))
    assert len(air.seals[0]._senders) == MOST_SENDERS
    assert air.hear(0, air.tape[-1]) == 'late or repeated'
    assert air.hear(0, air.say(1)) == b'news'


def test_a_listener_needs_the_key_and_takes_each_packet_once():
    tape, listener = Air().run(3).tape, Listener(KEY, '/swarm')
    assert [verdict(listener, each, 0) for each in tape] == [b'news'] * 6
    assert {verdict(listener, each, 0) for each in tape} == {'late or repeated'}
    assert verdict(Listener(bytes(32), '/swarm'), tape[0], 0) == 'wrong key'


def test_a_sender_that_never_echoes_is_a_handshake_for_thirty_packets_and_ten_for_each_sender():
    air = Air()
    assert Counter(air.hear(0, air.say(1)) for _ in range(45)) == {'handshake': 40, 'no answer': 5}


@pytest.mark.parametrize(('rate', 'seconds'), [(10, 2), (1, 4)])
def test_an_echo_holds_for_two_seconds_or_four_rounds(rate, seconds):
    def after(delay):
        air = Air(rate=rate)
        air.hear(1, air.say(0))
        reply = air.say(1)
        air.now += delay
        return air.hear(0, reply)

    assert (after(seconds - 0.01), after(seconds + 0.01)) == (b'news', 'handshake')


def test_a_clock_is_echoed_only_in_the_first_half_of_that_time():
    def after(wait):
        air = Air()
        air.hear(1, air.say(0))
        air.now += wait
        return air.hear(0, air.say(1))

    assert (after(0.99), after(1.01)) == (b'news', 'handshake')


def test_a_crowd_that_has_all_answered_lately_keeps_its_places(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.seal.MOST_SENDERS', 2)
    air, newcomer = Air(3).run(4), Air(seed=1)
    assert air.hear(0, newcomer.say(0)) == 'too many senders'
    air.now += 2.1
    assert air.hear(0, newcomer.say(0)) == 'handshake'


def test_a_listener_forgets_the_longest_silent_of_too_many_senders(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.seal.MOST_SENDERS', 2)
    air, listener = Air(3), Listener(KEY, '/swarm')
    tape = [air.say(robot) for robot in (0, 1, 0, 2)]
    assert [verdict(listener, each, 0) for each in tape] == [b'news'] * 4
    again = [verdict(listener, each, 0) for each in (tape[2], tape[3], tape[1])]
    assert again == ['late or repeated', 'late or repeated', b'news']


def test_a_slow_handshake_gives_later_packets_no_more_time():
    ours, theirs = Air().seals
    slow = SECONDS_LATE / 2
    verdict(theirs, ours.close(b'hello', 0), 0)
    assert verdict(ours, theirs.close(b'echo', 0), slow) == b'echo'
    assert verdict(ours, theirs.close(b'prompt', 10), 10) == b'prompt'
    assert verdict(ours, theirs.close(b'held', 20), 20 + SECONDS_LATE + slow / 2) == 'stale packet'


def test_a_sender_that_never_echoes_has_ten_packets_more_for_each_other_sender():
    air = Air(3)
    air.hear(0, air.say(2))
    assert Counter(air.hear(0, air.say(1)) for _ in range(55)) == {'handshake': 50, 'no answer': 5}


def test_of_too_many_senders_a_robot_that_has_answered_outlasts_recordings(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.seal.MOST_SENDERS', 3)
    air = Air().run(5)
    air.now += 60
    for _ in range(5):
        air.hear(0, air.boot().close(b'old', 0))
    assert len(air.seals[0]._owed) <= 3
    assert air.hear(0, air.say(1)) == b'news'


def test_a_clock_that_starts_at_zero_is_heard_from_its_first_packet():
    draws = random.Random(1)
    draws.randrange, draws.randint = lambda most: 0, lambda least, most: 5
    first = Seal(KEY, '/swarm', 10, draws).close(b'news', 0)
    assert verdict(Listener(KEY, '/swarm'), first, 0) == b'news'
    assert Air().hear(0, first) == 'handshake'


def test_an_empty_packet_can_be_sealed():
    assert verdict(Listener(KEY, '/swarm'), Air().seals[0].close(b'', 0), 0) == b''
