"""The order of the report: what it opens with, which actions come first, and which sections follow."""

import re
from collections.abc import Iterator

from rubric_pipeline.report import (
    agreement,
    anchors,
    drift,
    evidence,
    grader_actions,
    hold_actions,
    holds,
    inputs,
    queue,
    release,
)
from rubric_pipeline.report.configuration import configuration_section
from rubric_pipeline.report.document import Action, Document, Link, Section, Terms
from rubric_pipeline.report.graders import graders_section
from rubric_pipeline.report.markup import code
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.validity import validity_section
from rubric_pipeline.report.words import moment

_OF_A_PANEL = (agreement.agreement_section, anchors.anchors_section)
_OF_A_JUDGE = (evidence.evidence_section, validity_section)
_LAST = (
    drift.drift_section,
    queue.queue_section,
    release.release_section,
    inputs.inputs_section,
    configuration_section,
)
_GLOSSARY = {
    "Ground truth": (r"ground truth", "gold, or held-out evidence of which answers are right."),
    "Gold": (r"\bgold\b", "scores known to be right."),
    "Bad item": (r"\b(bad|good) items", "one that ground truth rejects. A good item is one that it accepts."),
    "Brackets": (r"\([-+]?[\d.]+%? to ", "the 95% interval, in which the true figure plausibly lies."),
    "Alpha": (r"\balpha\b", "how well graders agree. 1 is perfect, 0 is chance."),
    "Kappa": (r"\bkappa\b", "how well scores match gold. 1 is perfect, 0 is chance."),
    "Anchor": (r"\banchors?\b", "the rubric's text for one score."),
    "Consensus": (r"\bconsensus\b", "the graders' combined score."),
    "Bias": (r"\bbias\b", "how far above the right score a grader is on average."),
    "Gate": (r"\bgate\b", "a rule by which a low score on one dimension caps the overall score."),
    "Generator": (r"\bgenerator\b", "the model whose answers are judged."),
    "Held out": (r"held[ -]out", "kept for checking, and never given for training."),
}
"""Each term, what shows that it is used, and its meaning. Later sections explain their own."""


def outline(results: Results) -> Document:
    run = results.run
    previous = f"../../{run.previous_key}/{run.previous_run_id}/report.html"
    rubric = f"Rubric {run.rubric_name}, version {run.rubric_version}. " if run.rubric_name else ""
    headline, actions = release.headline(results), list(_actions(results))
    why = holds.why(results)
    opening = " ".join([headline, *why, *(f"{action.title} {action.detail}" for action in actions)]).lower()
    return Document(
        evaluator=run.evaluator,
        status=run.status,
        byline=f"{rubric}Run on {moment(run.created_at)} as {code(results.key)}.",
        warnings=list(inputs.set_aside_warning(results)),
        headline=headline,
        why=why,
        counts=_counts(results),
        actions=actions,
        terms=Terms([(term, meaning) for term, (use, meaning) in _GLOSSARY.items() if re.search(use, opening)]),
        previous=Link("Previous report", previous) if run.previous_run_id else None,
        sections=_sections(results),
    )


def _sections(results: Results) -> list[Section]:
    """Alpha leads. Where there is none, as with a lone judge, the evidence does."""
    has_alpha = any(row.alpha is not None for row in results["agreement"])
    first, then = (_OF_A_PANEL, _OF_A_JUDGE) if has_alpha else (_OF_A_JUDGE, _OF_A_PANEL)
    return [section for build in (*first, graders_section, *then, *_LAST) if (section := build(results))]


def _actions(results: Results) -> Iterator[Action]:
    """First what is missing, then named causes, then the rules that they may be failing, and last what can wait."""
    of_inputs = list(inputs.input_actions(results))
    is_blocked = any(
        check.basis != "labels" for check in results.where("release_checks", rule="ground_truth", passed=False)
    )
    yield from of_inputs if is_blocked else []  # Ids that match nothing are the likeliest cause.
    yield from hold_actions.missing_input_actions(results)
    yield from drift.drift_actions(results, "grader", "newest_labels")
    yield from anchors.anchor_actions(results, "panel", "cuts")
    yield from grader_actions.uncounted_actions(results)
    yield from hold_actions.figure_actions(results)
    yield from hold_actions.data_actions(results)
    yield from grader_actions.suspect_actions(results)
    yield from anchors.anchor_actions(results, "grader")
    yield from evidence.evidence_actions(results)
    yield from grader_actions.copy_actions(results)
    yield from agreement.agreement_actions(results)
    yield from grader_actions.shift_actions(results)
    yield from drift.drift_actions(results, "panel", "mix", "figure")
    yield from queue.queue_actions(results)
    yield from [] if is_blocked else of_inputs
    yield from grader_actions.failure_actions(results)
    yield from inputs.invalid_actions(results)
    yield from queue.incomplete_actions(results)


def _counts(results: Results) -> list[tuple[str, str]]:
    run = results.run
    counts = [
        (run.n_items, "item", "items"),
        (run.n_labels, "label", "labels"),
        (run.n_graders, "grader", "graders"),
        (run.n_gold_items, "item with gold", "items with gold"),
        *((each.n_items, "held-out item", "held-out items") for each in results["evidence_summary"]),
        (run.n_disputed, "disputed", "disputed"),
        (run.n_excluded, "row left out", "rows left out"),
    ]
    return [(f"{n:,}", one if n == 1 else many) for n, one, many in counts if n]
