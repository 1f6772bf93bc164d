"""Whether a kind of row, given under some key, means what it would mean under the present one."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from rubric_pipeline.config.conditions import Conditions, FrozenModel
from rubric_pipeline.ratings import Ints
from rubric_pipeline.records.history import NEVER_RUN, History


class Standing(IntEnum):
    SAME = 0
    OTHER = 1
    IMPOSSIBLE = 2
    """That key had no such dimension, so the row cannot have been given under it."""
    UNFROZEN = 3
    """The row names a snapshot that no configuration has frozen."""
    TWO_WORDINGS = 4
    UNLISTED_MODEL = 5


@dataclass(frozen=True)
class Kind:
    """All that a row's conditions depend on, apart from when it was given."""

    grader: str | None = None
    """A grader who is or was a model. None for any person."""
    dimension: str | None = None
    version: str | None = None
    snapshot: str | None = None
    facet: str = "score"
    """`score`, or for evidence `answer` (the model's columns), `generator` or `truth`."""


class Meanings:
    def __init__(self, history: History, kinds: list[Kind]) -> None:
        self.history = history
        self.kinds = kinds
        self.under = cache(self._under)
        self._carried_to = cache(history.carried_to)

    def _under(self, key: str) -> Ints:
        """Each kind's Standing, had it been given under `key`."""
        given = None if key == NEVER_RUN else self.history.conditions(key)
        return np.array([self._standing(kind, given) for kind in self.kinds], np.int8)

    def _standing(self, kind: Kind, given: Conditions | None) -> Standing:
        present = self.history.present
        if kind.facet == "truth":
            return Standing.SAME
        if kind.snapshot and kind.grader not in present.models:
            return Standing.UNLISTED_MODEL
        if given is None:
            return self._standing(kind, present) if kind.version else Standing.OTHER
        entry = given.models.get(kind.grader or "")
        names_another = kind.snapshot and not (entry and entry.observed_model_snapshot == kind.snapshot)
        if names_another and (entry := self._frozen(kind)) is None:
            return Standing.UNFROZEN
        wordings = self._wordings(kind.version) if kind.version else [given.wording]
        if kind.facet == "score":
            if wordings and not any(kind.dimension in wording for wording in wordings):
                return Standing.IMPOSSIBLE
            wordings = [wording for wording in wordings if kind.dimension in wording]
        meant = {_digest(kind, given.model_copy(update={"wording": wording}), entry) for wording in wordings}
        counted = self._carried_to(_digest(kind, present, present.models.get(kind.grader or "")))
        if meant and meant <= counted.keys():
            return Standing.SAME
        return Standing.TWO_WORDINGS if meant & counted.keys() else Standing.OTHER

    def is_newcomer(self, key: str) -> np.ndarray:
        """For each kind, whether it is a model's that has since been added beside all of that key's models."""
        before, now = self.history.conditions(key).models, self.history.present.models
        added = now.keys() - before.keys() if before.keys() <= now.keys() else set()
        return np.array([kind.grader in added for kind in self.kinds], bool)

    def _frozen(self, kind: Kind) -> FrozenModel | None:
        """The newest entry with the snapshot that the row names."""
        entries = (each.models.get(kind.grader or "") for each in reversed(self.history.known.values()))
        return next((entry for entry in entries if entry and entry.observed_model_snapshot == kind.snapshot), None)

    def _wordings(self, version: str) -> list[dict[str, str]]:
        named = (self.history.present.rubric_name, version)
        return [
            each.wording for each in self.history.known.values() if (each.rubric_name, each.rubric_version) == named
        ]


def _digest(kind: Kind, conditions: Conditions, entry: FrozenModel | None) -> str | None:
    if kind.facet == "generator":
        return conditions.of_generator()
    if kind.facet == "answer":
        return conditions.of_model(entry)
    if kind.dimension not in conditions.wording:
        return None
    return conditions.of_model(entry) if entry else conditions.of_person(kind.dimension or "")
