"""The scoring step: consensus, each grader's own scores, and the items' gated scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags
from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.labels.ingest import Graded
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.scores.against_gold import GoldTrial, try_against_gold
from rubric_pipeline.scores.block import in_blocks
from rubric_pipeline.scores.grader_scores import grader_scores, score_sheets
from rubric_pipeline.scores.outcome import Outcome, decide_block
from rubric_pipeline.scores.votes import Votes, counted_or_all
from rubric_pipeline.stats.consensus import consensus
from rubric_pipeline.tables.calibration import DISQUALIFYING
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.lists import name_lists
from rubric_pipeline.tables.scores import CONSENSUS, ITEM_SCORES, STATUSES
from rubric_pipeline.threads import in_threads


@dataclass(frozen=True)
class Scored:
    votes: Votes
    outcome: Outcome
    trial: GoldTrial
    uncountable: list[str]
    """The dimensions on which gold leaves nobody to count, so that all are."""
    tables: Tables


def score_items(configuration: Configuration, graded: Graded, calibration: pd.DataFrame) -> Scored:
    labels = graded.labels
    fit = _fit_graders(labels, calibration)
    assert configuration.acceptance_threshold is not None
    counted = counted_or_all(labels, fit)
    votes = Votes(
        rubric=labels.rubric,
        acceptance_threshold=configuration.acceptance_threshold,
        min_graders=configuration.evaluator.min_graders,
        ratings=list(labels.ratings.values()),
        not_applicable=list(labels.not_applicable.values()),
        counted=list(counted.values()),
        consensus=list(in_threads(lambda key: consensus(labels.ratings[key].by_graders(counted[key])), counted)),
        decisions=list(labels.decisions.values()),
    )
    outcomes, sheets = zip(*in_blocks(votes, lambda block: (decide_block(block), score_sheets(block))), strict=True)
    outcome = Outcome.of_blocks(outcomes)
    columns = {
        "item_id": labels.item_ids(np.arange(votes.n_items)),
        "raw": outcome.raw,
        "overall": outcome.overall,
        "gates": name_lists(labels.rubric.keys, outcome.gates),
        "status": pd.Categorical.from_codes(outcome.status, STATUSES),
        "is_held_out": graded.is_held_out,
        "slice": graded.slice,
    }
    tables = {
        "item_scores": frame(ITEM_SCORES, columns),
        "consensus": _consensus(labels, votes),
        "grader_scores": grader_scores(labels, sheets),
    }
    uncountable = [key for key in fit if counted[key] is not fit[key]]
    return Scored(votes, outcome, try_against_gold(labels, votes), uncountable, tables)


def _fit_graders(labels: Labels, calibration: pd.DataFrame) -> dict[str, Flags]:
    """On each dimension, the graders that gold does not disqualify."""
    by_gold = calibration[calibration["reference"] == "gold"]
    findings = by_gold["findings"].list.flatten()
    unfit = by_gold.loc[findings.index[findings.isin(DISQUALIFYING)]]
    return {key: ~labels.graders.isin(unfit["grader_id"][unfit["dimension"] == key]) for key in labels.ratings}


def _consensus(labels: Labels, votes: Votes) -> pd.DataFrame:
    items, scores, is_decided = [], [], []
    for of_graders, decision in zip(votes.consensus, votes.decisions, strict=True):
        score = np.where(np.isnan(decision), of_graders, decision)
        items.append(np.flatnonzero(~np.isnan(score)).astype(np.int32))
        scores.append(score[items[-1]])
        is_decided.append(~np.isnan(decision[items[-1]]))
    columns = {
        "item_id": labels.item_ids(np.concatenate(items)),
        "dimension": labels.dimension_keys([len(each) for each in items]),
        "score": np.concatenate(scores),
        "basis": pd.Categorical.from_codes(np.concatenate(is_decided).view(np.int8), ["graders", "decision"]),
    }
    return frame(CONSENSUS, columns)
