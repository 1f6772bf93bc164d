"""Groups of graders that no item connects."""

import numpy as np

from rubric_pipeline.arrays import Ints, narrowest, renumber
from rubric_pipeline.ratings import Ratings


def grader_groups(ratings: Ratings) -> Ints:
    """Each grader's group, from 0, the one with most labels first; -1 for a grader with no label.

    Two graders are in one group if a chain of shared items joins them. Between groups, a difference in scores may
    as well come from the items as from the graders.
    """
    size, grader, present = ratings.n_graders, ratings.grader, np.flatnonzero(ratings.n_by_grader)
    links = grader[:-1].astype(narrowest(size * size)) * size + grader[1:]
    links = renumber(links.compress(ratings.item[1:] == ratings.item[:-1]), size * size)[0]
    root = _roots(*np.divmod(links, max(size, 1)), size)
    labels = np.bincount(root, ratings.n_by_grader, size)
    # Ties go to the group with the first item, so that the numbers do not follow graders' names.
    first_label = np.full(size, len(grader))
    if np.count_nonzero(labels) > 1:
        np.minimum.at(first_label, root[grader], np.arange(len(grader)))
    group = np.full(size, -1)
    group[present] = np.argsort(np.lexsort((first_label, -labels)))[root[present]]
    return group


def _roots(one: Ints, other: Ints, size: int) -> Ints:
    """The lowest grader that each is joined to, by hooking and pointer jumping (Shiloach and Vishkin, 1982).

    SciPy has this, in a module that loads all of its linear algebra: a fiftieth of a small run.
    """
    root = np.arange(size)
    while not np.array_equal(root[one], root[other]):
        np.minimum.at(root, np.maximum(root[one], root[other]), np.minimum(root[one], root[other]))
        while not np.array_equal(root, root[root]):
            root = root[root]
    return root


def median_by_group(values: np.ndarray, group: Ints, n_groups: int) -> np.ndarray:
    """The median of each group's values. NaN for a group with none."""
    sizes = np.bincount(group, minlength=n_groups)
    ordered, starts = np.append(values[np.lexsort((values, group))], np.nan), np.cumsum(sizes) - sizes
    return np.where(sizes > 0, (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2, np.nan)
