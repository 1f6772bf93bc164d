"""The files that are published beside a run's tables."""

from rubric_pipeline.report.evidence_yaml import evidence_yaml
from rubric_pipeline.report.outline import outline
from rubric_pipeline.report.render import render
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.summary import summary_json
from rubric_pipeline.report.worklist import disputes_jsonl, queue_csv
from rubric_pipeline.tables.declare import Tables


def report_files(tables: Tables, key: str) -> dict[str, str]:
    """The text of each file, by name. Write it as UTF-8, with its line ends as they are."""
    results = Results(tables, key)
    document = outline(results)
    return {
        "report.md": render("report.md", document=document).rstrip() + "\n",
        "report.html": render("report.html", document=document),
        "summary.json": summary_json(results, document),
        "disputes.jsonl": disputes_jsonl(tables),
        "queue.csv": queue_csv(tables),
        "evidence.yaml": evidence_yaml(tables, key),
    }
