"""The files that are published beside a run's tables."""

from functools import partial

from rubric_pipeline.report.evidence_yaml import evidence_yaml
from rubric_pipeline.report.outline import outline
from rubric_pipeline.report.render import render
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.summary import summary_json
from rubric_pipeline.report.worklist import disputes_jsonl, queue_csv
from rubric_pipeline.tables.declare import Tables
from rubric_pipeline.threads import together


def report_files(tables: Tables, key: str) -> dict[str, bytes]:
    """The content of each file, by name."""
    pages, worklist = together(partial(_pages, tables, key), partial(_worklist, tables))
    return pages | worklist


def _pages(tables: Tables, key: str) -> dict[str, bytes]:
    results = Results(tables, key)
    document = outline(results)
    texts = {
        "report.md": render("report.md", document=document).rstrip() + "\n",
        "report.html": render("report.html", document=document),
        "summary.json": summary_json(results, document),
        "evidence.yaml": evidence_yaml(tables, key),
    }
    return {name: text.encode() for name, text in texts.items()}


def _worklist(tables: Tables) -> dict[str, bytes]:
    return {"disputes.jsonl": disputes_jsonl(tables), "queue.csv": queue_csv(tables)}
