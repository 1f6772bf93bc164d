"""How often the findings about graders are right, on simulated panels whose defects are known.

    python benchmarks/graders.py [--seed N] [--panels N] [traits guesser scales copies coverage consensus]

Each section makes the library calls that a run makes, and prints a table for docs/methods/.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from options import options_for

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.diagnoses.calibration import calibrate, counted_graders
from rubric_pipeline.diagnoses.copies import find_copies
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.simulation.graders import SimulatedGrader, grade
from rubric_pipeline.simulation.grid import NOISE_MODELS, SHAPES, TRAITS, draw_case
from rubric_pipeline.simulation.truth import Truth, bell_shares
from rubric_pipeline.stats.accuracy import accuracy
from rubric_pipeline.stats.alpha import alpha
from rubric_pipeline.stats.consensus import consensus
from rubric_pipeline.stats.intervals import Estimate
from rubric_pipeline.stats.kappa import weighted_kappa
from rubric_pipeline.stats.references import against_gold

FINDING_OF = {trait: trait for trait in TRAITS} | {"guesser": "noise"}
POPULATION = 100_000


def rate(by_panel):
    """A percentage and its standard error. Panels are the independent units, not their dimensions."""
    return f"{100 * np.mean(by_panel):.1f} ± {100 * np.std(by_panel) / np.sqrt(len(by_panel)):.1f}"


def show(title, columns, rows):
    print(f"\n| {title} | " + " | ".join(map(str, columns)) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def traits(rng, panels):
    """One trait in each panel. A false claim is any finding but the grader's own, or `good` for a careful grader."""
    settings = {f"{n} gold": ({"n_items": n, "panel": "clean"}, n) for n in (10, 20, 40, 100)} | {
        "no gold": ({"n_items": 100, "panel": "clean"}, 0),
        "no gold, sparse": ({"n_items": 320, "panel": "sparse"}, 0),
        "no gold, twice the noise": ({"n_items": 100, "panel": "clean", "noise_times": 2}, 0),
    }
    rows = defaultdict(list)
    for cell, gold_items in settings.values():
        seen = defaultdict(list)
        for number in range(panels):
            trait, planted = list(TRAITS)[number % len(TRAITS)], rng.integers(4)
            case = draw_case(rng, **cell).plant(planted, **TRAITS[trait])
            table = calibrate(case.labels(rng, gold_items))["calibration"]
            findings = np.array([set(each) for each in table["findings"]])
            is_planted = (table["grader_id"] == case.graders[planted].name).to_numpy()
            own, careful = findings[is_planted], findings[~is_planted]
            named = np.mean([FINDING_OF[trait] in each for each in own])
            seen[f"`{FINDING_OF[trait]}` is named"].append(named)
            seen["any trait is named, on average"].append(named)
            seen["a careful grader is `good`"].append(np.mean(["good" in each for each in careful]))
            seen["false claim, careful grader"].append(np.mean([bool(each - {"good"}) for each in careful]))
            seen["false claim, grader with a trait"].append(np.mean([bool(each - {FINDING_OF[trait]}) for each in own]))
        for name, values in seen.items():
            rows[name].append(rate(values))
    show("% of graders and dimensions", settings, dict(sorted(rows.items())))


