"""The evidence step: from the rows of the held-out files to the tables about the evaluator."""

from typing import Any

import numpy as np
import pandas as pd

from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.config.evaluator import HeldOut
from rubric_pipeline.errors import refusal
from rubric_pipeline.evidence import faults
from rubric_pipeline.evidence.cells import EMPTY, RIGHT
from rubric_pipeline.evidence.facts import settle_facts
from rubric_pipeline.evidence.first_answers import BLIND, NOT_BLIND, UNVERIFIED, first_answers
from rubric_pipeline.evidence.held_out import HeldOutItems
from rubric_pipeline.evidence.listings import listings
from rubric_pipeline.evidence.paired import paired_tables
from rubric_pipeline.evidence.rows import gather
from rubric_pipeline.evidence.several_models import Marks, error_overlap, majority_vote
from rubric_pipeline.labels.evidence_rows import EvidenceFiles
from rubric_pipeline.labels.exclusions import refuse_too_many_invalid
from rubric_pipeline.stats.confidence import reliability
from rubric_pipeline.stats.intervals import wilson
from rubric_pipeline.tables import evidence as schemas
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.labels import NOTICES

_ALWAYS_READ = (schemas.EVIDENCE_METRICS, schemas.EVIDENCE_SLICES, schemas.EVIDENCE_ITEMS)
"""By later steps, also where there is no evidence."""


def measure_evidence(
    configuration: Configuration,
    files: EvidenceFiles,
    held_out: HeldOut,
    development: pd.Index,
    item_slices: pd.Series,
) -> Tables:
    """The tables of evidence about the configuration's judge.

    `held_out` has the equivalence and the abstention rule in force. The items in `development` are left out.
    `item_slices` gives the slice of each item whose evidence names none.
    """
    if not files.tables:
        return {str(each.name): frame(each) for each in _ALWAYS_READ}
    rows, aside = gather(files, held_out.equivalence, development)
    notices = faults.unmatched_sources(rows)
    facts = settle_facts(rows, aside, item_slices)
    if schemas.ALL in facts.slice.listed:
        message = f"a slice is called `{schemas.ALL}`, which is the name of all items together."
        raise refusal(configuration.file, message, "Rename it in the evidence or the items.")

    judge, is_in_order = configuration.evaluator.judge or "", configuration.evaluator.repeats == "last"
    has_item = rows.item.codes != EMPTY
    models = {}
    for name in {judge, *rows.judge.listed}:
        own = np.flatnonzero(has_item & rows.judge.having(name))
        first = first_answers(rows, own, facts, aside, is_in_order)
        models[name] = Marks.of(first, facts, rows.meaning)
        if name == judge:
            items = HeldOutItems(rows, facts, first, held_out.abstentions, aside.is_for("other_conditions"))
    excluded = faults.excluded_rows(rows, aside)
    refuse_too_many_invalid(configuration, excluded, len(rows.line))

    tables = paired_tables(items) | listings(items)
    bins, confidence = _confidence(items)
    summary = {
        "judge": judge or None,
        "n_other_conditions": aside.is_for("other_conditions").sum(),
        "n_invalid": aside.is_invalid().sum(),
        **held_out.model_dump(include={"oracle", "oracle_is_executable", "equivalence", "abstentions"}),
    }
    return tables | {
        "evidence_summary": frame(
            schemas.EVIDENCE_SUMMARY, [summary | _counts(items, tables) | confidence | majority_vote(models)]
        ),
        "confidence_bins": bins,
        "error_overlap": error_overlap(models),
        "excluded_labels": excluded,
        "notices": frame(NOTICES, notices),
    }


def _counts(items: HeldOutItems, tables: Tables) -> dict[str, Any]:
    states = np.bincount(items.first.state, minlength=len(schemas.ANSWER_STATES))
    has_answers = states[[BLIND, UNVERIFIED, NOT_BLIND]].any()
    return {
        "n_rows": len(items.rows.line),
        "n_held_out": len(tables["evidence_items"]),
        "n_items": items.has_ground_truth.sum(),
        "n_development": items.rows.is_development.sum(),
        "n_not_blind": states[NOT_BLIND],
        "n_unverified": states[UNVERIFIED],
        "n_revised": tables["evidence_items"]["is_revised"].sum(),
        "n_disagreements": len(tables["evidence_disagreements"]),
        "n_unresolved": tables["evidence_disagreements"]["resolution_ref"].isna().sum(),
        "is_blinding_verified": not states[UNVERIFIED] if has_answers else None,
        "held_out_digest": items.digest_of_ids(),
        "ground_truth_digest": items.digest_of_ground_truth(),
    }


def _confidence(items: HeldOutItems) -> tuple[pd.DataFrame, dict[str, Any]]:
    """`confidence_bins`, and the summary's columns on confidence."""
    level, correct = items.first.confidence, items.first.correct
    counts = (level != EMPTY) & (correct != EMPTY)
    found = reliability(items.rows.confidence.values.to_numpy(), level[counts], correct[counts] == RIGHT)
    low, high = wilson(found.n_correct, found.n)
    bins = {
        "confidence_from": found.edge_below,
        "confidence_to": found.edge_above,
        "n": found.n,
        "n_correct": found.n_correct,
        "mean_confidence": found.mean_confidence,
        "accuracy": found.n_correct / found.n,
        "low": low,
        "high": high,
    }
    return frame(schemas.CONFIDENCE_BINS, bins), {
        "n_confidence": counts.sum(),
        "brier_score": found.brier_score,
        "calibration_error": found.calibration_error,
        "confidence_reason": None if counts.any() else "no marked blind answer has a confidence",
    }
