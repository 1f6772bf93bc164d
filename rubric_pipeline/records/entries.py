"""What each file in records/ holds. Digests and short samples of hashes, never rows."""

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

from rubric_pipeline.config.evaluator import Rules


def now() -> datetime:
    """The time in UTC, without a zone, as every time in this package is."""
    return datetime.now(UTC).replace(tzinfo=None)


def run_id_at(moment: datetime) -> str:
    """Ids sort by time."""
    return f"{moment:%Y%m%d-%H%M%S-%f}"


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Segment(Entry):
    """Rows of one file that were given under one set of conditions."""

    key: str
    """Empty for rows from before `conditions_changed_at` whose conditions were never run."""
    n: int
    identities: int
    """The sum of the rows' hashes without their scores. A sum does not depend on their order."""
    contents: int
    """The same with their scores."""
    sample: str
    """The lowest few of the first hashes, each with a few bits of the second."""
    last_time: datetime | None
    is_dated: bool
    """Whether the rows were placed under earlier conditions by their time alone."""
    assigned_for: str | None
    """If `assign` gave them their key, the digest that the file had."""


class Reading(Entry):
    """A file as a published run read it."""

    file: str
    view: str
    """The digest of its path and of the options that choose its cells."""
    place: str
    """The same with what filters its rows: a list of graders, and the rubric."""
    rows: str
    """The digest of its rows, in any order."""
    segments: list[Segment]

    @property
    def n_rows(self) -> int:
        return sum(segment.n for segment in self.segments)


class Assignment(Entry):
    """The configuration that a file's ambiguous rows were given under."""

    file: str
    file_digest: str
    key: str
    at: datetime


class CarryOver(Entry):
    """A person's statement that the step from one key to another changed no meaning."""

    from_key: str
    to_key: str
    by: str
    reason: str
    at: datetime


class KeyChange(Entry):
    """When an evaluator began to run under a key."""

    key: str
    at: datetime
    declared_at: datetime | None
    """Its `conditions_changed_at`."""
    former_names: list[str]


class Registration(Entry):
    """The rules of an evaluator's first run on some ground truth."""

    at: datetime
    rules: Rules
    equivalence: str
    abstentions: str
    development: str
    """The hashes of the development items."""
    items: str
    """The lowest hashes of the items with ground truth."""
    n_items: int


class RowsSeen(Entry):
    """Rows of gold, evidence or decisions that a run of a key had."""

    role: str
    n: int
    hashes: str
    """The lowest hashes, less those that an earlier entry holds."""


class Figure(Entry):
    """A release check that failed."""

    rule: str
    basis: str
    slice: str
    subject: str | None
    estimate: float | None
    low: float | None
    high: float | None
    finding: str


class RunRecord(Entry):
    """A published run."""

    run_id: str
    key: str
    parts: dict[str, str]
    """The digest of each thing that it depends on."""
    marks: list[str]
    """Digests of its main sources, by which a renamed evaluator is known again."""
    status: str
    hold_reasons: list[str]
    rules_digest: str
    failed: list[Figure]


class SignOff(Entry):
    """A person's acceptance of one run's hold reasons."""

    by: str
    reason: str
    at: datetime
    run: RunRecord
