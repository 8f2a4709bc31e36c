"""The verdict function: read all robots' blocks from the newest back, until they are conclusive.

With L of all N observations read, h is the *answer* once its wealth over every rival passes
(n / risk) min(N / L, 10,000). The answer that already stands needs only the square root of that.
*Doubt* is a rival's wealth over h. Once it passes min(1 / risk, max_age / the next block's age),
nothing older is read for h. Blocks that begin at the same moment are read together.

Most steps need no wealth. A *ceiling* rises by the most that each block could gain, and the wealth
is worked out only when that passes the bar and no quick bound brings it down.

`tolerance` is None for evidence, and a share of `quality_range` for measurements. Numba then leaves
out the code that a scenario cannot use.
"""

import math
from typing import NamedTuple

from pooling_swarm.arrays import Table, out_of_line
from pooling_swarm.evidence.bets import Bets, Wagers, case_of, log_wealth, most_log_wealth
from pooling_swarm.evidence.blocks import (
    AMOUNTS,
    COUNT,
    FIRST,
    LAST,
    MASS,
    OF_AN_OPTION,
    OFFSET,
    SIZE,
    WITNESS,
)
from pooling_swarm.evidence.pairs import log_wealth_in_pairs, mean_in, wager
from pooling_swarm.evidence.qualities import (
    USUAL_GAIN,
    log_wealth_beyond,
    log_wealth_within,
    mean_of,
)

NO_ANSWER = -1

#: The counts: of blocks, of those summed so far, of their witnesses, and of those that the answer
#: or the leaning rests on.
BLOCKS, SUMMED, WITNESSES, RESTS_ON = range(4)
#: The figures: N, the time, and when doubt may next fall due.
OBSERVATIONS, NOW, DUE = range(3)

_MOST_FOR_LOOKING_BACK = 10_000.0
_STANDING_POWER = 0.5
_LOG_LEAST_WHEN_OLD = math.log(0.1)


class Terms(NamedTuple):
    hypotheses: int
    risk: float
    max_age: float  # Infinite where answers never end.
    answer: Bets
    doubt: Bets
    absent: int  # Or NO_ANSWER.
    #: Whether one robot's measurement may be compared with another's.
    alike: bool


class Reading(NamedTuple):
    """The blocks, newest first, and scratch space."""

    blocks: Table
    counts: Table
    figures: Table
    #: A row for each witness that has been read, in that order.
    sums: Table
    #: Each witness's row of `sums`, or -1, and each row's witness.
    rows: Table
    witnesses: Table
    wagers: Wagers
    #: For each hypothesis: the weight of all that names it, the most of any one witness, and who.
    totals: Table
    largest: Table
    champions: Table
    #: For each witness, each option's mean in the blocks that would give an answer, while that is
    #: tried, or else -1. Where sensors are alike it is the mean of them all.
    means: Table


@out_of_line
def survey(reading: Reading, tolerance: float | None) -> None:
    """Call this once the blocks are laid out."""
    rewind(reading)
    sum_up(reading, reading.counts[BLOCKS])
    step = 1 if tolerance is None else OF_AN_OPTION
    for h in range(len(reading.totals)):
        total = largest = 0.0
        for row in range(reading.counts[WITNESSES]):
            amount = reading.sums[row][step * h]
            total += amount
            if amount > largest:
                largest, reading.champions[h] = amount, reading.witnesses[row]
        reading.totals[h], reading.largest[h] = total, largest


@out_of_line
def answer_of(
    reading: Reading, terms: Terms, tolerance: float | None, standing: int, preferred: int
) -> int:
    """Among options that are equally good, it takes the `preferred` one if that passes."""
    for turn in range(-2, terms.hypotheses):
        h = preferred if turn == -2 else standing if turn == -1 else turn
        if h == NO_ANSWER or (h == standing) != (turn == -1):
            continue
        if holds(reading, terms, tolerance, h, standing):
            return h
    return NO_ANSWER


