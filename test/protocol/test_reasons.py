"""The sentence that says why there is no answer, and which key would give one."""

import pytest

from pooling_swarm import Scenario
from pooling_swarm.evidence.verdict import Cause, Outlook
from pooling_swarm.protocol.reasons import explain


def reason(cause, leaning, share=0, *others, **keys):
    scenario = Scenario(**{'hypotheses': ['a', 'b', 'c']} | keys).resolved(simulated_sensors=False)
    return explain(Outlook(cause, leaning, 40, share, others), scenario)


@pytest.mark.parametrize(
    ('share', 'error', 'seen', 'remedy'),
    [
        (62, 0.7, '62% names b rather than c', 'only a detector_error under 0.62'),
        (51, 0.7, '51% names b rather than c', 'only a detector_error under 0.51'),
        (38, 0.7, '62% names c rather than b', 'only a detector_error under 0.62'),
        (62, 0.1, '62% names b rather than c', 'only a detector_error over 0.38'),
        (51, 0.5, '51% names b rather than c', 'only a detector_error over 0.49'),
        (50, 0.7, '50% names b rather than c', 'no detector_error'),
    ],
)
def test_close_evidence_names_the_bound_that_would_decide(share, error, seen, remedy):
    said = reason(Cause.TOO_CLOSE, 1, share, 2, detector_error=error)
    assert said == f'the evidence is too close: {seen}, which {remedy} would decide'


@pytest.mark.parametrize(('leaning', 'share', 'rival'), [(0, 30, 2), (2, 70, 0)])
def test_close_finds_are_told_as_the_things_share_whichever_leads(leaning, share, rival):
    said = reason(Cause.TOO_CLOSE, leaning, share, rival, absent='c', false_alarm=0.4, recall=0.2)
    assert said.endswith(
        '30% names a rather than c; false_alarm under 0.3 would decide a, and recall over it c'
    )


def test_the_options_that_lack_a_visit_are_listed():
    assert reason(Cause.FEW_VISITS, 0, 0, 2) == "c needs another robot's visit"
    assert reason(Cause.FEW_VISITS, 0, 0, 1, 2) == "b, c need another robot's visit"
