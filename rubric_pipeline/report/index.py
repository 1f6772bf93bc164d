"""The warehouse's front page. It imports nothing heavy, because an up-to-date run may write it too."""

from itertools import groupby
from typing import Any

from rubric_pipeline.report.render import render


def index_html(entries: list[tuple[dict[str, Any], str, bool]]) -> str:
    """Each entry is a key's latest summary, that run's folder within the warehouse, and whether it is current."""
    newest_first = sorted(entries, key=lambda entry: (entry[2], entry[0]["run_id"], entry[1]), reverse=True)
    by_evaluator = groupby(sorted(newest_first, key=_evaluator), _evaluator)
    return render("index.html", evaluators=[(name, list(runs)) for name, runs in by_evaluator])


def _evaluator(entry: tuple[dict[str, Any], str, bool]) -> str:
    return entry[0]["evaluator"]
