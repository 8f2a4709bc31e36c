"""Who takes part in a comparison, and what is known of each afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pooling_swarm import __version__
from pooling_swarm.engine.simulation import headless
from pooling_swarm.errors import InputError
from pooling_swarm.results.summary import Summary
from pooling_swarm.rules import RULES
from pooling_swarm.rules.shared.dials import Dials
from pooling_swarm.scenario import Scenario, find_key
from pooling_swarm.scenario.unused import unused_notice
from pooling_swarm.studies.comparison.dial_search import free_dials
from pooling_swarm.studies.comparison.trials import Trial, timed
from pooling_swarm.studies.sweeps.grid import split_list

ALONE, LIMIT = 'alone', 'limit'
MISHAPS = {
    'half_alpha': 'alpha halved',
    'random_priors': 'Random priors',
    'stuck_robot': 'One robot stuck',
}

_MOST_ENTRANTS = 40


@dataclass(frozen=True)
class Entry:
    name: str
    scenario: Scenario
    dials: Dials = field(repr=False)
    is_alone: bool = False
    is_limit: bool = False


@dataclass(frozen=True)
class Entrant:
    entry: Entry
    #: At the rule's own setting. With `max_wrong`, at its best or else its safest, on fresh seeds.
    trial: Trial
    #: None without `max_wrong`.
    qualifies: bool | None
    #: What the whole swarm sends, divided by its robots. None for the limit, for a rule that does
    #: not qualify, and for a swarm too large to run by messages.
    bytes_per_robot_round: float | None
    #: The fastest setting at each of several error rates, from the boldest to the safest.
    curve: Sequence[Trial] = field(repr=False)
    #: The tuned setting under each of MISHAPS that applies.
    mishaps: Mapping[str, Trial] = field(repr=False)

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def is_limit(self) -> bool:
        return self.entry.is_limit

    @property
    def summary(self) -> Summary:
        return self.trial.summary

    @property
    def bytes_per_robot(self) -> float | None:
        """Until a correct decision, on average."""
        if self.bytes_per_robot_round is None or self.summary.mean_rounds is None:
            return None
        return self.bytes_per_robot_round * self.summary.mean_rounds

    def setting(self, trial: Trial | None = None) -> dict[str, object]:
        """Where the dials stand."""
        return {name: (trial or self.trial).scenario[name] for name in self.entry.dials}

    def as_dict(self) -> dict[str, object]:
        """A flat row, such as `pandas.DataFrame` takes."""
        row = {'name': self.name, **self.trial.figures()}
        if self.qualifies is not None:
            for end in ('', '_low', '_high'):
                row[f'time{end}'] = row[f'time{end}'] if self.qualifies else None
                row[f'mean_rounds{end}'] = row[f'time{end}']
            row |= {'qualifies': self.qualifies, 'setting': as_text(self.setting())}
        for name, trial in self.mishaps.items():
            row |= {
                f'{name}_{figure}': trial.figures()[figure]
                for figure in ('runs', 'wrong', 'none', 'time', 'wrong_upper_bound')
            }
        sent = {name: getattr(self, name) for name in ('bytes_per_robot', 'bytes_per_robot_round')}
        keys = self.trial.scenario.as_dict() | ({'rule': LIMIT} if self.is_limit else {})
        return {**row, **sent, **keys, 'version': __version__}

    def curve_rows(self) -> list[dict[str, object]]:
        return [
            {'name': self.name, 'setting': as_text(self.setting(each)), **each.figures()}
            for each in self.curve or [self.trial]
        ]


def as_text(setting: Mapping[str, object]) -> str:
    """As it would follow a rule's name in `--rules`."""
    return ':'.join(f'{name}={str(value).lower()}' for name, value in setting.items())


def entries_for(
    scenario: Scenario, rules: Iterable[str] | str | None, *, one_limit: bool
) -> list[Entry]:
    """The rules, updating alone, and the limit: once, or at each threshold that they use."""
    chosen = _every_rule(scenario) if rules is None else chosen_rules(scenario, rules)
    for name, each in chosen.items():
        if unused := [key for key in own_keys(name) if find_key(key).name in each.unused_keys]:
            raise InputError(f'rules: {name!r} is not allowed; {unused_notice(each, unused)}')
    entries = [
        Entry(name, timed(each), free_dials(each, own_keys(name))) for name, each in chosen.items()
    ]
    alone = timed(scenario.replace(rule='sprod', pools_per_round=0))
    # The observer is an exact Bayesian, and has no use for a prior that is only noise.
    prior = 'even' if scenario.question.prior == 'random' else scenario.question.prior
    observer = headless(scenario.replace(rule='sprod', prior=prior))
    limits = {LIMIT: observer}
    if not one_limit:
        limits = {
            f'{LIMIT} at {threshold}': observer.replace(consensus_threshold=threshold)
            for threshold in sorted({each.scenario['consensus_threshold'] for each in entries})
        }
    dials = {'consensus_threshold': free_dials(alone)['consensus_threshold']}
    return [
        *entries,
        Entry(ALONE, alone, dials, is_alone=True),
        *(Entry(name, each, dials, is_limit=True) for name, each in limits.items()),
    ]


def chosen_rules(scenario: Scenario, rules: Iterable[str] | str) -> dict[str, Scenario]:
    """The scenario under each rule, with any keys that it brings."""
    names = [name.strip() for name in (split_list(rules) if isinstance(rules, str) else rules)]
    if not 0 < len(names) == len(set(names)) <= _MOST_ENTRANTS:
        raise InputError(
            f'rules: {", ".join(names)!r} is not allowed; '
            f'it must list from 1 to {_MOST_ENTRANTS} rules, each once'
        )
    return {
        name: scenario.replace(**own_keys(name) | {'rule': name.partition(':')[0]})
        for name in names
    }


def own_keys(name: str) -> dict[str, str]:
    return dict(setting.partition('=')[::2] for setting in name.split(':')[1:])


def _every_rule(scenario: Scenario) -> dict[str, Scenario]:
    first, *others = RULES.built_in
    entries = {first: headless(scenario.replace(rule=first))}
    for rule in others:
        try:
            entries[rule] = headless(scenario.replace(rule=rule))
        except InputError:
            continue
    return entries
