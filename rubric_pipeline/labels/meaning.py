"""Whether a kind of row, given under some key, means what it would mean under the present one."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from rubric_pipeline.arrays import Ints
from rubric_pipeline.config.conditions import Conditions, FrozenModel
from rubric_pipeline.records.history import NEVER_RUN, History


class Standing(IntEnum):
    SAME = 0
    OTHER = 1
    IMPOSSIBLE = 2
    """Neither that key nor any since has had such a dimension."""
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
        self._nearest_to = cache(history.nearest_to)

    def _under(self, key: str) -> Ints:
        """Each kind's Standing, had it been given under `key`."""
        return np.array([self._standing(kind, key) for kind in self.kinds], np.int8)

    def _standing(self, kind: Kind, key: str) -> Standing:
        history, present = self.history, self.history.present
        if kind.facet == "truth":
            return Standing.SAME
        if kind.snapshot and kind.grader not in present.models:
            return Standing.UNLISTED_MODEL
        if key == NEVER_RUN:
            # Only a row that names all its conditions can outweigh the date. They are then the first that were run.
            first = history.conditions(history.periods[1].key)
            names_all = kind.version and not first.generator and (kind.snapshot or kind.grader not in first.models)
            return self._standing(kind, first.key) if names_all else Standing.OTHER
        given = history.conditions(key)
        entry = given.models.get(kind.grader or "")
        names_another = kind.snapshot and not (entry and entry.observed_model_snapshot == kind.snapshot)
        if names_another and (entry := self._frozen(kind, key)) is None:
            return Standing.UNFROZEN
        wordings = self._wordings(kind, given, is_model=entry is not None)
        if wordings is None:
            return Standing.IMPOSSIBLE
        if kind.facet == "score" and kind.dimension not in present.wording:
            return Standing.OTHER
        meant = {_digest(kind, given.model_copy(update={"wording": wording}), entry) for wording in wordings}
        counted = self._carried_to(_digest(kind, present, present.models.get(kind.grader or "")))
        if meant and meant <= counted.keys():
            return Standing.SAME
        return Standing.TWO_WORDINGS if meant & counted.keys() else Standing.OTHER

    def unfrozen(self, kind: Ints, standing: Ints) -> Counter[tuple[str, str]]:
        """Rows by grader and snapshot, where no configuration has frozen the snapshot."""
        found: Counter[tuple[str, str]] = Counter()
        for index, n in zip(*np.unique_counts(kind[standing == Standing.UNFROZEN]), strict=True):
            found[str(self.kinds[index].grader), str(self.kinds[index].snapshot)] += int(n)
        return found

    def is_newcomer(self, key: str) -> np.ndarray:
        """For each kind, whether it is a model's that has since been added beside all of that key's models."""
        before, now = self.history.conditions(key).models, self.history.present.models
        added = now.keys() - before.keys() if before.keys() <= now.keys() else set()
        return np.array([kind.grader in added for kind in self.kinds], bool)

    def _frozen(self, kind: Kind, key: str) -> FrozenModel | None:
        """The entry that first froze the row's snapshot. A later one has another prompt or settings."""
        entries = (each.models.get(kind.grader or "") for each in self._nearest_to(key))
        return next((entry for entry in entries if entry and entry.observed_model_snapshot == kind.snapshot), None)

    def _wordings(self, kind: Kind, given: Conditions, is_model: bool) -> list[dict[str, str]] | None:
        """The wordings that the row may have been given under. None if it names a dimension that none has."""
        rubrics = self.history.of_this_rubric
        named = [each for each in rubrics if each.rubric_version == kind.version] if kind.version else [given]
        wordings = [each.wording for each in named if kind.facet != "score" or kind.dimension in each.wording]
        if wordings or not named:
            return wordings
        # A row that was read before its dimension was added has the wording that it was added with.
        _, since = self.history.keys_around(given.key)
        added = next((each for each in map(self.history.conditions, since) if kind.dimension in each.wording), None)
        return None if added is None or kind.version else [given.wording if is_model else added.wording]


def _digest(kind: Kind, conditions: Conditions, entry: FrozenModel | None) -> str | None:
    if kind.facet == "generator":
        return conditions.of_generator()
    if kind.facet == "answer":
        return conditions.of_model(entry)
    return conditions.of_score(entry, kind.dimension or "")
