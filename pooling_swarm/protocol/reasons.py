"""Why a verdict has no answer, in a sentence."""

from pooling_swarm.evidence.verdict import Cause, Outlook
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario import Scenario

_SENTENCES: dict[int, str] = {
    Cause.NO_EVIDENCE: 'nobody has observed it yet',
    Cause.EXPIRED: 'the evidence is older than max_age; it was for {leaning}',
    Cause.FEW_WITNESSES: 'another robot must observe it, as a lone witness may be faulty',
    Cause.FEW_VISITS: "{others} {need} another robot's visit",
    Cause.FEW_PAIRS: (
        '{others} {need} a visit from another robot that has measured {leaning}, or sensors_alike'
    ),
    Cause.WIDE_BOUND: (
        '{share}% names {leaning} rather than {others}, which detector_error: 0.5 would decide'
    ),
    Cause.CONTRADICTED: 'newer evidence contradicts the older; {leaning} is {progress}% of the way',
    Cause.MORE_EVIDENCE: 'more evidence is needed; {leaning} is {progress}% of the way',
}


def explain(outlook: Outlook, scenario: Scenario) -> str:
    names = scenario.names
    if outlook.cause == Cause.TOO_CLOSE and outlook.others:
        return f'the evidence is too close: {_between_the_bounds(outlook, scenario)}'
    return _SENTENCES.get(outlook.cause, '').format(
        leaning=names[outlook.leaning],
        progress=outlook.progress,
        share=outlook.share,
        others=listing([names[h] for h in outlook.others]),
        need='need' if outlook.others[1:] else 'needs',
    )


def _between_the_bounds(outlook: Outlook, scenario: Scenario) -> str:
    """The share that is seen, and the key that would settle it."""
    one, other, percent = outlook.leaning, outlook.others[0], outlook.share
    absent = scenario.absent_index
    if one == absent or (other != absent and percent < 50):
        one, other, percent = other, one, 100 - percent
    thing, rival, share = scenario.names[one], scenario.names[other], percent / 100
    seen = f'{percent}% names {thing} rather than {rival}'
    if other == absent:
        low, high = sorted(('recall', 'false_alarm'), key=scenario.__getitem__)
        return f'{seen}; {high} under {share:g} would decide {thing}, and {low} over it {rival}'
    if scenario['detector_error'] > 0.5 and percent > 50:
        return f'{seen}, which only a detector_error under {share:g} would decide'
    if percent > 50:
        return f'{seen}, which only a detector_error over {1 - share:.2g} would decide'
    return f'{seen}, which no detector_error would decide'
