"""Rules side by side, on one scenario and the same seeds, beside the best that any could do."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass

from pooling_swarm.engine.network.traffic import bytes_a_round
from pooling_swarm.engine.simulation import headless
from pooling_swarm.engine.workers.local import RUNS, Progress, Workers, local_workers, no_progress
from pooling_swarm.errors import InputError
from pooling_swarm.scenario import Scenario
from pooling_swarm.studies.comparison.dial_search import DialSearch, ladders_of
from pooling_swarm.studies.comparison.entrants import Entrant, Entry, entries_for
from pooling_swarm.studies.comparison.trials import (
    CHECK_FACTOR,
    CHECKS,
    MAX_WRONG,
    Bench,
    Trial,
    search_runs,
    with_honest_sensors,
)

_FEWEST_REPORTED_RUNS = 100


@dataclass(frozen=True)
class Terms:
    """What is asked of every entry."""

    runs: int
    #: None leaves each rule at its own setting.
    max_wrong: float | None
    curves: bool
    mishaps: bool


def compare(
    scenario: Scenario,
    rules: Iterable[str] | str | None = None,
    runs: int = 1000,
    *,
    max_wrong: float | None = None,
    curves: bool = True,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[Entrant]:
    """Each rule, then updating alone, then the limit: one observer who sees everything.

    With `max_wrong`, each is at its fastest setting that ends wrong or undecided in at most that
    share of runs. Without it each is at its own. `curves=False` saves their search. A rule may
    bring keys that are then left alone, as in 'sprod:weight=0.5'. The default is every built-in
    rule that can play the scenario. `progress` is told how many are done, and of how many.
    """
    runs, scenario = RUNS.read('runs', runs), scenario.seeded()
    if max_wrong is None:
        # The simulated network is too slow for a search that was not asked for.
        terms = Terms(runs, None, curves and not scenario.inexact_keys, mishaps=False)
    else:
        max_wrong = MAX_WRONG.read('max_wrong', max_wrong)
        scenario, _ = with_honest_sensors(scenario)
        terms = Terms(search_runs(max_wrong, runs), max_wrong, curves, mishaps=True)
    entries = entries_for(scenario, rules, one_limit=max_wrong is not None)
    scenarios = [each.scenario for each in entries]
    with local_workers(scenarios, CHECK_FACTOR * terms.runs, jobs, compiling=True) as workers:
        done = dict(assess_all(workers, entries, terms, progress))
    return [done[place] for place in range(len(entries))]


def assess_all(
    workers: Workers, entries: Sequence[Entry], terms: Terms, progress: Progress
) -> Iterator[tuple[int, Entrant]]:
    """Each entry's place in the list and its result, as it finishes."""
    progress(0, len(entries))
    benches = [Bench(workers, each.is_limit, generic=True) for each in entries]
    pairs = list(zip(benches, entries, strict=True))
    workers.compile(bench.batch(entry.scenario, range(0)) for bench, entry in pairs)
    # A search waits for each trial before it picks the next, so it takes several to fill the cores.
    searches = ThreadPoolExecutor(2 * workers.count)
    try:
        places = {searches.submit(_assess, *pair, terms): at for at, pair in enumerate(pairs)}
        for done, future in enumerate(as_completed(places), start=1):
            yield places[future], future.result()
            progress(done, len(entries))
    finally:
        searches.shutdown(wait=False, cancel_futures=True)


def _assess(bench: Bench, entry: Entry, terms: Terms) -> Entrant:
    search = DialSearch(bench, entry.scenario, ladders_of(entry.dials), terms.runs)
    if terms.max_wrong is None:
        trial, qualifies = bench.trial(entry.scenario, terms.runs), None
    else:
        trial = search.confirmed(terms.max_wrong)
        qualifies = trial.bound <= terms.max_wrong
    sent, mishaps = None, dict[str, Trial]()
    if qualifies is not False and not entry.is_limit:
        sent = 0.0 if entry.is_alone else bytes_a_round(trial.scenario, trial.summary.mean_rounds)
        if terms.mishaps:
            mishaps = _under_mishaps(bench, trial.scenario.reseeded(CHECKS), terms.runs)
    curve = search.curve(terms.max_wrong) if terms.curves else []
    return Entrant(entry, trial, qualifies, sent, curve, mishaps)


def _under_mishaps(bench: Bench, tuned: Scenario, runs: int) -> dict[str, Trial]:
    """The tuned setting where the world is not as it was tuned for, as far as each applies."""
    stuck = tuned.robots - tuned.first_stuck
    trials = {}
    for name, keys in (
        ('half_alpha', {'alpha': tuned['alpha'] / 2}),
        ('random_priors', {'prior': 'random'}),
        ('stuck_robot', {'stuck_fraction': (stuck + 1) / tuned.robots}),
    ):
        changed = tuned
        with suppress(InputError):
            changed = headless(tuned.replace(**keys))
        if changed != tuned:
            trial = bench.trial(changed, min(_FEWEST_REPORTED_RUNS, runs))
            while trial.runs < runs and not trial.fails_clearly:
                trial = bench.doubled(trial, runs)
            trials[name] = trial
    return trials
