"""Other people's data, and the figures that it is known to give."""

import pandas as pd
import pytest


def text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_mmlu_pro_shows_shared_errors(measure, shared):
    tables = measure(text(shared / "data/mmlu-pro/evidence.csv"))
    counts = tables["paired_counts"].set_index("slice")
    assert list(counts.loc["(all)"].iloc[:5]) == [6136, 1368, 1523, 2856, 1263]
    assert counts.loc["(all)", "abstentions_and_missing"] == 71
    assert counts.drop("(all)")["both_wrong"].sum() == 2856
    assert len(counts) == 15
    overall = tables["evidence_slices"].iloc[0]
    assert round(overall.error_rate, 2) == 0.37
    assert overall.shares_errors
    assert round(tables["evidence_metrics"].estimate[1], 2) == 0.68


def test_realmistake_shows_false_acceptance_by_slice(measure, shared):
    tables = measure(text(shared / "data/realmistake/evidence.csv"))
    rates = tables["evidence_metrics"].query("metric == 'false_acceptance_given_generator_error'")
    assert list(zip(rates.numerator, rates.denominator, strict=True)) == [(152, 262), (59, 87), (41, 88), (52, 87)]
    assert tables["paired_counts"].both_wrong.isna().all()
    assert rates.estimate.iloc[0] == pytest.approx(152 / 262)
