"""Reads a YAML file into a pydantic model, and gives each problem its line.

Scalars are left as text for pydantic to convert, because YAML's own guesses lose meaning: it reads the version
`1.10` as 1.1, the grader `007` as 7 and the anchor `no` as false.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rubric_pipeline.config.base import Strict, suggestion
from rubric_pipeline.errors import InputError, Problem, refusal

MAX_BYTES = 5_000_000
MAX_DEPTH = 50
MAX_VALUES = 500_000
"""Counted with every alias expanded."""

Place = tuple[str | int, ...]
Fault = tuple[Place, str, str]
"""A place in the document, what is wrong there, and the remedy."""
Model = TypeVar("Model", bound=Strict)

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SYNTAX_REMEDIES = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "Here or just above is a no-break space, as in text copied from a page: type a plain one.",
    "```": "Remove the lines of backticks.",
    "": "Check the indentation, and put text that holds a colon, a bracket or a # in quotes.",
}
_REMEDIES = {
    "missing": "Add it.",
    "model_type": "Write it as `name: value` lines.",
    "dict_type": "Write it as `name: value` lines.",
    "list_type": "Write it as a list, such as [a, b].",
    "string_type": "Write one piece of text, in quotes if it holds a colon or a bracket.",
}


def load_yaml(path: Path, shown: str, model: type[Model], cross_check: Callable[[Any], Iterable[Fault]]) -> Model:
    """The file as `model`, or an error that lists every problem.

    `cross_check` finds faults that span fields. It gets the plain data, so that it runs even when fields are bad.
    """
    document = _Document(shown, _compose(path, shown))
    faults = list(cross_check(document.data))
    try:
        loaded = model.model_validate(document.data)
    except ValidationError as error:
        faults += [fault_of(model, details) for details in error.errors()]
    problems = document.problems + [Problem(shown, what, fix, document.line(place)) for place, what, fix in faults]
    if problems:
        raise InputError(*sorted(problems, key=lambda problem: problem.line or 0))
    return loaded


def _compose(path: Path, shown: str) -> yaml.MappingNode:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise refusal(
                shown, f"the file is over the limit of {MAX_BYTES:,} bytes.", "Check that it is the right one."
            )
        text = path.read_text(encoding="utf-8-sig")
        _refuse_deep_nesting(text, shown)
        root = yaml.compose(text, _Loader)
    except OSError as error:
        raise refusal(shown, f"the file cannot be read ({error.strerror}).", "Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(shown, "the file is not UTF-8 text.", "Save it as UTF-8.", line) from None
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        near = "\n".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]) if mark else ""
        remedy = next(remedy for sign, remedy in _SYNTAX_REMEDIES.items() if sign in near)
        raise refusal(shown, f"this is not valid YAML ({cause}).", remedy, mark and mark.line + 1) from None
    if not isinstance(root, yaml.MappingNode):
        raise refusal(shown, "the file holds no fields.", "Write it as `name: value` lines.", 1)
    return root


def _refuse_deep_nesting(text: str, shown: str) -> None:
    """Checked on the flat stream of events, because composing recurses."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH and event.start_mark:
            raise refusal(
                shown, f"values are nested over {MAX_DEPTH} deep.", "Flatten them.", event.start_mark.line + 1
            )


class _Document:
    """Plain data, with the line of each place in it."""

    def __init__(self, shown: str, root: yaml.MappingNode) -> None:
        self.problems: list[Problem] = []
        self._shown = shown
        self._lines: dict[Place, int] = {(): root.start_mark.line + 1}
        self._n_values = 0
        self.data = self._plain(root, ())

    def line(self, place: Place) -> int:
        """The line of the nearest place that is written. Pydantic's places also name union members and defaults."""
        found: Place = ()
        for part in place:
            if (*found, part) in self._lines:
                found = (*found, part)
        return self._lines[found]

    def _plain(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self._n_values += 1
        if self._n_values > MAX_VALUES or depth > MAX_DEPTH:
            message = f"with its aliases expanded, the file is over {MAX_VALUES:,} values or {MAX_DEPTH} levels."
            raise refusal(self._shown, message, "Use fewer aliases.", node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            self._lines |= {(*place, index): each.start_mark.line + 1 for index, each in enumerate(node.value)}
            return [self._plain(each, (*place, index), depth + 1) for index, each in enumerate(node.value)]
        return self._mapping(node, place, depth)

    def _mapping(self, node: yaml.Node, place: Place, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.tag.endswith(":merge"):
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    fields = self._plain(part, (*place, "<<"), depth + 1)
                    merged = fields | merged if isinstance(fields, dict) else merged
            elif not isinstance(key, yaml.ScalarNode):
                self.problems.append(Problem(self._shown, "braces start a mapping here.", "Put text in quotes.", line))
            elif key.value in own:
                message = f"`{key.value}` is given twice, first on line {self._lines[*place, key.value]}."
                self.problems.append(Problem(self._shown, message, "Keep one.", line))
            else:
                self._lines[*place, key.value] = line
                own[key.value] = self._plain(value, (*place, key.value), depth + 1)
        return merged | own


def fault_of(model: type[Strict], details: ErrorDetails) -> Fault:
    place, kind = details["loc"], details["type"]
    name = ".".join(part for part in place if isinstance(part, str) and not part.startswith("["))
    if kind == "extra_forbidden":
        return place, f"`{place[-1]}` is not a known field.", suggestion(str(place[-1]), _fields_at(model, place[:-1]))
    if kind == "missing":
        return place, f"`{name}` is missing.", _REMEDIES[kind]
    if details["input"] is None:
        return place, f"`{name}` is empty.", "Give it a value, or remove the line."
    given = f" is `{details['input'][:60]}`" if isinstance(details["input"], str) else ""
    rule = "has the wrong shape" if kind in _REMEDIES else details["msg"].removeprefix("Value error, ")
    return place, f"`{name}`{given}: {rule.replace('Input', 'it', 1)}.", _REMEDIES.get(kind, "Correct it.")


def _fields_at(model: type[Strict], place: Place) -> list[str]:
    for part in place:
        if part in model.model_fields:
            model = next(_models_in(model.model_fields[str(part)].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[Strict]]:
    if isinstance(annotation, type) and issubclass(annotation, Strict):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
