"""The release step: every check that applies, and what they decide together."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import pandas as pd

from rubric_pipeline.digests import digest_of
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.labels.registration import settings_of
from rubric_pipeline.release.checks import Check
from rubric_pipeline.release.on_evidence import check_coverage, check_evidence
from rubric_pipeline.release.on_gold import check_gold, check_panel
from rubric_pipeline.release.sign_off import lapse
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.evidence import ALL
from rubric_pipeline.tables.release import RELEASE_CHECKS, SIGN_OFFS


@dataclass(frozen=True)
class Release:
    checks: list[Check]
    is_checked: bool
    is_signed_off: bool
    rules_digest: str
    tables: Tables

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def hold_reasons(self) -> list[str]:
        return [] if self.is_signed_off else [check.hold_reason for check in self.failed]

    @property
    def status(self) -> str:
        return "held" if self.hold_reasons else "released"


def decide_release(ingested: Ingested, scored: Scored | None, evidence: Tables, on_newest: list[Check]) -> Release:
    configuration, history = ingested.plan.configuration, ingested.plan.history
    overall = evidence["evidence_slices"][evidence["evidence_slices"]["slice"] == ALL]
    has_gold, has_verdicts = scored is not None and len(scored.trial.items) > 0, bool(overall["n_verdicts"].sum())
    checks = [
        *_check_ground_truth(ingested, has_gold, has_verdicts, overall),
        *_check_figures(ingested, scored, evidence, has_gold, has_verdicts),
        *on_newest,
        *_check_inputs(ingested),
    ]
    failed = [check for check in checks if not check.passed]
    evaluator = configuration.evaluator
    written = settings_of(evaluator.release, evaluator.held_out)
    rules_digest = digest_of(
        [each | {"slices": sorted(each["slices"])} for each in (written, ingested.in_force.settings())]
    )
    sign_offs = [
        {
            "signed_by": each.by,
            "signed_at": each.at,
            "reason": each.reason,
            "signed_run_id": each.run.run_id,
            "accepted": each.run.hold_reasons,
            "lapsed_because": (why := lapse(each, configuration.key, rules_digest, failed)),
            "is_in_force": why is None,
        }
        for name in history.names
        for each in history.records.sign_offs(name)
    ]
    tables = {"release_checks": frame(RELEASE_CHECKS, map(asdict, checks)), "sign_offs": frame(SIGN_OFFS, sign_offs)}
    is_signed_off = bool(failed) and any(each["is_in_force"] for each in sign_offs)
    return Release(checks, has_gold or has_verdicts, is_signed_off, rules_digest, tables)


def _check_ground_truth(
    ingested: Ingested, has_gold: bool, has_verdicts: bool, overall: pd.DataFrame
) -> Iterator[Check]:
    """Ground truth that is named must give figures, and some must."""
    evaluator = ingested.plan.configuration.evaluator
    has_answers = bool(overall["n_answers"].sum())
    if evaluator.gold and not has_gold:
        finding = "No graded item has a gold score under the present conditions."
        remedy = "Check that gold's item ids are those of the labels, and give gold under the present wording."
        yield Check("ground_truth", "gold", False, finding, remedy)
    if evaluator.held_out.evidence and not (has_verdicts or has_answers):
        finding = "The evidence has no verdict or answer of this configuration on an item with ground truth."
        yield Check(
            "ground_truth", "evidence", False, finding, "Run this judge on the held-out items, and add its rows."
        )
    elif not evaluator.gold and not has_verdicts:
        shown = "Blind answers" if has_answers else "Agreement"
        finding = f"No score or verdict was checked against ground truth. {shown} alone cannot release a run."
        remedy = (
            f"Add `gold`, or `held_out` evidence with verdicts, for {ingested.in_force.rules.min_items} items or more."
        )
        yield Check("ground_truth", "labels", False, finding, remedy)


def _check_figures(
    ingested: Ingested, scored: Scored | None, evidence: Tables, has_gold: bool, has_verdicts: bool
) -> Iterator[Check]:
    rules, graded, judge = ingested.in_force.rules, ingested.graded, ingested.plan.configuration.evaluator.judge
    # A slice must be shown by each kind of ground truth that is sliced, and by both if neither is.
    is_gold_sliced = has_gold and graded is not None and len(graded.slice.categories) > 0
    is_evidence_sliced = len(evidence["evidence_slices"]) > 1
    slices = list(dict.fromkeys(rules.slices))
    if graded and scored:
        yield from check_panel(graded.labels, scored, rules)
    if graded and scored and has_gold:
        yield from check_gold(
            graded, scored.trial, rules, slices if is_gold_sliced or not (is_evidence_sliced and has_verdicts) else []
        )
    elif graded and judge and has_verdicts:
        yield from check_coverage(graded.labels, judge, rules)
    yield from check_evidence(evidence, rules, slices if is_evidence_sliced or not is_gold_sliced else [])


def _check_inputs(ingested: Ingested) -> Iterator[Check]:
    for (grader, snapshot), n in sorted(ingested.unfrozen.items()):
        finding = f"{n:,} rows of {grader} name the snapshot {snapshot}, which was never frozen. They are set aside."
        remedy = "Give it as `observed_model_snapshot`, in this evaluator or in one of its own, and run that."
        yield Check("frozen_snapshot", "labels", False, finding, remedy, subject=f"{grader}: {snapshot}", n=n)
    for role, n in sorted(ingested.lost.items()):
        if n > 0:
            finding = f"At least {n:,} rows of {role} that an earlier run of this key had are gone."
            yield Check("lost_rows", role, False, finding, "Restore them, or sign off.", threshold=0, estimate=n)
