"""A project folder, and where things are in it."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.errors import refusal

PROJECT_VARIABLE = "RUBRIC_PIPELINE_PROJECT"


@dataclass(frozen=True)
class Project:
    root: Path
    is_loose: bool = False
    """True for files named on the command line: there is no evaluator file, warehouse or records."""

    @classmethod
    def at(cls, folder: str | os.PathLike[str] | None = None) -> "Project":
        """The project in `folder`, else the one that the environment names, else the current folder."""
        return cls(Path(folder or os.environ.get(PROJECT_VARIABLE) or ".").expanduser().resolve())

    @property
    def records(self) -> Path:
        return self.root / "records"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse"

    def evaluator_files(self) -> dict[str, Path]:
        """Each evaluator's file, by name."""
        found = sorted((self.root / "evaluators").glob("*.y*ml"))
        return {path.stem: path for path in found if not path.name.startswith(".")}

    def evaluator_names(self) -> list[str]:
        if names := list(self.evaluator_files()):
            return names
        remedy = "Name a project folder with --project, or make one with `rubric-pipeline init DIR`."
        raise refusal(self.root / "evaluators", "there is no evaluator file here.", remedy)

    def evaluator_file(self, name: str) -> Path:
        if (path := self.evaluator_files().get(name)) is None:
            raise refusal("evaluators", f"there is no evaluator `{name}`.", suggestion(name, self.evaluator_names()))
        if not re.fullmatch(r"\w[\w.-]*", name):
            remedy = "Rename the file, using letters, digits, `-`, `_` and `.` only."
            raise refusal(self.shown(path), "this name cannot be part of a partition's key.", remedy)
        return path

    def path(self, written: str) -> Path:
        """A path as an evaluator file writes it."""
        return Path(os.path.normpath(self.root / Path(written).expanduser()))

    def shown(self, path: Path) -> str:
        """A path as messages, tables and records give it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def files(self, written: str) -> list[Path]:
        """The files that a path or a glob names, with round-2 before round-10. A path that exists is never a glob."""
        if (path := self.path(written)).is_file():
            return [path]
        matches = glob.glob(os.path.expanduser(written), root_dir=self.root, recursive=True)  # noqa: PTH111, PTH207
        paths = [self.path(match) for match in sorted(matches, key=_natural)]
        # Office keeps a `~$` file beside a workbook while it is open.
        return [path for path in paths if path.is_file() and not path.name.startswith("~$")]


def name_in(key: str) -> str:
    """The evaluator that a key belongs to."""
    return key.rpartition("-")[0]


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) + name
