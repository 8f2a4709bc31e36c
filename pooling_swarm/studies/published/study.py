"""What every reproduction does: play, draw each figure beside its data, judge, and report."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pooling_swarm import __version__
from pooling_swarm.engine.workers.local import Progress
from pooling_swarm.results.files import require_kind, write_text
from pooling_swarm.results.rows import Row
from pooling_swarm.results.tables import write_table
from pooling_swarm.studies.published.claims import Claim, claims_table

#: What was measured. Its length is the number of points that were played.
R = TypeVar('R', bound=Sized)


@dataclass(frozen=True)
class Study(Generic[R]):
    source: str
    #: Takes the runs a point, the seed and the jobs.
    play: Callable[[int, int, int | None, Progress], R]
    #: By the stem of its files. Each is saved to the paths, and gives the rows of its data.
    figures: Mapping[str, Callable[[Sequence[Path], R], Iterable[Row]]]
    judge: Callable[[R], list[Claim]]
    #: The report's file, and its text around the table of claims.
    report: str
    text: Callable[[R, str], str]
    #: Printed above the verdicts, where the claims use symbols.
    heading: str = ''

    def check_folder(self, folder: Path) -> None:
        """So that a file which must not be replaced is found before the runs, and not after."""
        require_kind(folder / self.report, 'a report')
        for stem in self.figures:
            require_kind(folder / f'{stem}.csv', 'the data of a figure')
            for picture in _pictures(folder, stem):
                require_kind(picture, 'a picture')

    def write(self, results: R, folder: Path, command: str) -> list[Claim]:
        for stem, draw in self.figures.items():
            write_table(folder / f'{stem}.csv', draw(_pictures(folder, stem), results))
        claims = self.judge(results)
        write_text(
            folder / self.report,
            f'# Reproduction of {self.source}\n\nMade by `{command}`, version {__version__}.\n\n'
            + self.text(results, claims_table(claims)),
        )
        return claims


def _pictures(folder: Path, stem: str) -> list[Path]:
    return [folder / f'{stem}.png', folder / f'{stem}.pdf']
