import os
from pathlib import Path

import pytest
from projects import Folder


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is not part of this repository."""
    folder = os.environ.get("RUBRIC_PIPELINE_SHARED")
    if not folder:
        pytest.skip("set RUBRIC_PIPELINE_SHARED to the folder that holds data/ and exports/")
    return Path(folder).resolve()


@pytest.fixture
def project(tmp_path):
    return Folder(tmp_path / "project")


@pytest.fixture(autouse=True)
def _no_project_from_outside(monkeypatch):
    for name in ("RUBRIC_PIPELINE_PROJECT", "DAGSTER_HOME"):
        monkeypatch.delenv(name, raising=False)
