"""The headline figures of the last runs. Each run copies the previous one's table and adds its own rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.scores.against_gold import GoldTrial
from rubric_pipeline.stats.intervals import Estimate, ratio
from rubric_pipeline.stats.kappa import weighted_kappa
from rubric_pipeline.tables.declare import frame, merged
from rubric_pipeline.tables.drift import RUNS_IN_TREND, TREND
from rubric_pipeline.warehouse.database import Connection
from rubric_pipeline.warehouse.run_tables import Run


def earlier_trend(connection: Connection, dimensions: list[str]) -> pd.DataFrame:
    latest = f"SELECT DISTINCT run_id FROM trend ORDER BY run_id DESC LIMIT {RUNS_IN_TREND - 1}"
    query = f"SELECT * FROM trend WHERE run_id IN ({latest}) AND list_contains(?, dimension) ORDER BY rowid"
    rows = connection.sql(query, params=[dimensions]).to_arrow_table()
    return frame(TREND, {name: rows[name] for name in TREND.columns})


def kappas_against_gold(labels: Labels, trial: GoldTrial) -> dict[str, Estimate]:
    return {
        key: weighted_kappa(gold, scores, ratings.values, is_nominal=ratings.metric == "nominal")
        if (~np.isnan(gold + scores)).any()
        else Estimate(reason="no gold")
        for (key, ratings), gold, scores in zip(labels.ratings.items(), trial.gold, trial.consensus, strict=True)
    }


def with_trend(run: Run, earlier: pd.DataFrame, kappas: dict[str, Estimate]) -> Run:
    """The run with its table `trend`, which is made last because it holds the run's own id and status."""
    own = run.tables["run"].iloc[0]
    of_run = {name: own[name] for name in ("run_id", "created_at", "status")} | {"run_key": run.record.key}
    of_run["acceptance_rate"] = float(ratio(own["n_accepted"], own["n_accepted"] + own["n_rejected"]))
    rows = []
    for row in run.tables["agreement"].to_dict("records"):
        kappa = kappas[row["dimension"]]
        reasons = [
            f"{name}: {why}" for name, why in (("alpha", row["reason"]), ("kappa", kappa.reason)) if pd.notna(why)
        ]
        rows.append(
            of_run
            | {name: row[name] for name in ("dimension", "n_labels", "alpha", "alpha_low", "alpha_high")}
            | {
                "kappa": kappa.value,
                "kappa_low": kappa.low,
                "kappa_high": kappa.high,
                "reason": "; ".join(reasons) or None,
            }
        )
    return replace(run, tables=run.tables | merged([{"trend": earlier}, {"trend": frame(TREND, rows)}]))
