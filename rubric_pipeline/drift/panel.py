"""Changes in who grades."""

from collections.abc import Iterator

import numpy as np

from rubric_pipeline.arrays import Ints, look_up, tally
from rubric_pipeline.drift.change import LEVEL, Change, some_of
from rubric_pipeline.drift.timeline import Timeline
from rubric_pipeline.stats.scan import critical_z, share_z

_BATCHES_KEPT_APART = 60
_BATCHES_THAT_IT_IS_NEWS = 7
_SHARE = "share of the grading"


def panel_changes(timeline: Timeline) -> Iterator[Change]:
    """Graders who began, or regulars who stopped, where chance in dealing out the items would not explain it.

    A regular has labels in every batch from their first to their last, so a day off from a rota is no news.
    """
    skipped = max(len(timeline.moments) - _BATCHES_KEPT_APART, 0)
    work = _work(timeline, skipped)
    graders, n_batches = np.flatnonzero(work.any(axis=1)), work.shape[1]
    is_present, own, everyone = work[graders] > 0, work[graders].sum(axis=1), work.sum(axis=0)
    first, end = is_present.argmax(axis=1), n_batches - is_present[:, ::-1].argmax(axis=1)
    before = np.append(0, np.cumsum(everyone))
    after, is_regular = before[-1] - before, is_present.sum(axis=1) == end - first
    news, limit = n_batches - _BATCHES_THAT_IT_IS_NEWS, critical_z(LEVEL, 2 * _BATCHES_THAT_IT_IS_NEWS * len(graders))

    joined = (first >= news) & (share_z(own, after[first], 0, before[first]) > limit)
    left = (end >= news) & is_regular & (share_z(0, after[end], own, before[end] - before[first]) < -limit)
    for is_new, chosen, edge in ((True, joined, first), (False, left, end)):
        if not chosen.any():
            continue
        start, theirs = edge[chosen].min(), work[graders[chosen]]
        names = timeline.labels.graders[graders[chosen][np.argsort(-own[chosen], kind="stable")]]
        earlier, newest = theirs[:, :start].sum() / before[start], theirs[:, start:].sum() / after[start]
        when = timeline.since_in_words(start + skipped)
        if is_new:
            finding = f"The panel changed: {some_of(names)} joined, and did {newest:.0%} of the grading {when}."
            remedy = "See how they compare with gold and with the rest, and give them gold items if they have few."
        else:
            finding = f"The panel changed: {some_of(names)} did {earlier:.0%} of the grading, and none {when}."
            remedy = "If they are still grading, check that their newest labels reach the label files."
        subject, since = names[0] if len(names) == 1 else None, timeline.since(start + skipped)
        yield Change("panel", finding, remedy, True, _SHARE, None, subject, since, earlier=earlier, newest=newest)


def _work(timeline: Timeline, skipped: int) -> Ints:
    """How many items each grader scored in each batch, on the dimension where it is most. The oldest are as one."""
    shape = len(timeline.labels.graders), len(timeline.moments) - skipped
    column = np.maximum(np.arange(len(timeline.moments), dtype=np.int32) - skipped, 0)
    work = np.zeros(shape, np.int64)
    for key, ratings in timeline.labels.ratings.items():
        cell = ratings.grader.astype(np.int32, copy=False) * shape[1] + look_up(column, timeline.batch[key])
        np.maximum(work, tally(cell, work.size).reshape(shape), out=work)
    return work


def graders_gone(earlier: list[str], present: list[str]) -> Iterator[Change]:
    """Graders whose labels the previous run had, and this one has not."""
    if gone := sorted(set(earlier) - set(present)):
        finding = f"The panel changed: the previous run had labels of {some_of(gone)}, and this one has none."
        remedy = "If they were not excluded or merged on purpose, restore their labels."
        yield Change("panel", finding, remedy, subject=gone[0] if len(gone) == 1 else None)
