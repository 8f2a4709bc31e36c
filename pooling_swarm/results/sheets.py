"""Reads a CSV file with a header, also after a spreadsheet has saved it."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pooling_swarm.errors import InputError
from pooling_swarm.scenario.values import fold

T = TypeVar('T')

LARGEST_FILE = 500_000_000
PROBABILITY = re.compile(r'[Pp][(.](.+)[).]')  # R writes P.H1.

#: Each row's line, and its cells by column.
Records = Iterator[tuple[int, dict[str, str]]]

_LINES_BEFORE_HEADER = 20
_DECIMAL_COMMA = re.compile(r'\d*,\d+([eE][-+]?\d+)?\s*%?')
_GROUPED = re.compile(r'[1-9]\d{0,2}[.,]\d{3}')
_SECONDS = re.compile(r'\s*[(\[](s|sec|secs|seconds)[)\]]$')
# What statistics packages call the row numbers that they add.
_ROW_NUMBERS = re.compile(r'x(\.\d+)?|unnamed:_\d+(\.\d+)?|\.\.\.\d+|index|v1|column1|var1')


@contextmanager
def sheet(
    path: Path, is_header: Callable[[list[str]], bool], wanted: str, numeric: Callable[[str], bool]
) -> Iterator[tuple[list[str], Records]]:
    """The header and the rows. `wanted` says what a header has, and `numeric` which columns hold
    numbers. An error in reading them is given the file's name."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f'the file must be at most {LARGEST_FILE} bytes')
        with path.open(encoding='utf-8-sig', newline='') as file:
            header, separator, line = _header(file, is_header, wanted)
            yield header, _body(file, separator, header, line, numeric)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None
    except OSError as error:
        raise InputError(f'{path}: {error.strerror}') from None
    except (InputError, csv.Error) as error:
        raise InputError(f'{path}: {error}') from None


def converted(records: Records, convert: Callable[[dict[str, str]], T]) -> list[T]:
    rows = []
    for where, cells in records:
        try:
            rows.append(convert(cells))
        except InputError as error:
            raise InputError(f'line {where}: {error}') from None
    if not rows:
        raise InputError('there are no rows under the header')
    return rows


def _header(
    lines: Iterator[str], is_header: Callable[[list[str]], bool], wanted: str
) -> tuple[list[str], str, int]:
    """It is the first line that names our columns, and it shows the separator."""
    for count, text in enumerate(itertools.islice(lines, _LINES_BEFORE_HEADER), start=1):
        for separator in ',;\t| ':
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            header = [_column(each) for each in cells]
            if is_header(header):
                named = [name for name in header if name]
                if len(set(named)) < len(named):
                    raise InputError(
                        f'line {count}: the column {max(named, key=named.count)} comes twice'
                    )
                return header, separator, count
    raise InputError(f'found no header: {wanted}')


@lru_cache(maxsize=1024)
def _column(text: str) -> str:
    text = text.strip()
    if PROBABILITY.fullmatch(text):
        return text
    name = re.sub('[ -]', '_', _SECONDS.sub('', fold(text)))
    return '' if _ROW_NUMBERS.fullmatch(name) else name


def _body(
    lines: Iterator[str],
    separator: str,
    header: list[str],
    offset: int,
    numeric: Callable[[str], bool],
) -> Records:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width = max(place for place, name in enumerate(header) if name) + 1
    numbered: bool | None = None  # R's write.table gives row names no heading.
    marks: set[str] = set()
    ambiguous: dict[str, str] = {}
    for raw in reader:
        cells, where = list(map(str.strip, raw)), offset + reader.line_num
        if not any(cells) or (
            _column(cells[0]) == header[0] and list(map(_column, cells[:2])) == header[:2]
        ):
            continue
        if numbered is None:
            numbered = separator != ',' and len(cells) == len(header) + 1 and cells[-1] != ''
        cells = cells[1:] if numbered else cells
        if len(cells) < width or any(cells[len(header) :]):
            raise InputError(f'line {where} has {len(cells)} cells, but the header has {width}')
        row = dict(zip(header, cells, strict=False))
        row.pop('', None)
        # Only where commas do not separate cells may they be decimal marks. Then 1,000 and 1.000
        # are read as one, unless the rest of the file shows that the mark groups thousands.
        for name, text in row.items() if separator != ',' else ():
            if numeric(name) and _DECIMAL_COMMA.fullmatch(text.replace('.', ',', 1)):
                mark = ',' if ',' in text else '.'
                if _GROUPED.fullmatch(text):
                    ambiguous.setdefault(mark, f'line {where}: {name} {text}')
                else:
                    marks.add(mark)
                row[name] = text.replace(',', '.')
        yield where, row
    for mark, place in ambiguous.items():
        if marks != {mark}:
            raise InputError(f'{place} is ambiguous; save the file without thousands separators')
