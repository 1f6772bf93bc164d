"""A published run's figures, each with what is needed to tell how it depends on another run's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rubric_pipeline.arrays import Floats, Ints, starts_run
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.alpha import Coincidences
from rubric_pipeline.stats.differences import clustered_share
from rubric_pipeline.stats.intervals import Estimate, ratio, share_of
from rubric_pipeline.stats.kappa import weighted_kappa
from rubric_pipeline.stats.pairs import point_counts
from rubric_pipeline.warehouse.database import Connection

_GROUPS = 50
_ITEMS_SAMPLED = 4000
# An item falls in the same group, and in or out of the sample, in whichever run has it.
_GROUP = f"(hash(item_id) % {_GROUPS})::INTEGER"
_IS_SAMPLED = f"hash(item_id) // {_GROUPS} % ? = 0"

_ON_GOLD = {
    "false_acceptance": ("graders_accept", "NOT gold_accepts"),
    "false_rejection": ("NOT graders_accept", "gold_accepts"),
}
_ON_EVIDENCE = {
    "evaluator_accuracy": ("evaluator_correct", "true"),
    "evaluator_error_given_generator_error": ("NOT evaluator_correct", "NOT generator_correct"),
    "same_wrong_answer_given_both_wrong": ("same_wrong_answer", "true"),
    "false_acceptance_given_generator_error": (
        "nullif(evaluator_verdict, 'abstain') = 'accept'",
        "NOT generator_correct",
    ),
    "false_rejection_given_generator_correct": ("nullif(evaluator_verdict, 'abstain') = 'reject'", "generator_correct"),
}
"""What each rate counts, and among which items. The rates themselves are read as they were published."""


class Subject(NamedTuple):
    measure: str
    dimension: str | None = None
    slice: str | None = None
    anchors: tuple[float, float] | None = None


@dataclass(frozen=True)
class Figure:
    estimate: Estimate
    without_each_group: Callable[[], Floats] | None = None
    graders: list[str] = field(default_factory=list)
    """Whose figure it is, if not the whole panel's."""


