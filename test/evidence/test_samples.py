"""Whether the newest looks are too close to settle, or show that the truth has changed."""

import pytest
from support.records import terms

from pooling_swarm.evidence.sample import Sample


def sample(*counts, read=1, weight=1, **keys):
    """Each pair of counts is a block, the newest first."""
    blocks = [
        [-n, -n, 0, sum(each), weight * sum(each), 0, *(weight * count for count in each)]
        for n, each in enumerate(counts)
    ]
    return Sample(blocks, read, 0, terms(len(counts[0]), **keys))


@pytest.mark.parametrize(
    ('newer', 'older', 'changed'),
    [
        # Of equal halves at 50%, three deviations are 3 x sqrt(0.25 x 2 / 50), or 30 points.
        ((33, 17), (17, 33), True),
        ((32, 18), (18, 32), False),
        ((17, 33), (33, 17), True),
        # At 80%, with 20 and 80 looks, they are 3 x sqrt(0.16 / 16), which is as much.
        ((11, 9), (69, 11), True),
        ((12, 8), (68, 12), False),
    ],
)
def test_a_change_is_three_deviations_between_the_newer_looks_and_the_older(newer, older, changed):
    assert sample(newer, older).spans_a_change == changed


def test_a_change_is_sought_in_the_newest_eighth_too_and_in_no_less():
    assert sample((0, 13), (24, 13), (26, 24)).spans_a_change
    assert not sample((0, 12), (24, 14), (26, 24)).spans_a_change


@pytest.mark.parametrize(('read', 'percent'), [(1, 90), (3, 45)])
def test_it_has_a_hundred_unweighted_looks_or_as_many_as_were_read(read, percent):
    assert sample((90, 9), (0, 1), (0, 100), (0, 100), read=read, weight=0.1).percent == percent


@pytest.mark.parametrize(
    ('counts', 'close', 'changed'),
    [
        ((404, 200), True, False),
        ((412, 200), False, False),
        ((200, 404), True, False),
        ((200, 412), False, True),
        ((15, 15), True, False),
        ((15, 14), False, False),
    ],
)
def test_thirty_looks_are_too_close_until_a_little_beyond_the_bound(counts, close, changed):
    found = sample(counts, detector_error=2 / 3)
    assert (found.is_between_the_bounds, found.spans_a_change) == (close, changed)


def test_the_nearest_rival_is_nearest_to_its_own_bound():
    assert sample((50, 10, 20)).rival == 2
    # A thing may be missed nine times for each find, and mistaken for another only once.
    keys = {'absent': 'H3', 'recall': 0.1, 'false_alarm': 0.05, 'detector_error': 0.5}
    assert sample((50, 10, 20), **keys).rival == 1


def test_a_change_that_only_the_newer_half_shows_is_found():
    assert sample((7, 6), (27, 10), (16, 34)).spans_a_change


def test_a_sample_that_names_neither_gives_the_leaning_no_share():
    assert sample((0, 0)).percent == 0
