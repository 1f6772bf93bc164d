"""How often each grader fails to give a grade."""

from rubric_pipeline.labels.ingest import Graded
from rubric_pipeline.stats.intervals import ratio, wilson
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.labels import GRADERS


def failure_rates(graded: Graded) -> Tables:
    labels, n_failed = graded.labels, graded.n_failed
    n_labels = labels.n_labels_by_grader()
    low, high = wilson(n_failed, n_labels + n_failed)
    columns = {
        "grader_id": labels.graders,
        "is_model": labels.graders.isin(labels.models),
        "n_labels": n_labels,
        "n_failed": n_failed,
        "failure_rate": ratio(n_failed, n_labels + n_failed),
        "failure_rate_low": low,
        "failure_rate_high": high,
    }
    return {"graders": frame(GRADERS, columns)}
