"""Released or held: every check, and the sign-offs."""

import shlex
from collections.abc import Iterator

from rubric_pipeline.phrases import listed
from rubric_pipeline.report.document import (
    Block,
    Bullets,
    Card,
    Command,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
    the_rest,
)
from rubric_pipeline.report.holds import Failure, failures
from rubric_pipeline.report.markup import code, message, soft, strong
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.words import counted, moment, sentence

_FAILED_A_RULE = 12
_PASSED = 60


def headline(results: Results) -> str:
    run = results.run
    if run.status == "held":
        return "These scores are not fit to train on yet."
    usable = f" {counted(run.n_gated, 'scored item')} may be used for training." if run.n_items else ""
    if run.is_signed_off:
        signers = listed(dict.fromkeys(row.signed_by for row in results.where("sign_offs", is_in_force=True)))
        return f"Signed off by {signers}, who accepted the rules that fail.{usable}"
    if run.n_items and not run.n_gated:
        usable = " No item is left for training, though: each is held out for checking, disputed or incomplete."
    return f"Checked against ground truth, and every release rule passes.{usable}"


def release_section(results: Results) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "Scores are released once they have been checked against ground truth and every rule passes. A rule on a "
            "rate or a coefficient passes only if the unfavourable end of its interval does. Agreement alone never "
            "releases a run, because graders can share a mistake."
        ),
        *(Paragraph(message(notice.message)) for notice in results.where("notices", kind="looser_rule")),
        *map(_failure, failures(results)),
    ]
    if passed := results.where("release_checks", passed=True):
        table = Table(("Rule", "Finding"), [[code(each.rule), message(each.finding)] for each in passed[:_PASSED]])
        rest = the_rest(len(passed), len(table.rows), "checks", "release_checks")
        blocks.append(Fold(f"{counted(len(passed), 'release check')} passed", [table, *rest]))
    if results.run.status == "held":
        blocks += [
            Paragraph("In a project, a named person can accept these reasons, and so release the run:"),
            Command(f"rubric-pipeline sign-off {shlex.quote(results.run.evaluator)} --by WHO --reason TEXT"),
        ]
    return Section("release", "Release", "Are the scores fit to train on?", [*blocks, *_sign_offs(results)])


def _failure(failure: Failure) -> Card:
    shown = failure.checks[:_FAILED_A_RULE]
    remedies = dict.fromkeys(message(check.remedy) for check in shown)
    if len(remedies) == 1:
        findings = [message(check.finding) for check in shown]
        lifted_by = [Paragraph(f"{strong('What would lift it:')} {remedy}") for remedy in remedies]
    else:
        findings, lifted_by = [f"{message(check.finding)} {message(check.remedy)}" for check in shown], []
    rest = the_rest(len(failure.checks), len(shown), "failed checks", "release_checks")
    return Card(f"{failure.title} {soft(code(shown[0].rule))}", [Bullets(findings), *rest, *lifted_by])


def _sign_offs(results: Results) -> Iterator[Block]:
    cells = [
        [
            row.signed_by,
            moment(row.signed_at),
            row.reason,
            f"{counted(len(row.accepted), 'hold reason')} of run {code(row.signed_run_id)}",
            strong("In force") if row.is_in_force else f"Lapsed. {message(sentence(row.lapsed_because))}",
        ]
        for row in results["sign_offs"]
    ]
    if cells:
        yield Heading("Sign-offs")
        yield Table(("By", "When", "Reason", "Accepted", "Standing"), cells)
