"""The input files that a configuration names, and their digests."""

from dataclasses import dataclass
from pathlib import Path

from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.config.source import Role, Source
from rubric_pipeline.digests import digest_of_file
from rubric_pipeline.errors import InputError, Problem, refusal
from rubric_pipeline.threads import in_threads


@dataclass(frozen=True)
class InputFile:
    role: Role
    source: Source
    source_index: int
    """Which of the role's sources named it."""
    path: Path
    shown: str
    stamp: tuple[int, ...]
    """Changes whenever the file is written or replaced."""

    def confirm_unchanged(self) -> None:
        """Called after reading: the digest must be that of the rows that were read."""
        if not self.path.exists() or stamp_of(self.path) != self.stamp:
            raise refusal(self.shown, "the file changed while it was being read.", "Run again when it is complete.")


def stamp_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def sources_of(configuration: Configuration) -> dict[Role, list[Source]]:
    evaluator = configuration.evaluator
    return {
        "labels": evaluator.labels,
        "gold": evaluator.gold,
        "decisions": evaluator.decisions,
        "items": evaluator.items,
        "development": evaluator.held_out.development,
        "evidence": evaluator.held_out.evidence,
    }


def find_inputs(configuration: Configuration) -> list[InputFile]:
    """Every file that the evaluator's sources name, in reading order."""
    project, found, problems = configuration.project, [], []
    for role, sources in sources_of(configuration).items():
        for index, source in enumerate(sources):
            paths = project.files(source.path)
            if not paths:
                remedy = "Give a file or a glob, absolute or relative to the project folder."
                problems.append(
                    Problem(configuration.file, f"`{role}` names {source.path}, but no file is there.", remedy)
                )
            found += [InputFile(role, source, index, path, project.shown(path), stamp_of(path)) for path in paths]
    warehouse = project.warehouse.resolve()
    problems += [
        Problem(file.shown, "an input cannot lie in warehouse/, which is pruned.", "Copy it out, and name the copy.")
        for file in found
        if not project.is_loose and file.path.resolve().is_relative_to(warehouse)
    ]
    if problems:
        raise InputError(*problems)
    return found


def digest_inputs(files: list[InputFile]) -> list[str]:
    """Each file's SHA-256."""
    return list(in_threads(digest_of_file, [file.path for file in files]))
