"""How often the corrected rates' 95% intervals hold the true acceptance rate.

    python benchmarks/corrected_rates.py

Exits 1 if coverage in any one setting is under the target.
"""

import argparse
import itertools
import sys

import numpy as np

from rubric_pipeline.stats.corrected import prediction_powered, rogan_gladen

TARGET = 0.92
GOLD_SIZES = (20, 40, 100, 300)
TRUE_RATES = (0.1, 0.5, 0.7, 0.9)
JUDGES = ((0.95, 0.05), (0.9, 0.35), (0.75, 0.25), (0.99, 0.7))
"""The shares of good items and of bad items that a judge accepts."""
OTHER_ITEMS = (400, 5000)


def trials(
    sampling: str, n_gold: int, rate: float, judge: tuple[float, float], n_others: int, draws: int, seed: int
) -> np.ndarray:
    """For each draw: the interval's limits, or NaN where there is none."""
    rng = np.random.default_rng(seed)
    verdicts = np.array([[1 - judge[1], judge[1]], [1 - judge[0], judge[0]]])
    joint = verdicts * [[1 - rate], [rate]]
    unchecked = rng.multinomial(n_others, joint.sum(axis=0), draws)
    if sampling == "random":
        checked = rng.multinomial(n_gold, joint.ravel(), draws).reshape(-1, 2, 2)
        found = list(map(prediction_powered, checked, unchecked))
    else:
        found = list(map(rogan_gladen, rng.multinomial(n_gold // 2, verdicts, (draws, 2)), unchecked))
    return np.array([(each.low, each.high) for each in found])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2000, help="simulated runs for each setting")
    draws = parser.parse_args().draws
    settings, seeds, worst = list(itertools.product(TRUE_RATES, JUDGES, OTHER_ITEMS)), itertools.count(), 1.0
    print("| sampling | gold items | mean coverage | lowest | mean width | no interval |\n" + "| --- " * 6 + "|")
    for sampling, n_gold in itertools.product(("random", "by_class"), GOLD_SIZES):
        limits = np.array([trials(sampling, n_gold, *setting, draws, next(seeds)) for setting in settings])
        low, high, rate = limits[..., 0], limits[..., 1], np.array([[setting[0]] for setting in settings])
        coverage = ((low <= rate) & (rate <= high)).sum(axis=1) / (~np.isnan(low)).sum(axis=1)
        worst = min(worst, coverage.min())
        print(
            f"| `{sampling}` | {n_gold} | {coverage.mean():.1%} | {coverage.min():.1%} "
            f"| {np.nanmean(high - low):.2f} | {np.isnan(low).mean():.1%} |"
        )
    return int(worst < TARGET)


if __name__ == "__main__":
    sys.exit(main())
