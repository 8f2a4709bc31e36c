"""What the rules promise, how the field's compare with ARGoS, and how well `predict` does."""

import itertools
import json
import math
import subprocess
import sys
import time
from statistics import mean, median

import numpy as np
from support import promise
from support.argos import CORRECT, CORRECT_WITH_TWO_BROKEN, THEIR_BROKEN, percent_correct
from support.helpers import ROOT
from targets import main, released, report

import pooling_swarm as ps
from pooling_swarm.engine.network.traffic import bytes_a_round
from pooling_swarm.protocol import CoordinatedRobot
from pooling_swarm.studies.comparison.league import PROBLEMS


def argos() -> None:
    for (rule, fill), correct in CORRECT.items():
        ours, theirs = percent_correct(rule, fill, 2000), 2 * correct
        name = f'{rule}, fill {fill}: {ours:.0f}% correct, points from {theirs}%'
        report(name, abs(ours - theirs), most=20)
    stubborn = {'lying_fraction': 0.1, 'stubborn_liars': True}
    kinds = {'stuck': {'stuck_fraction': 0.1}, 'stubborn': stubborn, 'their start': THEIR_BROKEN}
    for (rule, correct), kind in itertools.product(CORRECT_WITH_TWO_BROKEN.items(), kinds):
        name = f'{rule}, two broken, {kind}: % correct, against {2 * correct}'
        report(name, percent_correct(rule, 0.66, 500, **kinds[kind]))


def messages() -> None:
    """An opinion with one new observation in it, and the traffic of one pool a round."""
    for rule in ('sprod', 'ledger', 'tally'):
        robot = CoordinatedRobot('/robot_0', ps.Scenario(rule=rule, evidence_interval=1, seed=1))
        for second in range(1000):
            (opinion,) = robot.on_evidence('H1' if second % 10 else 'H2', second)
        report(f'{rule}: bytes in an opinion', len(robot.encode(opinion)))
        for robots in (10, 100):
            sent = bytes_a_round(ps.Scenario(rule=rule, robots=robots, seed=1), 100)
            report(f'{rule}, {robots} robots: bytes a round a robot', sent)


def robust() -> None:
    broken = ps.Scenario(rule='robust', stuck_fraction=0.2, noise=0.2, alpha=0.2, seed=1)
    for pools in (1, 33):
        result = ps.simulate(broken.replace(pools_per_round=pools), 2000)
        report(f'robust, {pools} pools a round: % correct', 100 * result.correct_rate, least=99)
        report(f'robust, {pools} pools a round: mean rounds', result.mean_rounds)


def reference() -> None:
    for number, row in enumerate(promise.REFERENCE, start=1):
        ours, chance, rounds, limit = promise.against_reference(row, int(row['runs']))
        name = f'tally, row {number}'
        report(f'{name}: p of {ours.wrong} wrong against {row["wrong"]}', chance, least=0.001)
        if limit:
            most = None if int(row['none']) else 0
            report(f'{name}: undecided runs against {row["none"]}', ours.none, most=most)
            report(f'{name}: rounds against {row["mean_rounds"]}', rounds, most=limit)


def risk() -> None:
    """Detectors at the bound, with a risk of 5%. Each figure is that of the worst moment."""
    most = 100 * promise.RISK
    for n, error, adversary in itertools.product((2, 3, 10), (0.5, 2 / 3), (False, True)):
        name = f'{n} hypotheses, error {error:.2f}{", adversary" * adversary}'
        for soft in (False, True):
            trial = promise.AtTheBound(n, error, soft=soft, adversary=adversary)
            wrong = max(trial.taken(300, moment) for moment in (10, 100, 1000))
            report(f'{name}{", soft" * soft}: % taken wrong', 100 * wrong, most=most)
        votes = promise.wrong_votes_at_the_bound(100, 100, n, error, int(adversary))
        report(f'{name}, engine: % held wrong', 100 * votes.max(), most=most)
    for error in (0.5, 2 / 3):
        wrong = promise.AtTheBound(2, error, adversary=True).held(500, 150).max()
        report(f'2 hypotheses, error {error:.2f}, adversary: % held wrong', 100 * wrong, most=most)


def change() -> None:
    """Eight default robots at 1 Hz on the simulated network, when the truth has held an hour."""
    for noise in (0, 0.01, 0.1):
        # The sizes of the newest blocks depend on the moment.
        trials = [promise.seconds_to_follow(noise, seed, 3600 + seed) for seed in range(4)]
        wrong, followed = zip(*trials, strict=True)
        name = f'tally, noise {noise}'
        report(f'{name}: most seconds wrong after a change', max(wrong), most=8)
        report(f'{name}: mean seconds to follow a change', mean(followed))
        report(f'{name}: most seconds to follow a change', max(followed), most=30)


