"""The optional rubric-pipeline.yaml: when the daemon runs things. Nothing in it can change a result."""

import re
from datetime import time
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from rubric_pipeline.config.base import Strict
from rubric_pipeline.config.project import Project
from rubric_pipeline.config.yaml_file import load_yaml

SETTINGS_FILE = "rubric-pipeline.yaml"


def _time_of_day(given: Any) -> time:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", str(given))):
        raise ValueError("a time is written as hours and minutes on the 24-hour clock, such as 02:30")
    return time(int(found[1]), int(found[2]))


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("a time zone is an IANA name, such as UTC, Europe/Berlin or America/New_York")
    return name


Times = Annotated[
    list[Annotated[time, BeforeValidator(_time_of_day)]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(min_length=1),
]


class Nightly(Strict):
    at: Times = [time(2)]
    time_zone: Annotated[str, AfterValidator(_known_zone)] = "UTC"


class Sensor(Strict):
    still_seconds: Annotated[float, Field(ge=0)] = 10
    """How long an evaluator's files must be left alone before they are taken as complete."""


class Settings(Strict):
    nightly: Nightly = Field(default_factory=Nightly)
    sensor: Sensor = Field(default_factory=Sensor)


def load_settings(project: Project) -> Settings:
    """The defaults, if the project has no such file."""
    path = project.root / SETTINGS_FILE
    return load_yaml(path, SETTINGS_FILE, Settings, lambda _: ()) if path.exists() else Settings()
