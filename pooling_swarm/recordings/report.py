"""A replay as tables."""

from collections.abc import Sequence

from pooling_swarm.recordings.detectors import Detector
from pooling_swarm.recordings.outcome import Outcome
from pooling_swarm.recordings.replay import Replay
from pooling_swarm.results.tables import markdown_table, markdown_text
from pooling_swarm.results.wording import counted, listing


def text(replay: Replay) -> str:
    scenario, detectors = replay.scenario, replay.detectors
    columns = ['Robot', 'Observations', 'A second', 'Agreement', 'Errors last', 'At most', 'Bias']
    width = len(columns) - all(each.bias is None for each in detectors)
    thinned = (
        'Rounds were thinned while nothing changed. '
        f'--round-rate {scenario.live.round_rate:g} plays them all.'
    )
    return '\n\n'.join(
        [
            f'{replay.seconds:.1f} s of {counted(scenario.robots, "robot")}, '
            f'choosing among {markdown_text(listing(scenario.names))}.',
            _rules_table(replay.outcomes),
            markdown_table(columns[:width], (_detector_cells(each)[:width] for each in detectors)),
            *([thinned] if any(each.thinned_seconds for each in replay.outcomes) else []),
        ]
    )


def _rules_table(outcomes: Sequence[Outcome]) -> str:
    decides = not outcomes[0].verdicts or any(each.history for each in outcomes)
    rows = [_rule_cells(each, decides=decides) for each in outcomes]
    return markdown_table(list(rows[0]), ([*map(markdown_text, row.values())] for row in rows))


def _rule_cells(outcome: Outcome, *, decides: bool) -> dict[str, str]:
    cells = {'Rule': outcome.name}
    if decides:
        first = '{1} at {0:.1f} s'.format(*outcome.history[0]) if outcome.history else '-'
        cells |= {
            'Decision': outcome.decision or 'undecided',
            'Since': shown('{:.1f} s', outcome.seconds),
            'First decision': first,
            'Changes': str(outcome.changes),
        }
    if outcome.verdicts:
        cells['Subjects answered'] = answered(outcome)
    if score := outcome.score:
        for column, count in zip(('Spells right', 'Wrong', 'Undecided'), score, strict=True):
            cells[column] = f'{count} ({count / sum(score):.1%})'
    return cells


def answered(outcome: Outcome) -> str:
    return f'{sum(map(bool, outcome.verdicts.values()))} of {len(outcome.verdicts)}'


def _detector_cells(detector: Detector) -> list[object]:
    return [
        detector.robot,
        detector.observations,
        shown('{:.3g}', detector.rate),
        shown('{:.0%}', detector.agreement),
        shown('{:.2f} s', detector.error_seconds),
        shown('{:.2f} s', detector.longest_error),
        shown('{:+.2g}', detector.bias),
    ]


def shown(form: str, value: float | None) -> str:
    return '-' if value is None else form.format(value)
