"""What is asked of a reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rubric_pipeline.config.source import Role, Source
from rubric_pipeline.errors import InputError, refusal
from rubric_pipeline.readers.rows import FIELDS


@dataclass(frozen=True)
class Request:
    path: Path
    shown: str
    source: Source
    role: Role
    dimensions: Sequence[str]
    known_graders: Sequence[str]
    notes: list[str] = field(default_factory=list)
    """What the readers want the user to know, gathered as they go."""

    @property
    def fields(self) -> tuple[str, ...]:
        return FIELDS[self.role]

    @property
    def has_scores(self) -> bool:
        return "score" in self.fields

    @property
    def sole_dimension(self) -> str | None:
        """The dimension of a score that names none."""
        return self.source.dimension or (self.dimensions[0] if len(set(self.dimensions)) == 1 else None)

    @property
    def plain_path(self) -> Path:
        """The path as it was before compression."""
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def refusal(self, message: str, remedy: str, line: int | None = None) -> InputError:
        return refusal(self.shown, message, remedy, line)
