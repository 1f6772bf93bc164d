"""Fills the templates."""

import re
from functools import cache
from typing import Any

import jinja2

from rubric_pipeline.report import markup


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rubric_pipeline.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,
    )
    environment.filters |= {
        "html": markup.to_html,
        "md": markup.to_markdown,
        "plain": markup.one_line,
        "lines": markup.lines,
        "fence": _fence,
    }
    return environment


def _fence(text: str) -> str:
    """A Markdown fence that nothing in `text` can close."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
