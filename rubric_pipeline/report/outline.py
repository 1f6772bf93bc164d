"""The order of the report: what it opens with, which actions come first, and which sections follow."""

import re
from collections.abc import Iterator

from rubric_pipeline.report import agreement, anchors, evidence, grader_actions, inputs, queue, release
from rubric_pipeline.report.configuration import configuration_section
from rubric_pipeline.report.document import Action, Document, Link, Terms
from rubric_pipeline.report.graders import graders_section
from rubric_pipeline.report.judges import validity_section
from rubric_pipeline.report.markup import code
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.words import moment

_SECTIONS = (
    agreement.agreement_section,
    anchors.anchors_section,
    graders_section,
    evidence.evidence_section,
    validity_section,
    queue.queue_section,
    release.release_section,
    inputs.inputs_section,
    configuration_section,
)
_GLOSSARY = {
    "Ground truth": (r"ground truth", "scores or answers known to be right."),
    "Gold": (r"\bgold\b", "scores known to be right."),
    "Brackets": (r"\([-+]?[\d.]+%? to ", "the 95% interval, the range that the true figure plausibly lies in."),
    "Alpha": (r"\balpha\b", "how well graders agree. 1 is perfect, 0 is chance."),
    "Kappa": (r"\bkappa\b", "how well scores match gold. 1 is perfect, 0 is chance."),
    "Anchor": (r"\banchors?\b", "the rubric's text for one score."),
    "Consensus": (r"\bconsensus\b", "the graders' combined score."),
    "Bias": (r"\bbias\b", "how far above the right score a grader is on average."),
    "Gate": (r"\bgate\b", "a rule by which a low score on one dimension caps the overall score."),
    "Generator": (r"\bgenerator\b", "the model whose answers are judged."),
    "Slice": (r"\bslice\b", "a named part of the items."),
}
"""Each term, what shows that it is used, and its meaning. Later sections explain their own."""


def outline(results: Results) -> Document:
    run = results.run
    previous = f"../../{run.previous_key}/{run.previous_run_id}/report.html"
    rubric = f"Rubric {run.rubric_name}, version {run.rubric_version}. " if run.rubric_name else ""
    headline, why, actions = release.headline(results), release.reasons(results), list(_actions(results))
    opening = " ".join([headline, *why, *(f"{action.title} {action.detail}" for action in actions)]).lower()
    return Document(
        evaluator=run.evaluator,
        status=run.status,
        byline=f"{rubric}Run on {moment(run.created_at)} as {code(results.key)}.",
        warnings=list(inputs.set_aside_warning(results)),
        headline=headline,
        why=why,
        counts=[(f"{n:,}", one if n == 1 else many) for n, one, many in _counts(results)],
        actions=actions,
        terms=Terms([(term, meaning) for term, (use, meaning) in _GLOSSARY.items() if re.search(use, opening)]),
        previous=Link("Previous report", previous) if run.previous_run_id else None,
        sections=[section for build in _SECTIONS if (section := build(results))],
    )


def _actions(results: Results) -> Iterator[Action]:
    """First what is missing or broken, then named causes, then the rules that those causes may be failing."""
    yield from release.missing_input_actions(results)
    yield from inputs.input_actions(results)
    yield from anchors.anchor_actions(results, "panel", "cuts")
    yield from grader_actions.unfit_actions(results)
    yield from release.hold_actions(results)
    yield from release.data_actions(results)
    yield from anchors.anchor_actions(results, "grader")
    yield from queue.queue_actions(results)
    yield from evidence.evidence_actions(results)
    yield from grader_actions.copy_actions(results)
    yield from agreement.agreement_actions(results)
    yield from grader_actions.shift_actions(results)
    yield from grader_actions.failure_actions(results)
    yield from inputs.invalid_actions(results)
    yield from queue.incomplete_actions(results)


def _counts(results: Results) -> Iterator[tuple[int, str, str]]:
    run = results.run
    if run.n_labels:
        yield run.n_items, "item", "items"
        yield run.n_labels, "label", "labels"
        yield run.n_graders, "grader", "graders"
        yield run.n_gold_items, "item with gold", "items with gold"
        yield run.n_accepted, "accepted", "accepted"
        yield run.n_rejected, "rejected", "rejected"
    for summary in results["evidence_summary"]:
        yield summary.n_items, "held-out item with ground truth", "held-out items with ground truth"
