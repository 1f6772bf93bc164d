"""What items are scored from."""

from dataclasses import dataclass, replace

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings


@dataclass(frozen=True)
class Votes:
    """Each list has an entry for each of the rubric's dimensions."""

    rubric: Rubric
    acceptance_threshold: float
    min_graders: int
    ratings: list[Ratings]
    not_applicable: list[tuple[Ints, Ints]]
    counted: list[Flags]
    """For each grader."""
    consensus: list[Floats]
    """For each item: that of its counted graders."""
    decisions: list[Floats]

    @property
    def n_items(self) -> int:
        return self.ratings[0].n_items

    def on(self, items: Ints) -> "Votes":
        """The votes on the items with these numbers, which ascend, numbered afresh."""
        number = np.full(self.n_items, -1, np.int32)
        number[items] = np.arange(len(items))
        kept = [each.on_items(items) for each in self.ratings]
        marked = [(number[item], grader) for item, grader in self.not_applicable]
        return replace(
            self,
            ratings=[replace(each, item=number[each.item], n_items=len(items)) for each in kept],
            not_applicable=[(item[item >= 0], grader[item >= 0]) for item, grader in marked],
            consensus=[each[items] for each in self.consensus],
            decisions=[each[items] for each in self.decisions],
        )

    def without_decisions(self) -> "Votes":
        return replace(self, decisions=[np.broadcast_to(np.nan, self.n_items)] * len(self.ratings))


def counted_or_all(labels: Labels, fit: dict[str, Flags]) -> dict[str, Flags]:
    """On a dimension where no fit grader has a label, everyone is counted."""
    return {
        key: fit[key] if fit[key].all() or ratings.n_by_grader[fit[key]].any() else np.ones_like(fit[key])
        for key, ratings in labels.ratings.items()
    }
