"""The frames of one `evidence_interval` are one observation, in their proportions."""

import numpy as np
import pytest
from builders import robot
from support.deployment import MODES, Deployment

from pooling_swarm.evidence.blocks import UNIT
from pooling_swarm.evidence.frames import has_ended, proportions


def counted(holder, writer=None, subject=''):
    """How many observations of each hypothesis one robot holds of another's, or of its own."""
    record = holder.replica.records[(writer or holder).replica.writer, subject]
    return [total / UNIT for total in record.value.totals]


def watching(rule='tally'):
    return robot(rule=rule, evidence_interval=1, simulated_sensors=False)


def show(a, frames, start=0.0, subject=''):
    for place, each in enumerate(frames):
        a.on_evidence(f'H{each}', start + 0.8 * place / len(frames), subject)


def test_each_interval_adds_its_frames_proportions():
    a = watching()
    for second, frames in enumerate(['1222', '11112', '2', '21', '1']):
        show(a, frames, second)
    assert a.observations == 5
    assert counted(a) == pytest.approx([0.25 + 0.8 + 0.5 + 1, 0.75 + 0.2 + 1 + 0.5])


def test_a_frame_counts_for_its_top_class_however_sure_it_is():
    a = watching()
    for place, scores in enumerate([(0.01, 0.99), (0.51, 0.49), (0.51, 0.49), (0.5, 0.5)]):
        a.on_likelihood(scores, place / 10)
    a.verdict(2)
    assert counted(a) == pytest.approx([2.5 / 4, 1.5 / 4], abs=1 / UNIT)


def test_a_burst_that_silence_follows_is_one_observation_as_old_as_its_first_frame():
    a = watching()
    show(a, '1' + '2' * 29)
    verdict = a.verdict(10)
    assert (verdict.leaning, verdict.observations, verdict.age) == ('H2', 1, 10)
    assert counted(a) == pytest.approx([1 / 30, 29 / 30])


def test_each_subject_has_its_own_interval():
    a = watching()
    for place, (door, hall) in enumerate(zip('1222', '2111', strict=True)):
        a.on_evidence(f'H{door}', place / 10, 'door')
        a.on_evidence(f'H{hall}', place / 10, 'hall')
    assert {name: each.leaning for name, each in a.verdicts(2).items()} == {
        'door': 'H2',
        'hall': 'H1',
    }
    assert [counted(a, subject=each) for each in ('door', 'hall')] == [[0.25, 0.75], [0.75, 0.25]]


def test_the_papers_rules_count_only_the_first_frame():
    a = watching('sprod')
    show(a, '1222')
    a.verdict(2)
    assert a.belief == pytest.approx((0.9, 0.1))
    assert a.incidents.counts == {'within evidence_interval': 3}


@pytest.mark.parametrize(
    'frames', [(1, 6), (6, 1), (1, 1, 5), (1, 199), (199, 1), (1,) * 7, (0, 7)]
)
def test_rounding_keeps_an_observation_whole_and_favours_nobody(frames):
    exact = UNIT * np.array(frames) / sum(frames)
    rounded = np.array([proportions([UNIT * n for n in frames], count) for count in range(1, 2000)])
    assert (rounded.sum(1) == UNIT).all()
    assert np.abs(rounded - exact).max() < 1
    assert rounded.mean(0) == pytest.approx(exact, abs=0.005)


def quiet_swarm(pooling, **keys):
    swarm = Deployment(pooling, robots=3, round_rate=2, **keys)
    for detector in swarm.detectors.values():
        detector.looks = lambda now: False
    swarm.run(10)
    return swarm, *swarm.robots.values()


def burst(swarm, a, frames):
    for each in frames:
        swarm.radio.send(a.name, a.on_evidence(f'H{each}', swarm.now))
        swarm.run(0.2)


LINKS = [*((each, {}) for each in MODES), ('gossip', {'link': 'udp', 'packet_size': 90})]


@pytest.mark.parametrize(('pooling', 'keys'), LINKS)
def test_the_others_learn_the_proportions_of_a_last_burst_unasked(pooling, keys):
    swarm, a, b, c = quiet_swarm(pooling, **keys)
    burst(swarm, a, '1222')
    swarm.run(5)
    assert counted(b, a) == counted(c, a) == [0.25, 0.75]


@pytest.mark.parametrize(('pooling', 'keys'), LINKS)
def test_an_amendment_that_was_lost_is_mended(pooling, keys):
    swarm, a, b, c = quiet_swarm(pooling, **keys)
    burst(swarm, a, '1222')
    swarm.radio.island = {a.name}
    swarm.run(3)
    assert (counted(a), counted(b, a)) == ([0.25, 0.75], [1, 0])
    swarm.radio.island.clear()
    swarm.run(60)
    assert counted(b, a) == counted(c, a) == [0.25, 0.75]


@pytest.mark.parametrize(('pooling', 'keys'), LINKS)
def test_no_frame_from_before_a_reset_counts_after_it(pooling, keys):
    swarm, a, b, _ = quiet_swarm(pooling, **keys)
    burst(swarm, a, '12')
    swarm.reset()
    swarm.run(0.1)
    burst(swarm, a, '21')
    swarm.run(10)
    assert counted(a) == counted(b, a) == [0.5, 0.5]


@pytest.mark.parametrize('frames', [(1, 6), (2, 5), (3, 4), (1, 10), (4, 9)])
def test_rounding_errors_never_add_up_to_three_sixtieths_of_a_look(frames):
    exact = UNIT * frames[0] / sum(frames)
    errors = [proportions(frames, count)[0] - exact for count in range(1, 300)]
    assert np.abs(np.cumsum(errors)).max() < 3


def test_an_interval_stays_open_for_a_tenth_longer_in_case_a_frame_is_late():
    assert [has_ended(5, now, 10) for now in (15, 15.9, 16)] == [False, False, True]
