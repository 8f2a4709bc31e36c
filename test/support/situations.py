"""Seventeen situations that a fleet meets. Each plays one seed, and returns what it measured.

Robots have the defaults for real sensors, and 1 Hz detectors that err one time in ten. `held` is
the seconds for which the first truth lasts. Tests play one seed of each, and the benchmark several.
"""

import gc
import inspect
import random
import time

from support.deployment import COORDINATOR, Deployment, Detector

OLD, NEW = 'clear', 'blocked'


def fleet(pooling, seed, **keys):
    swarm = Deployment(pooling, seed, hypotheses=[OLD, NEW], **keys)
    swarm.truth = OLD
    return swarm


def only(swarm, *slots):
    for slot, name in enumerate(swarm.names):
        swarm.detectors[name].looks = lambda now, looks=slot in slots: looks


def change(swarm, limit):
    """The seconds for which any robot is wrong, and until all are right."""
    swarm.truth, changed = NEW, swarm.now
    right = swarm.seconds_until(NEW, limit)
    return swarm.seconds_acting_on(OLD, changed), right


def a_change(pooling, seed, held=3600, **keys):
    swarm = fleet(pooling, seed, **keys)
    swarm.run(held)
    assert swarm.taken() == {OLD}
    return change(swarm, 300)


def visits(pooling, seed, visitors, **keys):
    """The visits until the old decision is withdrawn, and until the new one is taken."""
    swarm, draws = fleet(pooling, seed, noise=0, **keys), random.Random(seed)
    rota = [draws.sample(swarm.names, visitors or draws.choice([1, 2])) for _ in range(200)]
    for name in swarm.names:
        swarm.detectors[name].looks = lambda now, name=name: (
            now % 30 < 5 and name in rota[int(now // 30)]
        )
    swarm.run(40 * 30 - 1)
    assert {robot.decision for robot in swarm.robots.values()} == {OLD}
    return tuple(1 + seconds // 30 for seconds in change(swarm, 900))


def a_second_looks(pooling, seed, **keys):
    swarm = fleet(pooling, seed, robots=4, **keys)
    swarm.seconds_until(OLD, 120)
    only(swarm, 0)
    swarm.run(600)
    only(swarm, 0, 1)
    return change(swarm, 600)[0]


def one_starts_stuck(pooling, seed, **keys):
    """The decisions that are taken."""
    swarm = fleet(pooling, seed, robots=3, **keys)
    only(swarm, 0)
    swarm.run(600)
    only(swarm, 0, 1, 2)
    swarm.truth, swarm.detectors[swarm.names[2]].stuck_on = NEW, OLD
    swarm.run(400)
    return swarm.taken()


def at_chance(pooling, seed, held, lasting=1800, **keys):
    """The seconds until no robot has a decision, those with one after that, and the problems."""
    swarm = fleet(pooling, seed, **keys)
    swarm.run(held)
    for detector in swarm.detectors.values():
        detector.noise = 0.5
    emptied = swarm.seconds_until('', 600)
    since = swarm.now
    swarm.run(lasting - emptied)
    return emptied, sum(swarm.seconds_acting_on(h, since) for h in (OLD, NEW)), swarm.problems()


def swings(pooling, seed, lasting=1200, **keys):
    swarm = fleet(pooling, seed, robots=3, **keys)
    swarm.run(90)
    for turn in range(lasting // 15):
        swarm.truth = (NEW, OLD)[turn % 2]
        swarm.run(15)
    return change(swarm, 300)[0]


def rare_looks(pooling, seed, **keys):
    swarm = fleet(pooling, seed, period=60, **keys)
    swarm.run(1800)
    assert swarm.taken() == {OLD}
    return change(swarm, 3600)[0]


def silence(pooling, seed, **keys):
    """Those named as silent after 30 s, and the seconds until no robot has a decision."""
    swarm = fleet(pooling, seed, **keys)
    swarm.run(60)
    assert swarm.taken() == {OLD}
    only(swarm)
    swarm.run(30)
    named = {each.split()[0] for each in swarm.problems() if 'is silent' in each}
    return named == set(swarm.names), 30 + swarm.seconds_until('', 600)


def new_names(pooling, seed, period, restarts=15, gap=0, **keys):
    """The answers that any robot gives, while a stuck detector keeps coming back renamed."""
    swarm, answers = fleet(pooling, seed, robots=4, period=period, **keys), set()
    name = swarm.names[-1]
    for restart in range(restarts):
        swarm.crash(name)
        swarm.run(gap)
        swarm.join(name := f'/lab/broken{restart}', Detector(0, stuck_on=NEW))
        for _ in range(70):
            swarm.run(1)
            answers |= swarm.answers()
    return answers - {None}


def shift_change(pooling, seed, signing_off, **keys):
    """The seconds, from the first shift's end, until the second follows a change."""
    swarm = fleet(pooling, seed, robots=6, **keys)
    swarm.run(60)
    for slot in range(6):
        swarm.join(f'/lab/relief{slot}', Detector(0.1))
    swarm.run(10)
    for name in swarm.names:
        (swarm.leave if signing_off else swarm.crash)(name)
    return change(swarm, 300)[1]


def two_sign_off(pooling, seed, **keys):
    swarm = fleet(pooling, seed, robots=3, faulty=0, **keys)
    swarm.run(40)
    for name in swarm.names[1:]:
        swarm.leave(name)
    if pooling == 'coordinator':  # Its successor must learn that they have left.
        swarm.run(3)
        swarm.start(COORDINATOR)
    return change(swarm, 300)[1]


def rolling_restart(pooling, seed, **keys):
    """The most seconds that a restarted robot is without the verdict."""
    swarm, waits = fleet(pooling, seed, **keys), []
    swarm.run(60)
    only(swarm)
    for name in swarm.names * 2:
        swarm.start(name)
        began = swarm.now
        while swarm.robots[name].verdict(swarm.now).answer != OLD and swarm.now < began + 8:
            swarm.run(0.25)
        waits.append(swarm.now - began)
        swarm.run(began + 8 - swarm.now)
    return max(waits)


def a_carrier(pooling, seed, **keys):
    """What a far robot has after each trip: its answer, and by how much its age is off."""
    swarm, found = fleet(pooling, seed, robots=7, noise=0, **keys), []
    near, carrier, far = swarm.names[:3], swarm.names[3], swarm.names[4:]
    if pooling == 'coordinator':
        swarm.start('second coordinator')
        near = [*near, 'second coordinator']
    for swarm.truth in (OLD, NEW, NEW):
        swarm.radio.island = {*near, carrier}
        only(swarm, 0, 1, 2)
        swarm.run(60)
        only(swarm)
        looked = swarm.now
        swarm.run(5)
        swarm.radio.island = set(near)
        swarm.pause(carrier, 40)  # On its way, it hears nobody.
        swarm.run(60)
        verdict = swarm.robots[far[0]].verdict(swarm.now)
        found.append((verdict.answer, abs(swarm.now - looked - (verdict.age or 0))))
    return found


def a_steady_hour(pooling, seed, noise, held=3600, **keys):
    """How often the decision is withdrawn, on the robot where that is most."""
    swarm = fleet(pooling, seed, noise=noise, **keys)
    swarm.run(60 + held)
    assert swarm.taken() == {OLD}
    withdrawn = [name for time, name, decision in swarm.changes if time > 60 and not decision]
    return max(map(withdrawn.count, swarm.names))


def lasting_errors(pooling, seed, held=3600, **keys):
    """The first decision, and the share of the time that any robot is wrong."""
    swarm = fleet(pooling, seed, robots=5, noise=0.3, persistence=0.95, **keys)
    swarm.run(held)
    first = next((decision for _, _, decision in swarm.changes if decision), '')
    return first, swarm.seconds_acting_on(NEW, 0) / held


def old_faults(pooling, seed, held=3600, **keys):
    swarm = fleet(pooling, seed, robots=3, **keys)
    swarm.run(120)
    for name in swarm.names[:2]:
        swarm.detectors[name].stuck_on = NEW
        swarm.run(600)
        swarm.detectors[name].stuck_on = None
        swarm.run(60)
    swarm.run(held)
    return change(swarm, 900)[1]


def many_restarts(pooling, seed, restarts=1000, **keys):
    """The last quarter's CPU time and objects, over the second's."""
    swarm, costs = fleet(pooling, seed, robots=4, **keys), []
    name = swarm.names[-1]
    for quarter in range(4):
        began = time.process_time()
        for restart in range(restarts // 4):
            swarm.crash(name)
            swarm.join(name := f'/lab/rover{quarter}_{restart}', Detector(0.1))
            swarm.run(3)
        peers = swarm.peers[swarm.head], swarm.robots[swarm.names[1]]
        costs.append((time.process_time() - began, sum(map(reachable_objects, peers))))
    assert swarm.robots[swarm.names[1]].decision == OLD
    return tuple(last / second for last, second in zip(costs[3], costs[1], strict=True))


def reachable_objects(root):
    found, pending = set(), [root]
    while pending:
        each = pending.pop()
        if id(each) not in found and not callable(each) and not inspect.ismodule(each):
            found.add(id(each))
            pending += gc.get_referents(each)
    return len(found)
