"""Which partitions to run when nobody asks: every night, and after files change."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NotRequired, TypedDict

from rubric_pipeline.config.configuration import load_configuration
from rubric_pipeline.config.evaluator import load_evaluator
from rubric_pipeline.config.inputs import stamp_of
from rubric_pipeline.config.project import Project
from rubric_pipeline.config.source import Source
from rubric_pipeline.digests import digest_of
from rubric_pipeline.errors import InputError
from rubric_pipeline.records.plan import plan_evaluator
from rubric_pipeline.warehouse.layout import current_run
from rubric_pipeline.warehouse.publish import is_running, unchanged_run

_DIGESTING_SECONDS = 20
"""After this long, a look leaves the other evaluators for the next one. Dagster ends a tick that takes a minute."""


class Sighting(TypedDict):
    """One state of some files."""

    stamp: str
    since: float
    outcome: NotRequired[str]
    """What was done about it. Each state is acted on once, so a run that fails is not tried again."""


@dataclass(frozen=True)
class Change:
    name: str
    key: str
    should_run: bool
    reason: str


def stand_in_key(name: str) -> str:
    """The partition in which an evaluator fails, in plain sight, while its files are too broken to give a key."""
    return f"{name}-unreadable"


def present_key(project: Project, name: str) -> str:
    try:
        return load_configuration(project, name).key
    except (InputError, OSError):
        return stand_in_key(name)


class Watch:
    """One look at a project. `seen` is plain data, to be handed to the next."""

    def __init__(self, project: Project, seen: dict[str, Sighting], now: float, still_seconds: float) -> None:
        self.seen: dict[str, Sighting] = {}
        self._project, self._earlier, self._now, self._still_seconds = project, seen, now, still_seconds

    def has_settled(self, subject: str, paths: list[Path]) -> bool:
        """Whether the files have been still in a state that has no outcome yet. No file is opened.

        Stillness is two equal sightings, not the age of a file: a copy may keep an old time, and a file server has
        its own clock.
        """
        stamp, earlier = digest_of([_stamp(path) for path in paths])[:16], self._earlier.get(subject)
        if earlier is None or earlier["stamp"] != stamp:
            self.seen[subject] = Sighting(stamp=stamp, since=self._now)
            return False
        self.seen[subject] = earlier.copy()
        return "outcome" not in earlier and self._now - earlier["since"] >= self._still_seconds

    def changes(self) -> Iterator[Change]:
        project, deadline = self._project, monotonic() + _DIGESTING_SECONDS
        for name, file in project.evaluator_files().items():
            is_due = self.has_settled(name, list(_watched(project, name, file)))
            # A run in progress may be of these very files, and that is known only once it has ended.
            if is_due and monotonic() < deadline and not is_running(project, name):
                change = _assess(project, name)
                self.seen[name]["outcome"] = change.reason
                yield change

    def summary(self) -> str:
        waiting = "waiting for its files to be still, or for its run to end."
        return " ".join(f"{subject}: {each.get('outcome', waiting)}" for subject, each in self.seen.items())


def _assess(project: Project, name: str) -> Change:
    try:
        plan = plan_evaluator(project, name)
        history, key = plan.history, plan.configuration.key
        if history.last_key and not history.conditions(history.last_key).is_alike(history.present):
            return Change(name, key, False, "the wording or a model changed, so it waits for a person or the night.")
        unchanged = unchanged_run(plan)
    except (InputError, OSError):
        return Change(name, present_key(project, name), True, "it cannot be run, and its failed run says why.")
    if unchanged and unchanged == current_run(project, name):
        return Change(name, key, False, "up to date.")
    return Change(name, key, True, "a run was requested for its present files.")


def _watched(project: Project, name: str, file: Path) -> Iterator[Path]:
    yield file
    # A folder's stamp changes when an entry is added to it.
    yield from (project.records / folder for folder in ("carry-overs", "assignments", f"sign-offs/{name}"))
    with suppress(InputError):
        evaluator = load_evaluator(file, project.shown(file))
        models = filter(None, [*evaluator.models.values(), evaluator.generator])
        named = [evaluator.rubric, *(path for model in models for path in (model.prompt, model.tools_and_context))]
        yield from map(project.path, filter(None, named))
        lists = (value for _, value in (*evaluator, *evaluator.held_out) if isinstance(value, list))
        for source in (each for value in lists for each in value if isinstance(each, Source)):
            with suppress(OSError):
                yield from project.files(source.path)


def _stamp(path: Path) -> tuple[str, tuple[int, ...]]:
    try:
        return str(path), stamp_of(path)
    except OSError:
        return str(path), ()