def guesser(rng, panels):
    """With 40 gold items: whether other dimensions convict a guesser, and whether they convict too much."""
    seen = defaultdict(list)
    for _ in range(panels):
        case = draw_case(rng, 40, panel="clean")
        careful, guessing = case.labels(rng, 40), case.plant(0, **TRAITS["guesser"]).labels(rng, 40)
        noisy = case.plant(0, noise=2 * case.graders[0].noise).labels(rng, 40)
        first, *rest = careful.rubric.keys

        def is_dropped(labels):
            return np.array([~counted[0] for counted in counted_graders(labels).values()])

        def mixed(guessed_on, careful=careful, guessing=guessing):
            ratings = careful.ratings | {key: guessing.ratings[key] for key in guessed_on}
            return replace(careful, ratings=ratings, gold=careful.gold | {k: guessing.gold[k] for k in guessed_on})

        everywhere = is_dropped(guessing)
        seen["guesses on all four: found on a given one"].append(everywhere.mean())
        seen["guesses on all four: found on all four"].append(everywhere.all())
        seen["guesses on one only: found there"].append(is_dropped(mixed([first]))[0])
        seen["guesses on three: wrongly dropped on the fourth"].append(is_dropped(mixed(rest))[0])
        seen["the same, with twice the noise there"].append(is_dropped(mixed(rest, noisy))[0])
        seen["honest with twice the noise: wrongly dropped"].append(is_dropped(noisy).mean())
    show("40 gold items", ["%"], {name: [rate(values)] for name, values in seen.items()})


def copies(rng, panels):
    """Three to eight graders of like accuracy share 100 items, with no gold."""
    seen = defaultdict(list)
    for _ in range(panels):
        case = draw_case(rng, 100, panel="clean", n_graders=rng.integers(3, 9))
        source, copier = case.graders[0].name, case.graders[1].name
        for name, own_share in (("an exact copy is found", 0), ("a copy with 5% regraded is found", 0.05)):
            found = find_copies(case.plant(1, copies=source, own_share=own_share).labels(rng))
            seen[name].append(((found["grader_a"] == source) & (found["grader_b"] == copier)).sum() / 4)
        seen["an honest panel is accused"].append(len(find_copies(case.labels(rng))) > 0)
        seen["an honest panel with defects is accused"].append(len(find_copies(draw_case(rng, 100).labels(rng))) > 0)
    show("100 shared items", ["%"], {name: [rate(values)] for name, values in seen.items()})


def scales(rng, panels):
    """Traits on other scales: a careful grader beside one with each trait, one dimension, 100 gold items."""
    kinds = {
        "two points": ([0, 1], "ordinal"),
        "three points": ([1, 2, 3], "ordinal"),
        "1-10": (list(range(1, 11)), "ordinal"),
        "0-100": (list(range(101)), "interval"),
        "continuous": ({"min": 0, "max": 1}, "interval"),
        "four classes": ([1, 2, 3, 4], "nominal"),
    }
    rows = {}
    for name, (scale, metric) in kinds.items():
        dimension = {"key": "d", "question": "?", "scale": scale, "metric": metric, "anchors": {}}
        rubric = Rubric(name=name, overall_scale=[0, 1], dimensions=[dimension])
        is_continuous, seen = isinstance(scale, dict), defaultdict(list)
        values = np.linspace(0, 1, 1001) if is_continuous else np.array(scale, dtype=float)
        shifts = [] if metric == "nominal" else ["generous", "harsh"]
        graders = [SimulatedGrader(each, **TRAITS.get(each, {})) for each in ["careful", "guesser", *shifts]]
        if len(values) == 10:  # 0.8 of a point on 1-5 is 1.8 here
            graders = [replace(each, bias=each.bias * 9 / 4, noise=each.noise * 9 / 4) for each in graders]
        item, grader = np.indices((100, len(graders))).reshape(2, -1)
        for _ in range(panels):
            truth = Truth(rng.normal(size=100), bell_shares(len(values)), values)
            point = grade(truth, graders, "d", rng).ravel()
            ratings = Ratings(item, grader, point, values, 100, len(graders), metric, is_continuous)
            ids = pd.Index([each.name for each in graders])
            table = calibrate(Labels(rubric, pd.RangeIndex(100), ids, {"d": ratings}, {"d": truth.score}))
            for each, findings in zip(ids, table["calibration"]["findings"], strict=True):
                seen[each].append(FINDING_OF.get(each, "good") in findings)
                seen["false"].append(bool(set(findings) - {FINDING_OF.get(each, "good")}))
        rows[name] = [
            rate(seen[each]) if seen[each] else "" for each in ("careful", "guesser", "generous", "harsh", "false")
        ]
    show("% named, by scale", ["`good`", "`noise`", "`generous`", "`harsh`", "false claim"], rows)


