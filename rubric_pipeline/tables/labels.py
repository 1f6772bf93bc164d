"""What was read: the labels that count, and the rows that do not."""

from typing import get_args

from rubric_pipeline.config.source import Role
from rubric_pipeline.tables.declare import coded, count, figure, flag, moment, table, text, word

INVALID_REASONS = ("off_scale", "unknown_dimension", "unreadable", "missing_id", "conflict")
"""Faults in a file. They count toward `max_invalid_share`."""
ORDINARY_REASONS = (
    *("blank", "not_applicable", "no_grade", "duplicate", "superseded", "excluded_grader", "other_conditions"),
    "development",
)
REASONS = INVALID_REASONS + ORDINARY_REASONS
ROLES: tuple[str, ...] = get_args(Role)

INPUTS = table(
    "inputs",
    "file read",
    input=word("What the file was read as.", ROLES),
    file=text("Its path, relative to the project folder where it lies inside."),
    digest=text("The SHA-256 of its bytes."),
    format=text("The format that it was read in."),
    layout=text("How its rows and columns were understood."),
    n_rows=count("Rows read from it. A wide sheet gives one for each filled cell."),
)

LABELS = table(
    "labels",
    "label kept",
    item_id=coded("The item that was graded."),
    grader_id=coded("Who graded it, after any `same_as` merge."),
    dimension=coded("The dimension's key."),
    score=figure("The score, on the dimension's own scale.", null=False),
    note=coded("The grader's note.", null=True),
    time=moment("When the label was given, in UTC."),
)

EXCLUDED_LABELS = table(
    "excluded_labels",
    "row set aside",
    input=word("What the file was read as.", ROLES),
    file=coded("The file."),
    line=count("The line as an editor shows it, or a sheet's row."),
    reason=word("Why it does not count.", REASONS),
    item_id=coded("The item, as written.", null=True),
    grader_id=coded("The grader, as written.", null=True),
    dimension=coded("The dimension.", null=True),
    value=coded("The score, or the cell at fault, as written.", null=True),
)

EXCLUSIONS = table(
    "exclusions",
    "input and reason for setting rows aside",
    input=word("What the files were read as.", ROLES),
    reason=word("Why the rows do not count.", REASONS),
    is_invalid=flag("Whether the reason is a fault in the file."),
    n=count("How many rows."),
    file=text("The file of the first."),
    line=count("The line of the first."),
    value=text("The first one's value, as written.", null=True),
)

GOLD = table(
    "gold",
    "item and dimension with a gold score",
    item_id=coded("The item. Gold for items that nobody graded is not listed."),
    dimension=coded("The dimension's key."),
    score=figure("Gold's score: of a reference panel, the median, and the lower of two.", null=False),
)

DECISIONS = table(
    "decisions",
    "ruling read",
    item_id=coded("The item."),
    dimension=coded("The dimension's key."),
    score=figure("The ruling.", null=False),
    decided_by=coded("Who ruled.", null=True),
    note=coded("Their note.", null=True),
)

GRADERS = table(
    "graders",
    "grader",
    grader_id=text("The grader."),
    is_model=flag("Whether the evaluator lists them under `models`."),
    n_labels=count("Their labels that count."),
    n_failed=count("Their grades that were skipped, refused, truncated or failed."),
    failure_rate=figure("Failed grades as a share of both counts together. Null when both are 0."),
    failure_rate_low=figure("The lower limit of its 95% interval."),
    failure_rate_high=figure("The upper limit of its 95% interval."),
)

NOTICE_KINDS = ("set_aside", "awaiting_labels", "unmatched_ids", "similar_ids", "looser_rule", "decisions", "reading")

NOTICES = table(
    "notices",
    "thing about the inputs that their owner should know",
    kind=word("What it is about.", NOTICE_KINDS),
    message=text("What was found, in whole sentences."),
    command=text("A command that answers it.", null=True),
)