def engine_cost() -> None:
    """Runs that a late change keeps from ending, so that answers are taken and confirmed."""
    for robots, rounds in ((8, 100_000), (100, 1000)):
        keys = {'robots': robots, 'max_rounds': rounds, 'change_round': rounds, 'seed': 1}
        cost = {}
        for rule in ('ledger', 'tally'):
            scenario = ps.Scenario(
                rule=rule, pools_per_round='max', evidence_rate=1, noise=0.2, **keys
            )
            ps.simulate(scenario.replace(max_rounds=1, change_round=1), 1, jobs=1)
            began = time.process_time()
            ps.simulate(scenario, 2, jobs=1)
            cost[rule] = (time.process_time() - began) / (2 * rounds)
            report(f'{rule}, {robots} robots: microseconds a round', 1e6 * cost[rule])
        report(f'tally, {robots} robots: times the ledger', cost['tally'] / cost['ledger'], most=15)


_TIME_THE_LEAGUE = """
import json, sys, time
import pooling_swarm as ps
for keys in json.loads(sys.argv[1]):
    scenario = ps.Scenario(**keys, rule='tally')
    ps.simulate(scenario, 2, jobs=1)
    began = time.process_time()
    ps.simulate(scenario, 400, jobs=1)
    print(time.process_time() - began)
"""


def league_cost() -> None:
    """Runs of the league's problems at the default risk, in turns with release 0.2.0 from git."""
    problems = json.dumps([dict(each.scenario(1).stated) for each in PROBLEMS.values()])

    def seconds(folder: object) -> list[float]:
        command = [sys.executable, '-c', _TIME_THE_LEAGUE, problems]
        return list(map(float, subprocess.check_output(command, cwd=str(folder)).split()))

    with released() as old:
        turns = np.array([[seconds(old), seconds(ROOT)] for _ in range(3)])
    before, now = turns.min(axis=0)
    for problem, ratio in zip(PROBLEMS, now / before, strict=True):
        report(f"tally, {problem}: times release 0.2.0's time", ratio, most=2)
    report("tally, all problems: times release 0.2.0's time", now.sum() / before.sum(), most=2)


def price() -> None:
    """Seconds at 1 Hz. Told alpha, sprod gets the lowest threshold that errs within 0.1%."""
    for robots, noise in itertools.product((3, 8), (0.1, 0.2, 0.4)):
        keys = {'robots': robots, 'noise': noise, 'evidence_rate': 1, 'pools_per_round': 'max'}
        results = {}
        for error in (0.5, 2 / 3) if noise < 0.3 else (0.5,):
            bounded = ps.Scenario(rule='tally', detector_error=error, seed=1, **keys)
            results[f'tally at {error:.2f}'] = ps.simulate(bounded, 2000)
        for threshold in (0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999):
            known = ps.Scenario(alpha=noise, consensus_threshold=threshold, seed=1, **keys)
            if ps.simulate(known, 20_000).wrong_rate <= 0.001:
                break
        results[f'sprod at {threshold}'] = ps.simulate(known.reseeded(1), 20_000)
        for rule, result in results.items():
            name = f'{robots} robots, noise {noise}, {rule}'
            report(f'{name}: {100 * result.wrong_rate:.3f}% wrong, seconds', result.mean_rounds)


def floor() -> None:
    for rule in ('sprod', 'tally'):
        result = ps.simulate(ps.Scenario.load('collective_perception', rule=rule, seed=1), 200)
        report(
            f'collective_perception, {rule}: {result.correct} right, seconds', result.mean_rounds
        )


def prediction() -> None:
    """Its error against 1,000 runs at each point of a grid, by the kind of scenario."""
    errors: dict[str, list[float]] = {}
    grid = itertools.product(
        (10, 30, 100, 300), (2, 3, 7), (1, 'max'), (0.01, 0.1), (0, 0.2), ('even', 'random'), (2, 5)
    )
    names = (
        'robots',
        'pool_size',
        'pools_per_round',
        'evidence_rate',
        'noise',
        'prior',
        'hypotheses',
    )
    for values in grid:
        scenario = ps.Scenario(**dict(zip(names, values, strict=True)), alpha=0.2, seed=1)
        error = ps.predict(scenario).mean_rounds / ps.simulate(scenario).mean_rounds - 1
        size = '30 to 300 robots' if scenario.robots > 10 else '10 robots'
        errors.setdefault(f'{size}, {scenario.hypotheses} hypotheses', []).append(100 * error)
    for kind, found in errors.items():
        report(f'predict, {kind}: median error, %', median(map(math.fabs, found)))
        report(f'predict, {kind}: worst error, %', max(found, key=abs))


if __name__ == '__main__':
    tally = reference, risk, change, engine_cost, league_cost, price, floor
    main(argos, messages, robust, *tally, prediction)
