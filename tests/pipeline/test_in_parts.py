"""Inputs large or wide enough to be worked on in parts, against pandas and scikit-learn on the whole."""

import json

import numpy as np
import pandas as pd
import pytest
from projects import gate
from sklearn.metrics import cohen_kappa_score


def run_on_ragged_labels(project, n_items, n_graders, keys):
    rng = np.random.default_rng(7)
    ids = [f"i{n}" for n in range(n_items)], [f"g{n}" for n in range(n_graders)], keys
    labels = pd.MultiIndex.from_product(ids, names=["item_id", "grader_id", "dimension"]).to_frame(index=False)
    quality = rng.integers(1, 6, n_items).repeat(n_graders * len(keys))
    labels["score"] = (quality + rng.choice([-2, -1, 0, 1], len(labels), p=[0.03, 0.2, 0.57, 0.2])).clip(1, 5)
    labels = labels.sample(frac=0.7, random_state=rng)
    project.rubric(*keys, gates=[gate(keys[0])])
    labels.to_csv(project.root / "labels.csv", index=False)
    project.evaluator()
    project.run()
    return labels


def test_shuffled_labels_in_many_parts(project):
    labels = run_on_ragged_labels(project, 30_000, 8, ["truth", "style"])
    assert sorted(project.sql("SELECT item_id, grader_id, dimension, score FROM labels")) == sorted(
        labels.itertuples(index=False)
    )
    sheets = labels[labels["dimension"] == "truth"].pivot(index="item_id", columns="grader_id", values="score")
    pairs = project.sql("SELECT grader_a, grader_b, n, weighted_kappa FROM grader_pairs WHERE dimension = 'truth'")
    assert len(pairs) == 28
    for a, b, n, kappa in pairs:
        both = sheets[[a, b]].dropna()
        assert (n, kappa) == (len(both), pytest.approx(cohen_kappa_score(both[a], both[b], weights="quadratic")))
    tripped = project.sql("SELECT item_id, grader_id FROM grader_scores WHERE gates = ['truth']")
    assert set(tripped) == set(sheets.stack().loc[lambda score: score <= 2].index)
    spread = labels.groupby(["item_id", "dimension"])["score"].agg(["min", "max"])
    widest = (spread["max"] - spread["min"]).groupby("item_id").max()
    flips = (sheets.min(axis=1) <= 2) & (sheets.max(axis=1) > 2)
    queued = widest[(widest >= 2) | flips.reindex(widest.index, fill_value=False)]
    assert dict(project.sql("SELECT item_id, max_gap FROM adjudication_queue")) == queued.to_dict()


def test_each_queued_item_names_its_own_among_more_dimensions_than_a_number_has_bits(project):
    labels = run_on_ragged_labels(project, 150, 4, [f"d{n}" for n in range(70)])
    spread = labels.groupby(["item_id", "dimension"])["score"].agg(["min", "max"]).reset_index()
    is_flip = (spread["dimension"] == "d0") & (spread["min"] <= 2) & (spread["max"] > 2)
    expected = spread[is_flip | (spread["max"] - spread["min"] >= 2)].groupby("item_id")["dimension"].agg(set)
    disputes = [json.loads(line) for line in (project.current() / "disputes.jsonl").read_text().splitlines()]
    assert {each["item_id"]: set(each["dimensions"]) for each in disputes} == expected.to_dict()
    given = [(each["item_id"], *list(label.values())[:3]) for each in disputes for label in each["labels"]]
    assert sorted(given) == sorted(labels[labels["item_id"].isin(expected.index)].itertuples(index=False))
