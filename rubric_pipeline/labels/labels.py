"""The labels that count, ready for statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Floats, Ints, narrowest
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.ratings import Ratings


@dataclass(frozen=True)
class Labels:
    """Each mapping has an entry for every dimension of the rubric, even one that awaits labels."""

    rubric: Rubric
    items: pd.Index
    """Item ids, sorted. An item's number is its position here."""
    graders: pd.Index
    """Grader ids, sorted. A grader's number is their position here."""
    ratings: dict[str, Ratings]
    gold: dict[str, Floats]
    """For each item, gold's score, or NaN where it has none."""
    gold_panel: dict[str, Ratings] = field(default_factory=dict)
    """Gold before its median was taken. Its graders are numbered by `gold_graders`."""
    gold_graders: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))
    gold_not_applicable: dict[str, Ints] = field(default_factory=dict)
    """The items that gold marks "not applicable" and gives no score."""
    decisions: dict[str, Floats] = field(default_factory=dict)
    """For each item, the adjudicators' ruling, or NaN where there is none or they disagree."""
    not_applicable: dict[str, tuple[Ints, Ints]] = field(default_factory=dict)
    """The item and the grader of each answer of "not applicable"."""
    models: frozenset[str] = frozenset()
    """The grader ids that are models. The rest are people."""

    def n_labels_by_grader(self) -> Ints:
        """Over all dimensions."""
        return np.sum([each.n_by_grader for each in self.ratings.values()], axis=0)

    def item_ids(self, numbers: Ints) -> pd.Categorical:
        """A table's `item_id` column."""
        return pd.Categorical.from_codes(numbers, dtype=self._item_type, validate=False)

    def grader_ids(self, numbers: Ints) -> pd.Categorical:
        return pd.Categorical.from_codes(numbers, self.graders, validate=False)

    def dimension_keys(self, lengths: Sequence[int]) -> pd.Categorical:
        """The `dimension` column of a table that has so many rows for each dimension in turn."""
        keys = self.rubric.keys
        codes = np.arange(len(keys), dtype=narrowest(len(keys)))
        return pd.Categorical.from_codes(np.repeat(codes, lengths), keys, validate=False)

    @cached_property
    def _item_type(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.items)
