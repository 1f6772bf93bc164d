"""Stated confidence against being right."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss


def test_reliability_matches_scikit_learn(measure):
    rng = np.random.default_rng(0)
    confidence = rng.beta(4, 2, 500)
    is_right = rng.random(500) < confidence**2
    tables = measure(pd.DataFrame({"item_id": range(500), "evaluator_correct": is_right, "confidence": confidence}))
    accuracy, stated = calibration_curve(is_right, confidence, n_bins=10)
    bins, summary = tables["confidence_bins"], tables["evidence_summary"].iloc[0]
    assert list(bins.accuracy) == pytest.approx(accuracy)
    assert list(bins.mean_confidence) == pytest.approx(stated)
    assert summary.brier_score == pytest.approx(brier_score_loss(is_right, confidence))
    assert summary.calibration_error == pytest.approx(np.average(abs(accuracy - stated), weights=bins.n))


def test_round_confidences_fall_in_the_bin_that_they_open(measure):
    rows = pd.DataFrame({"item_id": range(11), "evaluator_correct": 1, "confidence": np.arange(11) / 10})
    assert list(measure(rows)["confidence_bins"].n) == [1] * 9 + [2]


def test_without_confidence_the_figures_are_null(measure):
    summary = measure("item_id,evaluator_correct\na,1")["evidence_summary"].iloc[0]
    assert summary[["brier_score", "calibration_error"]].isna().all()
    assert "confidence" in summary.confidence_reason
