"""What the owner of the inputs should know about them."""

import shlex
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.labels.columns import not_among
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.phrases import examples
from rubric_pipeline.records.history import History
from rubric_pipeline.tables.labels import INVALID_REASONS

Notice = dict[str, str]


def set_aside(history: History, counts: dict[str, int], keys: set[str], has_times: bool) -> Iterator[Notice]:
    """`counts` are the rows from other conditions, by input, and `keys` are those that they were given under."""
    if not any(counts.values()):
        return
    listed = " and ".join(f"{n:,} rows of {role}" for role, n in counts.items() if n)
    message = (
        f"{listed} were given under another wording or model. They are set aside, and stay whole under their own key."
    )
    if has_times:
        message += " If graders took up the change before it was first run, give that date as `conditions_changed_at`."
    others = (
        key for key in reversed(history.known) if key in keys and not history.known[key].is_alike(history.present)
    )
    if (earlier := next(others, None) or history.last_other_key()) is None:
        yield {"kind": "set_aside", "message": message}
        return
    name = shlex.quote(history.configuration.name)
    command = f"rubric-pipeline carry-over {name} --from {earlier} --by WHO --reason TEXT"
    yield {
        "kind": "set_aside",
        "message": f"{message} If the edit changed no meaning, carry them over.",
        "command": command,
    }


def awaiting(labels: Labels) -> Iterator[Notice]:
    if keys := [key for key, ratings in labels.ratings.items() if not len(ratings)]:
        yield {
            "kind": "awaiting_labels",
            "message": f"Awaiting labels under the present conditions: {', '.join(keys)}.",
        }


def unmatched(role: str, ids: pa.Array, graded: pa.Array) -> Iterator[Notice]:
    """Ids of gold, decisions or items that no label has."""
    strays = not_among(ids, graded)
    if not len(strays) or not len(graded):
        return
    message = (
        f"{len(strays):,} of the {len(ids):,} item ids in {role} match no label, such as {examples(strays.sort())}."
    )
    others = not_among(graded, ids)
    alike = others.filter(pc.is_in(_folded(others), _folded(strays)))
    if len(alike):
        message += f" The labels have {examples(alike)}, which differ from them only by case or spaces."
    elif len(others):
        message += f" The labels' ids look like {examples(others)}."
    yield {"kind": "unmatched_ids", "message": f"{message} Ids must match exactly."}


def similar(what: str, ids: pa.Array) -> Iterator[Notice]:
    """Ids that differ only by case or spaces. They stay distinct."""
    folded = _folded(ids)
    if folded.equals(ids):
        return
    twins = pd.DataFrame({"id": ids.to_pandas(), "folded": folded.to_pandas()})
    twins = twins[twins["folded"].duplicated(keep=False)].sort_values(["folded", "id"])
    if len(twins):
        first = twins["id"][twins["folded"] == twins["folded"].iloc[0]]
        remedy = "merge them with `same_as`" if what == "grader" else "correct the file"
        message = f"{len(twins):,} {what} ids differ from another only by case or spaces, such as {examples(first)}."
        yield {"kind": "similar_ids", "message": f"{message} They are kept apart: if they are one {what}, {remedy}."}


def _folded(ids: pa.Array) -> pa.Array:
    # Two systems may write one accented letter in two ways, which look the same.
    plain = ids if pc.all(pc.string_is_ascii(ids)).as_py() else pc.utf8_normalize(ids, "NFKD")
    return pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(plain)), " ", "")


def on_decisions(decisions: pd.DataFrame, excluded: pd.DataFrame) -> Iterator[Notice]:
    """A ruling that does not take effect leaves its item in the queue, which is safe, so it fails no run."""
    spread = decisions.groupby(["item_id", "dimension"], observed=True)["score"].nunique()
    split = {item for item, _ in spread.index[spread > 1]} | set(excluded["item_id"][excluded["reason"] == "conflict"])
    if split:
        some = examples(sorted(split))
        yield {
            "kind": "decisions",
            "message": f"Rulings disagree on {len(split):,} items, such as {some}, and settle nothing.",
        }
    bad = excluded[excluded["reason"].isin(set(INVALID_REASONS) - {"conflict"})]
    if len(bad):
        first = bad.iloc[0]
        place = f"{first['file']}, line {first['line']}: {first['reason']}"
        yield {
            "kind": "decisions",
            "message": f"{len(bad):,} rulings are invalid and settle nothing. The first is {place}.",
        }


def unknown_graders(configuration: Configuration, written: list[str], has_evidence: bool) -> Iterator[Notice]:
    """A misspelt id in the evaluator's file would leave a grader counted, or take a model for a person."""
    evaluator = configuration.evaluator
    for field, names in (("graders", evaluator.graders), ("models", {} if has_evidence else evaluator.models)):
        if written and (strays := sorted(set(names) - set(written))):
            message = f"`{field}` lists {examples(strays)}, but no label has such a grader_id."
            yield {
                "kind": "unmatched_ids",
                "message": f"{message} The labels have {examples(sorted(written))}.",
            }
