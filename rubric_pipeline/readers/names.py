"""What a header may name: a field, or one of the rubric's dimensions."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.readers.cells import slug
from rubric_pipeline.readers.request import Request

HEADER_ROWS = 50
"""How far down a table's header may stand."""

CHOSEN, OWN, USUAL, VAGUE = range(4)
"""How a header came to stand for a field, from the surest way: by the source's `columns`, by our name, by another."""

_USUAL = {
    "item_id": "item sample_id example_id response_id instance_id question_id",
    "grader_id": "grader annotator rater reviewer judge worker labeler labeller coder assessor marker"
    " annotator_id rater_id reviewer_id judge_id worker_id labeler_id labeller_id coder_id evaluator_id"
    " grader_name annotator_name rater_name reviewer_name graded_by rated_by annotated_by",
    "dimension": "criterion criteria aspect dimension_key dimension_name dim",
    "score": "rating grade",
    "note": "notes comment comments",
    "time": "timestamp datetime graded_at rated_at labeled_at labelled_at annotated_at submitted_at submit_time",
    "model": "model_snapshot judge_model observed_model_snapshot",
    "decided_by": "adjudicator",
    "evaluator_verdict": "verdict",
}
_VAGUE = {
    "item_id": "id task_id doc_id document_id sample example uid",
    "grader_id": "evaluator user_id username participant participant_id",
    "dimension": "metric attribute",
    "score": "label value points",
    "time": "date created_at",
}
_AFFIX = re.compile(r"^(?:score|rating|grade)_|_(?:score|rating|grade)$")
_RANGE = re.compile(r"\s*[(\[]\s*-?\d+\s*(?:-|\u2013|to|\.\.)\s*\d+\s*[)\]]\s*$")


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    return slug(name).replace("_", "")


@lru_cache
def _spellings(fields: tuple[str, ...]) -> dict[str, tuple[str, int]]:
    ranked = ((VAGUE, _VAGUE), (USUAL, _USUAL), (OWN, {field: field for field in fields}))
    return {
        _letters(name): (field, rank)
        for rank, names in ranked
        for field in fields
        for name in names.get(field, "").split()
    }


class Likeness(NamedTuple):
    """How much a row looks like the header. The greatest is taken."""

    names_item: bool
    known: int
    filled: int

    @property
    def is_certain(self) -> bool:
        return self.names_item and self.known >= 3


class Names:
    def __init__(self, request: Request) -> None:
        self.request = request
        self._keys = {_letters(key): key for key in reversed(request.dimensions)} if request.has_scores else {}
        self._spellings = _spellings(request.fields)
        self.chosen_fields: dict[str, str] = {}
        self.chosen_dimensions: dict[str, str] = {}
        for ours, theirs in request.source.columns.items():
            if ours in request.fields:
                self.chosen_fields[ours] = theirs
            elif _letters(ours) in self._keys:
                self.chosen_dimensions[self._keys[_letters(ours)]] = theirs
            else:
                remedy = suggestion(ours, [*request.fields, *self._keys.values()])
                raise request.refusal(f"`columns` has `{ours}`, which is not a field of {request.role}.", remedy)
        self._renamed = {_letters(theirs): key for key, theirs in self.chosen_dimensions.items() if theirs}
        self.meanings = lru_cache(maxsize=1024)(self._meanings)
        self.dimension = lru_cache(maxsize=1024)(self._dimension)

    def field(self, header: str) -> tuple[str, int] | None:
        """The field that a header names, leaving `columns` aside, and how surely."""
        if header in (self.request.source.graders or ()):
            return None
        found = self._spellings.get(_letters(_RANGE.sub("", header)))
        if found is None and "." in header:
            # `Input.item_id` and `meta.grader` say what they hold; `user.id` and `truthfulness.score` do not.
            outer, _, last = header.rpartition(".")
            inner = self._spellings.get(_letters(last))
            is_telling = inner is not None and (inner[1] < VAGUE or slug(outer) in ("input", "data"))
            if inner and is_telling and inner[0] in ("item_id", "grader_id"):
                found = inner[0], inner[1] + VAGUE
        return None if found is None or found[0] in self.chosen_fields else found

    def key(self, name: str) -> str | None:
        """The rubric's key that a name spells, or that `columns` gives it."""
        if name in self.request.dimensions and name not in self.chosen_dimensions.values():
            return name
        return self._renamed.get(_letters(name)) or self._keys.get(_letters(name))

    def _dimension(self, header: str) -> tuple[str, int] | None:
        """The dimension whose scores a column holds, and how surely: `Answer.tone` and `Tone score (1-5)` hold tone."""
        if _letters(header) in self._renamed:
            return self._renamed[_letters(header)], CHOSEN
        bare = _RANGE.sub("", header)
        parts = _AFFIX.sub("", slug(bare)), bare.rpartition(".")[2], re.sub(r"(?i)\.score$", "", bare).split(".")[-1]
        for rank, name in ((OWN, header), (OWN, bare), *((USUAL, part) for part in parts)):
            if (key := self.key(name)) and key not in self.chosen_dimensions and self._keys:
                return key, rank
        return None

    def chosen(self, header: str) -> list[str]:
        """The fields that `columns` finds under a header."""
        return [field for field, theirs in self.chosen_fields.items() if theirs and _same(theirs, header)]

    def _meanings(self, header: str) -> set[str]:
        """The fields that a column under this header may give."""
        found = {*self.chosen(header), *(self.field(header) or ())[:1]}
        return found | {"score", "dimension"} if self.dimension(header) else found

    def likeness(self, row: Sequence[str]) -> Likeness:
        meanings = [self.meanings(cell.strip()) for cell in row if 0 < len(cell) < 200]
        names_item = any("item_id" in found for found in meanings)
        # Without a known name to go by, the first wide row is the best guess for a message.
        return Likeness(names_item, sum(map(bool, meanings)) * names_item, len(meanings))

    def needed(self, headers: Mapping[int, str]) -> list[int]:
        """The columns to read. Where no header names the score or the grader, the others' cells must be looked at."""
        meanings = {position: self.meanings(header) for position, header in headers.items()}
        named, source = set[str]().union(*meanings.values()), self.request.source
        has_grader = "grader_id" in named or source.grader_id or source.grader_from or self.request.role != "labels"
        if self.request.has_scores and not ("score" in named and has_grader):
            return list(headers)
        return [at for at, found in meanings.items() if found or headers[at].startswith(("Input.", "AssignmentSt"))]


def _same(theirs: str, header: str) -> bool:
    return theirs == header or (bool(_letters(header)) and _letters(theirs) == _letters(header))