def holds(reading: Reading, terms: Terms, tolerance: float | None, h: int, standing: int) -> bool:
    """Whether h passes its bar before doubt is raised."""
    power = _STANDING_POWER if h == standing else 1.0
    needed = blocks_to_pass(reading, terms, tolerance, h, power, reading.counts[BLOCKS])
    if not needed:
        return False
    if tolerance is not None:
        _note_means(reading, terms)
    undoubted = _before_doubt(reading, terms, tolerance, h, needed, terms.max_age) == needed
    if tolerance is not None:
        for witness in range(len(reading.means)):
            for option in range(terms.hypotheses):
                reading.means[witness][option] = -1.0
    if undoubted:
        reading.counts[RESTS_ON] = needed
    return undoubted


@out_of_line
def _note_means(reading: Reading, terms: Terms) -> None:
    for option in range(terms.hypotheses):
        of_all = mean_of(reading.sums, reading.counts[WITNESSES], option)
        for witness in range(len(reading.means)):
            row = reading.rows[witness]
            own = mean_in(reading.sums[row], option) if row >= 0 else -1.0
            reading.means[witness][option] = of_all if terms.alike else own


@out_of_line
def leaning_of(reading: Reading, terms: Terms, tolerance: float | None, max_age: float) -> int:
    """The hypothesis that goes undoubted the longest, and of those the one that most doubts the
    rest. NO_ANSWER if no block is young enough to be read."""
    leaning, longest, most = NO_ANSWER, 0, -math.inf
    first, count = _most_reported(reading, NO_ANSWER), reading.counts[BLOCKS]
    for turn in range(terms.hypotheses):
        h = (first + turn) % terms.hypotheses
        # None can go further than to the end, so there it must first doubt the rest more.
        if not reading.totals[h] or (
            longest == count and _doubts(reading, terms, tolerance, h, count, most) <= most
        ):
            continue
        stop = _before_doubt(reading, terms, tolerance, h, count, max_age)
        if stop > 0 and stop >= longest:
            wealth = _doubts(reading, terms, tolerance, h, stop, -math.inf)
            if stop > longest or wealth > most:
                leaning, longest, most = h, stop, wealth
    reading.counts[RESTS_ON] = longest
    return leaning


@out_of_line
def blocks_to_pass(
    reading: Reading, terms: Terms, tolerance: float | None, h: int, power: float, stop: int
) -> int:
    """How many of the first `stop` blocks take h past that power of the bar, or 0."""
    blocks, least_bar = reading.blocks, power * math.log(terms.hypotheses / terms.risk)
    win, faulty = _best_win(terms, h, False), len(reading.wagers.best)
    # The wealth leaves out the best witness, so a bound on it may leave out any.
    champion, spared = (reading.champions[h], reading.largest[h]) if faulty else (-1, 0.0)
    if tolerance is None and win * (reading.totals[h] - spared) <= least_bar:
        return 0
    rival = strongest = _most_reported(reading, h)
    bet = terms.answer[case_of(h, strongest, terms.absent)]
    excusable = faulty * reading.largest[strongest]
    ceiling = read = backed = against = 0.0
    for place in range(stop):
        block = blocks[place]
        read += block[SIZE]
        if tolerance is None:
            ceiling += win * block[AMOUNTS + h]
            if block[WITNESS] != champion:
                backed, against = backed + block[AMOUNTS + h], against + block[AMOUNTS + strongest]
        elif block[OFFSET] in (OF_AN_OPTION * h, OF_AN_OPTION * rival):
            ceiling += USUAL_GAIN * block[MASS]
        if ceiling <= least_bar or (place + 1 < stop and blocks[place + 1][FIRST] == block[FIRST]):
            continue
        if tolerance is None:
            excused = min(excusable, against)
            bound = most_log_wealth(bet, backed, against, excused, least_bar)
            ceiling = min(ceiling, bound)
        bar = power * _log_bar(reading, terms, read) if ceiling > least_bar else least_bar
        if ceiling > bar:
            sum_up(reading, place + 1)
            ceiling, rival = _over_nearest(reading, terms, tolerance, h, rival, False, bar)
            if ceiling > bar:
                return place + 1
    return 0