def coverage(rng, panels):
    """The truth is the figure on 100,000 items of the same case. Undefined figures are left out."""
    sizes = (20, 40, 200)
    seen = defaultdict(lambda: defaultdict(list))
    for shape in SHAPES:
        for noise_model in NOISE_MODELS:
            case = draw_case(rng, POPULATION, shape=shape, noise_model=noise_model, noise_times=rng.uniform(0.5, 2))
            population, truth = case.draw(rng)
            true = _estimates(population, truth.score)
            for size in sizes:
                for start in range(0, size * max(panels // 6, 1), size):
                    sample = population.where((population.item >= start) & (population.item < start + size))
                    for name, estimate in _estimates(sample, truth.score).items():
                        if estimate.reason is None:
                            seen[name][size].append(estimate.low <= true[name].value <= estimate.high)
    rows = {name: [rate(by_size[size]) for size in sizes] for name, by_size in seen.items()}
    show("% of 95% intervals that cover", [f"{size} items" for size in sizes], rows)


def _estimates(ratings, gold):
    own = ratings.where(ratings.grader == 0)
    figures = accuracy(against_gold(own, gold), own)
    return {f"{each} alpha": alpha(replace(ratings, metric=each)) for each in ("ordinal", "interval", "nominal")} | {
        "weighted kappa": weighted_kappa(own.score, gold[own.item], ratings.values),
        "plain kappa": weighted_kappa(own.score, gold[own.item], ratings.values, is_nominal=True),
        "bias": Estimate(*(figures[name][0] for name in ("bias", "bias_low", "bias_high"))),
    }


def consensus_error(rng, panels):
    """Ten graders, two of them bad, label 300 items. Nobody is left out beforehand, as with no gold."""
    bad = {"a guesser and a generous grader": ("guesser", "generous"), "two guessers": ("guesser", "guesser")}
    bad |= {
        "two generous graders": ("generous", "generous"),
        "a guesser and a reversed grader": ("guesser", "reversed"),
    }
    rows, seed = defaultdict(list), rng.integers(2**32)
    for name, planted in ({"any two traits": None} | bad | {"none": ()}).items():
        for per_item in (3, 5, 10):
            errors, rng = [], np.random.default_rng(seed)
            for _ in range(max(panels // 3, 1)):
                case = draw_case(rng, 300, panel="clean", n_graders=10)
                for grader, trait in enumerate(rng.choice(list(TRAITS), 2) if planted is None else planted):
                    case = case.plant(grader, **TRAITS[trait])
                ratings, truth = case.draw(rng)
                ratings = ratings.where(rng.permuted(np.tile(np.arange(10) < per_item, (300, 1)), axis=1).ravel())
                mean = np.bincount(ratings.item, ratings.score) / per_item
                errors.append([np.mean((each - truth.score) ** 2) for each in (consensus(ratings), mean)])
            ours, plain = np.sqrt(np.mean(errors, axis=0))
            rows[name].append(f"{ours:.3f} / {plain:.3f} ({ours / plain - 1:+.1%})")
    show("RMSE, consensus / mean; bad graders", [f"{each} labels an item" for each in (3, 5, 10)], rows)


SECTIONS = {
    "traits": traits,
    "guesser": guesser,
    "scales": scales,
    "copies": copies,
    "coverage": coverage,
    "consensus": consensus_error,
}

if __name__ == "__main__":
    options = options_for(__doc__, SECTIONS, panels=1200)
    print(f"Seed {options.seed}, {options.panels} panels a figure; ± is one standard error.")
    for section in options.sections:
        SECTIONS[section](np.random.default_rng([options.seed, list(SECTIONS).index(section)]), options.panels)