class Published:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        (self.run,) = self._rows("FROM run")
        self.dimensions = {row["dimension"]: row for row in self._rows("FROM dimensions ORDER BY position")}
        pairs = self._rows("SELECT dimension, low, high FROM anchor_pairs WHERE is_confused")
        self.confused = [tuple(row.values()) for row in pairs]

    def items(self) -> Ints:
        """The hashes of its graded and held-out items."""
        query = "SELECT hash(item_id) AS item FROM item_scores UNION SELECT hash(item_id) FROM evidence_items"
        return np.asarray(self._connection.execute(query).fetchnumpy()["item"])

    def figures(self, pairs: list[tuple[Any, ...]], n_items: int, n_gold_items: int) -> dict[Subject, Figure]:
        """`pairs` are the anchors to give. The counts are the larger run's, so that both draw the same samples."""
        sample = cache(partial(self._sample, one_in=1 + n_items // _ITEMS_SAMPLED))
        found = [*self._anchors(pairs, sample), *self._agreement(sample)]
        return dict([*found, *self._gold(1 + n_gold_items // _ITEMS_SAMPLED), *self._evidence()])

    def _anchors(
        self, pairs: list[tuple[Any, ...]], sample: Callable[[str], "_Sample"]
    ) -> Iterator[tuple[Subject, Figure]]:
        for key, low, high in pairs:
            for row in self._rows("FROM anchor_pairs WHERE (dimension, low, high) = (?, ?, ?)", key, low, high):
                swaps = Figure(_estimate(row, "swap_rate", "null_reason"), partial(sample(key).swap_rates, low, high))
                yield Subject("swap_rate", key, anchors=(low, high)), swaps
                step = Figure(_estimate(row, "step", "null_reason"), graders=row["graders"])
                yield Subject("step", key, anchors=(low, high)), step

    def _agreement(self, sample: Callable[[str], "_Sample"]) -> Iterator[tuple[Subject, Figure]]:
        for row in self._rows("FROM agreement"):
            own = sample(row["dimension"])
            yield Subject("alpha", row["dimension"]), Figure(_estimate(row, "alpha"), own.alphas)
            exact = Estimate(reason=row["reason"])
            if row["exact"] is not None:
                exact = clustered_share(
                    row["exact"], row["n_paired_items"], own.equal[own.pairs > 0], own.pairs[own.pairs > 0]
                )
            yield Subject("exact", row["dimension"]), Figure(exact, partial(_shares, own.group, own.equal, own.pairs))

    def _gold(self, one_in: int) -> Iterator[tuple[Subject, Figure]]:
        if not self.run["n_gold_items"]:
            return
        for row in self._rows("FROM trend WHERE run_id = ?", self.run["run_id"]):
            kappa = Figure(_estimate(row, "kappa"), partial(self._kappas, row["dimension"], one_in))
            yield Subject("kappa", row["dimension"]), kappa
        for measure, counted in _ON_GOLD.items():
            counts = self._counts("gold_verdicts", *counted)
            yield Subject(measure), Figure(share_of(counts[1].sum(), counts[2].sum()), partial(_shares, *counts))

    def _evidence(self) -> Iterator[tuple[Subject, Figure]]:
        for row in self._rows("FROM evidence_metrics"):
            shares = partial(self._evidence_shares, row["metric"], row["slice"])
            yield Subject(row["metric"], slice=row["slice"]), Figure(_estimate(row, "estimate", limits=""), shares)

    def _evidence_shares(self, metric: str, name: str) -> Floats:
        some, among = _ON_EVIDENCE[metric]
        return _shares(*self._counts("evidence_items", some, f"{among} AND ? IN ('(all)', slice)", name))

    def _counts(self, table: str, some: str, among: str, *values: Any) -> list[Any]:
        query = f"SELECT {_GROUP}, count(*) FILTER ({some}), count({some}) FROM {table} WHERE {among} GROUP BY 1"
        return self._columns(query, *values)

    def _kappas(self, key: str, one_in: int) -> Floats:
        source = "gold JOIN consensus USING (item_id, dimension) WHERE basis = 'graders' AND dimension = ?"
        group, gold, score = self._columns(
            f"SELECT {_GROUP}, gold.score, consensus.score FROM {source} AND {_IS_SAMPLED}", key, one_in
        )
        dimension = self.dimensions[key]
        kappa = partial(
            weighted_kappa,
            values=[dimension["scale_min"], dimension["scale_max"]],
            is_nominal=dimension["metric"] == "nominal",
        )
        return np.array([kappa(gold[group != each], score[group != each]).value for each in range(_GROUPS)])

    def _sample(self, key: str, one_in: int) -> "_Sample":
        numbers = "dense_rank() OVER (ORDER BY item_id) - 1, dense_rank() OVER (ORDER BY grader_id) - 1"
        query = f"SELECT {numbers}, score, {_GROUP} FROM labels WHERE dimension = ? AND {_IS_SAMPLED} ORDER BY 1, 2"
        item, grader, score, group = self._columns(query, key, one_in)
        values, point = np.unique(score, return_inverse=True)
        sizes = (int(each.max(initial=-1)) + 1 for each in (item, grader))
        ratings = Ratings(item, grader, point, values, next(sizes), next(sizes), self.dimensions[key]["metric"])
        return _Sample(ratings, group[starts_run(item)])

    def _rows(self, query: str, *values: Any) -> list[dict[str, Any]]:
        return self._connection.sql(query, params=list(values)).to_arrow_table().to_pylist()

    def _columns(self, query: str, *values: Any) -> list[Any]:
        return [each.to_numpy() for each in self._connection.sql(query, params=list(values)).to_arrow_table().columns]


class _Sample:
    """One dimension's labels on some items. `group`, `pairs` and `equal` have an entry for each item."""

    def __init__(self, ratings: Ratings, group: Ints) -> None:
        self._ratings, self.group = ratings, group
        self._size = np.bincount(ratings.item).astype(float)
        self.pairs = self._size * (self._size - 1) / 2
        self.equal = (point_counts(ratings).power(2).sum(axis=1) - self._size) / 2

    def alphas(self) -> Floats:
        ratings, group = self._ratings, self.group[self._ratings.item]
        return np.array(
            [Coincidences(ratings.where(group != each)).alpha_point(ratings.metric) for each in range(_GROUPS)]
        )

    def swap_rates(self, low: float, high: float) -> Floats:
        n_low, n_high = (np.bincount(self._ratings.item, self._ratings.score == each) for each in (low, high))
        others = self._size - n_low - n_high
        return _shares(self.group, n_low * n_high, self.pairs - others * (others - 1) / 2)


def _shares(group: Ints, some: np.ndarray, n: np.ndarray) -> Floats:
    """The share with each group left out."""
    return ratio(*(each.sum() - np.bincount(group, each, _GROUPS) for each in (some, n)))


def _estimate(row: dict[str, Any], name: str, reason: str = "reason", limits: str | None = None) -> Estimate:
    prefix = f"{name}_" if limits is None else limits
    found = row[name], row[f"{prefix}low"], row[f"{prefix}high"]
    return Estimate(reason=row[reason] or "undefined") if None in found else Estimate(*found)
