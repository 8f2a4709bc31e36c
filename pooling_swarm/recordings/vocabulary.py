"""The hypotheses that a recording implies, where no scenario states them."""

import re
from collections import Counter
from collections.abc import Iterable

from pooling_swarm.errors import InputError
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario.absence import absence_among
from pooling_swarm.scenario.values import fold

#: These stand for whatever else might be true, where every detector gave the same name. The second
#: is for a detector that also has empty frames.
OTHER, NONE = 'other', 'none'

_MOST_NAMES = 100
_NUMBER = '0|-?[1-9][0-9]{0,19}'  # A label such as 01 is a name, which 1 would not match.


class Vocabulary:
    def __init__(self) -> None:
        self._names: dict[str, None] = {}
        self._lengths: Counter[int] = Counter()
        self._true_or_false = self._things = False
        self.empty_frames = 0

    def note(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if call[0] != 'on_evidence' or call[1] not in self._names:
                self._note(call)

    def _note(self, call: Call) -> None:
        method, given = ('on_things', [call[1]]) if call[0] == 'on_classes' else call
        if method == 'on_things':
            self._things |= any(given)
            self.empty_frames += not any(given)
        if method in ('on_likelihood', 'on_measurement'):
            self._lengths[len(given)] += 1
        elif isinstance(given, bool):
            self._true_or_false = True
        elif len(self._names) <= _MOST_NAMES:
            if method == 'on_things':
                self._names.update((label, None) for each in given for label, _ in each)
            else:
                self._names[str(given)] = None

    def hypotheses(self, truths: Iterable[str], absent: str | None) -> int | list[str]:
        """Where one of the `truths` is an absence, an object detector's other labels are no
        hypotheses. `absent` is the name that the user gave, which no detector need ever say."""
        known = sorted({*truths, *filter(None, [absent])})
        sought = (
            self._things and len(set(map(fold, known))) > 1 and (absent or absence_among(known))
        )
        given = known if sought else [*known, *self._names]
        spelt = {fold(name): name.strip() for name in reversed(given) if name.strip()}
        names = [spelt[each] for each in sorted(spelt)]
        if sought:
            return names
        length = max((n for n in self._lengths if n > 1), key=self._lengths.__getitem__, default=0)
        if len(self._names) > _MOST_NAMES:
            raise _unclear(f'the detectors give over {_MOST_NAMES} names')
        numbers = sorted({int(name) for name in names if re.fullmatch(_NUMBER, name)})
        if len(numbers) == len(names):
            return self._numbered(numbers, length)
        if numbers or self._true_or_false:
            raise _unclear(f'it does not say which of {listing(names)} a number or a Bool means')
        if all(re.fullmatch(r'h[1-9][0-9]?', name) for name in spelt):
            return length or max(2, *(int(name[1:]) for name in spelt))
        if length:
            raise _unclear(f'it does not say in which order its arrays have {listing(names)}')
        if names[1:]:
            return names
        rival = NONE if self.empty_frames else OTHER
        return [*names, rival if rival not in spelt else f'not {rival}']

    def _numbered(self, numbers: list[int], length: int) -> int | list[str]:
        if self._true_or_false:
            if length > 2 or set(numbers) - {0, 1}:
                raise _unclear('a Bool cannot choose among all that the other detectors give')
            return ['false', 'true']
        if not numbers:
            if not length:
                raise _unclear('the detectors name nothing')
            return length
        if length:
            if numbers[0] < 0 or numbers[-1] >= length:
                raise _unclear("the detectors' numbers are not places in their arrays")
            return list(map(str, range(length)))
        return [*map(str, numbers), *([] if numbers[1:] else [OTHER])]


def _unclear(why: str) -> InputError:
    return InputError(
        f'the hypotheses cannot be told from the recording: {why}; '
        "give --hypotheses A,B or the robots' scenario"
    )
