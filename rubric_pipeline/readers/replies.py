"""The scores in a judge's reply. Nothing is guessed: a reply that gives two scores for one thing gives none."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.readers.cells import Scores
from rubric_pipeline.readers.grades import failure, judged
from rubric_pipeline.readers.json_text import LENIENT
from rubric_pipeline.readers.names import Names

UNNAMED = "score"
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200
_NESTED_KEYS = 3


def scores_in(names: Names, texts: list[str], calls: list[Any], dimension: str | None) -> dict[str, str | None]:
    """Cells by dimension. `calls` are the inputs of tool calls, and `dimension` is that of a score that names none."""
    source = names.request.source
    if source.pattern is None:
        found = [pair for value in (*calls, *_objects_in("\n".join(texts))) for pair in _leaves(value, "")]
    else:
        _check_pattern(names, source.pattern, dimension)
        found = list(_matches(source.pattern, "\n".join(texts)))
    reader, cells = Scores(source.scores), dict[str, set[str]]()
    for name, value in found:
        named = names.dimension(name)
        if key := named[0] if named else dimension if name.lower() in (UNNAMED, "rating", "grade") else None:
            cells.setdefault(key, set()).add(judged(reader, value))
    if source.pattern is None:
        # Beside `scores.tone` there is often a `reasons.tone`, which is prose.
        cells = {key: given - {failure("unparsed")} for key, given in cells.items()}
    return {key: given.pop() if len(given) == 1 else failure("unparsed") for key, given in cells.items()}


def _check_pattern(names: Names, pattern: str | dict[str, str], dimension: str | None) -> None:
    request = names.request
    keys = set(re.compile(pattern).groupindex if isinstance(pattern, str) else pattern)
    if dimension is None and keys <= {UNNAMED}:
        raise request.refusal(
            "the source's `pattern` finds one score, but the rubric has several dimensions.",
            "Add `dimension: <key>`, or give a pattern for each: `pattern: {<key>: <pattern>}`.",
        )
    for key in sorted(keys - {UNNAMED, "dimension"}):
        if not names.dimension(key):
            remedy = suggestion(key, request.dimensions)
            raise request.refusal(f"the source's `pattern` has `{key}`, which is not a dimension.", remedy)


def _matches(pattern: str | dict[str, str], text: str) -> Iterator[tuple[str, str]]:
    for name, one in ({UNNAMED: pattern} if isinstance(pattern, str) else pattern).items():
        for match in re.finditer(one, text):
            groups = match.groupdict()
            if {"dimension", "score"} <= groups.keys():
                groups = {groups["dimension"] or "": groups["score"]}
            elif not groups or name != UNNAMED:
                groups = {name: groups.get(UNNAMED) or next(filter(None, match.groups()), None)}
            yield from ((key, value) for key, value in groups.items() if value is not None)


def _objects_in(text: str) -> Iterator[Any]:
    """JSON objects, bare or amid prose and code fences."""
    end = 0
    for start in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        if start.start() >= end:
            try:
                value, end = LENIENT.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and name.count(".") < _NESTED_KEYS:
        for key, inner in value.items():
            yield from _leaves(inner, f"{name}.{key}" if name else key or "_")
    else:
        yield name, value
