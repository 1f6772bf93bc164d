"""One rule checked in one place, with what would lift a hold."""

import math
from dataclasses import dataclass

import numpy as np

from rubric_pipeline.config.evaluator import Rules, is_floor
from rubric_pipeline.stats.intervals import Estimate, wilson
from rubric_pipeline.tables.evidence import ALL

_MOST_TIMES_MORE = 1000
"""A figure so near its limit that it needs more data than this is not short of data: it is at the limit."""


@dataclass(frozen=True)
class Check:
    """A row of `release_checks`."""

    rule: str
    basis: str
    passed: bool
    finding: str
    remedy: str | None = None
    slice: str = ALL
    subject: str | None = None
    threshold: float | None = None
    n: int | None = None
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    more_items: int | None = None

    @property
    def hold_reason(self) -> str:
        return f"{self.rule}: {self.finding} {self.remedy}"


@dataclass(frozen=True)
class Scope:
    """Where rules are checked: on gold or on evidence, overall or in one slice."""

    rules: Rules
    basis: str
    slice: str
    n_items: int
    """With ground truth."""

    def enough_items(self) -> Check:
        least = self.rules.min_items
        finding = f"{self._where}, the items with ground truth number {self.n_items:,}, and must reach {least:,}."
        return self._check(
            "min_items", self.n_items >= least, finding, least - self.n_items, "", self.n_items, self.n_items
        )

    def share(self, rule: str, what: str, some: int, n: int, remedy: str) -> Check:
        """A rule on a share as it was observed."""
        limit, (low, high) = getattr(self.rules, rule), wilson(some, n)
        finding = f"{self._where}, {some:,} of {n:,} {what} ({some / n:.1%}); at most {limit:.0%} may."
        return self._check(rule, some / n <= limit, finding, None, remedy, n, some / n, float(low), float(high))

    def rate(self, rule: str, what: str, some: int, n: int, among: str, remedy: str) -> Check:
        """A rule on a rate, which the unfavourable limit of its interval must pass."""
        limit, sign = getattr(self.rules, rule), -1 if is_floor(rule) else 1
        if n == 0:
            finding = f"{self._where}, {what} is undefined: 0 of 0 {among}."
            return self._check(rule, False, finding, None, f"Add ground truth that has {among}.", 0)
        sizes = n * np.geomspace(1, _MOST_TIMES_MORE, 2000)
        lows, highs = wilson(sizes * (some / n), sizes)
        passes = sign * (highs if sign > 0 else lows) <= sign * limit
        low, high = float(lows[0]), float(highs[0])
        finding = f"{self._where}, {what} is {some / n:.1%} ({some:,} of {n:,} {among}; 95% interval {low:.1%} to "
        finding += (
            f"{high:.1%}); the interval must lie {'at or below' if sign > 0 else 'at or above'} {limit * 100:g}%."
        )
        more = self.n_items * (sizes[passes.argmax()] / n - 1) if passes.any() else None
        return self._check(rule, bool(passes[0]), finding, more, remedy, n, some / n, low, high)

    def coefficient(self, rule: str, what: str, subject: str, found: Estimate, n: int, remedy: str) -> Check:
        limit = getattr(self.rules, rule)
        if math.isnan(found.value):
            finding = f"{self._where}, {what} on {subject} is undefined ({found.reason})."
            remedy = f"Add items with a spread of scores on {subject}."
            return self._check(rule, False, finding, None, remedy, n, subject=subject)
        finding = f"{self._where}, {what} on {subject} is {found.value:.2f} (95% interval {found.low:.2f} to "
        finding += f"{found.high:.2f}, {n:,} items); the interval must lie at or above {limit:g}."
        # An interval narrows with the square root of the number of items.
        times = ((found.value - found.low) / (found.value - limit)) ** 2 if found.value > limit else math.inf
        more = n * (times - 1) if times < _MOST_TIMES_MORE else None
        return self._check(
            rule, found.low >= limit, finding, more, remedy, n, found.value, found.low, found.high, subject
        )

    @property
    def _where(self) -> str:
        basis = "Among counted graders" if self.basis == "labels" else f"Against {self.basis}"
        return basis if self.slice == ALL else f"{basis} in the slice {self.slice}"

    def _check(
        self,
        rule: str,
        passed: bool,
        finding: str,
        more: float | None,
        remedy: str,
        n: int,
        estimate: float | None = None,
        low: float | None = None,
        high: float | None = None,
        subject: str | None = None,
    ) -> Check:
        more_items = None if passed or more is None else max(1, math.ceil(more))
        if more_items:
            kind = "that several graders score" if self.basis == "labels" else "with ground truth"
            place = "" if self.slice == ALL else " in this slice"
            amount = f"{more_items:,}" if rule == "min_items" else f"about {more_items:,}"
            remedy = f"Add {amount} more {'item' if more_items == 1 else 'items'} {kind}{place}" + (
                "." if rule == "min_items" else ", if the figure holds."
            )
        figures = {"threshold": getattr(self.rules, rule), "n": n, "estimate": estimate, "low": low, "high": high}
        lifted_by = None if passed else remedy
        return Check(
            rule, self.basis, passed, finding, lifted_by, self.slice, subject, more_items=more_items, **figures
        )
