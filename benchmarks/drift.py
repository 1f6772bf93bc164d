"""How often drift is found and how often it is imagined, and what remembering earlier runs costs.

    python benchmarks/drift.py [--seed N] [--nights N] [steady public found causes coverage cost year]

Each part makes the library calls that `run` and `compare` make. `public` and `cost` need RUBRIC_PIPELINE_SHARED.
"""

import contextlib
import io
import re
import resource
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
from options import options_for
from timing import COMMAND, cost, evaluator, load, row, shared

from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.loose import loose_plan
from rubric_pipeline.commands.main import main
from rubric_pipeline.config.evaluator import Evaluator, Rules
from rubric_pipeline.config.project import Project
from rubric_pipeline.diagnoses.calibration import calibrate
from rubric_pipeline.drift.comparison import compare_runs
from rubric_pipeline.drift.step import find_changes, track_changes
from rubric_pipeline.drift.timeline import Timeline
from rubric_pipeline.labels.ingest import Graded
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.scores.scoring import score_items
from rubric_pipeline.simulation.graders import SimulatedGrader, assign, grade
from rubric_pipeline.simulation.grid import RUBRIC, SHAPES, draw_case
from rubric_pipeline.simulation.panel import simulate_labels
from rubric_pipeline.simulation.truth import Truth
from rubric_pipeline.warehouse.layout import current_run

CONFIGURATION = SimpleNamespace(acceptance_threshold=3, evaluator=Evaluator(rubric="simulated", labels="simulated"))
DAY = 86_400_000_000
HISTORY = [20] * 10


def night(rng, case, sizes, gold_share=1.0, later=None, on=RUBRIC.keys, worse_by=0.0, replaces=False):
    """The changes and checks after nights of so many items. After HISTORY, the graders are those of `later`."""
    batch = np.repeat(np.arange(len(sizes)), sizes)
    n_items, n_graders, is_later = len(batch), len(case.graders), batch >= len(HISTORY)
    per_item = rng.integers(2, 4, n_items) if case.panel == "sparse" else None
    item, grader = np.nonzero(assign(n_items, n_graders, per_item, rng))
    named = np.where(is_later[item] & (grader == 0) & replaces, n_graders, grader)
    order = np.lexsort((named, item))
    quality, has_gold = rng.normal(size=n_items), rng.random(n_items) < gold_share
    ratings, gold = {}, {}
    for key in RUBRIC.keys:
        trait = quality * 0.6**0.5 + rng.normal(size=n_items) * 0.4**0.5 - worse_by * is_later
        shares = np.array(SHAPES[case.shape] or rng.dirichlet(np.full(5, 2.0)))
        truth = Truth(trait, shares, np.arange(1.0, 6.0), case.noise_model)
        point = grade(truth, case.graders, key, rng)
        if later and key in on:
            point[is_later] = grade(truth, later.graders, key, rng)[is_later]
        ratings[key] = Ratings(item, named[order], point[item, grader][order], truth.values, n_items, n_graders + 1)
        gold[key] = np.where(has_gold, truth.score, np.nan)
    ids = (pd.Index([f"{number:06d}" for number in range(n)]) for n in (n_items, n_graders + 1))
    none = np.empty(0, np.int32)
    labels = Labels(
        RUBRIC,
        *ids,
        ratings,
        gold,
        decisions=dict.fromkeys(gold, np.full(n_items, np.nan)),
        not_applicable=dict.fromkeys(gold, (none, none)),
    )
    graded = Graded(labels, pd.Categorical(rng.choice(["chat", "code", "math"], n_items)), has_gold, none)
    scored = score_items(CONFIGURATION, graded, calibrate(labels)["calibration"])
    timeline = Timeline(labels, np.arange(len(sizes)) * DAY, dict.fromkeys(ratings, batch[item]), is_dated=True)
    return alarms(timeline, graded, scored)


def alarms(timeline, graded, scored):
    changes, checks = find_changes(timeline, graded, scored, Rules())
    return [each for each in changes if each.is_change], any(not each.passed for each in checks)


def steady(rng, nights):
    """Each night is a panel of its own, so that the nights are independent."""
    row("a steady panel", "nights", "any alarm", "held", "by kind")
    for name, gold_share, noise in (("all gold", 1, 1), ("a fifth gold", 0.2, 1), ("no gold", 0, 1), ("noisy", 0.5, 2)):
        seen = []
        for _ in range(nights):
            sizes = [rng.choice([5, 20, 100])] * rng.integers(2, 40)
            seen.append(night(rng, draw_case(rng, 0, noise_times=noise), sizes, gold_share))
        false_alarms(name, seen)


