"""A recording, played under each of several rules."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pooling_swarm.engine.workers.local import Progress, no_progress
from pooling_swarm.errors import InputError
from pooling_swarm.recordings.detectors import Detector, assess
from pooling_swarm.recordings.frames import FrameReader, Frames, too_few_witnesses
from pooling_swarm.recordings.keys import OF_THE_PAGE
from pooling_swarm.recordings.observer import Observations, Observer
from pooling_swarm.recordings.outcome import Outcome
from pooling_swarm.recordings.page import Watcher, add_subjects
from pooling_swarm.recordings.placing import placing_for
from pooling_swarm.recordings.playback import Playback, longest_silence
from pooling_swarm.recordings.recording import Recording, recording_of
from pooling_swarm.recordings.setting import check_places, check_rules, scenario_for
from pooling_swarm.recordings.spells import Score, Spell, match_subjects, spells_in
from pooling_swarm.recordings.tables import read_truth
from pooling_swarm.recordings.thinning import Thinning
from pooling_swarm.recordings.timeline import Timeline
from pooling_swarm.recordings.topics import TOPICS
from pooling_swarm.rules import feels_time, rule_of
from pooling_swarm.scenario import Scenario, refusal
from pooling_swarm.studies.comparison.entrants import chosen_rules
from pooling_swarm.web.single_file import RecordedPage

_ROUNDS_BETWEEN_VISITS = 30


@dataclass(frozen=True)
class Replay:
    scenario: Scenario
    #: The time of the first reading on the recorder's clock, and from then to the last.
    start: float
    seconds: float
    outcomes: list[Outcome]
    detectors: list[Detector]
    warnings: list[str]
    spells: Sequence[Spell] = ()
    page: RecordedPage | None = None

    def as_dict(self) -> dict[str, object]:
        return {
            'hypotheses': list(self.scenario.names),
            'robots': self.scenario.robots,
            'seed': self.scenario.seed,
            'start': self.start,
            'duration': self.seconds,
            'rules': [each.as_dict() for each in self.outcomes],
            'detectors': [each.as_dict() for each in self.detectors],
            'warnings': self.warnings,
        }


def replay(
    sources: Sequence[Path],
    keys: Mapping[str, object],
    rules: str | None = None,
    topics: Sequence[str] = TOPICS,
    truth_file: Path | None = None,
    *,
    poses: str | None = None,
    flags: Collection[str] = (),
    as_page: bool = False,
    progress: Progress = no_progress,
    warn: Callable[[str], object] = lambda warning: None,
) -> Replay:
    """`keys` are a scenario's. `rules` are as for `compare`, and by default the scenario's own.
    The keys named in `flags` were given for this replay alone, so none may go unused. With
    `as_page`, the first rule is kept as frames for the page."""
    warnings: list[str] = []

    def note(warning: str) -> None:
        if warning not in warnings:
            warnings.append(warning)
            warn(warning)

    truth = read_truth(truth_file) if truth_file else {}
    with recording_of(sources, topics, note, progress, placing_for(keys, poses)) as recording:
        drawn = {name: keys[name] for name in OF_THE_PAGE if as_page and name in keys}
        flags = [name for name in flags if name not in drawn]
        keys = {name: keys[name] for name in keys if name not in drawn}
        check_places(recording, keys, flags, poses, note)
        truth = match_subjects(recording, truth)
        scenario = scenario_for(recording, keys, truth, note)
        entries = chosen_rules(scenario, scenario.setup.rule if rules is None else rules)
        check_rules(entries, scenario, recording, flags)
        # The readings are gone through once, and then by each swarm.
        swarms = sum(not rule_of(each).READS_RECORDS for each in entries.values())
        total, unnamed = recording.counts.total(), recording.subjects['']
        recording.expect(total + len(entries) * unnamed + swarms * (total - unnamed))
        reader = FrameReader(recording, scenario, keep=bool(truth) or unnamed < total)
        detectors, turns = assess(recording, reader, scenario)
        frames = reader.finish(note)
        times = {subject: each.times for subject, each in frames.items()}
        spells = spells_in(recording, truth, scenario, times, note) if truth_file else []
        player = _Player(recording, frames, spells, turns, note)
        first = next(iter(entries.values()))
        page = _page_for(first, recording, drawn) if as_page else None
        outcomes = [
            player.play(name, each, page if each is first else None)
            for name, each in entries.items()
        ]
    start = recording.start / 1e9
    return Replay(scenario, start, recording.seconds, outcomes, detectors, warnings, spells, page)


def _page_for(
    scenario: Scenario, recording: Recording, drawn: Mapping[str, object]
) -> RecordedPage:
    if recording.subjects.keys() - {''} and not rule_of(scenario).READS_RECORDS:
        raise InputError('--out: a page shows subjects under tally, so that must be the first rule')
    return RecordedPage(scenario.replace(**drawn), recording.atlas)


@dataclass(frozen=True)
class _Player:
    """Of one recording, under one rule after another."""

    recording: Recording
    frames: Mapping[str, Frames]
    spells: Sequence[Spell]
    turns: Mapping[str, Sequence[float]]
    warn: Callable[[str], object]

    def play(self, name: str, scenario: Scenario, page: RecordedPage | None) -> Outcome:
        outcome = Outcome(name, scenario, Timeline(self.recording.seconds, len(scenario.names)))
        observer, answers = self._observer(outcome), dict[tuple[str, float], int]()
        if page and observer:
            add_subjects(page, observer, self.recording, scenario)
        for subject, moments in self._moments().items():
            if observer and subject:
                found = [observer.answer_at(subject, moment) for moment in moments]
            else:
                found = self._play_swarm(outcome, subject, moments, None if observer else page)
            begun = 0
            for moment, answer in zip(moments, found, strict=True):
                answers[subject, moment], times = answer, self.frames[subject].times
                if subject:
                    outcome.note_verdict(subject, times[begun], moment, answer)
                begun = int(times.searchsorted(moment, 'right'))
        if self.spells:
            outcome.score = Score.of((s, answers[s.subject, s.last]) for s in self.spells)
        return outcome

    def _moments(self) -> dict[str, list[float]]:
        """For each subject, when it is judged: at the end of each spell, and at its last frame."""
        ends = {subject: set[float]() for subject in self.recording.subjects}
        for subject, frames in self.frames.items():
            ends[subject].update(frames.times[-1:].tolist())
        for spell in self.spells:
            ends[spell.subject].add(spell.last)
        return {subject: sorted(each) for subject, each in ends.items()}

    def _observer(self, outcome: Outcome) -> Observer | None:
        """Of the subjects, where there are any and the rule is `tally`."""
        scenario = outcome.scenario
        named = {subject: each for subject, each in self.frames.items() if subject}
        if not (named and rule_of(scenario).READS_RECORDS):
            return None
        if scenario.faults.asked_for:
            why = 'subjects are scored for one who hears everything'
            raise refusal(scenario, scenario.faults.asked_for[0], why)
        if why := too_few_witnesses(named.values(), scenario):
            self.warn(why)
        observations = Observations(named, scenario, scenario.robots)
        outcome.counted += sum(map(len, observations.moments.values()))
        return Observer(observations, scenario)

    def _play_swarm(
        self, outcome: Outcome, subject: str, moments: list[float], page: RecordedPage | None
    ) -> list[int]:
        """A rule that has only the one question gets a swarm for each subject."""
        scenario, seconds = outcome.scenario, self.recording.seconds
        # Between visits nothing happens, unless the rule forgets.
        patience = longest_silence(scenario)
        if subject and not feels_time(scenario):
            rounds = _ROUNDS_BETWEEN_VISITS / scenario.live.round_rate
            patience = max(rounds, scenario.updating.evidence_interval)
        playback = Playback(
            scenario, self.recording, Thinning(scenario, seconds, self.turns[subject])
        )
        watcher = page and Watcher(page, playback, scenario, seconds)
        if not subject:
            playback.on_change = outcome.note_change
        decisions = playback.play(
            chain.from_iterable(self.recording.about(subject)), moments, patience
        )
        if watcher:  # Once the last readings have settled.
            watcher.add_frame(playback.time)
        outcome.counted += sum(robot.observations for robot in playback.robots.values())
        if not subject:
            outcome.draw_until(seconds)
            outcome.thinned_seconds = playback.thinned_seconds
        return decisions
