"""All that a run depends on, digested, so that an unchanged one is known without reading a row."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rubric_pipeline.config.configuration import Configuration, load_configuration
from rubric_pipeline.config.inputs import InputFile, digest_inputs, find_inputs, sources_of
from rubric_pipeline.config.project import Project, name_in
from rubric_pipeline.digests import digest_of, digest_of_file
from rubric_pipeline.errors import refusal
from rubric_pipeline.records.entries import RunRecord
from rubric_pipeline.records.history import History
from rubric_pipeline.records.store import Records

_FILES_MARKED = 8


@dataclass(frozen=True)
class Plan:
    configuration: Configuration
    files: list[InputFile]
    digests: list[str]
    """Of each of `files`."""
    history: History
    marks: list[str]
    parts: dict[str, str]
    """Digests by what they cover, in words that complete "... changed"."""

    @property
    def fingerprint(self) -> str:
        return digest_of(self.parts)

    def digest_of_role(self, role: str) -> str | None:
        """One file's own SHA-256, or the digest of several."""
        found = [digest for file, digest in zip(self.files, self.digests, strict=True) if file.role == role]
        return digest_of(found) if len(found) > 1 else next(iter(found), None)

    def changes_since(self, run: RunRecord) -> list[str]:
        """What differs from that run. Empty when running again would give the same."""
        return [part for part, digest in self.parts.items() if run.parts.get(part) != digest]


def plan_evaluator(project: Project, name: str) -> Plan:
    """The plan for an evaluator's present configuration."""
    return plan_run(load_configuration(project, name), Records(project.records))


def plan_partition(project: Project, key: str) -> Plan:
    """The plan for a key, which must be its evaluator's present one: the files of an older key are gone."""
    plan = plan_evaluator(project, name_in(key))
    if (present := plan.configuration.key) != key:
        message = (
            f"{key} is not this evaluator's present configuration, so it cannot be run. Its results stay as they are."
        )
        raise refusal(plan.configuration.file, message, f"Materialize {present}, or undo the edit.")
    return plan


def plan_run(configuration: Configuration, records: Records) -> Plan:
    files = find_inputs(configuration)
    digests = digest_inputs(files)
    read = [
        (file.role, file.shown, digest, file.source.model_dump(mode="json", exclude={"path"}))
        for file, digest in zip(files, digests, strict=True)
    ]
    main = [each for each in read if each[0] in ("labels", "evidence")][:_FILES_MARKED]
    marks = [
        digest_of([mark, options["graders"], options["grader_id"]])[:16]
        for _, shown, digest, options in main
        for mark in (shown, digest)
    ]
    history = History(configuration, records, marks)

    located: dict[str, Any] = dict.fromkeys(sources_of(configuration), True)
    in_key = dict.fromkeys(("rubric", "models", "generator", "acceptance_threshold"), True)
    settings = configuration.evaluator.model_dump(mode="json", exclude={**in_key, **located, "held_out": located})
    settings["release"]["slices"] = sorted(set(settings["release"]["slices"]))
    statements = [*history.carry_overs(), *(each for each in records.assignments if each.file_digest in digests)]
    parts = {
        "configuration": configuration.key,
        **{role: digest_of([each for each in read if each[0] == role]) for role in located},
        "rules or settings": digest_of(settings),
        "carry-overs or assignments": digest_of([each.model_dump(mode="json") for each in statements]),
        "sign-offs": digest_of([each.at.isoformat() for each in records.sign_offs(configuration.name)]),
        "code": _digest_of_code(),
    }
    return Plan(configuration, files, digests, history, marks, {name: part[-16:] for name, part in parts.items()})


@cache
def _digest_of_code() -> str:
    """Of the library's layers. The graph is wiring, and is not in one place in both a checkout and a wheel."""
    package = Path(__file__).parent.parent
    paths = [*package.glob("*.py"), *package.glob("*/*.py"), *package.glob("*/templates/*.*")]
    return digest_of(sorted(digest_of_file(path) for path in paths if path.parent.name != "assets"))
