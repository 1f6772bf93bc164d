"""The frozen configuration that a run's figures hold for."""

from collections.abc import Iterator

from rubric_pipeline.report.document import Block, Fold, Heading, Paragraph, Quotes, Section, Table, Terms
from rubric_pipeline.report.markup import code, soft, strong
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import moment, point


def configuration_section(results: Results) -> Section:
    run = results.run
    facts = {
        "Key": code(results.key),
        "Run": code(run.run_id),
        "Previous run": run.previous_run_id and f"{code(run.previous_run_id)} of {code(run.previous_key)}",
        "Rubric": run.rubric_name and f"{run.rubric_name}, version {run.rubric_version} {_digest(run.rubric_hash)}",
        "Generator": run.generator_digest and _digest(run.generator_digest),
        "Accepted from": run.acceptance_threshold is not None
        and f"an overall score of {point(run.acceptance_threshold)}",
    }
    blocks: list[Block] = [
        Paragraph(
            "This report holds for one exact configuration, which its key names. A change to the rubric, a model, a "
            "prompt, the threshold or the generator makes a new key, and figures are never pooled across keys."
        ),
        Terms([(name, value) for name, value in facts.items() if value]),
        *_models(results),
        *_carry_overs(results),
    ]
    if results["dimensions"]:
        blocks.append(Fold("The rubric, with every anchor", list(_rubric(results))))
    if rules := [(code(row.name), row.value) for row in results["rules"] if row.value not in ("null", "[]")]:
        blocks.append(Fold("The rules in force", [Table(("Setting", "Value"), rules, is_grid=True)]))
    return Section("configuration", "Configuration", "What exactly was measured?", blocks)


def _digest(digest: str | None) -> str:
    return code(digest[:12]) if digest else "none"


def _models(results: Results) -> Iterator[Block]:
    if not (models := results["models"]):
        return
    cells = [
        [
            code(row.grader_id) if row.grader_id else "The generator",
            row.observed_model_snapshot,
            f"{row.observed_vendor}, {row.observed_family}",
            _digest(row.prompt_hash),
            _digest(row.tools_and_context_hash),
            code(row.decoding_settings),
        ]
        for row in models
    ]
    yield Heading("Models")
    yield Table(("Model", "Snapshot", "Vendor and family", "Prompt", "Tools and context", "Decoding"), cells)
    related = [row for row in models if row.shares_with_generator]
    for row in related:
        yield Paragraph(
            strong(f"{code(row.grader_id)} is of the generator's {row.shares_with_generator}")
            + ", and may share its blind spots or favour its answers."
        )
    if not related and {row.role for row in models} == {"judge", "generator"}:
        yield Paragraph(
            "No judge is known to share the generator's vendor or family. Models of different families still make "
            "many of the same mistakes, which only ground truth can show."
        )
    if any(row.observed_model_snapshot == "unknown" for row in models):
        yield Paragraph("Where a snapshot is unknown, a change of the model behind it cannot be seen.")


def _carry_overs(results: Results) -> Iterator[Block]:
    if rows := results["carry_overs"]:
        yield Heading("Carry-overs")
        yield Paragraph("Labels from an earlier configuration count here, on a person's word that no meaning changed.")
        cells = [[r.carried_by, moment(r.carried_at), r.reason, code(r.from_key), code(r.to_key)] for r in rows]
        yield Table(("By", "When", "Reason", "From", "To"), cells)


def _rubric(results: Results) -> Iterator[Block]:
    anchors: dict[str, list[tuple[str, str]]] = {}
    for row in results["anchors"]:
        anchors.setdefault(row.dimension, []).append((f"Anchor {point(row.score)}", row.text))
    for row in results["dimensions"]:
        scale = f"{'any number from ' if row.is_continuous else ''}{point(row.scale_min)} to {point(row.scale_max)}"
        about = soft(f"({scale}, {row.metric}, weight {point(row.weight)})")
        yield Paragraph(f"{strong(code(row.dimension))} {about} {row.question}")
        yield Quotes(anchors.get(row.dimension, []))
        yield from map(_gate, results.where("gates", dimension=row.dimension))


def _gate(gate: Row) -> Paragraph:
    return Paragraph(
        f"Gate: a score of {point(gate.at_or_below)} or less caps the overall score at {point(gate.caps_overall_at)}. "
        + gate.note
    )
