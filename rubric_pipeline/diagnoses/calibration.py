"""Each grader on each dimension, measured against gold where they have enough of it and else against the panel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.diagnoses.columns import stacked
from rubric_pipeline.diagnoses.copies import find_copies
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.accuracy import accuracy
from rubric_pipeline.stats.association import MIN_ITEMS
from rubric_pipeline.stats.groups import grader_groups
from rubric_pipeline.stats.panel import MIN_PANEL
from rubric_pipeline.stats.references import against_gold, against_panel
from rubric_pipeline.stats.traits import Comparison, compare, disqualifications, traits
from rubric_pipeline.tables.calibration import CALIBRATION, DISQUALIFYING, FINDINGS, GRADER_GROUPS, NO_FINDING
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.lists import name_lists
from rubric_pipeline.threads import for_each

_REFERENCES = ("gold", "panel")


@dataclass(frozen=True)
class _Verdicts:
    """One dimension's graders beside one kind of reference, and what that shows."""

    comparison: Comparison
    found: dict[str, Flags]


def counted_graders(labels: Labels, gold_items: Flags | None = None) -> dict[str, Flags]:
    """For each dimension and grader, False where gold shows them to be `constant`, `reversed` or `noise`.

    With `gold_items`, only the gold of the items that it marks is used. It may be that nobody is left.
    """
    return {key: ~_is_disqualified(found) for key, found in disqualifications(_gold(labels, gold_items)).items()}


def calibrate(labels: Labels) -> Tables:
    """The tables `calibration`, `copies` and `grader_groups`."""
    keys, ratings = labels.rubric.keys, labels.ratings
    n_labels = {key: ratings[key].n_by_grader for key in keys}
    groups = for_each(grader_groups, ratings)
    gold = _gold(labels)
    lacks_gold = any(((n_labels[key] > 0) & (gold[key].tables.n < MIN_ITEMS)).any() for key in keys)
    panel = for_each(lambda key: _panel(ratings[key], groups[key]), {key: key for key in keys if lacks_gold})
    by_gold, by_panel = (
        {key: _Verdicts(each[key], found) for key, found in traits(each).items()} for each in (gold, panel)
    )
    copies = find_copies(labels)

    parts = {}
    for key in keys:
        columns = _grader_columns(ratings[key], n_labels[key], groups[key], by_gold[key], by_panel.get(key))
        copiers = copies.loc[copies["dimension"] == key, ["grader_a", "grader_b"]].to_numpy().ravel()
        columns["findings"][labels.graders.get_indexer(copiers), FINDINGS.index("copy")] = True
        parts[key] = {name: column[n_labels[key] > 0] for name, column in columns.items()}
    table = stacked(parts)
    for name, words in (("grader_id", labels.graders), ("reference", _REFERENCES), ("reason", NO_FINDING)):
        table[name] = pd.Categorical.from_codes(table[name], words)
    table["findings"] = name_lists(FINDINGS, table["findings"].T).dictionary_decode()
    return {"calibration": frame(CALIBRATION, table), "copies": copies, "grader_groups": _groups(labels, groups)}


def _gold(labels: Labels, gold_items: Flags | None = None) -> dict[str, Comparison]:
    return {
        key: compare(against_gold(ratings, labels.gold[key], gold_items), is_nominal=ratings.metric == "nominal")
        for key, ratings in labels.ratings.items()
    }


def _panel(ratings: Ratings, group: Ints) -> Comparison:
    return compare(against_panel(ratings, group), is_nominal=ratings.metric == "nominal", group=group)


def _is_disqualified(found: dict[str, Flags]) -> Flags:
    return np.logical_or.reduce([found[name] for name in DISQUALIFYING])


def _grader_columns(
    ratings: Ratings, n_labels: Ints, group: Ints, gold: _Verdicts, panel: _Verdicts | None
) -> dict[str, np.ndarray]:
    """One dimension's columns, with an entry for every grader. Words are given by their positions."""
    n_gold = gold.comparison.tables.n
    columns = _columns(ratings, gold, "gold", np.ones(len(group), dtype=bool))
    if panel is not None:
        n_panel = panel.comparison.tables.n
        has_peers = np.bincount(group + 1)[group + 1] >= MIN_PANEL
        is_enough = has_peers & (n_panel >= MIN_ITEMS)
        uses_panel = (n_gold < MIN_ITEMS) & (is_enough | ((n_gold == 0) & (n_panel > 0)))
        for name, column in _columns(ratings, panel, "panel", has_peers).items():
            columns[name][uses_panel] = column[uses_panel]
    is_counted = ~_is_disqualified(gold.found)
    return columns | {
        "grader_id": np.arange(len(group)),
        "n_labels": n_labels,
        "n_gold": n_gold.astype(np.int64),
        "is_counted": is_counted | ~is_counted[n_labels > 0].any(),
    }


def _columns(ratings: Ratings, verdicts: _Verdicts, reference: str, has_peers: Flags) -> dict[str, np.ndarray]:
    comparison, n = verdicts.comparison, verdicts.comparison.tables.n
    findings = np.column_stack([verdicts.found.get(name, False) & has_peers for name in FINDINGS])
    reasons = {
        "no reference": n == 0,
        "too few graders": ~has_peers,
        "too few items": n < MIN_ITEMS,
        "no variation": ~comparison.can_tell,
        "weak panel": comparison.is_weak_panel,
    }
    reason = np.select(list(reasons.values()), list(map(NO_FINDING.index, reasons)), NO_FINDING.index("inconclusive"))
    return accuracy(comparison.tables, ratings) | {
        "reference": np.where(n > 0, _REFERENCES.index(reference), -1),
        "n": n.astype(np.int64),
        "gamma": comparison.association.gamma.copy(),
        "findings": findings,
        "reason": np.where(findings.any(axis=1), -1, reason),
    }


def _groups(labels: Labels, groups: dict[str, Ints]) -> pd.DataFrame:
    parts = {}
    for key, group in groups.items():
        graders = np.argsort(group, kind="stable")
        graders = graders[(group[graders] >= 0) & (group.max(initial=0) > 0)]
        parts[key] = {"group": group[graders] + 1, "grader_id": graders}
    table = stacked(parts)
    return frame(GRADER_GROUPS, table | {"grader_id": pd.Categorical.from_codes(table["grader_id"], labels.graders)})