def progress_of(
    reading: Reading, terms: Terms, tolerance: float | None, h: int, stop: int
) -> float:
    """The share of the way to the bar that h has come, in logarithms, after `stop` blocks."""
    sum_up(reading, stop)
    read = 0.0
    for place in range(stop):
        read += reading.blocks[place][SIZE]
    bar, rival = _log_bar(reading, terms, read), _most_reported(reading, h)
    wealth, _ = _over_nearest(reading, terms, tolerance, h, rival, False, -math.inf)
    return wealth / bar


@out_of_line
def sum_up(reading: Reading, stop: int) -> None:
    """Make `sums` those of the first `stop` blocks."""
    counts, sums, rows = reading.counts, reading.sums, reading.rows
    if counts[SUMMED] > stop:
        rewind(reading)
    for place in range(counts[SUMMED], stop):
        block = reading.blocks[place]
        witness = int(block[WITNESS])
        if rows[witness] < 0:
            rows[witness] = counts[WITNESSES]
            reading.witnesses[counts[WITNESSES]] = witness
            fresh = sums[counts[WITNESSES]]
            for column in range(len(fresh)):
                fresh[column] = 0.0
            counts[WITNESSES] += 1
        row, offset = sums[rows[witness]], int(block[OFFSET]) - AMOUNTS
        for column in range(AMOUNTS, len(block)):
            row[offset + column] += block[column]
    counts[SUMMED] = stop


def rewind(reading: Reading) -> None:
    for row in range(reading.counts[WITNESSES]):
        reading.rows[reading.witnesses[row]] = -1
    reading.counts[SUMMED] = reading.counts[WITNESSES] = 0


@out_of_line
def _before_doubt(
    reading: Reading, terms: Terms, tolerance: float | None, h: int, stop: int, max_age: float
) -> int:
    """How many of the first `stop` blocks may be read for h."""
    blocks, figures = reading.blocks, reading.figures
    usual_limit, ceiling, win = -math.log(terms.risk), 0.0, _best_win(terms, h, True)
    for place in range(stop):
        block = blocks[place]
        if place == 0 or blocks[place - 1][FIRST] != block[FIRST]:
            age, doubt = figures[NOW] - block[LAST], ceiling
            limit = math.log(max_age / age) if age > max_age * terms.risk else usual_limit
            if doubt > limit or age > max_age:
                sum_up(reading, place)
                doubt = _doubt(reading, terms, tolerance, h, limit)
                if doubt > limit or (age > max_age and _is_weak(reading, terms, tolerance, h)):
                    return place
                # The next witness lets the first be left out, which can raise doubt at a stroke.
                if reading.counts[WITNESSES] > len(reading.wagers.best):
                    ceiling = doubt
            if max_age < math.inf:
                patience = math.exp(min(-doubt, usual_limit if age > max_age else 0.0))
                figures[DUE] = min(figures[DUE], block[LAST] + max_age * patience)
        ceiling += _most_against(block, win, tolerance, h)
    return stop


def _doubt(reading: Reading, terms: Terms, tolerance: float | None, h: int, limit: float) -> float:
    doubt = -math.inf
    for rival in range(terms.hypotheses):
        if rival != h and doubt <= limit:
            doubt = max(doubt, _log_wealth(reading, terms, tolerance, rival, h, True, limit))
    return doubt


def _is_weak(reading: Reading, terms: Terms, tolerance: float | None, h: int) -> bool:
    wealth, _ = _over_nearest(reading, terms, tolerance, h, 0, False, _LOG_LEAST_WHEN_OLD)
    return wealth <= _LOG_LEAST_WHEN_OLD


