"""A live swarm, between the thread that follows it and those that serve browsers.

That thread only hands over each frame, which never changes. So no browser can hold it up.
"""

import gzip
import math
import zlib
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial
from queue import SimpleQueue

from pooling_swarm.places.atlas import Atlas
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import Snapshots
from pooling_swarm.results.frames import Frame
from pooling_swarm.scenario import Scenario
from pooling_swarm.web.floor_plan import FloorPlan
from pooling_swarm.web.state import Items, Json, as_text, beliefs_of, looks_of, state_of

_SECONDS_A_POINT, _POINTS = 0.5, 600
_SECONDS_TO_ANSWER = 2.0


class Document:
    """JSON that is made when a browser first asks for it."""

    def __init__(self, make: Callable[[], str]) -> None:
        self._make = make

    @cached_property
    def plain(self) -> bytes:
        return self._make().encode()

    @cached_property
    def zipped(self) -> bytes:
        return gzip.compress(self.plain, 1)


class Page:
    def __init__(self, title: str, floor_plan: FloorPlan | None = None) -> None:
        self.floor_plan = floor_plan
        #: Until a swarm is found, it has no time.
        self.state = Document(
            partial(as_text, {'title': title, 'now': None, 'subjects': [], 'robots': []})
        )
        self._title, self._frame = title, Frame(0, {}, '', '')
        self._snapshots, self._items = Snapshots(), Items()
        self._history: deque[Json] = deque(maxlen=_POINTS)
        self._asked: SimpleQueue[tuple[str, Future[list[Json]]]] = SimpleQueue()
        self._positions: dict[str, tuple[float, float] | None] = {}

    def follow(self, observer: Observer, now: float) -> Frame | None:
        """Serve what the observer knows by now. Gives the new frame, if one was due."""
        self.answer(observer, now)
        if frame := self._snapshots.next(observer, now):
            self.show(frame, observer)
        return frame

    def show(self, frame: Frame, observer: Observer) -> None:
        self._frame = frame
        last = self._history[-1]['time'] if self._history else -math.inf
        if frame.beliefs and not frame.only_subjects and frame.now - last >= _SECONDS_A_POINT:
            self._history.append(beliefs_of(frame))
        self._positions = {
            each.name: each.position or self._positions.get(each.name)
            for each in (*frame.members, *frame.gone)
        }
        heard = max((one.heard for one in observer.replica.members.all.values()), default=-math.inf)
        known = observer.scenario, observer.atlas, list(self._history), self._positions
        self.state = Document(partial(self._text_of, frame, heard, *known))

    def answer(self, observer: Observer, now: float) -> None:
        """Give the browsers that wait in `looks` what they asked for."""
        for _ in range(self._asked.qsize()):
            subject, reply = self._asked.get()
            shown, sightings = self._frame.by_name().get(subject), observer.sightings(subject, now)
            reply.set_result(list(looks_of(shown, sightings, observer.scenario).values()))

    def looks(self, subject: str) -> Document:
        """For a browser's thread. Raises the TimeoutError of futures if no swarm is followed."""
        reply: Future[list[Json]] = Future()
        if self._asked.qsize() < _POINTS:
            self._asked.put((subject, reply))
        return Document(partial(as_text, reply.result(_SECONDS_TO_ANSWER)))

    def _text_of(
        self,
        frame: Frame,
        heard: float,
        scenario: Scenario,
        atlas: Atlas,
        history: list[Json],
        positions: Json,
    ) -> str:
        state, plan = state_of(frame, scenario, atlas), self.floor_plan
        for robot in state['robots']:  # A robot that is lost is to be sought where it last was.
            robot['position'] = robot['position'] or positions[robot['name']]
        state |= {
            'title': self._title,
            'heard': round(heard, 1) if math.isfinite(heard) else None,
            'history': history,
            'map': plan and {'url': f'map.png?{zlib.crc32(plan.png)}', 'box': plan.box},
        }
        subjects = ','.join(self._items.of(frame, atlas).values())
        return f'{{"subjects":[{subjects}],{as_text(state)[1:]}'
