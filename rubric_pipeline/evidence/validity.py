"""Each judge against a panel of imperfect people."""

from typing import Any

import numpy as np

from rubric_pipeline.arrays import Floats
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.alpha import alpha
from rubric_pipeline.stats.alt_test import MIN_UNITS, AltTest, Contest, alt_test
from rubric_pipeline.stats.intervals import Estimate
from rubric_pipeline.stats.prmse import prmse
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.evidence import ALL, JUDGE_VALIDITY

EPSILON = {"expert": 0.2, "skilled": 0.15, "crowd": 0.1}
_MOST_UNLISTED = 20
_NEAR_CHANCE, _BROKEN = 0.2, 0.4
_ROUNDING = 1e-9


def judge_validity(labels: Labels, expertise: str) -> Tables:
    """`judge_validity`. Where no grader is listed as a model and there are few, each of them is taken as a judge."""
    is_person = ~labels.gold_graders.isin(labels.models)
    panels = {
        key: labels.gold_panel[key].by_graders(is_person) for key in labels.rubric.keys if key in labels.gold_panel
    }
    panels = {key: panel for key, panel in panels.items() if (np.diff(panel.item) == 0).any()}
    agreement = {key: alpha(panel) for key, panel in panels.items()}
    rows = []
    for judge in _judges(labels) if panels else ():
        scores = {key: _scores(labels.ratings[key], labels.graders.get_loc(judge)) for key in panels}
        contests = {key: Contest(panel, scores[key]) for key, panel in panels.items()}
        explained = {key: prmse(panel, scores[key]) for key, panel in panels.items()}
        judged = [key for key in panels if contests[key].n_units] or list(panels)
        for name, keys in [*((key, [key]) for key in panels), (ALL, judged)]:
            found = alt_test([contests[key] for key in keys], EPSILON[expertise])
            row = _row(found, [agreement[key] for key in keys], [explained[key] for key in keys])
            rows.append({"grader_id": judge, "dimension": name, "epsilon": EPSILON[expertise]} | row)
    return {"judge_validity": frame(JUDGE_VALIDITY, rows)}


def _judges(labels: Labels) -> list[str]:
    if labels.models:
        return list(labels.graders[labels.graders.isin(labels.models)])
    # A member of the panel would be measured against their own labels.
    return list(labels.graders.difference(labels.gold_graders)) if len(labels.graders) <= _MOST_UNLISTED else []


def _scores(ratings: Ratings, grader: int) -> Floats:
    own, scores = ratings.where(ratings.grader == grader), np.full(ratings.n_items, np.nan)
    scores[own.item] = own.score
    return scores


def _row(found: AltTest, alphas: list[Estimate], explained: list[float]) -> dict[str, Any]:
    measured = [each for each in alphas if not each.reason] or alphas
    lowest = min(measured, key=lambda each: each.value)
    verdict, reason = _verdict(found, measured)
    defined = [each for each in explained if not np.isnan(each)]
    if not defined:
        reason += " PRMSE is undefined: it needs an ordered scale, and items whose true scores differ."
    return {
        "people_alpha": lowest.value,
        "people_alpha_low": lowest.low,
        "people_alpha_high": lowest.high,
        "n_items": found.n_units,
        "n_people": found.n_people,
        "winning_rate": found.winning_rate,
        "advantage": found.advantage,
        "constant_advantage": found.constant_advantage,
        "prmse": np.mean(defined) if defined else np.nan,
        "verdict": verdict,
        "reason": reason,
    }


def _verdict(found: AltTest, alphas: list[Estimate]) -> tuple[str | None, str]:
    """The published test passes any judge against people who guess, so their agreement is asked about first."""
    for each in alphas:
        if each.reason:
            return None, f"The people's agreement is undefined ({each.reason}), so they cannot test a judge."
        if each.low <= _NEAR_CHANCE or each.high < _BROKEN:
            figure = f"alpha {each.value:.2f}, {each.low:.2f} to {each.high:.2f}"
            return None, f"The people have not been shown to agree well enough to test a judge ({figure})."
    if not found.n_people:
        return None, f"No person shares {MIN_UNITS} items with the judge and another person."
    beaten = f"It is as good as {round(found.winning_rate * found.n_people)} of {found.n_people} people"
    if found.winning_rate < 0.5:
        return "fails", f"{beaten}, and needs half."
    if found.advantage <= found.constant_advantage + _ROUNDING:
        return "fails", f"{beaten}, but no better than giving every item the same score."
    return "passes", f"{beaten}, and better than any constant score."
