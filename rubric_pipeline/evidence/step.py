"""The evidence step of a run."""

import numpy as np

from rubric_pipeline.evidence.measure import measure_evidence
from rubric_pipeline.evidence.rates import correct_rates
from rubric_pipeline.evidence.validity import judge_validity
from rubric_pipeline.labels.columns import index_of
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.tables.declare import Tables, merged


def weigh_evidence(ingested: Ingested, scored: Scored | None) -> Tables:
    configuration, in_force = ingested.plan.configuration, ingested.in_force
    evaluator, development = configuration.evaluator, index_of(in_force.development)
    steps = [
        measure_evidence(configuration, ingested.evidence, in_force.held_out, development, ingested.items.slices())
    ]
    accepted = truly_accepted = np.zeros(0)
    if ingested.graded and scored:
        steps.append(judge_validity(ingested.graded.labels, evaluator.gold_expertise))
        accepted, truly_accepted = scored.outcome.verdict, np.full(scored.votes.n_items, np.nan)
        truly_accepted[scored.trial.items] = scored.trial.truth
    return merged([*steps, correct_rates(accepted, truly_accepted, steps[0], evaluator.gold_sampling)])
