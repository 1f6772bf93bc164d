"""Scores, and the items that need a ruling."""

from rubric_pipeline.tables.declare import coded, coded_texts, count, figure, flag, table, text, word

STATUSES = ("accepted", "rejected", "disputed", "incomplete")
WORKLIST_SIZE = 10_000
"""How many items from the top of the queue are written out for people to rule on."""

_RAW = "The weighted mean, each dimension first mapped onto the overall scale."
_OVERALL = "The nearest point of the overall scale, a half going up, lowered to the cap."

GRADER_SCORES = table(
    "grader_scores",
    "item and grader",
    item_id=coded("The item."),
    grader_id=coded("The grader."),
    raw=figure(f"{_RAW} Null unless this grader answered every weighted or gated dimension."),
    overall=figure(f"{_OVERALL} Null where `raw` is."),
    gates=coded_texts("The dimensions on which this grader's score trips a gate."),
)

CONSENSUS = table(
    "consensus",
    "item and dimension with a score",
    item_id=coded("The item."),
    dimension=coded("The dimension's key."),
    score=figure("The decision, else the consensus of counted graders.", null=False),
    basis=word("Where the score comes from.", ("graders", "decision")),
)

ITEM_SCORES = table(
    "item_scores",
    "item",
    item_id=coded("The item."),
    raw=figure(f"{_RAW} Gates do not lower it. Null for an incomplete item."),
    overall=figure(f"{_OVERALL} Null for an incomplete item."),
    gates=coded_texts("The dimensions whose gates apply to the item."),
    status=word("What becomes of it.", STATUSES),
    is_held_out=flag("Whether it is in gold or in evidence, and so is never given for training."),
    slice=coded("Its slice, where `items` gives one.", null=True),
)

ADJUDICATION_QUEUE = table(
    "adjudication_queue",
    "item that needs a ruling",
    item_id=coded("The item."),
    rank=count("Its place in the queue, from 1."),
    is_gate_flip=flag("Whether one grader trips a gate and another trips none as low."),
    max_gap=figure("The widest gap between two scores on a dimension with no decision.", null=False),
    reason=coded("Why it is queued, in words."),
    dimensions=coded_texts("The dimensions to rule on."),
    is_disputed=flag("Whether it is kept from training until it is ruled on."),
    is_from_uncounted=flag("Whether only graders who are not counted put it here."),
)

WORKLIST = table(
    "worklist",
    f"label on the first {WORKLIST_SIZE:,} items of the queue, in the queue's order",
    rank=count("The item's place in the queue."),
    item_id=coded("The item."),
    dimension=coded("The dimension's key."),
    grader_id=coded("The grader."),
    score=figure("Their score.", null=False),
    is_counted=flag("Whether they are counted on this dimension."),
    note=coded("Their note.", null=True),
)

ITEM_TEXTS = table(
    "item_texts",
    "item that has a text, and is in `worklist` or is an example of swapped anchors",
    item_id=text("The item."),
    text=text("Its text, from `items`."),
)
