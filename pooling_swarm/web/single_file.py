"""The page with a recording inside it, as one file."""

import base64
import gzip
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pooling_swarm.places.atlas import Atlas
from pooling_swarm.results.files import write_text
from pooling_swarm.results.frames import Frame, Sighting
from pooling_swarm.scenario import Scenario
from pooling_swarm.web import STATIC
from pooling_swarm.web.floor_plan import FloorPlan
from pooling_swarm.web.state import Items, Json, as_text, beliefs_of, looks_of, state_of

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


class _Track(list[tuple[int, object]]):
    """One item's values, each with the number of the first frame that has it."""

    def note(self, number: int, value: object) -> None:
        if not self or self[-1][1] != value:
            self.append((number, value))


class RecordedPage:
    """Of each frame it keeps only what has changed."""

    def __init__(self, scenario: Scenario, atlas: Atlas) -> None:
        self.scenario, self._atlas = scenario, atlas
        self._times: list[float] = []
        self._history: list[Json] = []
        self._heads: dict[str, _Track] = defaultdict(_Track)
        self._items = Items()
        self._subjects: dict[str, _Track] = defaultdict(_Track)
        self._robots: dict[str, _Track] = defaultdict(_Track)
        self._looks: dict[str, dict[str, _Track]] = defaultdict(lambda: defaultdict(_Track))

    def add(self, time: float, frame: Frame, sightings: Mapping[str, Sequence[Sighting]]) -> None:
        """`time` is the recording's. `sightings` may leave out whatever is as it was."""
        number, state = len(self._times), state_of(frame, self.scenario, self._atlas)
        self._times.append(round(time, 1))
        for name, text in self._items.of(frame, self._atlas).items():
            self._subjects[name].note(number, text)
        for robot in state.pop('robots'):
            self._robots[robot['name']].note(number, robot)
        for name, value in state.items():
            self._heads[name].note(number, value)
        subjects = frame.by_name()
        for name, each in sightings.items():
            for key, row in looks_of(subjects.get(name), each, self.scenario).items():
                self._looks[name][key].note(number, row)
        if frame.beliefs and not frame.only_subjects:
            self._history.append(beliefs_of(frame))

    def write(self, path: Path, title: str, plan: FloorPlan | None) -> None:
        picture = plan and {'url': f'data:image/png;base64,{_text(plan.png)}', 'box': plan.box}
        film = {
            'times': self._times,
            'fixed': {'title': title, 'map': picture, 'history': self._history},
            'heads': self._heads,
            'subjects': list(self._subjects.values()),
            'robots': list(self._robots.values()),
            'looks': [[name, list(tracks.values())] for name, tracks in self._looks.items()],
        }
        # Packed, no name can be taken for markup.
        packed = _text(gzip.compress(as_text(film).encode(), 6, mtime=0))
        head = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        head += f'<script type="text/plain" id="film">{packed}</script>'
        page = _read('index.html').replace('<!-- film -->', head)
        page = re.sub(
            r'<link rel="stylesheet" href="(.+?)">', lambda m: f'<style>{_read(m[1])}</style>', page
        )
        page = re.sub(
            r'<script src="(.+?)"></script>', lambda m: f'<script>{_read(m[1])}</script>', page
        )
        write_text(path, page)


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding='utf-8')


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
