"""The points of a sweep, all checked before any is run."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from pooling_swarm.engine.simulation import headless
from pooling_swarm.errors import InputError
from pooling_swarm.scenario import Key, Scenario, find_key
from pooling_swarm.scenario.values import decimal, label_of

MOST_POINTS = 100_000

Axes = dict[str, list[object]]
Values = str | Iterable[object]


def read_axes(vary: Mapping[str, Values] | Iterable[tuple[str, Values]]) -> Axes:
    """Each axis is a list of values, or text such as 'auto,0.4,0.5' or '0.1:1:0.05'."""
    axes: Axes = {}
    for name, given in vary.items() if isinstance(vary, Mapping) else vary:
        key = find_key(name)
        if key.name in axes:
            raise InputError(f'{key.name} is varied twice; give all its values in one axis')
        if not isinstance(given, Iterable):
            raise InputError(f'{key.name}: {given!r} is not allowed; an axis must be a list')
        items = _expand(key, given) if isinstance(given, str) else given
        values = [
            key.kind.read(key.name, each) for each in itertools.islice(items, MOST_POINTS + 1)
        ]
        if not values:
            raise InputError(f'{key.name}: {given!r} is an empty axis; it must hold a value')
        if len(set(map(label_of, values))) < len(values):
            twice = Counter(map(label_of, values)).most_common(1)[0][0]
            raise InputError(f'{key.name}: {twice!r} is repeated; each value must come once')
        axes[key.name] = values
        if math.prod(map(len, axes.values())) > MOST_POINTS:
            raise InputError(f'{key.name}: a sweep must have at most {MOST_POINTS} points')
    if not axes:
        raise InputError('nothing is varied; give an axis, as in --vary weight=0.2:1:0.1')
    return axes


def points(base: Scenario, axes: Axes) -> list[Scenario]:
    """The grid in order: the last axis changes fastest."""
    result = []
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        try:
            result.append(headless(base.replace(**point)))
        except InputError as error:
            where = ', '.join(f'{name}={label_of(value)}' for name, value in point.items())
            raise InputError(f'at {where}: {error}') from None
    return result


def split_list(text: str) -> list[str]:
    """The items between commas. An item may be a list in brackets."""
    items: list[str] = []
    depth = 0
    for part in text.split(',') if text.strip() else ():
        items.append(f'{items.pop()},{part}' if depth > 0 else part)
        depth += part.count('[') - part.count(']')
    return items


def _expand(key: Key, text: str) -> Iterator[object]:
    for item in split_list(text):
        if ':' not in item:
            yield item
            continue
        try:
            # In decimal, so that 0.1:0.3:0.1 ends on exactly 0.3.
            start, stop, step = map(decimal, item.split(':'))
            steps = round((stop - start) / step, 12)
        except (ValueError, ArithmeticError):
            steps = None
        if steps is None or not 1 <= steps < MOST_POINTS:
            raise InputError(
                f'{key.name}: {item!r} is not allowed; a range must be START:STOP:STEP, where '
                'STEP is the distance between values and not their number, and leads from START '
                f'to STOP in 1 to {MOST_POINTS - 1} steps'
            )
        yield from (str(start + each * step) for each in range(int(steps) + 1))
