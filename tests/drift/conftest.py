from datetime import date, timedelta

import numpy as np
import pytest
from projects import graded, true_scores


class Nights:
    """A project whose label file grows, a batch of new items at a time. Every item has gold unless told otherwise."""

    def __init__(self, project):
        self.project, self.rows, self.gold, self.n_batches = project, [], [], 0
        self.is_dated = False
        self._unused = true_scores(3000)
        project.rubric()
        project.evaluator(gold="gold.csv")

    def add(self, n_items, graders="abc", change=None, has_gold=True, truth=None, slips=0.1):
        """`change` gives a label's score from its grader and what they would have given."""
        if truth is None:
            truth, self._unused = self._unused[: 2 * n_items], self._unused[2 * n_items :]
            self.gold += truth * has_gold
        day = date(2026, 3, 1) + timedelta(self.n_batches)
        for item, grader, key, score in graded(truth, graders, slips, seed=self.n_batches):
            self.rows.append((item, grader, key, int(np.clip(change(grader, score), 1, 5)) if change else score, day))
        self.n_batches += 1
        self.save()
        return truth

    def save(self):
        self.project.labels([row[: 4 + self.is_dated] for row in self.rows], *["time"] * self.is_dated)
        self.project.gold(self.gold)

    def run(self, *arguments, **options):
        self.add(*arguments, **options)
        self.project.run()

    def bad_week(self):
        """A long good history, and then a batch in which everyone passes everything."""
        self.run(600)
        self.run(40, change=lambda grader, score: score + 3)

    def changes(self, columns="kind, subject"):
        return self.project.sql(f"SELECT {columns} FROM changes WHERE is_change")


@pytest.fixture
def nights(project):
    return Nights(project)