@out_of_line
def _over_nearest(
    reading: Reading,
    terms: Terms,
    tolerance: float | None,
    h: int,
    first: int,
    doubting: bool,
    enough: float,
) -> tuple[float, int]:
    """The least wealth of h over a rival, and that rival. One that is not `enough` ends it."""
    least, nearest = math.inf, first
    for turn in range(terms.hypotheses):
        rival = (first + turn) % terms.hypotheses
        if rival != h and least > enough:
            wealth = _log_wealth(reading, terms, tolerance, h, rival, doubting, enough)
            if wealth < least:
                least, nearest = wealth, rival
    return least, nearest


def _log_wealth(
    reading: Reading,
    terms: Terms,
    tolerance: float | None,
    h: int,
    rival: int,
    doubting: bool,
    enough: float,
) -> float:
    case = case_of(h, rival, terms.absent)
    bet = terms.doubt[case] if doubting else terms.answer[case]
    sums, wagers, witnesses = reading.sums, reading.wagers, reading.counts[WITNESSES]
    if tolerance is not None:
        margin = 0.0 if doubting else tolerance
        if terms.alike:
            wealth = log_wealth_within(bet, wagers, sums, witnesses, h, rival, margin, enough)
        else:
            wealth = log_wealth_in_pairs(bet, wagers, sums, witnesses, h, rival, margin)
        # A winner that is as good as ever says nothing of h, so that cannot lower the doubt.
        return max(wealth, _fallen(reading, terms, tolerance, rival, h)) if doubting else wealth
    for row in range(witnesses):
        wagers.backed[row], wagers.against[row] = sums[row][h], sums[row][rival]
    return log_wealth(bet, wagers, witnesses)


@out_of_line
def _fallen(reading: Reading, terms: Terms, tolerance: float, h: int, rival: int) -> float:
    """Robots that stay at h measure no other, so it is held against what the rival last was."""
    bet, wagers, sums, witnesses = (
        terms.doubt[0],
        reading.wagers,
        reading.sums,
        reading.counts[WITNESSES],
    )
    if terms.alike:
        least = reading.means[0][rival] - tolerance
        if least > 0 and mean_of(sums, witnesses, rival) < 0:
            return log_wealth_beyond(bet, wagers, sums, witnesses, h, least, -1)
        return -math.inf
    taken = 0
    for place in range(witnesses):
        row, least = sums[place], reading.means[reading.witnesses[place]][rival] - tolerance
        count = row[OF_AN_OPTION * h + COUNT]
        if least > 0 and count > 0 and mean_in(row, rival) < 0:
            wager(wagers, taken, row, h, rival, count, least - mean_in(row, h))
            taken += 1
    return log_wealth(bet, wagers, taken) if taken else -math.inf


def _log_bar(reading: Reading, terms: Terms, read: float) -> float:
    looking_back = min(reading.figures[OBSERVATIONS] / read, _MOST_FOR_LOOKING_BACK)
    return math.log(terms.hypotheses / terms.risk * looking_back)


def _doubts(
    reading: Reading, terms: Terms, tolerance: float | None, h: int, stop: int, enough: float
) -> float:
    """How much h doubts its nearest rival."""
    sum_up(reading, stop)
    return _over_nearest(reading, terms, tolerance, h, _most_reported(reading, h), True, enough)[0]


def _best_win(terms: Terms, h: int, doubting: bool) -> float:
    """The most that one unit gains for h over a rival or, in doubt, for a rival over h."""
    even, alarm, miss = terms.doubt if doubting else terms.answer
    if terms.absent == NO_ANSWER:
        return even.wins[0]
    if h == terms.absent:
        return alarm.wins[0] if doubting else miss.wins[0]
    return max(even.wins[0], miss.wins[0] if doubting else alarm.wins[0])


def _most_against(block: Table, win: float, tolerance: float | None, h: int) -> float:
    if tolerance is not None:
        gain: float = USUAL_GAIN * block[MASS]
    else:
        gain = win * (block[MASS] - block[AMOUNTS + h])
    return gain


def _most_reported(reading: Reading, besides: int) -> int:
    best = 1 if besides == 0 else 0
    for h in range(len(reading.totals)):
        best = h if h != besides and reading.totals[h] > reading.totals[best] else best
    return best
