"""A grid of scenarios, each simulated with the same seed."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike

import numpy as np

from pooling_swarm import __version__
from pooling_swarm.engine.compiled.reach import code_of
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.engine.workers.cluster import cluster_workers
from pooling_swarm.engine.workers.local import (
    RUNS,
    Progress,
    Workers,
    local_workers,
    no_progress,
    split,
)
from pooling_swarm.results.rows import Row
from pooling_swarm.results.summary import FIGURES, summarise
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.values import user_path
from pooling_swarm.studies.reading import typed_row
from pooling_swarm.studies.sweeps.file import SweepFile
from pooling_swarm.studies.sweeps.grid import Axes, Values, points, read_axes


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Values] | Iterable[tuple[str, Values]],
    runs: int = 1000,
    *,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Row]:
    """Simulate every combination in `vary`. Returns a row a point, as `pandas.DataFrame` takes.

    With `out`, rows reach that CSV file as they finish, and a file that this sweep began is
    continued. `scheduler` is the address of a Dask cluster. `progress` is told how many of the
    remaining runs are done, and of how many.
    """
    axes, runs = read_axes(vary), RUNS.read('runs', runs)
    grid = points(scenario.seeded(), axes)
    # Where the rule or the world varies, a point leaves the keys of the others empty.
    one_a_kind = {_kind(point): point for point in grid}.values()
    keys = dict.fromkeys(name for point in one_a_kind for name in point.as_dict())
    columns = [*axes, *FIGURES, *(name for name in keys if name not in axes), 'version', 'study']
    with ExitStack() as stack:
        workers = stack.enter_context(
            cluster_workers(scheduler) if scheduler else local_workers(grid, runs, jobs)
        )
        file = stack.enter_context(SweepFile(user_path(out), columns)) if out else None
        if file and file.seed and scenario.seed is None:
            grid = points(scenario.replace(seed=file.seed), axes)
        study = _study(grid[0], axes, runs, sorted(map(code_of, one_a_kind)))
        origin = {'runs': runs, 'version': __version__, 'study': study}
        known = [keys | point.as_dict() | origin for point in grid]
        rows = [typed_row(row) for row in file.finished(known)] if file else []
        if file:
            last = {_kind(point): at for at, point in enumerate(grid[: len(rows)])}
            for at in last.values():
                if grid[at].has_outside_code and not _still_gives(
                    grid[at], rows[at], workers, runs
                ):
                    raise file.foreign(
                        f'it is another study, since its line {at + 2} now comes out otherwise'
                    )
            file.resume()
        for figures in _figures(workers, grid[len(rows) :], runs, progress):
            row = known[len(rows)] | figures
            rows.append({name: row[name] for name in columns})
            if file:
                file.append(row)
    return rows


def _kind(point: Scenario) -> tuple[str, str]:
    return point.setup.rule, point.setup.world


def _still_gives(point: Scenario, row: Row, workers: Workers, runs: int) -> bool:
    (figures,) = _figures(workers, [point], runs, no_progress)
    return figures.items() <= row.items()


def _figures(
    workers: Workers, grid: Sequence[Scenario], runs: int, progress: Progress
) -> Iterator[Row]:
    """Those of each point in turn. How its runs are split changes nothing."""
    shares = -(-8 * workers.count // max(len(grid), 1))
    batches = (
        Batch(point, part, job=runs) for point in grid for part in split(point, range(runs), shares)
    )
    tables, done = [], 0
    progress(done, runs * len(grid))
    for batch, outcomes in workers.play(batches):
        done += len(batch.runs)
        progress(done, runs * len(grid))
        tables.append(outcomes.table)
        if batch.runs.stop == runs:
            yield summarise(batch.scenario, np.concatenate(tables)).figures()
            tables = []


def _study(first: Scenario, axes: Axes, runs: int, code: list[str]) -> str:
    """A name for this exact study. Its letter keeps a spreadsheet from taking it for a number."""
    description = json.dumps([first.as_dict(), axes, runs, __version__, code])
    return 's' + hashlib.sha256(description.encode()).hexdigest()[:12]
