"""From the project's files to the labels that count."""

from typing import Any

import dagster as dg

from rubric_pipeline.labels.ingest import ingest
from rubric_pipeline.records.plan import Plan

from .declare import step, with_counts
from .resources import Request

_WRITTEN = {
    "rubric_file": "rubrics/*.yaml: what graders are asked, and how their answers become a score.",
    "evaluator_file": "evaluators/<name>.yaml and the prompts that it names: who grades, and the release rules.",
}
_COLLECTED = {
    "label_files": "Graders' scores, as people and tools saved them.",
    "ground_truth_files": "Gold scores and held-out evidence.",
    "decision_files": "Adjudicators' rulings on queued items.",
    "item_files": "Items' slices and texts, and the list of development items.",
    "records": "records/: the conditions that inputs were first read under, earlier rules, carry-overs and sign-offs.",
}
FILES = [
    dg.AssetSpec(name, description=text, group_name=group, kinds={"file"})
    for group, files in (("configuration", _WRITTEN), ("ingestion", _COLLECTED))
    for name, text in files.items()
]


@step("configuration", deps=list(_WRITTEN))
def rubric(context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]) -> dg.Output[Any]:
    """The validated rubric and evaluator, frozen under this partition's key."""
    plan = request.plan(context.partition_key)
    frozen = {"key": plan.configuration.key, "rubric_hash": plan.configuration.rubric_hash}
    return dg.Output(plan, metadata=frozen | {"fingerprint": plan.fingerprint})


@step("ingestion", deps=list(_COLLECTED))
def labels(rubric: Plan) -> dg.Output[Any]:
    """Every other row read is in `excluded_labels`, with its file, line and reason."""
    ingested = ingest(rubric)
    digests = {f"{role}_digest": rubric.digest_of_role(role) for role in {file.role for file in rubric.files}}
    return with_counts(ingested, ingested.tables, "labels", **digests)
