"""Rules: how a robot's state starts, observes, pools and is read.

A rule is a module of functions over a row of floats. They write in place, allocate nothing and
keep to the Python that Numba compiles, so the engine and a live robot run the very same code.
`interface` has the parts that a rule must have, and those that it may.
"""

from types import ModuleType
from typing import NamedTuple

from pooling_swarm.errors import InputError
from pooling_swarm.rules import (
    bayes_bots,
    cross_inhibition,
    dc,
    dempster,
    dmmd,
    dmvd,
    dubois_prade,
    imprecise,
    ledger,
    linear,
    logop,
    majority,
    robust,
    sprod,
    tally,
    voter,
    yager,
)
from pooling_swarm.rules.interface import OPTIONAL, REQUIRED, Rule, checked
from pooling_swarm.rules.shared.surveying import entries_for_measurements
from pooling_swarm.scenario import Scenario, refusal
from pooling_swarm.scenario.plug_ins import Extension, Family, fill_in


def _adopt(module: ModuleType) -> tuple[Rule[object], Extension]:
    fill_in(module, Rule, *OPTIONAL)
    if not isinstance(module, Rule):
        raise InputError(
            f'lacks {", ".join(each for each in REQUIRED if each not in vars(module))}'
        )
    rule: Rule[object] = module
    if rule.measure and not rule.ENTRY_PER_ROBOT:
        raise InputError('has `measure`, which needs ENTRY_PER_ROBOT')

    def check(scenario: Scenario) -> None:
        if scenario.updating.forgetting and rule.age is None:
            instead = f'it must be 0, as {scenario.setup.rule} has no `age`'
            raise refusal(scenario, 'forgetting', instead)
        rule.check(scenario)

    threshold = {'consensus_threshold': lambda _: rule.THRESHOLD}
    return rule, Extension(rule.KEYS, {**threshold, **rule.DEFAULTS}, check, rule.IGNORES)


RULES = Family(
    'rule',
    [
        checked(sprod),
        checked(tally),
        checked(linear),
        checked(logop),
        checked(ledger),
        checked(robust),
        checked(dempster),
        checked(yager),
        checked(dubois_prade),
        checked(voter),
        checked(majority),
        checked(dmvd),
        checked(dmmd),
        checked(dc),
        checked(cross_inhibition),
        checked(bayes_bots),
        checked(imprecise),
    ],
    _adopt,
    # Made for one paper's problem, and so no entrant in a comparison of all rules.
    extras={'three_valued': 'pooling_swarm.rules.three_valued'},
)


def rule_of(scenario: Scenario) -> Rule[object]:
    return RULES[scenario.setup.rule]


def feels_time(scenario: Scenario) -> bool:
    """Whether a live robot's row changes with each round that passes, and not only with news."""
    rule = rule_of(scenario)
    return scenario.updating.forgetting > 0 or (rule.tick is not None and not rule.READS_RECORDS)


class RowLayout(NamedTuple):
    """A row is a head, then perhaps an entry for each robot. Each ends in what is never sent."""

    head: int
    entry: int
    sent_head: int
    sent_entry: int


def row_layout(scenario: Scenario) -> RowLayout:
    rule = rule_of(scenario)
    entry, (private_head, private_entry) = rule.entry_width(scenario), rule.private_widths(scenario)
    entries = entries_for_measurements(scenario) if rule.measure else scenario.robots
    head = rule.width(scenario) - entry * entries
    return RowLayout(head, entry, head - private_head, entry - private_entry)
