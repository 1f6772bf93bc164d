"""The share of items that ground truth would accept, from a judge's verdicts on all and the truth of some."""

from typing import Any

import numpy as np

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.stats.corrected import prediction_powered, rogan_gladen
from rubric_pipeline.stats.intervals import Estimate, share_of
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.evidence import CORRECTED_RATES


def correct_rates(accepted: Floats, truly_accepted: Floats, evidence: Tables, sampling: str) -> Tables:
    """`corrected_rates`. The arrays hold 1, 0 or NaN for each graded item. `sampling` is `gold_sampling`."""
    rows = []
    checked, unchecked = _counts(accepted, truly_accepted)
    if checked.any() or unchecked.any():
        rows.append({"quantity": "acceptance_rate"} | _corrected(checked, unchecked, sampling))
    items = evidence["evidence_items"]
    verdict = items["evaluator_verdict"]
    checked, unchecked = _counts(
        np.select([verdict == "accept", verdict == "reject"], [1, 0], np.nan),
        items["generator_correct"].to_numpy(float, na_value=np.nan),
    )
    if unchecked.any():
        rows.append({"quantity": "evidence_acceptance_rate"} | _corrected(checked, unchecked, sampling))
    return {"corrected_rates": frame(CORRECTED_RATES, rows)}


def _counts(verdict: Floats, truth: Floats) -> tuple[Ints, Ints]:
    truths = (truth == 0, truth == 1, np.isnan(truth)) if len(truth) else (False, False, True)
    counts = np.array([[np.count_nonzero(has & (verdict == said)) for said in (0, 1)] for has in truths])
    return counts[:2], counts[2]


def _corrected(checked: Ints, unchecked: Ints, sampling: str) -> dict[str, Any]:
    method, found = _estimate(checked, unchecked, sampling)
    verdicts = unchecked if unchecked.any() else checked.sum(axis=0)
    return {
        "observed": verdicts[1] / verdicts.sum(),
        "estimate": found.value,
        "low": found.low,
        "high": found.high,
        "method": None if found.reason else method,
        "n_checked": checked.sum(),
        "n_unchecked": unchecked.sum(),
        "reason": found.reason,
    }


def _estimate(checked: Ints, unchecked: Ints, sampling: str) -> tuple[str | None, Estimate]:
    if not checked.any():
        return None, Estimate(reason="no item has both a verdict and ground truth")
    if sampling == "unknown":
        return None, Estimate(reason="`gold_sampling` does not say how the items with ground truth were chosen")
    if unchecked.any():
        if sampling == "random":
            return "prediction_powered", prediction_powered(checked, unchecked)
        return "rogan_gladen", rogan_gladen(checked, unchecked)
    if sampling == "by_class":
        return None, Estimate(
            reason="every item was chosen by its class, so there are no others to estimate a rate for"
        )
    return "ground_truth", share_of(checked[1].sum(), checked.sum())
