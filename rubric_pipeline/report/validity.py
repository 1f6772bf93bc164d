"""A model judge against a panel of people."""

from rubric_pipeline.report.document import (
    Block,
    Fold,
    Paragraph,
    Section,
    Table,
    Terms,
    the_rest,
)
from rubric_pipeline.report.markup import bad, code, message, soft
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import counted, figure, rate, sentence
from rubric_pipeline.tables.evidence import ALL

_VALIDITY_ROWS = 40


def validity_section(results: Results) -> Section | None:
    """The people's own agreement comes first: a judge cannot be measured against people who guess."""
    if not (rows := results["judge_validity"]):
        return None
    panels = {row.dimension: row for row in rows if row.dimension != ALL}.values()
    people = [
        [code(row.dimension), figure(row.people_alpha, row.people_alpha_low, row.people_alpha_high)] for row in panels
    ]
    overall = [row for row in rows if row.dimension == ALL][:_VALIDITY_ROWS]
    parts = [row for row in rows if row.dimension != ALL][:_VALIDITY_ROWS]
    columns = ("Judge", "Verdict", "Winning rate", "Advantage", "PRMSE", "n", "Grounds")
    blocks: list[Block] = [
        Paragraph(
            "Gold here is a panel of people. A judge can be measured against them only as far as they agree with each "
            "other, which alpha measures: 1 is perfect and 0 is chance."
        ),
        Table(("Dimension", "The people's own alpha"), people, is_grid=True),
        Terms(
            [
                (
                    "Winning rate",
                    "The share of the people that the judge is as good as, by the alternative annotator test.",
                ),
                ("Advantage", "How often the judge is at least as close to the other people as a person is."),
                ("PRMSE", "The share of the variation in true scores that the judge explains; 1 is all of it."),
            ]
        ),
        Table(columns, [_validity(row) for row in overall]),
        Fold("The judge against people, by dimension", [Table(columns, [_validity(row) for row in parts])]),
        *the_rest(len(rows), len(overall) + len(parts), "rows", "judge_validity"),
    ]
    return Section("validity", "Judges", "Can the judge stand in for a person?", blocks)


def _validity(row: Row) -> list[str]:
    constant = (
        "" if row.constant_advantage is None else f" {soft(f'(one fixed score: {figure(row.constant_advantage)})')}"
    )
    return [
        f"{code(row.grader_id)} {soft('on all dimensions' if row.dimension == ALL else f'on {row.dimension}')}",
        bad("fails") if row.verdict == "fails" else row.verdict or "no verdict",
        rate(row.winning_rate),
        figure(row.advantage) + constant,
        figure(row.prmse),
        f"{row.n_items:,} {soft('(' + counted(row.n_people, 'person', 'people') + ')')}",
        message(sentence(row.reason)),
    ]
