"""The rules in force: those of the evaluator's file, but none looser than at its first run on this ground truth."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from rubric_pipeline.config.evaluator import HeldOut, Rules, is_floor
from rubric_pipeline.labels.hashes import Hashes, decode, distinct, encode, hash_values, is_among
from rubric_pipeline.records.entries import Registration, now
from rubric_pipeline.records.history import History
from rubric_pipeline.records.store import Addition

ITEMS_RECORDED = 20_000


@dataclass(frozen=True)
class InForce:
    rules: Rules
    held_out: HeldOut
    development: pa.Array
    """The items with ground truth that are left out of it."""
    overruled: list[str] = field(default_factory=list)
    """A sentence for each setting whose earlier value applies."""
    additions: list[Addition] = field(default_factory=list)

    def settings(self) -> dict[str, Any]:
        return settings_of(self.rules, self.held_out)


def settings_of(rules: Rules, held_out: HeldOut) -> dict[str, Any]:
    """The rules, with the settings that decide what they are checked on."""
    return rules.model_dump() | held_out.model_dump(include={"equivalence", "abstentions"})


def rules_in_force(history: History, items: pa.Array, hashes: Hashes, development: pa.Array) -> InForce:
    """`items` are those with ground truth, development items included, and `hashes` are theirs."""
    evaluator = history.configuration.evaluator
    rules, held_out = evaluator.release, evaluator.held_out
    tuned_on = distinct(hash_values(development))
    is_left_out = is_among(hashes, tuned_on)
    ordered = np.sort(hashes)
    registrations = sorted(
        (e for name in history.names for e in history.records.registrations(name)), key=lambda e: e.at
    )
    first = next((each for each in registrations if _is_same_ground_truth(each, ordered)), None)
    if first is None:
        entry = Registration(
            at=now(),
            rules=rules,
            equivalence=held_out.equivalence,
            abstentions=held_out.abstentions,
            development=encode(tuned_on),
            items=encode(ordered[:ITEMS_RECORDED]),
            n_items=len(items),
        )
        additions = [Addition(f"rules/{history.configuration.name}", entry)] if len(items) else []
        return InForce(rules, held_out, items.filter(is_left_out), additions=additions)

    earlier = {name: _stricter(name, value, getattr(first.rules, name)) for name, value in rules}
    settings = {
        "equivalence": "exact" if held_out.equivalence == "exact" else first.equivalence,
        "abstentions": "count_as_wrong" if held_out.abstentions == "count_as_wrong" else first.abstentions,
    }
    since = f"at the first run on this ground truth, on {first.at:%Y-%m-%d}"
    overruled = [
        f"`{name}` is {json.dumps(given)}, which is looser than it was {since}. {json.dumps(value)} applies."
        for source, values in ((rules, earlier), (held_out, settings))
        for name, value in values.items()
        if (given := getattr(source, name)) != value
    ]
    # Either change can flatter: dropping a tuned item from the list, or adding one that the evaluator got wrong.
    recorded = decode(first.items)
    was_there = is_among(hashes, recorded) | (hashes > _ceiling(first))
    stays_out = is_among(hashes, decode(first.development)) | (is_left_out & ~was_there)
    if n_moved := int((stays_out != is_left_out).sum()):
        overruled.append(
            f"`development` differs by {n_moved:,} items from what it was {since}. The earlier list applies."
        )
    return InForce(
        rules.model_copy(update=earlier), held_out.model_copy(update=settings), items.filter(stays_out), overruled
    )


def _stricter(name: str, present: Any, earlier: Any) -> Any:
    if name == "slices":
        return present + [each for each in earlier if each not in present]
    given = [value for value in (present, earlier) if value is not None]
    return (max if is_floor(name) else min)(given, default=None)


def _is_same_ground_truth(registration: Registration, ordered: Hashes) -> bool:
    """Whether over half of the smaller set is in the other, so that neither trimming nor padding escapes the rules."""
    recorded = decode(registration.items)
    comparable = ordered[ordered <= _ceiling(registration)]
    return 2 * int(is_among(comparable, recorded).sum()) > min(len(comparable), len(recorded))


def _ceiling(registration: Registration) -> np.uint64:
    """The hash up to which the registration lists every item."""
    recorded = decode(registration.items)
    return recorded[-1] if registration.n_items > len(recorded) else np.uint64(2**64 - 1)
