"""A comparison of rules in words and tables."""

from collections.abc import Sequence

from pooling_swarm.results.tables import markdown_table, markdown_text
from pooling_swarm.studies.comparison.entrants import MISHAPS, Entrant, as_text
from pooling_swarm.studies.comparison.trials import Trial

BASELINES = (
    '"alone" is robots that never pool. "limit" is one observer who sees every observation at once.'
)


def report(entrants: Sequence[Entrant], max_wrong: float | None, seed: int | None) -> str:
    first = entrants[0].trial
    swarm = f'{first.scenario.robots} robots, seed {seed}. Ranges are 95% intervals.'
    counted = 'A run fails if it ends wrong or undecided, and an undecided one lasts max_rounds.'
    if first.scenario.hardships.change_round and len(first.scenario.names) == 2:
        counted += (
            '\nWith two hypotheses a swarm that merely wavers is soon right after the change, and '
            'never wrong. Use three.'
        )
    if max_wrong is None:
        header = 'Rule', time_label(entrants), 'Wrong', 'Undecided', 'Failed', 'kB a robot'
        return (
            f'{markdown_table(header, map(_own_cells, entrants))}\n\n'
            f'{first.runs} runs of {swarm}\n{counted}\n{BASELINES}\n'
            'Each rule is at its own setting, so their errors differ. --max-wrong makes them equal.'
        )
    columns = 'Rule', time_label(entrants), 'Fails in at most', 'Runs', 'kB a robot', 'Setting'
    text = (
        f'{markdown_table(columns, map(_tuned_cells, entrants))}\n\n'
        f'Each rule is at its fastest setting that fails in at most {percent(max_wrong)} of runs, '
        f'or else at its safest.\nThe figures are from seeds that the search did not use. {swarm}\n'
        'Settings come in steps and have limits, so some land well under that share. That is how\n'
        'a rule can come out a little ahead of the limit.\n'
        f'{counted}\n{BASELINES}'
    )
    if tested := [each for each in entrants if each.mishaps]:
        rows = (
            [markdown_text(x.name), *(_mishap(x.mishaps.get(name)) for name in MISHAPS)]
            for x in tested
        )
        text += (
            '\n\nThe same settings, where the world is not what they were tuned for:\n\n'
            + markdown_table(['Rule', *MISHAPS.values()], rows)
        )
    return text


def time_label(entrants: Sequence[Entrant]) -> str:
    changes = entrants[0].trial.scenario.hardships.change_round
    return 'Rounds after the change' if changes else 'Rounds'


def percent(share: float) -> str:
    return f'{float(f"{100 * share:.2g}"):g}%'


def _time(trial: Trial) -> str:
    low, high = trial.time_interval
    return f'{trial.time:.1f}' + ('' if low is None else f' ({low:.1f} to {high:.1f})')


def _kilobytes(entrant: Entrant) -> str:
    size = entrant.bytes_per_robot
    return '-' if size is None else f'{size / 1000:.1f}'


def _own_cells(entrant: Entrant) -> list[object]:
    trial, summary = entrant.trial, entrant.summary
    return [
        markdown_text(entrant.name),
        _time(trial) if summary.correct else '-',
        summary.wrong,
        summary.none,
        f'{trial.rate:.1%} ({trial.least_rate:.1%} to {trial.bound:.1%})',
        _kilobytes(entrant),
    ]


def _tuned_cells(entrant: Entrant) -> list[object]:
    trial = entrant.trial
    return [
        markdown_text(entrant.name),
        _time(trial) if entrant.qualifies else 'does not qualify',
        percent(trial.bound),
        trial.runs,
        _kilobytes(entrant),
        as_text(entrant.setting()) or '-',
    ]


def _mishap(trial: Trial | None) -> str:
    if trial is None:
        return '-'
    text = f'{trial.time:.1f} rounds, {percent(trial.summary.wrong_rate)} wrong'
    return text + (f', {percent(trial.summary.none_rate)} undecided' if trial.summary.none else '')
