"""A user's rule that takes measurements as they are: a belief in proportion to each option's mean.

After one spare number, each entry holds a count, an option and a sum.
"""

from pooling_swarm.rules.shared.surveying import entries_for_measurements

ENTRY_PER_ROBOT = True


def entry_width(scenario):
    return 3


def width(scenario):
    return 1 + 3 * entries_for_measurements(scenario)


def start(row, slot, prior, settings):
    for place in range(len(row)):
        row[place] = 0


def observe(row, slot, log_likelihood, settings):
    pass


def measure(row, entry, option, value, settings):
    row[1 + 3 * entry] += 1
    row[2 + 3 * entry] = option
    row[3 + 3 * entry] += value


def pool(rows, member, draw, settings, out):
    out[0] = 0
    for first in range(1, len(out), 3):
        newest = member
        for each in range(len(rows)):
            newest = each if rows[each, first] > rows[newest, first] else newest
        for place in range(first, first + 3):
            out[place] = rows[newest, place]


def probabilities(row, settings, out):
    """An option that nobody has measured counts as 0.5."""
    for h in range(len(out)):
        count = total = 0.0
        for first in range(1, len(row), 3):
            if row[first + 1] == h:
                count, total = count + row[first], total + row[first + 2]
        out[h] = total / count if count else 0.5
    out /= out.sum()


def explore(row, at, draw, settings):
    return 0 if at else 2
