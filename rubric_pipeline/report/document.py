"""What a report is made of. Each finding is worded once, into these, and both templates render them.

Every string is a sentence in the sense of `markup`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rubric_pipeline.report.markup import code


class Block:
    @property
    def kind(self) -> str:
        return type(self).__name__


@dataclass(frozen=True)
class Paragraph(Block):
    text: str


@dataclass(frozen=True)
class Aside(Block):
    """Smaller print: a limit, or where the rest is."""

    text: str


@dataclass(frozen=True)
class Heading(Block):
    text: str


@dataclass(frozen=True)
class Bullets(Block):
    entries: Sequence[str]


@dataclass(frozen=True)
class Terms(Block):
    """Names, each with its meaning or its value."""

    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Quotes(Block):
    """Users' texts, each under a caption, side by side."""

    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Command(Block):
    text: str


@dataclass(frozen=True)
class Link(Block):
    text: str
    target: str


@dataclass(frozen=True)
class Table(Block):
    """The first cell names its row. On a narrow screen a wide table becomes a list of rows, unless it is a grid."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_grid: bool = False


@dataclass(frozen=True)
class Chart(Block):
    """Markdown gives the title and the reading alone, so a chart's figures are also in a table."""

    title: str
    reading: str
    svg: str


@dataclass(frozen=True)
class Fold(Block):
    """Detail that the page shows on request."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Card(Block):
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Stack(Block):
    """Blocks that share one column."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Columns(Block):
    """Blocks that stand side by side where there is room."""

    blocks: Sequence[Block]


def the_rest(total: int, shown: int, what: str, table: str) -> list[Block]:
    """Says where the rest are, if some are not shown."""
    return [Aside(f"{shown:,} of {total:,} {what} are shown. The table {code(table)} has them all.")] * (total > shown)


@dataclass(frozen=True)
class Section:
    name: str
    """The fragment that links to it."""
    label: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Action:
    """Something for the reader to do, and the section that holds the grounds."""

    title: str
    detail: str
    section: str
    blocks: Sequence[Block] = ()


@dataclass(frozen=True)
class Document:
    evaluator: str
    status: str
    byline: str
    warnings: Sequence[Block]
    """What must be read before the status."""
    headline: str
    why: Sequence[str]
    counts: Sequence[tuple[str, str]]
    actions: Sequence[Action]
    terms: Terms
    """The terms that the opening uses."""
    previous: Link | None
    sections: Sequence[Section]
