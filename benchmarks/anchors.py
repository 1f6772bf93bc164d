"""How often the verdicts on anchors are right, on simulated rubrics whose defects are known.

    python benchmarks/anchors.py [--seed N] [--rubrics N] [rates speed]

Every dimension goes through `judge_anchors`, as in a run. The tables are printed for the docs.
"""

import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
from options import options_for

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.diagnoses.anchor_verdict import judge_anchors
from rubric_pipeline.diagnoses.anchors import diagnose_anchors
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.simulation.grid import RUBRIC, draw_case, plant_in_anchors
from rubric_pipeline.stats.swaps import swap_rates

SIZES = (100, 300, 1000)
HEALTHY = {
    "healthy": "accuses a healthy rubric",
    "noisy": "accuses one with twice the noise",
    "central": "accuses one with a central grader",
    "careless": "accuses one with a grader who guesses 30% of the time",
}
PLANTED = {
    "panel": "finds a confusion that the panel shares",
    "grader": "finds one grader's confusion, with the grader",
    "cuts": "finds graders who cut in different places",
}
MISNAMED = "names another pair, cause or grader than the one planted"


def named_in(labels):
    return {
        (key, named.step + 1, named.cause, tuple(labels.graders[named.graders]))
        for key, ratings in labels.ratings.items()
        for named in judge_anchors(ratings, labels.gold[key], len(labels.ratings)).named
    }


def trial(kind, n_items, rng):
    """For one fresh rubric: whether the tests accuse or find, whether the top swap rate finds, and any misnaming."""
    case = draw_case(rng, n_items, noise_times=2 if kind == "noisy" else 1)
    if kind in HEALTHY:
        defect = {"central": {"is_central": True}, "careless": {"guess_rate": 0.3}}.get(kind, {})
        return bool(named_in(case.plant(rng.choice(case.careful), **defect).labels(rng))), False, False

    dimension, low = RUBRIC.keys[rng.integers(4)], rng.integers(1, 5)
    case, graders = plant_in_anchors(case, kind, dimension, low, rng)
    labels = case.labels(rng)
    named, planted = named_in(labels), (dimension, low, kind, graders)
    swaps = np.triu(swap_rates(labels.ratings[dimension]).rate, 1)
    return planted in named, swaps[low - 1, low] == np.nanmax(swaps), bool(named - {planted})


def cell(kind, n_items, rubrics, rng):
    return np.array([trial(kind, n_items, rng) for _ in range(rubrics)])


def rates(rng, options):
    cells = [(kind, size) for kind in HEALTHY | PLANTED for size in SIZES]
    with ProcessPoolExecutor(options.processes) as processes:
        results = {
            each: processes.submit(cell, *each, options.rubrics, own)
            for each, own in zip(cells, rng.spawn(len(cells)), strict=True)
        }
    rows, misnamed = defaultdict(list), defaultdict(list)
    for (kind, size), result in results.items():
        rows[(HEALTHY | PLANTED)[kind]].append(100 * result.result().mean(0))
        if kind in PLANTED:
            misnamed[size].append(100 * result.result()[:, 2].mean())
    print("\n| % of rubrics, at 100 / 300 / 1,000 items | these tests | top swap rate |\n| --- | --- | --- |")
    for name, row in rows.items():
        ours, top = (" / ".join(f"{each[column]:.1f}" for each in row) for column in (0, 1))
        print(f"| {name} | {ours} | {'always' if name in HEALTHY.values() else top} |")
    print(f"| {MISNAMED} | {' / '.join(f'{np.mean(each):.1f}' for each in misnamed.values())} | |")
    print(f"\n{options.rubrics:,} rubrics a cell; no standard error is over {50 / options.rubrics**0.5:.1f} points.")


def large_labels(rng, n_labels, n_graders=20, n_dimensions=4, n_points=5):
    """Five graders an item, and gold on one item in fifty."""
    n_items, values = n_labels // (5 * n_dimensions), np.arange(n_points)
    anchors = dict.fromkeys(range(n_points), "text")
    dimensions = [
        {"key": f"d{n}", "question": "?", "scale": values.tolist(), "anchors": anchors} for n in range(n_dimensions)
    ]
    rubric = Rubric(name="large", overall_scale=[1, 2], dimensions=dimensions)
    item = np.arange(n_items, dtype=np.int32).repeat(5)
    grader = np.sort((rng.integers(n_graders, size=(n_items, 1)) + np.arange(5)) % n_graders).ravel().astype(np.int16)
    ratings, gold = {}, {}
    for key in rubric.keys:
        truth = rng.integers(n_points, size=n_items)
        point = np.rint(truth[item] + rng.normal(0, n_points / 10, len(item))).clip(0, n_points - 1).astype(np.int8)
        ratings[key] = Ratings(item, grader, point, values.astype(float), n_items, n_graders)
        gold[key] = np.where(np.arange(n_items) % 50 == 0, truth, np.nan)
    items, graders = (pd.RangeIndex(size).astype(str) for size in (n_items, n_graders))
    return Labels(rubric, items, graders, ratings, gold)


def speed(rng, _):
    print("\n| labels | CPU seconds |\n| --- | --- |")
    for name, size, shape in [
        ("a thousand", 10**3, {}),
        ("a million", 10**6, {}),
        ("a million, 5,000 graders", 10**6, {"n_graders": 5000}),
        ("a million, 40 dimensions", 10**6, {"n_dimensions": 40}),
        ("a million, 0-100 scale", 10**6, {"n_points": 101}),
        ("ten million", 10**7, {}),
    ]:
        labels, times = large_labels(rng, size, **shape), []
        for _ in range(3):
            # Fresh objects, or the panel's reference would be remembered from the last time.
            fresh = replace(labels, ratings={key: replace(each) for key, each in labels.ratings.items()})
            started = time.process_time()
            diagnose_anchors(fresh)
            times.append(time.process_time() - started)
        print(f"| {name} | {np.median(times):.2f} |", flush=True)


if __name__ == "__main__":
    sections = {"rates": rates, "speed": speed}
    given = options_for(__doc__, sections, rubrics=1000, processes=1)
    print(f"Seed {given.seed}.")
    for section in given.sections:
        sections[section](np.random.default_rng(given.seed), given)