def false_alarms(name, seen):
    shares = np.mean([(bool(changes), is_held) for changes, is_held in seen], axis=0)
    kinds = Counter(kind for changes, _ in seen for kind in {each.kind for each in changes})
    row(name, len(seen), *(f"{each:.1%}" for each in shares), dict(kinds))


def public(rng, nights):
    """Real ratings, with their items dealt to nights at random, so that any alarm is false."""
    row("ratings", "nights", "any alarm", "held", "by kind")
    for name, labels, gold in (
        ("adult-content", "labels.csv", ["gold.csv"]),
        ("summeval", "crowd.csv", ["expert_median.csv"]),
        ("summeval", "experts.csv", []),
        ("recipes", "labels.csv", []),
    ):
        folder = shared() / "data" / name
        plan = loose_plan(f"{folder}/rubric.yaml", (f"{folder}/{labels}",), [f"{folder}/{each}" for each in gold], {})
        results = graph().preview(plan, "item_scores")
        graded, seen = results["labels"].graded, []
        for _ in range(nights // 5):
            n_nights = rng.integers(2, 20)
            of_item = rng.permutation(len(graded.labels.items)) % n_nights
            batch = {key: of_item[each.item] for key, each in graded.labels.ratings.items()}
            timeline = Timeline(graded.labels, np.arange(n_nights) * DAY, batch, is_dated=True)
            seen.append(alarms(timeline, graded, results["item_scores"]))
        false_alarms(f"{name}, {labels}", seen)


def found(rng, nights):
    """One of four graders turns a point generous, after 200 items."""
    row("new labels", "named", "another named", "held")
    for name, sizes, options in (
        ("100 of theirs, in one night", [25], {}),
        ("100 of theirs, over 25 nights", [1] * 25, {}),
        ("96 of the whole panel's", [6], {}),
        ("100 of theirs, generous on one dimension of four", [25], {"on": RUBRIC.keys[:1]}),
        ("100 of theirs, no gold", [25], {"gold_share": 0}),
    ):
        tally = np.zeros(3)
        for _ in range(nights):
            case = draw_case(rng, 0, panel="clean")
            changes, is_held = night(rng, case, HISTORY + sizes, later=case.plant(0, bias=1), **options)
            named = {int(each.subject): each.finding for each in changes if each.kind == "grader"}
            tally += "generous" in named.get(0, ""), bool(set(named) - {0}), is_held
        row(name, *(f"{each / nights:.1%}" for each in tally))


def causes(rng, nights):
    """Which kinds of change are reported for 60 new items, after 200."""
    kinds = ("grader", "panel", "mix", "newest_labels")
    row("what happened", *kinds, "held")
    for name, defect, n_graders, options in (
        ("worse items", {}, 0, {"worse_by": 1}),
        ("worse items, no gold", {}, 0, {"worse_by": 1, "gold_share": 0}),
        ("a harsh newcomer, no gold", {"bias": -1}, 1, {"replaces": True, "gold_share": 0}),
        ("one grader guesses half the time", {"guess_rate": 0.5}, 1, {}),
        ("everyone guesses half the time", {"guess_rate": 0.5}, 4, {}),
        ("everyone turns a point generous", {"bias": 1}, 4, {}),
    ):
        tally = np.zeros(len(kinds) + 1)
        for _ in range(nights):
            later = case = draw_case(rng, 0, panel="clean")
            for grader in range(n_graders):
                later = later.plant(grader, **defect)
            changes, is_held = night(rng, case, [*HISTORY, 60], later=later, **options)
            tally += [*(any(each.kind == kind for each in changes) for kind in kinds), is_held]
        row(name, *(f"{each / nights:.0%}" for each in tally))


def command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        main(list(map(str, arguments)), standalone_mode=False)


def small_project(folder):
    folder.mkdir()
    (folder / "rubric.yaml").write_text(RUBRIC.model_dump_json().replace('.0":', '":'))
    return folder


def coverage(rng, nights):
    """`compare` on runs that differ by chance alone: other graders of the same items, and a few more items."""
    graders, tally = [SimulatedGrader(name, 0.6) for name in "abcdef"], {}
    for _ in range(nights // 10):
        with tempfile.TemporaryDirectory() as scratch:
            project = small_project(Path(scratch) / "project")
            labels, gold = simulate_labels(RUBRIC, graders, 240, int(rng.integers(2**32)), 240)
            gold.to_csv(project / "gold.csv", index=False)
            is_first, is_early = labels["grader_id"] < "d", labels["item_id"] <= "sim-200"
            parts = {"first": is_first & is_early, "other graders": ~is_first & is_early, "more items": is_first}
            for name, rows in parts.items():
                labels[rows].to_csv(project / f"{name[0]}.csv", index=False)
                evaluator(project, name[0], rubric="rubric.yaml", labels=f"{name[0]}.csv", gold="gold.csv")
            command("run", "--project", project)
            for name in list(parts)[1:]:
                for each in compare_runs(*(current_run(Project(project), n[0]) for n in ("first", name))).differences:
                    tally.setdefault((name, each.subject.measure), []).append(each.reading not in ("better", "worse"))
    row("B has", "measure", "comparisons", "no difference shown")
    for (name, measure), seen in sorted(tally.items()):
        row(name, measure, len(seen), f"{np.mean(seen):.1%}")


def step_cost(rng, _):
    """The step `changes` alone, within runs on eight, nine and ten million labels. It reads Linux's /proc."""

    def megabytes(field):
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    def measured(*arguments):
        Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
        before = time.perf_counter(), time.process_time(), megabytes("VmRSS")
        changes = track_changes(*arguments)
        costs.append(np.subtract((time.perf_counter(), time.process_time(), megabytes("VmHWM")), before))
        return changes

    costs = []
    row("run", "seconds", "of processor", "MB more")
    with tempfile.TemporaryDirectory() as scratch, patch("rubric_pipeline.assets.scoring.track_changes", measured):
        project = load(Path(scratch), 10_000_000, seed=int(rng.integers(10**6)))
        whole = (project / "labels.csv").read_bytes()
        for name, share in (("first", 0.8), ("second", 0.9), ("third", 1)):
            (project / "labels.csv").write_bytes(whole[: whole.rindex(b"\n", 0, int(len(whole) * share)) + 1])
            command("run", "--project", project)
            row(name, *costs[-1].round(2))


def processor_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost(*COMMAND, *arguments, allowed=(0, 3))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def year(rng, _, n_runs=365, repeats=5):
    """Two projects with the same files: one has run every night as they grew, and the other once."""
    graders = [SimulatedGrader(name) for name in "abc"]
    labels, gold = simulate_labels(RUBRIC, graders, 200 + n_runs + repeats, int(rng.integers(2**32)), 10**6)

    def grow(project, n_nights):
        last = f"sim-{200 + n_nights}"
        for name, table in (("labels", labels), ("gold", gold)):
            table[table["item_id"] <= last].to_csv(project / f"{name}.csv", index=False)
        evaluator(project, rubric="rubric.yaml", labels="labels.csv", gold="gold.csv")

    with tempfile.TemporaryDirectory() as scratch:
        old, young = (small_project(Path(scratch) / name) for name in ("old", "young"))
        for project, n_nights in [*((old, n + 1) for n in range(n_runs)), (young, n_runs)]:
            grow(project, n_nights)
            command("run", "--project", project)
        seen = {name: [] for name in ("run, with new labels", "run, with nothing new", "status")}
        for repeat in range(repeats):
            copy = shutil.copytree(young, young.with_name(f"young-{repeat}"), symlinks=True)
            for project in (old, copy):
                grow(project, n_runs + 1 + repeat)
            for name, pairs in seen.items():
                pairs.append([processor_seconds(name.split(",")[0], "--project", each) for each in (copy, old)])
        row("processor time", "after one run", f"after {n_runs}", "ratio")
        for name, pairs in seen.items():
            after_one, after_many = np.median(pairs, axis=0)
            row(name, f"{after_one:.2f} s", f"{after_many:.2f} s", f"{after_many / after_one:.2f}")


PARTS = {
    "steady": steady,
    "public": public,
    "found": found,
    "causes": causes,
    "coverage": coverage,
    "cost": step_cost,
    "year": year,
}

if __name__ == "__main__":
    arguments = options_for(__doc__, PARTS, nights=500)
    print(f"seed {arguments.seed}")
    for part in arguments.sections:
        print()
        PARTS[part](np.random.default_rng(arguments.seed), arguments.nights)
