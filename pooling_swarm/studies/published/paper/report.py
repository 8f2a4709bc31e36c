"""The reproduction as a whole: its figures, and the text of its report."""

from pooling_swarm.results.rows import number_in
from pooling_swarm.results.tables import markdown_table
from pooling_swarm.studies.published.claims import claims_table
from pooling_swarm.studies.published.paper import figures
from pooling_swarm.studies.published.paper.claims import (
    NEAR_SEVEN,
    judge,
    judge_curves,
    seven_is_beaten,
)
from pooling_swarm.studies.published.paper.experiments import (
    CLOSER_LOOK,
    COARSE_WEIGHTS,
    PAPER_RUNS,
    POOL_SIZES,
    RATE,
    RATES,
    REPEATS,
    SWARM_SIZES,
    WEIGHTS,
    Results,
    best_size,
    run_experiments,
)
from pooling_swarm.studies.published.study import Study
from pooling_swarm.studies.sweeps.metrics import estimate

_REPORT = """\
## Claims

w is the pooling weight and k the size of a pool. *Gain* is the most time that any w saves against
updating alone, w* is that w, and *robustness* is the length of the range of w that saves any.

{claims}

Ranges are 95% intervals, or follow from those of each point. A trend holds if every line of
Figure 4 ends on the claimed side of its start, and none turns back by more than its intervals.
A claimed value is judged by the measured one, and the peak holds if the best k is 6, 7 or 8 at
most rates. A claim is inconclusive if it could go either way within the intervals.

## Is the best k about 7?

{verdict}

The k with the largest gain, at each evidence rate:

{best_by_rate}

How often each k came out best at {rate:.0%}, in {repeats} repeats of {paper_runs} runs a point:

{best_by_repeat}

## With the paper's {paper_runs} runs a point

One failed run in {paper_runs} adds 100 rounds to a point, and a sample without one cannot rule it
out. That is why these intervals are wide. Above, each curve's best had {closer} fresh runs.

{few_claims}

![Figure 4 from {paper_runs} runs a point](figure4_100_runs.png)

## Where wrong consensus comes from

{causes}

## Figures

![The oracle's Beta densities](figure1.png)
![Time to consensus against the weight](figure2.png)
![SProdOp on three equal beliefs](figure3.png)
![Gain, best weight and robustness](figure4.png)
![Wrong consensus by weight, swarm size and pools a round](figure5.png)

## Method

Time is `paper_time`: a wrong or undecided run counts as 10,000 rounds. Weights go up in steps of
{step}, with {runs} runs each. Figure 2 plays every run, up to w = 2. A curve of Figure 4 goes on
until it is past 2/k and ten weights in a row save no time; {clipped} reached the end of the grid
first. A point of it stops once its summed time proves it slower than updating alone.
`figure4_points.csv` marks {abandoned} such points as `abandoned`, with the figures of the runs that
they played. Updating alone, and up to four weights from each curve's best down to three quarters
of it, get {closer} fresh runs. Gain and w* come from those.
"""


def _text(results: Results, claims: str) -> str:
    return _REPORT.format(
        runs=results.runs,
        claims=claims,
        few_claims=claims_table(judge_curves(results.few_runs)),
        verdict=_verdict_on_seven(results),
        causes=_causes_of_error(results),
        best_by_rate=_best_by_rate(results),
        best_by_repeat=_best_by_repeat(results),
        rate=RATE,
        repeats=REPEATS,
        paper_runs=PAPER_RUNS,
        step=WEIGHTS[0],
        abandoned=sum(bool(row['abandoned']) for row in results.grid),
        closer=CLOSER_LOOK * results.runs,
        clipped=sum(each.clipped for each in results.metrics.values()),
    )


def _verdict_on_seven(results: Results) -> str:
    near, coarse = (
        sum(best_size(metrics, rate) in NEAR_SEVEN for rate in RATES)
        for metrics in (results.metrics, results.coarse)
    )
    beaten = sum(seven_is_beaten(results.metrics, rate) for rate in RATES)
    sevens = [sizes.count(7) for sizes in results.best_sizes.values()]
    answer = 'No.' if beaten and not near else 'These runs do not rule it out.'
    return (
        f'{answer} On the fine grid the best k is 6, 7 or 8 at {near} of {len(RATES)} rates, and '
        f'another k beats 7 beyond both intervals at {beaten}. On the coarse grid it is 6, 7 or 8 '
        f'at {coarse}. At {RATE:.0%} with {PAPER_RUNS} runs a point, k = 7 comes out best in '
        f'{sevens[0]} of {REPEATS} repeats on the fine grid and in {sevens[1]} on the coarse one.'
    )


def _causes_of_error(results: Results) -> str:
    case = {'robots': SWARM_SIZES[0], 'pools_per_round': 1, 'weight': 1}
    rows = [
        (row['prior'], f'{number_in(row, "noise"):.0%}', f'{estimate(row, "wrong_rate"):.1%}')
        for row in results.wrong
        if case.items() <= row.items()
    ]
    return (
        'A weight above 1/k amplifies whatever the swarm starts with or first sees. '
        f'With {SWARM_SIZES[0]} robots, one pool a round and w = 1:\n\n'
        + markdown_table(('Priors', "Sensors' errors", 'Runs that end wrong'), rows)
    )


def _best_by_rate(results: Results) -> str:
    cases = (
        (results.runs, WEIGHTS[0], results.metrics),
        (results.runs, COARSE_WEIGHTS[0], results.coarse),
        (PAPER_RUNS, WEIGHTS[0], results.few_runs),
    )
    rows = [(runs, step, *(best_size(each, rate) for rate in RATES)) for runs, step, each in cases]
    return markdown_table(('Runs', 'Step of w', *(f'{rate:.0%}' for rate in RATES)), rows)


def _best_by_repeat(results: Results) -> str:
    rows = [
        (step, *(sizes.count(size) for size in POOL_SIZES))
        for step, sizes in results.best_sizes.items()
    ]
    return markdown_table(('Step of w', *(f'k = {size}' for size in POOL_SIZES)), rows)


STUDY = Study[Results](
    source='Lee, Lawry and Winfield (IJCAI 2018)',
    play=run_experiments,
    figures={
        'figure1': figures.densities,
        'figure2': figures.times,
        'figure3': figures.responses,
        'figure4': lambda paths, results: figures.measures(paths, results.metrics),
        'figure4_100_runs': lambda paths, results: figures.measures(paths, results.few_runs),
        'figure4_points': lambda _, results: results.grid,  # Only data.
        'figure5': figures.wrong_rates,
    },
    judge=judge,
    report='report.md',
    text=_text,
    heading="The paper's claims, for a weight w and pools of k:",
)
