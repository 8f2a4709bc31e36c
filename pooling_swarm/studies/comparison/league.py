"""Every rule on a fixed suite of problems, at equal error."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pooling_swarm import __version__
from pooling_swarm.engine.compiled.reach import code_of
from pooling_swarm.engine.workers.cluster import cluster_workers
from pooling_swarm.engine.workers.local import Progress, Workers, local_workers, no_progress
from pooling_swarm.errors import InputError
from pooling_swarm.results.files import write_text
from pooling_swarm.results.rows import number_in
from pooling_swarm.results.summary import COUNTS
from pooling_swarm.scenario import Scenario, read_keys
from pooling_swarm.studies.comparison.compare import Terms, assess_all
from pooling_swarm.studies.comparison.entrants import Entry, entries_for
from pooling_swarm.studies.comparison.trials import CHECK_FACTOR, Bench, search_runs

#: A rule on a problem: `problem`, and then the row that `compare` gives.
Cell = dict[str, object]

UNTUNED_TALLY = 'tally, untuned'


class Problem(NamedTuple):
    title: str
    #: A shipped scenario to start from.
    source: str | None
    keys: Mapping[str, object]

    def scenario(self, seed: int) -> Scenario:
        return Scenario(**{**read_keys(self.source), **self.keys, 'max_rounds': 1000, 'seed': seed})


_NOISY = {'robots': 20, 'pools_per_round': 'max', 'evidence_rate': 0.1, 'noise': 0.3, 'alpha': 0.3}

#: They are in only three worlds, since each rule is compiled once for each.
PROBLEMS = {
    'noisy': Problem('Noisy sensors', None, _NOISY),
    'options': Problem(
        'Four options', None, _NOISY | {'hypotheses': 4, 'noise': 0.5, 'alpha': 0.5}
    ),
    'priors': Problem('Random priors', None, _NOISY | {'prior': 'random'}),
    'stuck': Problem('One robot stuck', None, _NOISY | {'stuck_fraction': 0.05}),
    # With two options a swarm that wavers would soon name the new truth, and could name no other.
    'change': Problem(
        'Truth changes', None, _NOISY | {'hypotheses': 3, 'change_round': 50, 'forgetting': 0.02}
    ),
    'ring': Problem('Ring network', None, _NOISY | {'graph': 'ring'}),
    'stripe': Problem('Striped floor', 'collective_perception', {'floor': 'stripe'}),
}


def league(
    folder: Path,
    max_wrong: float,
    seed: int,
    *,
    rules: str | None = None,
    problems: Iterable[str] = PROBLEMS,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Cell]:
    """Each cell is kept in `folder` as it is finished, and is not played again."""
    terms = Terms(search_runs(max_wrong), max_wrong, curves=False, mishaps=False)
    places = {
        folder / f'{problem}-{_digest(entry, terms)}.json': (problem, entry)
        for problem in problems
        for entry in league_entries(_problem(problem).scenario(seed), rules)
    }
    cells = {path: cell for path in places if (cell := _kept(path))}
    unsure = {
        path: entry
        for path, (_, entry) in places.items()
        if path not in cells or entry.scenario.has_outside_code
    }
    if unsure:
        scenarios, runs = [each.scenario for each in unsure.values()], CHECK_FACTOR * terms.runs
        with (
            cluster_workers(scheduler)
            if scheduler
            else local_workers(scenarios, runs, jobs, compiling=True)
        ) as workers:
            paths = [
                path
                for path, entry in unsure.items()
                if path not in cells or not _still_gives(entry, cells[path], workers)
            ]
            entries = [unsure[path] for path in paths]
            for place, entrant in assess_all(workers, entries, terms, progress):
                path = paths[place]
                cells[path] = {'problem': places[path][0], **entrant.as_dict()}
                path.unlink(missing_ok=True)  # A damaged one would pass for another kind of file.
                write_text(path, json.dumps(cells[path]))
    return [cells[path] for path in places]


def league_entries(scenario: Scenario, rules: str | None) -> Iterator[Entry]:
    for entry in entries_for(scenario, rules, one_limit=True):
        yield entry
        if entry.name == 'tally':  # It is meant to be used as it comes.
            yield replace(entry, name=UNTUNED_TALLY, dials={})


def _problem(name: str) -> Problem:
    if name not in PROBLEMS:
        raise InputError(f'problems: {name!r} is not allowed; there are {", ".join(PROBLEMS)}')
    return PROBLEMS[name]


def _digest(entry: Entry, terms: Terms) -> str:
    """Of all that a cell depends on, so that one from another league is never taken for it."""
    scenario = entry.scenario
    facts = entry.name, scenario.as_dict(), entry.dials, vars(terms), code_of(scenario), __version__
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _still_gives(entry: Entry, cell: Cell, workers: Workers) -> bool:
    """Plays again the one setting that the cell reports, which costs far less than its search."""
    scenario = entry.scenario.replace(**{name: cell.get(name) for name in ('seed', *entry.dials)})
    summary = Bench(workers, generic=True).trial(scenario, int(number_in(cell, 'runs'))).summary
    return all(getattr(summary, name) == cell.get(name) for name in (*COUNTS, 'paper_time'))


def _kept(path: Path) -> Cell | None:
    with suppress(FileNotFoundError, ValueError):
        cell = json.loads(path.read_bytes())
        if isinstance(cell, dict) and 'qualifies' in cell:
            return cell
    return None
